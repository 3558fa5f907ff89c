//! Games that no longer count, and why.

use anyhow::{Result, ensure};
use sqlx::Row;
use sqlx::any::AnyRow;

use super::games::game_row;
use super::sql::{sql, time};
use super::{GameRow, Store, TournamentId};

#[derive(Clone, Debug)]
pub(crate) struct VoidedGame {
    pub game: GameRow,
    pub reason: String,
    pub voided_at: jiff::Timestamp,
}

fn voided_row(row: &AnyRow) -> Result<VoidedGame> {
    Ok(VoidedGame { game: game_row(row)?, reason: row.try_get(8)?, voided_at: time(row, 9)? })
}

impl Store {
    /// Takes a game out of the results. With `plays_again`, it goes back in the queue, and a
    /// tournament that had finished is paused.
    pub(crate) async fn void(
        &self,
        id: TournamentId,
        game: u32,
        reason: &str,
        plays_again: bool,
    ) -> Result<()> {
        ensure!(self.copy.is_none(), "{} cannot be written", self.folder.display());
        let mut transaction = self.writer.begin().await?;
        let of_game = |query: super::Query| query.bind(id.0).bind(i64::from(game));
        let keep = sql!(self,
            "INSERT INTO voided_games (tournament, number, attempt, lineup, map, outcome,
                 replay_bytes, finished_at, replay_hash, reason, voided_at)
             SELECT tournament, number, attempt, lineup, map, outcome, replay_bytes, finished_at,
                 replay_hash, $3, " now() "
             FROM games WHERE tournament = $1 AND number = $2"
        );
        let kept = of_game(keep).bind(reason.to_owned()).execute(&mut *transaction).await?;
        ensure!(kept.rows_affected() == 1, "game {game} is not recorded");
        if plays_again {
            let requeue = sql!(
                self,
                "INSERT INTO queue (tournament, number, lineup, attempt)
                 SELECT tournament, number, lineup, attempt FROM games
                 WHERE tournament = $1 AND number = $2"
            );
            of_game(requeue).execute(&mut *transaction).await?;
            let pause = sql!(
                self,
                "UPDATE tournaments SET state = 'paused' WHERE id = $1 AND state = 'finished'"
            );
            pause.bind(id.0).execute(&mut *transaction).await?;
        }
        let remove = sql!(self, "DELETE FROM games WHERE tournament = $1 AND number = $2");
        of_game(remove).execute(&mut *transaction).await?;
        let count = sql!(self, "UPDATE tournaments SET played = played - 1 WHERE id = $1");
        count.bind(id.0).execute(&mut *transaction).await?;
        Ok(transaction.commit().await?)
    }

    pub(crate) async fn voided_games(&self, id: TournamentId) -> Result<Vec<VoidedGame>> {
        let select = || {
            sql!(
                self,
                "SELECT number, attempt, lineup, map, outcome, replay_bytes, finished_at, replay_hash,
                     reason, voided_at
                 FROM voided_games WHERE tournament = $1 ORDER BY number, attempt"
            )
            .bind(id.0)
        };
        self.read(select).await?.iter().map(voided_row).collect()
    }
}
