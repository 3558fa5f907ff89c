//! Which of a tournament's games are rated: all of them, or a ladder's latest, but for those of
//! bots that are left out.

use std::collections::BTreeMap;

use anyhow::Result;

use crate::format::league;
use crate::rating::GameCounts;
use crate::spec::Settings;
use crate::store::{
    BreakdownRecord, Entry, EntryId, GameRow, Store, TeamStatus, Tournament, TournamentId,
};

/// Why a bot's games count for nobody.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LeftOut {
    /// The reader has asked for that.
    Excluded,
    Disqualified,
    /// It may have been rid of games that it was losing. It keeps its row.
    Suspended,
}

/// Within it, a bot goes by its place in `entries`, so that those of long ago cost nothing.
pub(super) struct RatedGames {
    id: TournamentId,
    after: u32,
    pub games: u32,
    /// In order.
    pub entries: Vec<EntryId>,
    pub is_ladder: bool,
    pub left_out: BTreeMap<EntryId, LeftOut>,
    /// The Elo of the bots whose ratings are not fitted.
    pub known: Vec<(usize, f64)>,
    has_draws: bool,
    is_of_suite: bool,
}

impl RatedGames {
    /// For a tournament that had these entries when it was read.
    pub(super) async fn of(
        store: &Store,
        tournament: &Tournament,
        known: &[Entry],
    ) -> Result<Self> {
        let mut entries = Vec::from_iter(EntryId::all(known.len()));
        let mut games = tournament.played;
        let mut after = 0;
        let settings = Settings::of(tournament)?;
        let is_ladder = settings.is_ladder();
        if is_ladder {
            games = 0;
            let window = store.window(tournament.id, |_, _| games += 1).await?;
            after = window.after;
            entries = window.entries;
            entries.retain(|entry| entry.index() < known.len());
        }
        let left_out = left_out(store, tournament.id, known).await?;
        let has_draws = settings.rulebook.is_outside();
        let known = league::known_ratings(&settings);
        let is_of_suite = settings.suite().is_some();
        let id = tournament.id;
        Ok(Self { id, after, games, entries, is_ladder, left_out, known, has_draws, is_of_suite })
    }

    /// For `bots` bots of several tournaments of this one's game. It has no games of its own.
    pub(super) fn joined(&self, bots: usize, known: Vec<(usize, f64)>) -> Self {
        Self {
            after: u32::MAX,
            games: 0,
            entries: EntryId::all(bots).collect(),
            is_ladder: false,
            left_out: BTreeMap::new(),
            known,
            ..*self
        }
    }

    pub(super) fn counts(&self, game: &GameRow) -> bool {
        !game.lineup.iter().any(|entry| self.left_out.contains_key(entry))
    }

    pub(super) fn has_row(&self, bot: usize) -> bool {
        matches!(self.left_out.get(&self.entries[bot]), None | Some(LeftOut::Suspended))
    }

    /// What the results of the games that count are added to.
    pub(super) fn no_results(&self) -> GameCounts {
        let bots = self.entries.len();
        let mut results =
            if self.has_draws { GameCounts::with_draws(bots) } else { GameCounts::new(bots) };
        if self.is_of_suite {
            results = results.allowing_for_misfit();
        }
        results.with_known(self.known.iter().copied())
    }

    /// In order, each with its bots' places in `entries`. The games of a bot that has entered since
    /// wait for the next time.
    pub(super) async fn for_each_game(
        &self,
        store: &Store,
        mut visit: impl FnMut(&[usize], GameRow),
    ) -> Result<()> {
        let mut lineup = Vec::new();
        let visiting = store.for_each_game_after(self.id, self.after, |game| {
            lineup.clear();
            lineup.extend(game.lineup.iter().flat_map(|entry| self.entries.binary_search(entry)));
            if lineup.len() == game.lineup.len() {
                visit(&lineup, game);
            }
            Ok(())
        });
        visiting.await
    }
}

async fn left_out(
    store: &Store,
    id: TournamentId,
    entries: &[Entry],
) -> Result<BTreeMap<EntryId, LeftOut>> {
    let mut left_out = BTreeMap::new();
    for entry in store.breakdowns(id).await?.iter().filter_map(BreakdownRecord::suspended) {
        left_out.insert(entry, LeftOut::Suspended);
    }
    let teams = store.teams(Some(id)).await?;
    for (entry, Entry { bot, .. }) in EntryId::all(entries.len()).zip(entries) {
        if teams.status(&bot.name) == TeamStatus::Disqualified {
            left_out.insert(entry, LeftOut::Disqualified);
        }
    }
    Ok(left_out)
}
