//! An author's versions. One at a time plays batches of games, each against the opponents that the
//! results so far put nearest, until its interval is as narrow as was asked.

mod opponents;
mod scale;
mod suite_tables;
mod unrated;

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result, ensure};
use async_trait::async_trait;
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use serde::Serialize;

use opponents::Opponents;
pub(crate) use scale::{Scale, caveat, is_unlisted, known_ratings, yardsticks};
pub(crate) use unrated::{Conduct, Unrated};

use super::ladder::{Strength, Strengths};
use super::{
    Conclusion, Format, Length, Lineup, Newcomers, NextStep, Policy, Situation, WhenMissing,
    check_stopped,
};
use crate::rating::{ELO, GameCounts, Z_95};
use crate::spec::{LeagueSettings, Settings};
use crate::store::{EntryId, Store, Tournament, Withdrawals, withdrawals};

const MIN_BATCH: u32 = 12;
/// So that one batch fits the queue, and an interrupted one is soon finished.
const MAX_BATCH: u32 = 1200;
/// A version is given up once this many games have each told this many times less than one among
/// equals. It wins or loses nearly all, and nobody nearer is left to play.
const GAMES_BEFORE_GIVING_UP: u32 = 100;
const MAX_WASTE: f64 = 8.0;
/// How far a version is taken to be from the one before it, until it has played.
const USUAL_CHANGE: f64 = 200.0;

/// Why a version plays no more games.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub(crate) enum Placement {
    Precise,
    MaxGames,
    NoNearOpponent,
    NoOpponent,
    Withdrawn,
    /// On a suite: more games would give it no rating either.
    Unrated,
    /// On a suite: the budget is spent.
    Budget,
}

pub(super) struct League<'a> {
    settings: &'a Settings,
    own: &'a LeagueSettings,
    /// The number of the last game that has been read.
    read: u32,
    results: GameCounts,
    games: HashMap<EntryId, u32>,
    /// The newcomer's opponents so far.
    met: HashSet<EntryId>,
    conduct: Conduct,
    /// Those whose queued games have been given to others.
    withdrawn: Withdrawals,
    /// How many games the newcomer is expected to need in all.
    expected: u32,
    note: String,
}

#[async_trait]
impl Format for League<'_> {
    fn policy(&self) -> Policy {
        let has_versions = self.own.suite.is_none();
        Policy {
            default_games: 0,
            length: Length::Staged,
            when_missing: if has_versions { WhenMissing::Withdraw } else { WhenMissing::Fail },
            newcomers: Newcomers::Entered,
            starts_on_demand: has_versions,
            ends_at_budget: !has_versions,
            ..Policy::usual(self.settings)
        }
    }

    async fn next_step(&mut self, now: &mut Situation<'_>) -> Result<NextStep> {
        let Situation { store, tournament, .. } = *now;
        let withdrawn = withdrawals(&store.entries(tournament.id).await?);
        if withdrawn != self.withdrawn {
            self.withdrawn = withdrawn;
            self.replace_games_of_withdrawn(store, tournament).await?;
        }
        // Reading games as they end would favour whoever wins quickly.
        let mut step = NextStep::Queue(Vec::new());
        if tournament.played >= tournament.scheduled {
            self.read_games(store, tournament).await?;
            step = self.next_batch(tournament.scheduled).await?;
            let queued = if let NextStep::Queue(lineups) = &step { lineups.len() } else { 0 };
            store.set_target(tournament.id, tournament.scheduled + queued as u32).await?;
        }
        if self.expected > 0 {
            now.progress.played = self.played() + tournament.played.saturating_sub(self.read);
            now.progress.target = self.expected.max(now.progress.played);
        }
        now.progress.note.clone_from(&self.note);
        Ok(step)
    }

    /// For a bot in the middle of a suite's scale.
    fn plan(&mut self, _: u32, limit: usize) -> (u32, Vec<Lineup>) {
        let Some(suite) = self.own.suite else { return (0, Vec::new()) };
        let elo = f64::midpoint(*suite.scale().start(), *suite.scale().end());
        let needed = (Z_95 * ELO / self.own.precision).powi(2) / self.information(elo);
        let games = (needed.ceil() as u32).min(self.own.max_games.unwrap_or(u32::MAX));
        let bot = Strength { elo, deviation: 0.0, games };
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        (games, suite_tables::lineups(suite, bot, limit.min(games as usize), &mut rng))
    }

    async fn check_void(&self, store: &Store, tournament: &Tournament, _: u32) -> Result<()> {
        check_stopped(store, tournament).await
    }
}

