//! Recording finished games, and what is kept of each.

use std::collections::HashSet;

use anyhow::{Context, Result, ensure};
use prost::Message;
use sqlx::Row;
use sqlx::any::AnyRow;

use super::queue::{among, attempts, claim};
use super::{Claim, Replays, Store, TournamentId, entry_list, joined, number, statement};
use crate::referee::{GameResult, SeatResult};
use crate::wire::pb;

/// SQLite looks each numbered parameter up in a list, so long statements get slow.
const ROWS_PER_INSERT: usize = 100;

/// A game that has been played and not yet recorded.
#[derive(Debug)]
pub(crate) struct FinishedGame {
    pub claim: Claim,
    /// Which of the tournament's maps.
    pub map: u32,
    pub result: GameResult,
    /// The replay file, if replays are kept.
    pub replay: Option<Vec<u8>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ReplayState {
    NotKept,
    Kept,
    Pruned,
}

/// A recorded game.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct GameRow {
    pub number: u32,
    pub attempt: u32,
    /// Entries by seat.
    pub lineup: Vec<usize>,
    pub map: u32,
    pub result: GameResult,
    pub replay: ReplayState,
}

pub(super) const SELECT: &str =
    "SELECT number, attempt, lineup, map, outcome, replay_bytes FROM games";

pub(super) fn game_row(row: &AnyRow) -> Result<GameRow> {
    read_game(claim(row)?, number(row, 3)?, row.try_get(4)?, row.try_get(5)?)
}

pub(super) fn read_game(
    claim: Claim,
    map: u32,
    outcome: &[u8],
    replay_bytes: i64,
) -> Result<GameRow> {
    let Claim { number, attempt, lineup } = claim;
    let read = || {
        let result = pb::Outcome::decode(outcome)?.read()?;
        ensure!(
            (2..=6).contains(&lineup.len()) && lineup.len() == result.seats.len(),
            "its seats are wrong"
        );
        let replay = match replay_bytes {
            ..0 => ReplayState::Pruned,
            0 => ReplayState::NotKept,
            1.. => ReplayState::Kept,
        };
        Ok(GameRow { number, attempt, lineup, map, result, replay })
    };
    read().with_context(|| format!("game {number} is damaged in the database"))
}

fn key(game: &FinishedGame) -> (u32, u32) {
    (game.claim.number, game.claim.attempt)
}

fn these(id: TournamentId, games: &[FinishedGame]) -> String {
    format!("tournament = {id} AND {}", among(games.iter().map(key)))
}

impl Store {
    /// Makes the replays durable, then commits the results. Returns the games whose attempt was
    /// still the latest; the others leave no trace. It is safe to call again after an error.
    pub(crate) async fn record<'a>(
        &self,
        id: TournamentId,
        replays: &Replays,
        games: &'a [FinishedGame],
    ) -> Result<Vec<&'a FinishedGame>> {
        if games.is_empty() {
            return Ok(Vec::new());
        }
        replays.put(games).await?;
        let mut counted = self.patiently(|| self.commit(id, games)).await?;
        if counted.len() < games.len() {
            // An earlier try may have committed without hearing so; its replays must stay.
            let committed = format!("SELECT number, attempt FROM games WHERE {}", these(id, games));
            counted = attempts(&self.write(committed).await?)?;
            let lost = games.iter().map(key).filter(|key| !counted.contains(key));
            replays.discard(lost.collect()).await;
        }
        Ok(games.iter().filter(|game| counted.contains(&key(game))).collect())
    }

    /// Moves those of `games` that are still queued to the results, and returns them.
    async fn commit(
        &self,
        id: TournamentId,
        games: &[FinishedGame],
    ) -> Result<HashSet<(u32, u32)>> {
        let these = these(id, games);
        let mut transaction = self.writer.begin().await?;
        let dequeue =
            statement(format!("DELETE FROM queue WHERE {these} RETURNING number, attempt"));
        let counted = attempts(&dequeue.fetch_all(&mut *transaction).await?)?;
        let current: Vec<&FinishedGame> =
            games.iter().filter(|game| counted.contains(&key(game))).collect();
        for chunk in current.chunks(ROWS_PER_INSERT) {
            let rows =
                joined(chunk.iter().zip(1..), |(game, parameter)| self.values(id, game, parameter));
            let insert = statement(format!(
                "INSERT INTO games (tournament, number, attempt, lineup, winners, faulted, ending, map,
                     outcome, replay_bytes, finished_at) VALUES {rows}"
            ));
            let outcomes = chunk.iter().map(|game| pb::Outcome::from(&game.result).encode_to_vec());
            outcomes
                .fold(insert, |insert, outcome| insert.bind(outcome))
                .execute(&mut *transaction)
                .await?;
        }
        let count =
            format!("UPDATE tournaments SET played = played + {} WHERE id = {id}", current.len());
        statement(count).execute(&mut *transaction).await?;
        transaction.commit().await?;
        Ok(counted)
    }

    fn values(&self, id: TournamentId, game: &FinishedGame, outcome_parameter: usize) -> String {
        let FinishedGame { claim: Claim { number, attempt, lineup }, map, result, replay } = game;
        let those = |chosen: fn(&SeatResult) -> bool| {
            entry_list(
                lineup
                    .iter()
                    .zip(&result.seats)
                    .filter(|(_, seat)| chosen(seat))
                    .map(|(&entry, _)| entry),
            )
        };
        let (all, winners, faulted) =
            (those(|_| true), those(SeatResult::has_won), those(|s| s.fault.is_some()));
        let (ending, bytes, now) = (result.ending, replay.as_ref().map_or(0, Vec::len), self.now());
        format!(
            "({id},{number},{attempt},'{all}','{winners}','{faulted}','{ending}',{map},${outcome_parameter},{bytes},{now})"
        )
    }

    /// Removes the replays of attempts that were never recorded. Those at queued games go only
    /// if `abandon_queue` says that none of them can still be, which nobody knows of a shared queue.
    pub(crate) async fn sweep(
        &self,
        id: TournamentId,
        replays: &Replays,
        abandon_queue: bool,
    ) -> Result<()> {
        let latest = if abandon_queue && !self.is_shared() { "attempt" } else { "attempt - 1" };
        let select = format!(
            "SELECT number, attempt - 1 FROM games WHERE tournament = {id} AND attempt > 1
             UNION ALL SELECT number, {latest} FROM queue WHERE tournament = {id} AND attempt > 0"
        );
        let mut dead = Vec::new();
        for row in self.read(select).await? {
            let game = number(&row, 0)?;
            dead.extend((1..=number(&row, 1)?).map(|attempt| (game, attempt)));
        }
        replays.discard(dead).await;
        Ok(())
    }
}
