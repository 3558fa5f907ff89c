//! The standings as anyone may see them. Each field is copied here by name, so a new one in
//! [`Standings`] is the organiser's alone until it is added.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;

use super::{FaultListing, Meeting, ModelReport, Standing, Standings, Truces, VoidedListing};
use crate::format::knockout::{Contender, Stage, StageResult, StageTable};
use crate::rating::Wins;
use crate::spec::Provider;
use crate::store::{EntryId, TeamStatus, Teams};

#[derive(Debug, Serialize)]
pub(crate) struct PublicStandings {
    games: u32,
    /// Without hidden teams.
    standings: Vec<PublicStanding>,
    endings: BTreeMap<&'static str, u32>,
    seat_wins: Vec<Wins>,
    seat_elo: Vec<f64>,
    groups: usize,
    excluded_games: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    knockout: Option<Vec<PublicPlacing>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    bracket: Option<Vec<PublicStage>>,
    ranked_by: &'static str,
    voided: Vec<PublicVoided>,
    skipped: Vec<PublicSkipped>,
    disqualified: Vec<String>,
}

#[derive(Debug, Serialize)]
struct PublicStanding {
    bot: String,
    elo: f64,
    low: f64,
    high: f64,
    games: u32,
    wins: Wins,
    faults: u32,
    rank: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    place: Option<usize>,
    rank_low: usize,
    rank_high: usize,
    upper_bound: bool,
    stronger_than_next: Option<f64>,
    group: usize,
    version: String,
    adjudicated_wins: Wins,
    seat_games: Vec<u32>,
    seat_wins: Vec<Wins>,
    faults_by_kind: BTreeMap<&'static str, u32>,
    first_faults: Vec<PublicFault>,
    decisions: u64,
    seconds_a_decision: f64,
    lag_seconds: f64,
    luck: f64,
    luck_deviations: f64,
    /// A bot sends these for the standings.
    metrics: BTreeMap<String, f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    model: Option<PublicModel>,
    #[serde(skip_serializing_if = "Option::is_none")]
    truces: Option<Truces>,
    head_to_head: Vec<PublicMeeting>,
    /// Empty if it was withdrawn, since the reason may quote its output.
    withdrawn: Option<&'static str>,
    entry: EntryId,
    current: bool,
    display_name: Option<String>,
}

#[derive(Debug, Serialize)]
struct PublicFault {
    kind: &'static str,
    game: u32,
    seat: usize,
    decision: u32,
}

#[derive(Debug, Serialize)]
struct PublicModel {
    model: String,
    provider: Provider,
    prompt_version: u32,
    temperature: Option<f64>,
    max_tokens: u32,
    reasoning: Option<String>,
    /// Whether the user added to the system prompt.
    has_instructions: bool,
    schema: bool,
    input_price: Option<f64>,
    cached_price: Option<f64>,
    output_price: Option<f64>,
    timed: bool,
    served_as: Option<String>,
    fallback_share: f64,
    hardly_played: bool,
    tokens: u64,
    cost: Option<f64>,
}

#[derive(Debug, Serialize)]
struct PublicMeeting {
    bot: String,
    entry: EntryId,
    games: u32,
    wins: Wins,
    losses: Wins,
}

#[derive(Debug, Serialize)]
struct PublicPlacing {
    bot: String,
    place: usize,
}

#[derive(Debug, Serialize)]
struct PublicStage {
    stage: usize,
    play_off: usize,
    is_final: bool,
    tables: Vec<PublicTable>,
    byes: Vec<PublicContender>,
}

#[derive(Debug, Serialize)]
struct PublicTable {
    slots: usize,
    first_game: u32,
    games: u32,
    played: u32,
    bots: Vec<PublicContender>,
}

#[derive(Debug, Serialize)]
struct PublicContender {
    bot: String,
    entry: EntryId,
    seed: usize,
    wins: Wins,
    result: Option<StageResult>,
}

#[derive(Debug, Serialize)]
struct PublicVoided {
    id: u32,
    voided_at: String,
    seats: Vec<PublicPlacing>,
}

#[derive(Debug, Serialize)]
struct PublicSkipped {
    bot: String,
}

impl PublicStandings {
    pub(crate) fn of(all: &Standings, teams: &Teams) -> Self {
        let rows = all.standings.iter().filter(|row| !row.hidden);
        Self {
            games: all.games,
            standings: rows.map(|row| PublicStanding::of(row, teams)).collect(),
            endings: all.endings.clone(),
            seat_wins: all.seat_wins.clone(),
            seat_elo: all.seat_elo.clone(),
            groups: all.groups,
            excluded_games: all.excluded_games,
            knockout: all.knockout.as_ref().map(|order| {
                order.iter().map(|it| PublicPlacing::of(&it.bot, it.place, teams)).collect()
            }),
            bracket: all
                .bracket
                .as_ref()
                .map(|stages| stages.iter().map(|stage| PublicStage::of(stage, teams)).collect()),
            ranked_by: all.ranked_by,
            voided: all.voided.iter().map(|voided| PublicVoided::of(voided, teams)).collect(),
            skipped: all.skipped.iter().map(|it| PublicSkipped { bot: it.bot.clone() }).collect(),
            disqualified: all.disqualified.clone(),
        }
    }
}

