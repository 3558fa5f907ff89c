//! A knockout, worked out afresh from the recorded games whenever it is needed.

use anyhow::Result;

use super::bracket::{Stage, places_without};
use crate::format::lineups::Knockout;
use crate::format::{Length, Policy, WhenMissing};
use crate::spec::{FormatSettings, Settings};
use crate::store::{Entry, EntryId, GameRow, Store, TeamStatus, Tournament};

pub(crate) struct Stages {
    pub(super) policy: Policy,
    pub(super) knockout: Knockout,
    /// The games in the stages that are over.
    pub(super) decided: u32,
    seeding: Vec<EntryId>,
    /// Those that are over.
    stages: Vec<Stage>,
}

impl Stages {
    pub(crate) fn new(settings: &Settings, seeding: &[EntryId], games_per_table: u32) -> Self {
        let knockout = Knockout::new(
            seeding.iter().map(|entry| entry.index()).collect(),
            &settings.owners(),
            settings.seats,
            games_per_table as usize,
        );
        let policy = Policy {
            length: Length::Staged,
            when_missing: WhenMissing::Forfeit,
            smallest_table: Some(2),
            ..Policy::usual(settings)
        };
        Self { policy, knockout, decided: 0, seeding: seeding.into(), stages: Vec::new() }
    }

    /// Moves past every stage whose games are all recorded, and returns the games of the next.
    pub(crate) async fn catch_up(
        &mut self,
        store: &Store,
        tournament: &Tournament,
    ) -> Result<Vec<Vec<usize>>> {
        let entries = store.entries(tournament.id).await?;
        loop {
            // A stage that had begun keeps its tables, and the withdrawn bot forfeits its games.
            let left = entries.iter().enumerate().filter(|(_, entry)| {
                entry.withdrawn.is_some() && entry.withdrawn_at <= self.decided
            });
            left.for_each(|(entry, _)| self.knockout.withdraw(entry));
            let pending = self.knockout.pending();
            let last = self.decided + pending.len() as u32;
            if pending.is_empty() || tournament.played < last {
                return Ok(pending);
            }
            let games = self.games_up_to(store, tournament, last).await?;
            anyhow::ensure!(
                games.len() == pending.len(),
                "games of the knockout are missing from the database"
            );
            let draw = self.knockout.draw();
            let disqualified = disqualified_by(&entries, last);
            let mut stage =
                Stage::new(draw, self.decided, &games, &entries, &self.seeding, &disqualified);
            // The next at its table takes the place of a team that was disqualified in this stage.
            disqualified.iter().for_each(|entry| self.knockout.withdraw(entry.index()));
            let places = games.iter().map(|game| places_without(game, &disqualified));
            self.knockout.advance(&Vec::from_iter(places));
            stage.conclude(&self.knockout);
            self.stages.push(stage);
            self.decided = last;
        }
    }

    /// The recorded games after those that are decided.
    async fn games_up_to(
        &self,
        store: &Store,
        tournament: &Tournament,
        last: u32,
    ) -> Result<Vec<GameRow>> {
        let mut games = Vec::new();
        let mut after = self.decided;
        while after < last {
            let page = store.games_after(tournament.id, after).await?;
            after = page.last().map_or(last, |game| game.number);
            games.extend(page.into_iter().filter(|game| game.number <= last));
        }
        Ok(games)
    }
}

/// Those that were disqualified before any game after number `last` was queued.
fn disqualified_by(entries: &[Entry], last: u32) -> Vec<EntryId> {
    let all = EntryId::all(entries.len()).zip(entries);
    let found = all.filter(|(_, entry)| entry.is_disqualified() && entry.withdrawn_at <= last);
    found.map(|(id, _)| id).collect()
}

pub(crate) struct Bracket {
    /// With the one that is under way.
    pub stages: Vec<Stage>,
    /// The entries with their places, best first, once it is over.
    pub ranking: Option<Vec<(usize, usize)>>,
}

/// `None` unless the tournament is a knockout.
pub(crate) async fn bracket(store: &Store, tournament: &Tournament) -> Result<Option<Bracket>> {
    let settings = Settings::of(tournament)?;
    let FormatSettings::Knockout { games_per_table, seeding } = &settings.format else {
        return Ok(None);
    };
    let mut progress = Stages::new(&settings, seeding, *games_per_table);
    let pending = progress.catch_up(store, tournament).await?.len() as u32;
    let entries = store.entries(tournament.id).await?;
    if pending > 0 {
        let last = progress.decided + pending;
        let games = progress.games_up_to(store, tournament, last).await?;
        let draw = progress.knockout.draw();
        let disqualified = disqualified_by(&entries, last);
        let stage = Stage::new(draw, progress.decided, &games, &entries, seeding, &disqualified);
        progress.stages.push(stage);
        return Ok(Some(Bracket { stages: progress.stages, ranking: None }));
    }

    // A team may be disqualified when all is over, too. Those behind it then move up.
    let teams = store.teams(Some(tournament.id)).await?;
    let mut ranked = progress.knockout.ranking();
    ranked.retain(|&(bot, _)| teams.status(&entries[bot].bot.name) != TeamStatus::Disqualified);
    let mut ranking = Vec::new();
    for &(bot, place) in &ranked {
        ranking.push((bot, 1 + ranked.partition_point(|&(_, other)| other < place)));
    }
    Stage::name_winners(&mut progress.stages, &ranking);
    Ok(Some(Bracket { stages: progress.stages, ranking: Some(ranking) }))
}
