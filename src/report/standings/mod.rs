//! What a tournament's recorded games add up to. The types here are the JSON that the organiser gets.

mod builder;
mod history;

mod listing;
mod model;
mod public;
mod rated;
mod seats;
mod truces;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result};
use arbiter_core::{Ending, nearest};
use serde::Serialize;

use builder::StandingsBuilder;
pub(crate) use history::History;
pub(crate) use listing::{GameListing, Lister};
pub(crate) use model::ModelReport;
pub(crate) use public::PublicStandings;
use rated::RatedGames;
pub(crate) use seats::SeatChances;
pub(crate) use truces::Truces;

use crate::format::knockout::{self, Stage};
use crate::rating::Wins;
use crate::spec::Settings;
use crate::store::{Entry, EntryId, Store, TeamStatus, Tournament, VoidedGame};

#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    /// Bots whose games are left out.
    pub exclude: Vec<String>,
    /// A bot and the Elo to pin it at.
    pub anchor: Option<(String, f64)>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Standings {
    pub games: u32,
    /// Strongest first, or by place in a knockout that is over.
    pub standings: Vec<Standing>,
    /// How many games had each `end`.
    pub endings: BTreeMap<&'static str, u32>,
    /// By seat.
    pub seat_wins: Vec<Wins>,
    /// By seat: what sitting there is worth, in Elo.
    pub seat_elo: Vec<f64>,
    /// How many sets of bots there are that no chain of games connects.
    pub groups: usize,
    /// Games left out by `--exclude` or by a disqualification.
    pub excluded_games: u32,
    /// The final order of a knockout.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub knockout: Option<Vec<Placing>>,
    /// A knockout's stages and play-offs so far, in order.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bracket: Option<Vec<Stage>>,
    /// What orders the rows: `elo`, `low` on a ladder, or `place` in a knockout that is over.
    pub ranked_by: &'static str,
    /// Games that were taken back, and count for nothing.
    pub voided: Vec<VoidedListing>,
    /// Entries that could not be built or started, and so never played.
    pub skipped: Vec<SkippedListing>,
    /// Teams whose games count for nobody.
    pub disqualified: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct SkippedListing {
    pub bot: String,
    pub reason: Option<String>,
    /// The path of its log.
    pub log: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct VoidedListing {
    pub reason: String,
    pub voided_at: String,
    #[serde(flatten)]
    pub game: GameListing,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Standing {
    pub bot: String,
    pub elo: f64,
    /// With `high`, the 95% interval of `elo`.
    pub low: f64,
    pub high: f64,
    pub games: u32,
    /// A shared first place counts as a share of a win.
    pub wins: Wins,
    pub faults: u32,
    pub rank: usize,
    /// Where it finished, in a knockout that is over. The ranks then follow the places.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub place: Option<usize>,
    /// With `rank_high`, the ranks that it may truly have.
    pub rank_low: usize,
    pub rank_high: usize,
    /// It has not won, so only `high` says much.
    pub upper_bound: bool,
    /// The chance that it is stronger than the next in the table.
    pub stronger_than_next: Option<f64>,
    /// Ratings compare only within a group.
    pub group: usize,
    pub owner: Option<String>,
    /// The hash of its code or of a model's settings, or else the version that it gave.
    pub version: String,
    /// Of its wins, those at the round or decision limit.
    pub adjudicated_wins: Wins,
    /// By seat: how often it sat there.
    pub seat_games: Vec<u32>,
    /// By seat: how often it won there.
    pub seat_wins: Vec<Wins>,
    pub faults_by_kind: BTreeMap<&'static str, u32>,
    /// Its first fault of each kind.
    pub first_faults: Vec<FaultListing>,
    pub decisions: u64,
    /// Its mean clock time for one.
    pub seconds_a_decision: f64,
    /// For a remote bot, the round trip that was taken off a decision, on average.
    pub lag_seconds: f64,
    /// Armies that its dice destroyed beyond expectation.
    pub luck: f64,
    /// The same, in standard deviations.
    pub luck_deviations: f64,
    /// The sums of its replies' named numbers. A model's are `turns`, `fallbacks`, `requests`,
    /// `input_tokens`, `cached_tokens`, `output_tokens` and `cost`.
    pub metrics: BTreeMap<String, f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<ModelReport>,
    /// Only if the games have talk.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub truces: Option<Truces>,
    /// Against each bot that it met, or on a ladder the 32 that it met most.
    pub head_to_head: Vec<Meeting>,
    /// Why, if it was.
    pub withdrawn: Option<String>,
    /// Its number in the tournament, which tells two versions of one bot apart.
    pub entry: EntryId,
    /// False for a version on a ladder whose bot has since played as another. Such rows come last.
    pub current: bool,
    /// The organiser has hidden it. Such rows come after those that the public sees.
    pub hidden: bool,
    pub display_name: Option<String>,
}

/// The games that two bots were both in.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Meeting {
    pub bot: String,
    pub entry: EntryId,
    pub games: u32,
    pub wins: Wins,
    /// The other bot's wins.
    pub losses: Wins,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct FaultListing {
    pub kind: &'static str,
    pub game: u32,
    pub seat: usize,
    pub decision: u32,
    pub detail: String,
    pub log: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Placing {
    pub bot: String,
    pub place: usize,
}

/// A name that no bot in the tournament has.
#[derive(Debug, thiserror::Error)]
#[error("there is no bot {0:?} in these results; the nearest is {1:?}")]
pub(crate) struct UnknownBot(String, String);

/// The entries of this name: one for each version of the bot.
pub(crate) fn entries_named(entries: &[Entry], name: &str) -> Result<Vec<EntryId>, UnknownBot> {
    let found: Vec<EntryId> = EntryId::all(entries.len())
        .filter(|entry| entries[entry.index()].bot.name == name)
        .collect();
    let nearest =
        || nearest(name, entries.iter().map(|entry| entry.bot.name.as_str())).unwrap_or_default();
    if found.is_empty() { Err(UnknownBot(name.into(), nearest().into())) } else { Ok(found) }
}

impl Standings {
    /// How many games reached the round or decision limit.
    pub(crate) fn adjudicated(&self) -> u32 {
        self.endings.get(<&str>::from(Ending::Adjudicated)).copied().unwrap_or(0)
    }

    /// `folder` is the results folder, where the logs are.
    pub(crate) async fn of(
        store: &Store,
        tournament: &Tournament,
        folder: &Path,
        options: &Options,
    ) -> Result<Self> {
        let mut lister = Lister::new(store, tournament, folder).await?;
        let mut voided = Vec::new();
        for VoidedGame { game, reason, voided_at } in store.voided_games(tournament.id).await? {
            let game = GameListing { replay: None, ..lister.list(game) };
            voided.push(VoidedListing { reason, voided_at: format!("{voided_at:.0}"), game });
        }
        let rated = RatedGames::of(store, tournament, lister.entries.len()).await?;
        lister.entries =
            rated.entries.iter().map(|&entry| lister.entries[entry.index()].clone()).collect();
        let mut excluded = Vec::new();
        for name in &options.exclude {
            excluded.extend(entries_named(&lister.entries, name)?.into_iter().map(EntryId::index));
        }
        let teams = store.teams(Some(tournament.id)).await?;
        let has_status = |status| {
            let entries = lister.entries.iter().enumerate();
            entries
                .filter(|(_, entry)| teams.status(&entry.bot.name) == status)
                .map(|(at, _)| at)
                .collect::<Vec<_>>()
        };
        let (hidden, disqualified) =
            (has_status(TeamStatus::Hidden), has_status(TeamStatus::Disqualified));
        excluded.extend(&disqualified);
        let disqualified: BTreeSet<String> = disqualified
            .iter()
            .map(|&at| teams.label(&lister.entries[at].bot.name, true).into())
            .collect();
        let anchor = match &options.anchor {
            Some((name, elo)) => {
                entries_named(&lister.entries, name)?.pop().map(|entry| (entry.index(), *elo))
            }
            None => None,
        };
        let mut builder = StandingsBuilder::new(lister.entries.len(), excluded, rated.is_ladder);
        let add = |game| {
            builder.add(game);
            Ok(())
        };
        rated.for_each_game(store, add).await?;
        let bracket = knockout::bracket(store, tournament).await.context("the knockout")?;
        let (stages, ranking) = bracket.map(|bracket| (bracket.stages, bracket.ranking)).unzip();
        let ranking = ranking.flatten();
        let places = ranking.iter().flatten().copied().collect();
        let mut standings =
            tokio::task::block_in_place(|| builder.finish(&lister, anchor, &places, &hidden));
        for standing in &mut standings.standings {
            let met = standing.head_to_head.iter_mut().map(|meeting| &mut meeting.entry);
            met.chain([&mut standing.entry])
                .for_each(|entry| *entry = rated.entries[entry.index()]);
        }

        let placing = |row: &Standing| Some(Placing { bot: row.bot.clone(), place: row.place? });
        standings.knockout =
            ranking.map(|_| standings.standings.iter().filter_map(placing).collect());
        standings.bracket = stages;
        standings.voided = voided;

        let settings = Settings::of(tournament)?;
        let usage = store.model_usage(tournament.id).await?;
        let has_talk = settings.rulebook.has_talk();
        for row in &mut standings.standings {
            row.truces = row.truces.filter(|_| has_talk);
            let model = settings.bots.get(row.entry.index()).and_then(|bot| bot.model());
            row.model =
                model.map(|model| ModelReport::new(model, usage.get(&row.entry), &row.metrics));
            row.display_name = teams.display_name(&row.bot).map(Into::into);
        }
        let skipped = settings.skipped.iter().map(|entry| SkippedListing {
            bot: entry.name.clone(),
            reason: Some(entry.reason.clone()),
            log: Some(folder.join("logs").join(entry.log_file_name()).display().to_string()),
        });
        standings.skipped = skipped.collect();
        standings.disqualified = disqualified.into_iter().collect();
        Ok(standings)
    }
}
