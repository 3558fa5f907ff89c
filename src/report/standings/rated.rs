//! Which of a tournament's games are rated: all of them, or a ladder's latest.

use anyhow::Result;

use crate::spec::Settings;
use crate::store::{EntryId, GameRow, Store, Tournament, TournamentId};

/// Within it, a bot goes by its place in `entries`, so that those of long ago cost nothing.
pub(super) struct RatedGames {
    id: TournamentId,
    after: u32,
    pub games: u32,
    /// In order.
    pub entries: Vec<EntryId>,
    pub is_ladder: bool,
}

impl RatedGames {
    /// For a tournament that had this many entries when it was read.
    pub(super) async fn of(store: &Store, tournament: &Tournament, known: usize) -> Result<Self> {
        let mut entries = Vec::from_iter(EntryId::all(known));
        let mut games = tournament.played;
        let mut after = 0;
        let is_ladder = Settings::of(tournament)?.is_ladder();
        if is_ladder {
            games = 0;
            let window = store.window(tournament.id, |_, _| games += 1).await?;
            after = window.after;
            entries = window.entries;
            entries.retain(|entry| entry.index() < known);
        }
        Ok(Self { id: tournament.id, after, games, entries, is_ladder })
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
