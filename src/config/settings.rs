//! Everything that decides which games a tournament plays, and how. A results database keeps it
//! as JSON, so a field that is added needs a default.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::{BotKind, BotSettings, Budget, GameFactory, MapSource, Origin, Policy};
use crate::mapgen;
use crate::referee::TimeControl;
use crate::risk::Rules;
use crate::store::{EntryId, Tournament, Withdrawals};
use crate::wire::{each, pb};

/// A tournament has about this many games, unless that leaves bots with too few each.
const DEFAULT_GAMES: usize = 480;
const MIN_DEFAULT_GAMES_PER_BOT: usize = 100;
const DEFAULT_TUNING_GAMES: u32 = 12_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Settings {
    pub format: Format,
    pub seats: usize,
    /// The rule set's name, and every option's value.
    pub rules: String,
    pub options: BTreeMap<String, String>,
    pub maps: Vec<MapSettings>,
    /// As `--time` takes it.
    pub time: String,
    pub seed: Option<u64>,
    /// By entry.
    pub bots: Vec<BotSettings>,
    pub launching: Launching,
    /// The number of games that the organiser first asked for. A round robin is arranged so that
    /// they are shared evenly.
    #[serde(default)]
    pub planned_games: Option<u32>,
    /// The entries in a folder of bots that could not play.
    #[serde(default)]
    pub skipped: Vec<SkippedEntry>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub origin: Option<Origin>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct SkippedEntry {
    pub name: String,
    pub reason: String,
    /// What its build and its process printed. It goes in the results folder's logs.
    #[serde(skip)]
    pub log: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Format {
    /// Games with the bots seated as they were given.
    Single,
    RoundRobin,
    /// The first bot is in every game.
    Gauntlet,
    /// `seeding` has the entries, best first.
    Knockout {
        #[serde(rename = "games_a_table")]
        games_per_table: u32,
        seeding: Vec<EntryId>,
    },
    /// The first bot against the second, with the others as the field.
    Compare(SprtSettings),
    /// A few games of the first two bots against graded opponents, to choose a field for them. The
    /// others are the levels, from 0.
    FieldTrial,
    /// The first bot, with other parameters in each game, against the others.
    Tune(TuneSettings),
    /// Whoever is connected to the daemon, without end. Its entries are not in `bots`.
    Ladder,
}

/// The hypotheses, in Elo, and the chance of each kind of wrong verdict.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct SprtSettings {
    pub elo0: f64,
    pub elo1: f64,
    pub alpha: f64,
    pub beta: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct TuneSettings {
    /// The parameters that are varied.
    pub params: Vec<String>,
    /// Whether the opponents are the levels, from 0, of which it plays the one that suits it.
    pub has_levels: bool,
}

/// A map itself rather than its path, so that the file is not needed again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum MapSettings {
    Fixed(pb::risk::Game),
    Generated { territories: usize, missions: Option<Vec<pb::risk::Mission>> },
}

/// How bots are run. A resumed tournament may change these, but not its sandbox's limits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Launching {
    /// The most games that one process or connection plays at once.
    pub parallel: u32,
    /// Processes for each launched bot.
    pub processes: usize,
    /// Seconds from launch to `Hello`, if the organiser said.
    pub startup: Option<f64>,
    /// The most seconds that a remote bot is refunded for a round trip, if the organiser said.
    #[serde(default)]
    pub lag: Option<f64>,
    /// `None` if no bot is sandboxed.
    #[serde(default)]
    pub sandbox: Option<Policy>,
    /// Whether the organiser asked for journals.
    #[serde(default)]
    pub journal: bool,
    #[serde(default)]
    pub budget: Budget,
}

impl Format {
    /// The first this many entries play one at a time against the others.
    pub(crate) fn bots_under_test(&self) -> usize {
        match self {
            Self::Gauntlet | Self::Tune(_) => 1,
            Self::Compare(_) | Self::FieldTrial => 2,
            Self::Single | Self::RoundRobin | Self::Knockout { .. } | Self::Ladder => 0,
        }
    }
}

impl Launching {
    const STARTUP: Duration = Duration::from_secs(30);
    const LAG: Duration = Duration::from_millis(500);

    pub(crate) fn startup(&self) -> Duration {
        self.startup
            .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
            .unwrap_or(Self::STARTUP)
    }

    pub(crate) fn lag(&self) -> Duration {
        self.lag.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).unwrap_or(Self::LAG)
    }
}

impl SkippedEntry {
    /// It may have the name of a bot that plays.
    pub(crate) fn log_file_name(&self) -> String {
        format!("skipped-{}", super::log_file_name(&self.name))
    }
}

impl MapSettings {
    pub(crate) fn name(&self) -> String {
        match self {
            Self::Fixed(game) => game.map.as_ref().map(|map| map.name.clone()).unwrap_or_default(),
            Self::Generated { territories, .. } => format!("random:{territories}"),
        }
    }
}

