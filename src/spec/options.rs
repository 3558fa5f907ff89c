//! What a user asked for, from flags and a file, and turning that into settings.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use arbiter_core::TimeControl;

use super::{
    BotSettings, BotSpec, Budget, DollarLimit, FormatName, FormatSettings, Launching, Payer,
    SandboxOptions, Settings, name_all,
};
use crate::game::{GameOptions, SEATS};
use crate::store::{Database, Replays};

const DEFAULT_PARALLEL: u32 = 256;
const DEFAULT_SEATS: usize = 4;

/// Whatever is unset takes its default.
#[derive(Clone, Debug, Default)]
pub(crate) struct RunOptions {
    /// The tournament file that it came from.
    pub file: Option<PathBuf>,
    pub bots: Vec<BotSpec>,
    /// A folder of bots' folders, all of which are entered too.
    pub bots_dir: Option<PathBuf>,
    /// By bot name: a variable and its value.
    pub env: Vec<(String, String, String)>,
    /// By bot name: a parameter and its value.
    pub params: Vec<(String, String, String)>,
    pub format: Option<FormatName>,
    pub games: Option<u32>,
    pub seats: Option<usize>,
    /// A results folder whose standings seed a knockout.
    pub seeding: Option<PathBuf>,
    pub game: GameOptions,
    pub time: Option<String>,
    pub seed: Option<u64>,
    pub startup: Option<f64>,
    pub lag: Option<f64>,
    pub parallel: Option<u32>,
    pub processes: Option<usize>,
    pub concurrency: Option<usize>,
    pub out: Option<PathBuf>,
    pub replays: Option<String>,
    pub listen: Option<String>,
    pub journal: bool,
    pub budget: Budget,
    /// Whose budget its models use, if not its own.
    pub payer: Option<Payer>,
    pub sandbox: SandboxOptions,
    pub sharing: Sharing,
}

/// How other machines take part.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sharing {
    pub database: Option<Database>,
    /// The tournament's name there.
    pub name: Option<String>,
    pub no_play: bool,
    pub lease: Option<Duration>,
}

impl RunOptions {
    pub(crate) const MAX_BOTS: usize = 1000;

    /// These flags over a file's options. Bots and maps replace the file's; options add to them.
    pub(crate) fn over(self, file: Self) -> Self {
        fn list<T>(flags: Vec<T>, file: Vec<T>) -> Vec<T> {
            if flags.is_empty() { file } else { flags }
        }
        Self {
            file: self.file.or(file.file),
            bots: list(self.bots, file.bots),
            bots_dir: self.bots_dir.or(file.bots_dir),
            env: [file.env, self.env].concat(),
            params: [file.params, self.params].concat(),

            format: self.format.or(file.format),
            games: self.games.or(file.games),
            seats: self.seats.or(file.seats),
            seeding: self.seeding.or(file.seeding),
            game: GameOptions {
                rules: self.game.rules.or(file.game.rules),
                options: [file.game.options, self.game.options].concat(),
                maps: list(self.game.maps, file.game.maps),
                missions: self.game.missions.or(file.game.missions),
                origin: self.game.origin,
            },
            time: self.time.or(file.time),
            seed: self.seed.or(file.seed),
            startup: self.startup.or(file.startup),
            lag: self.lag.or(file.lag),
            parallel: self.parallel.or(file.parallel),
            processes: self.processes.or(file.processes),
            concurrency: self.concurrency.or(file.concurrency),
            out: self.out.or(file.out),
            replays: self.replays.or(file.replays),
            listen: self.listen.or(file.listen),
            journal: self.journal || file.journal,
            budget: Budget {
                dollars: self.budget.dollars.or(file.budget.dollars),
                tokens: self.budget.tokens.or(file.budget.tokens),
            },
            payer: self.payer.or(file.payer),
            sandbox: self.sandbox.over(file.sandbox),
            sharing: Sharing {
                database: self.sharing.database.or(file.sharing.database),
                name: self.sharing.name.or(file.sharing.name),
                no_play: self.sharing.no_play || file.sharing.no_play,
                lease: self.sharing.lease.or(file.sharing.lease),
            },
        }
    }

    /// The bots, with distinct names and their variables. None is built yet.
    pub(crate) fn named_bots(&self) -> Result<Vec<BotSettings>> {
        self.with_variables(self.listed_bots()?)
    }

    /// Those that were given one by one.
    pub(crate) fn listed_bots(&self) -> Result<Vec<BotSettings>> {
        let max = Self::MAX_BOTS;
        ensure!(self.bots.len() <= max, "a tournament has at most {max} bots");
        let mut bots = Vec::new();
        for spec in &self.bots {
            let is_entry = self.bots_dir.as_ref().is_some_and(|folder| spec.is_within(folder));
            bots.push(spec.resolve(self.sandbox.trust(is_entry))?);
        }
        name_all(bots)
    }