impl<'a> League<'a> {
    pub(super) fn new(settings: &'a Settings, own: &'a LeagueSettings) -> Self {
        let bots = settings.bots.len();
        let has_draws = settings.rulebook.is_outside();
        let mut results =
            if has_draws { GameCounts::with_draws(bots) } else { GameCounts::new(bots) };
        if own.suite.is_some() {
            results = results.allowing_for_misfit();
        }
        Self {
            settings,
            own,
            read: 0,
            results,
            games: HashMap::new(),
            met: HashSet::new(),
            conduct: Conduct::default(),
            withdrawn: Withdrawals::new(),
            expected: 0,
            note: String::new(),
        }
    }

    fn played(&self) -> u32 {
        self.games.get(&self.own.newcomer).copied().unwrap_or(0)
    }

    async fn read_games(&mut self, store: &Store, tournament: &Tournament) -> Result<()> {
        let reading = store.for_each_game_after(tournament.id, self.read, |game| {
            if let Some(places) = game.result.rated_places() {
                self.results.add(&Vec::from_iter(game.lineup.iter().map(|it| it.index())), &places);
            }
            for (&entry, seat) in game.lineup.iter().zip(&game.result.seats) {
                if entry == self.own.newcomer {
                    self.conduct.add(seat);
                }
            }
            let entries = HashSet::<EntryId>::from_iter(game.lineup);
            for &entry in &entries {
                *self.games.entry(entry).or_default() += 1;
            }
            if entries.contains(&self.own.newcomer) {
                self.met.extend(entries);
            }
            Ok(())
        });
        reading.await?;
        self.read = tournament.scheduled;
        Ok(())
    }

    async fn strengths(&self, known: Vec<(usize, f64)>) -> Result<Strengths> {
        let indices = EntryId::all(self.settings.bots.len()).map(|entry| (entry, entry.index()));
        Strengths::of_results(self.results.clone().with_known(known), indices, &self.games).await
    }

    async fn next_batch(&mut self, scheduled: u32) -> Result<NextStep> {
        let conclude = |placement| Ok(NextStep::Conclude(Conclusion::Placed(placement)));
        let LeagueSettings { newcomer, precision, max_games, .. } = *self.own;
        if self.withdrawn.contains_key(&newcomer) {
            return conclude(Placement::Withdrawn);
        }
        let strengths = self.strengths(known_ratings(self.settings)).await?;
        let played = self.played();
        let margin = self.margin(&strengths).await?;
        // A suite's tables are uneven by design, and its scale has ends at which a run stops.
        let waste = (margin / self.margin_among_equals(played)).powi(2);
        let is_wasteful = self.own.suite.is_none() && waste > MAX_WASTE;
        let games_left = max_games.unwrap_or(u32::MAX).saturating_sub(played);
        let elo = strengths.of(Some(newcomer)).elo;
        let is_hopeless = |suite| Unrated::is_certain(suite, &self.conduct, elo, margin);
        if played >= MIN_BATCH && self.own.suite.is_some_and(is_hopeless) {
            return conclude(Placement::Unrated);
        } else if played > 0 && margin <= precision {
            return conclude(Placement::Precise);
        } else if games_left == 0 {
            return conclude(Placement::MaxGames);
        } else if played >= GAMES_BEFORE_GIVING_UP && is_wasteful {
            return conclude(Placement::NoNearOpponent);
        }

        // What a game tells is inversely as the square of the margin.
        let lacking = precision.powi(-2) - if played > 0 { margin.powi(-2) } else { 0.0 };
        let needed = (lacking * (Z_95 * ELO).powi(2) / self.information(elo)).ceil() as u32;
        let batch = needed.min(played / 2).clamp(MIN_BATCH, MAX_BATCH);
        let batch = batch.next_multiple_of(self.settings.seats as u32).min(games_left);
        self.expected = played.saturating_add(needed.max(batch).min(games_left));
        if played > 0 && Scale::of(self.settings) != Scale::Field {
            self.note = format!("{elo:.0} ± {margin:.0} Elo");
        }
        let lineups = self.lineups(newcomer, &strengths, batch as usize, scheduled);
        if lineups.is_empty() {
            return conclude(Placement::NoOpponent);
        }
        Ok(NextStep::Queue(lineups))
    }

