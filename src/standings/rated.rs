//! Which of a tournament's games are rated: all of them, or a ladder's latest.

use anyhow::Result;

use crate::store::{GameRow, Store, Tournament, TournamentId};
use crate::tournament::{Format, Settings};

/// Within it, a bot goes by its place in `entries`, so that those of long ago cost nothing.
pub(super) struct Rated {
    id: TournamentId,
    after: u32,
    pub games: u32,
    /// In order.
    pub entries: Vec<usize>,
}

impl Rated {
    /// For a tournament that had this many entries when it was read.
    pub(super) async fn of(store: &Store, tournament: &Tournament, known: usize) -> Result<Self> {
        let id = tournament.id;
        if Settings::of(tournament)?.format != Format::Ladder {
            return Ok(Self {
                id,
                after: 0,
                games: tournament.played,
                entries: (0..known).collect(),
            });
        }
        let mut games = 0;
        let mut window = store.window(id, |_, _| games += 1).await?;
        window.entries.retain(|&entry| entry < known);
        Ok(Self { id, after: window.after, games, entries: window.entries })
    }

    /// In order. The games of a bot that has entered since wait for the next time.
    pub(super) async fn for_each_game(
        &self,
        store: &Store,
        mut visit: impl FnMut(GameRow) -> Result<()>,
    ) -> Result<()> {
        let mut after = self.after;
        loop {
            let page = store.games_after(self.id, after).await?;
            let Some(last) = page.last() else { return Ok(()) };
            after = last.number;
            for mut game in page {
                let mut renumber =
                    |entry: &mut usize| self.entries.binary_search(entry).map(|at| *entry = at);
                if game.lineup.iter_mut().try_for_each(&mut renumber).is_ok() {
                    visit(game)?;
                }
            }
        }
    }
}