    pub(crate) fn with_variables(&self, mut bots: Vec<BotSettings>) -> Result<Vec<BotSettings>> {
        for (name, key, value) in &self.env {
            bot_named(&mut bots, name, "--env")?.set_env(key.clone(), value.clone())?;
        }
        for (name, key, value) in &self.params {
            bot_named(&mut bots, name, "--param")?.set_param(key, value)?;
        }
        if bots.iter().any(|bot| bot.model().is_some()) {
            let is_timed = self.time.as_deref().is_some_and(|time| time != "none");
            bots.iter_mut().try_for_each(|bot| bot.settle_model_variables(is_timed))?;
        }
        Ok(bots)
    }

    /// The seats in a game among this many bots.
    pub(crate) fn seats_for(&self, bots: usize) -> usize {
        self.seats.unwrap_or(bots.clamp(2, DEFAULT_SEATS))
    }

    /// Where replays go, as the store keeps it. Outside the results folder they go in `subfolder`,
    /// so that two tournaments can share the place.
    pub(crate) fn replays_place(&self, subfolder: &str) -> Result<String> {
        Replays::place_for(self.replays.as_deref(), subfolder)
    }

    pub(crate) fn settings_of_named_bots(
        &self,
        format: FormatSettings,
        seats: usize,
    ) -> Result<Settings> {
        self.settings(format, seats, self.named_bots()?)
    }

    pub(crate) fn settings(
        &self,
        format: FormatSettings,
        seats: usize,
        bots: Vec<BotSettings>,
    ) -> Result<Settings> {
        ensure!(SEATS.contains(&seats), "a game has 2 to 6 seats, not {seats}");
        let rulebook = self.game.read(seats)?;
        let time = TimeControl::parse(self.time.as_deref().unwrap_or("20+1"))
            .map_err(anyhow::Error::msg)?;
        Ok(Settings {
            format,
            seats,
            rulebook,
            time,
            seed: self.seed,
            bots,
            launching: self.launching()?,
            planned_games: self.games,
            skipped: Vec::new(),
        })
    }

    /// What sandboxed bots must not read: this run's results and earlier ones, the tournament file
    /// with its seed and the bots' variables, and the folder of bots.
    fn private_paths(&self) -> Vec<PathBuf> {
        let named = [&self.out, &self.seeding, &self.file, &self.bots_dir];
        let mut paths: Vec<PathBuf> = named.into_iter().flatten().cloned().collect();
        let default_results = Path::new("results");
        if self.out.is_none() || default_results.is_dir() {
            paths.push(default_results.to_owned());
        }
        let replays = self.replays.as_ref().filter(|at| *at != "none" && !at.contains("://"));
        paths.extend(replays.map(PathBuf::from));
        paths
    }

    pub(crate) fn launching(&self) -> Result<Launching> {
        let counts = [
            ("games", self.games.map(|games| games as usize), 1_000_000_000),
            ("parallel", self.parallel.map(|games| games as usize), 4096),
            ("processes", self.processes, 256),
            ("concurrency", self.concurrency, 100_000),
        ];
        for (name, count, max) in counts {
            ensure!(
                count.is_none_or(|count| (1..=max).contains(&count)),
                "{name} must be from 1 to {max}"
            );
        }
        let is_sound = |seconds| seconds > 0.0 && seconds <= 86_400.0;
        ensure!(
            self.startup.is_none_or(is_sound),
            "startup must be above 0 and at most 86400 seconds"
        );
        ensure!(
            self.lag.is_none_or(|seconds| (0.0..=60.0).contains(&seconds)),
            "lag must be from 0 to 60 seconds"
        );
        if let Some(DollarLimit::AtMost(dollars)) = self.budget.dollars {
            ensure!(
                (0.0..=1e9).contains(&dollars),
                "a budget is a number of dollars, from 0 to 1000000000, or `none`"
            );
        }
        let sandbox = self.sandbox.policy(self.bots_dir.is_some(), self.private_paths())?;
        // A stranger's crash would cost it every game that it had open. And the first machine to
        // come would take all the games that its bots offer to play.
        let is_one_at_a_time = sandbox.is_some() || self.sharing.database.is_some();
        Ok(Launching {
            parallel: self.parallel.unwrap_or(if is_one_at_a_time { 1 } else { DEFAULT_PARALLEL }),
            processes: self.processes.unwrap_or(1),
            startup: self.startup,
            lag: self.lag,
            sandbox,
            journal: self.journal,
            budget: self.budget,
        })
    }
}

fn bot_named<'a>(
    bots: &'a mut [BotSettings],
    name: &str,
    flag: &str,
) -> Result<&'a mut BotSettings> {
    let Some(at) = bots.iter().position(|bot| bot.name == name) else {
        let names: Vec<&str> = bots.iter().map(|bot| bot.name.as_str()).collect();
        bail!("{flag} names the bot {name:?}, but the bots are: {}", names.join(", "));
    };
    Ok(&mut bots[at])
}