impl PublicStanding {
    fn of(row: &Standing, teams: &Teams) -> Self {
        let meetings =
            row.head_to_head.iter().filter(|met| teams.status(&met.bot) != TeamStatus::Hidden);
        Self {
            bot: row.bot.clone(),
            elo: row.elo,
            low: row.low,
            high: row.high,
            games: row.games,
            wins: row.wins,
            faults: row.faults,
            rank: row.rank,
            place: row.place,
            rank_low: row.rank_low,
            rank_high: row.rank_high,
            upper_bound: row.upper_bound,
            stronger_than_next: row.stronger_than_next,
            group: row.group,
            version: row.version.clone(),
            adjudicated_wins: row.adjudicated_wins,
            seat_games: row.seat_games.clone(),
            seat_wins: row.seat_wins.clone(),
            faults_by_kind: row.faults_by_kind.clone(),
            first_faults: row.first_faults.iter().map(PublicFault::of).collect(),
            decisions: row.decisions,
            seconds_a_decision: row.seconds_a_decision,
            lag_seconds: row.lag_seconds,
            luck: row.luck,
            luck_deviations: row.luck_deviations,
            metrics: row.metrics.clone(),
            model: row.model.as_ref().map(PublicModel::of),
            truces: row.truces,
            head_to_head: meetings.map(PublicMeeting::of).collect(),
            withdrawn: row.withdrawn.is_some().then_some(""),
            entry: row.entry,
            current: row.current,
            display_name: row.display_name.clone(),
        }
    }
}

impl PublicFault {
    fn of(fault: &FaultListing) -> Self {
        Self { kind: fault.kind, game: fault.game, seat: fault.seat, decision: fault.decision }
    }
}

impl PublicModel {
    fn of(report: &ModelReport) -> Self {
        let settings = &report.settings;
        Self {
            model: without_folders(&settings.model),
            provider: settings.provider,
            prompt_version: settings.prompt_version,
            temperature: settings.temperature,
            max_tokens: settings.max_tokens,
            reasoning: settings.reasoning.clone(),
            has_instructions: !settings.instructions.is_empty(),
            schema: settings.schema,
            input_price: settings.input_price,
            cached_price: settings.cached_price,
            output_price: settings.output_price,
            timed: settings.timed,
            served_as: report.served_as.as_deref().map(without_folders),
            fallback_share: report.fallback_share,
            hardly_played: report.hardly_played,
            tokens: report.tokens,
            cost: report.cost,
        }
    }
}

/// A local server may call a model by the path of its weights.
fn without_folders(model: &str) -> String {
    match Path::new(model).file_name() {
        Some(name) if model.starts_with(['/', '~', '.']) => name.to_string_lossy().into(),
        _ => model.into(),
    }
}

impl PublicMeeting {
    fn of(met: &Meeting) -> Self {
        Self {
            bot: met.bot.clone(),
            entry: met.entry,
            games: met.games,
            wins: met.wins,
            losses: met.losses,
        }
    }
}

impl PublicPlacing {
    fn of(bot: &str, place: usize, teams: &Teams) -> Self {
        Self { bot: teams.public_name(bot).into(), place }
    }
}

impl PublicStage {
    fn of(stage: &Stage, teams: &Teams) -> Self {
        Self {
            stage: stage.stage,
            play_off: stage.play_off,
            is_final: stage.is_final,
            tables: stage.tables.iter().map(|table| PublicTable::of(table, teams)).collect(),
            byes: stage.byes.iter().map(|bot| PublicContender::of(bot, teams)).collect(),
        }
    }
}

impl PublicTable {
    fn of(table: &StageTable, teams: &Teams) -> Self {
        Self {
            slots: table.slots,
            first_game: table.first_game,
            games: table.games,
            played: table.played,
            bots: table.bots.iter().map(|bot| PublicContender::of(bot, teams)).collect(),
        }
    }
}

impl PublicContender {
    fn of(contender: &Contender, teams: &Teams) -> Self {
        Self {
            bot: teams.public_name(&contender.bot).into(),
            entry: contender.entry,
            seed: contender.seed,
            wins: contender.wins,
            result: contender.result,
        }
    }
}

impl PublicVoided {
    fn of(voided: &VoidedListing, teams: &Teams) -> Self {
        let seats = voided.game.seats.iter();
        Self {
            id: voided.game.id,
            voided_at: voided.voided_at.clone(),
            seats: seats.map(|it| PublicPlacing::of(&it.bot, it.place as usize, teams)).collect(),
        }
    }
}