impl Settings {
    pub(crate) fn of(tournament: &Tournament) -> Result<Self> {
        serde_json::from_str(&tournament.settings)
            .context("the tournament's settings are damaged, or from a newer arbiter")
    }

    /// As a database keeps them. The bots' variables may be secrets and results get published,
    /// so only their hashes are kept unless workers need the values.
    pub(crate) fn for_storage(&self, with_variables: bool) -> Self {
        let mut kept = self.clone();
        for value in
            kept.bots.iter_mut().flat_map(|bot| bot.env.values_mut()).filter(|_| !with_variables)
        {
            *value = format!("hash:{}", &blake3::hash(value.as_bytes()).to_hex()[..16]);
        }
        kept
    }

    pub(crate) fn to_json(&self) -> Result<String> {
        serde_json::to_string(self).context("the settings cannot be kept")
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = (EntryId, &BotSettings)> {
        EntryId::all(self.bots.len()).zip(&self.bots)
    }

    /// How many games to play unless the organiser says. In a tournament, that is a whole number
    /// of rounds in which every bot has every seat.
    pub(crate) fn default_games(&self) -> u32 {
        match self.format {
            Format::Single => return 1,
            Format::Tune(_) => return DEFAULT_TUNING_GAMES,
            _ => {}
        }
        let bots = self.bots.len();
        let enough = DEFAULT_GAMES.max(bots * MIN_DEFAULT_GAMES_PER_BOT / self.seats);
        enough.next_multiple_of(bots) as u32
    }

    /// Fails for a bot that a worker cannot start by itself.
    pub(crate) fn check_playable_on_workers(&self, withdrawn: &Withdrawals) -> Result<()> {
        for (entry, bot) in self.entries() {
            ensure!(
                withdrawn.contains_key(&entry)
                    || matches!(
                        bot.kind,
                        BotKind::House(_) | BotKind::HouseProcess(_) | BotKind::Program(_)
                    ),
                "{} is not launched by the arbiter, so it cannot play on workers",
                bot.name
            );
        }
        Ok(())
    }

    pub(crate) fn has_models(&self) -> bool {
        self.bots.iter().any(|bot| bot.model().is_some())
    }

    /// Games with a model, an agent or a person cost too much to play again.
    pub(crate) fn is_journaled(&self) -> bool {
        let is_costly = |bot: &BotSettings| {
            matches!(bot.kind, BotKind::Model(_) | BotKind::Agent { .. } | BotKind::Human)
        };
        self.launching.journal || self.bots.iter().any(is_costly)
    }

    /// Fails for a model that has no address, or no key where it needs one.
    pub(crate) fn check_model_access(&self, withdrawn: &Withdrawals) -> Result<()> {
        for (_, bot) in self.entries().filter(|(entry, _)| !withdrawn.contains_key(entry)) {
            if let Some(model) = bot.model() {
                model.base_url().with_context(|| format!("bot {}", bot.name))?;
            }
        }
        Ok(())
    }

    pub(crate) fn rules(&self) -> Result<Rules> {
        let mut rules = Rules::new(self.rules.parse()?);
        self.options.iter().try_for_each(|(key, value)| rules.set(key, value))?;
        Ok(rules)
    }

    pub(crate) fn time_control(&self) -> Result<Option<TimeControl>> {
        TimeControl::parse(&self.time).map_err(anyhow::Error::msg)
    }

    /// The longest that a bot may be silent over one move, or `None` with no clock.
    pub(crate) fn longest_move(&self) -> Result<Option<Duration>> {
        let rounds = self.rules()?.round_limit;
        Ok(self.time_control()?.map(|time| time.bank + time.increment * rounds))
    }

    /// By entry: a number that bots share exactly if they have one owner.
    pub(crate) fn owners(&self) -> Vec<usize> {
        let first_of_owner = |(entry, bot): (usize, &BotSettings)| {
            self.bots
                .iter()
                .position(|other| !bot.owner.is_empty() && other.owner == bot.owner)
                .unwrap_or(entry)
        };
        self.bots.iter().enumerate().map(first_of_owner).collect()
    }

    /// The most seats that one entry needs in a game, as long as no bot is withdrawn.
    pub(crate) fn seats_of(&self, entry: EntryId) -> usize {
        self.seats_without(entry, 0)
    }

    /// As [`Settings::seats_of`], once this many bots are withdrawn.
    pub(crate) fn seats_without(&self, entry: EntryId, withdrawn: usize) -> usize {
        let shared_by = |seats: usize, bots: usize| seats.div_ceil(bots.max(1));
        let bots = self.bots.len() - withdrawn;
        match (&self.format, entry.index()) {
            (Format::Single, _) => 1,
            _ if entry.index() < self.format.bots_under_test() => 1,
            (Format::Gauntlet | Format::Tune(_), _) => shared_by(self.seats - 1, bots - 1),
            (Format::Compare(_), _) => shared_by(self.seats - 1, bots.saturating_sub(2)),
            (Format::Knockout { .. }, _) => shared_by(self.seats, 2),
            _ => shared_by(self.seats, bots),
        }
    }

    pub(crate) fn map_sources(&self) -> Result<Vec<MapSource>> {
        ensure!(!self.maps.is_empty(), "the tournament has no map");
        let source = |map: &MapSettings| match map.clone() {
            MapSettings::Fixed(game) => Ok(MapSource::Fixed(Arc::new(game.read()?))),
            MapSettings::Generated { territories, missions } => {
                ensure!(
                    mapgen::SIZES.contains(&territories),
                    "no map of {territories} territories can be generated"
                );
                let missions =
                    missions.map(|missions| each(missions, pb::risk::Mission::read)).transpose()?;
                Ok(MapSource::Generated {
                    territories,
                    rules: self.rules()?,
                    seats: self.seats,
                    missions,
                })
            }
        };
        self.maps.iter().map(source).collect()
    }

    pub(crate) fn game_factory(&self) -> Result<GameFactory> {
        let owners_differ = self.owners().into_iter().eq(0..self.bots.len());
        let balanced_after = match self.format {
            Format::RoundRobin if owners_differ => self.bots.len(),
            Format::Compare(_) | Format::FieldTrial | Format::Tune(_) => 2 * self.seats,
            _ => self.seats,
        };
        let maps = self.map_sources()?;
        let mut factory =
            GameFactory::new(maps, balanced_after as u32, self.time_control()?, self.seed);
        factory.branch = self.origin.as_ref().map(Origin::branch).transpose()?.map(Arc::new);
        if matches!(self.format, Format::Compare(_) | Format::Tune(_)) {
            factory.entries_with_luck = self.format.bots_under_test();
        }
        Ok(factory)
    }

    /// A tournament that is resumed knows its bots by the fingerprints that it began with.
    pub(crate) fn keep_fingerprints_of(&mut self, earlier: Self) {
        for (now, then) in self.bots.iter_mut().zip(earlier.bots) {
            now.files = then.files;
            now.scope = then.scope;
        }
    }

    fn sandboxes_all(&self) -> bool {
        self.launching.sandbox.as_ref().is_some_and(|policy| !policy.entries_only)
    }

    /// Says why a tournament begun under `earlier` cannot go on under these, if it cannot.
    /// A bot that is `withdrawn` will not be run, so its code may have changed.
    pub(crate) fn check_resumes(&self, earlier: &Self, withdrawn: &Withdrawals) -> Result<()> {
        fn same<T: PartialEq + Serialize>(what: &str, then: &T, now: &T) -> Result<()> {
            let shown = |value| serde_json::to_string(value).unwrap_or_default();
            ensure!(then == now, "it has {what} {}, not {}", shown(then), shown(now));
            Ok(())
        }
        let names =
            |settings: &Self| settings.bots.iter().map(|bot| bot.name.clone()).collect::<Vec<_>>();
        let [then, now] =
            [earlier, self].map(|settings| settings.launching.sandbox.as_ref().map(|s| s.limits));
        same("--sandbox", &earlier.sandboxes_all(), &self.sandboxes_all())?;
        same("--no-sandbox", &then.is_none(), &now.is_none())?;
        same("the sandbox's limits", &then, &now)?;
        same("the bots", &names(earlier), &names(self))?;
        same("the format", &earlier.format, &self.format)?;
        ensure!(
            earlier.origin == self.origin,
            "its games go on from another position, or from none"
        );
        same("--seats", &earlier.seats, &self.seats)?;
        same("--rules", &earlier.rules, &self.rules)?;
        for ((key, then), (_, now)) in
            earlier.rules()?.options().iter().zip(&self.rules()?.options())
        {
            same(&format!("--rule {key}"), then, now)?;
        }
        same("--time", &earlier.time, &self.time)?;
        same("--seed", &earlier.seed, &self.seed)?;
        ensure!(
            earlier.maps == self.maps,
            "it has other maps or missions, or their files have changed"
        );
        for (entry, (then, now)) in earlier.bots.iter().zip(&self.bots).enumerate() {
            let name = &then.name;
            same(&format!("for {name} the owner"), &then.owner, &now.owner)?;
            if withdrawn.contains_key(&EntryId(entry)) {
                continue;
            }
            if let Some(difference) =
                now.model().zip(then.model()).and_then(|(now, then)| now.difference_from(then))
            {
                bail!("it has for {name} the {difference}");
            }
            same(&format!("for {name} the command"), &then.kind, &now.kind)?;
            ensure!(then.env == now.env, "it has other environment variables for {name}");
            ensure!(!then.is_entry || now.is_entry, "it has {name} as an entry of --bots");
            then.check_code()?;
            same(&format!("for {name} the parameters"), &then.param_values(), &now.param_values())?;
        }
        Ok(())
    }
}
