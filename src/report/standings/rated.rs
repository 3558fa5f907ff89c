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
        let id = tournament.id;
        if !Settings::of(tournament)?.is_ladder() {
            return Ok(Self {
                id,
                after: 0,
                games: tournament.played,
                entries: EntryId::all(known).collect(),
                is_ladder: false,
            });
        }
        let mut games = 0;
        let mut window = store.window(id, |_, _| games += 1).await?;
        window.entries.retain(|&entry| entry.index() < known);
        Ok(Self { id, after: window.after, games, entries: window.entries, is_ladder: true })
    }

    /// In order. The games of a bot that has entered since wait for the next time.
    pub(super) async fn for_each_game(
        &self,
        store: &Store,
        mut visit: impl FnMut(GameRow) -> Result<()>,
    ) -> Result<()> {
        let renumbered = |mut game: GameRow| {
            let renumber = |entry: &mut EntryId| {
                self.entries.binary_search(entry).map(|at| *entry = EntryId(at))
            };
            let is_known = !self.is_ladder
                && game.lineup.iter().all(|&entry| entry.index() < self.entries.len())
                || game.lineup.iter_mut().try_for_each(renumber).is_ok();
            if is_known { visit(game) } else { Ok(()) }
        };
        store.for_each_game_after(self.id, self.after, renumbered).await
    }
}