    /// Half the newcomer's 95% interval in Elo, as far as its own games can narrow it.
    async fn margin(&self, strengths: &Strengths) -> Result<f64> {
        let newcomer = self.own.newcomer;
        let margin = Z_95 * strengths.of(Some(newcomer)).deviation;
        match Scale::of(self.settings) {
            Scale::Levels | Scale::Suite(_) => Ok(margin),
            Scale::Field => Ok(self.margin_among_equals(self.played())),
            Scale::FirstVersion => {
                let mut known = Vec::new();
                for (entry, _) in self.settings.entries().filter(|(it, _)| *it != newcomer) {
                    if self.games.contains_key(&entry) {
                        known.push((entry.index(), strengths.of(Some(entry)).elo));
                    }
                }
                let own_part = Z_95 * self.strengths(known).await?.of(Some(newcomer)).deviation;
                // Once half the variance is its rivals' distance from the first version, it is done.
                let is_first = newcomer.index() == self.own.yardsticks;
                Ok(if is_first {
                    own_part
                } else {
                    margin.min(own_part * std::f64::consts::SQRT_2)
                })
            }
        }
    }

    /// The same after this many games against known opponents of its own strength.
    fn margin_among_equals(&self, games: u32) -> f64 {
        Z_95 * ELO / (f64::from(games) * self.information_among_equals()).sqrt()
    }

    /// The variance of a win. A score is held to the standard of two seats, as in a comparison.
    fn information_among_equals(&self) -> f64 {
        let is_by_score = Scale::of(self.settings) == Scale::Field;
        let chance = if is_by_score { 0.5 } else { 1.0 / self.settings.seats as f64 };
        chance * (1.0 - chance)
    }

    /// What its next game should tell of a newcomer with this rating.
    fn information(&self, elo: f64) -> f64 {
        let Some(suite) = self.own.suite else { return self.information_among_equals() };
        let (weakest, strongest) = suite.scale().into_inner();
        suite_tables::mean_information(suite, elo.clamp(weakest, strongest))
    }

    /// They depend only on the results and on `seed`, so a resumed run chooses the same.
    fn lineups(
        &self,
        version: EntryId,
        strengths: &Strengths,
        games: usize,
        seed: u32,
    ) -> Vec<Lineup> {
        let mut rng = ChaCha8Rng::seed_from_u64(seed.into());
        if let Some(suite) = self.own.suite {
            return suite_tables::lineups(suite, strengths.of(Some(version)), games, &mut rng);
        }
        let mut others = Vec::new();
        for entry in self.active().filter(|&entry| entry != version) {
            others.push((entry, strengths.of(Some(entry))));
        }
        let mut own = strengths.of(Some(version));
        let mut versions = others.iter().filter(|(it, _)| it.index() >= self.own.yardsticks);
        if own.games == 0
            && let Some((_, latest)) = versions.rfind(|(_, strength)| strength.games > 0)
        {
            own = Strength { elo: latest.elo, deviation: USUAL_CHANGE, games: 0 };
        }
        let opponents = Opponents {
            settings: self.settings,
            yardsticks: self.own.yardsticks,
            others,
            version: (version, own),
            met: &self.met,
        };
        opponents.lineups(games, &mut rng)
    }

    fn active(&self) -> impl Iterator<Item = EntryId> {
        EntryId::all(self.settings.bots.len()).filter(|it| !self.withdrawn.contains_key(it))
    }

    /// A game that was queued keeps its number, so somebody must play it.
    async fn replace_games_of_withdrawn(
        &self,
        store: &Store,
        tournament: &Tournament,
    ) -> Result<()> {
        let mut games = store.queued(tournament.id).await?;
        games.retain(|game| game.lineup.iter().any(|entry| self.withdrawn.contains_key(entry)));
        let Some(first) = games.first() else { return Ok(()) };
        let mut notices = Vec::new();
        for (entry, reason) in &self.withdrawn {
            notices
                .push(format!("{} is withdrawn: {reason}", self.settings.bots[entry.index()].name));
        }
        let refusal = || format!("the league cannot go on: {}", notices.join("; "));
        let version = self.active().find(|&entry| entry == self.own.newcomer);
        let version = version.or(self.active().last()).with_context(refusal)?;
        let strengths = self.strengths(known_ratings(self.settings)).await?;
        let lineups = self.lineups(version, &strengths, games.len(), first.number);
        ensure!(!lineups.is_empty(), refusal());
        let replacements = Vec::from_iter(games.iter().map(|game| game.number).zip(lineups));
        store.replace_lineups(tournament.id, &replacements).await
    }
}
