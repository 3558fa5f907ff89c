//! Recording finished games, and what is kept of each.

use std::collections::HashSet;

use anyhow::{Context, Result, ensure};
use arbiter_referee::{GameResult, SeatResult};
use prost::Message;
use serde::Serialize;
use sqlx::Row;
use sqlx::any::AnyRow;

use super::queue::{attempts, bind_attempts, claim};
use super::sql::{list, number, sql};
use super::{AttemptId, Checksum, Claim, EntryId, Replays, Store, TournamentId, entry_list};
use crate::wire::pb;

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
    pub lineup: Vec<EntryId>,
    pub map: u32,
    pub result: GameResult,
    pub replay: ReplayState,
    /// Of the replay file as it was recorded, unless none was, or there were no hashes then.
    pub replay_hash: Option<blake3::Hash>,
    pub is_from_before_hashes: bool,
    pub finished_at: jiff::Timestamp,
}

impl GameRow {
    pub(crate) fn attempt_id(&self) -> AttemptId {
        AttemptId { number: self.number, attempt: self.attempt }
    }

    /// Fails if the row has a hash, and `contents` is not the replay file that it was taken of.
    pub(crate) fn check_replay_hash(&self, contents: &[u8]) -> Result<()> {
        ensure!(
            self.replay_hash.is_none_or(|hash| hash == blake3::hash(contents)),
            "the replay of game {} has been altered: it does not have the hash in the game's row",
            self.number
        );
        Ok(())
    }
}

/// The columns that repeat parts of a result, so that games can be searched and rated by them.
#[derive(Debug, PartialEq, Eq, Serialize)]
pub(super) struct SearchColumns {
    pub winners: String,
    pub faulted: String,
    pub ending: String,
}

impl SearchColumns {
    pub(super) fn of(lineup: &[EntryId], result: &GameResult) -> Self {
        Self {
            winners: entries_where(lineup, result, SeatResult::has_won),
            faulted: entries_where(lineup, result, |seat| seat.fault.is_some()),
            ending: result.ending.to_string(),
        }
    }
}

fn entries_where(
    lineup: &[EntryId],
    result: &GameResult,
    is_chosen: fn(&SeatResult) -> bool,
) -> String {
    let seats = lineup.iter().zip(&result.seats);
    entry_list(seats.filter(|(_, seat)| is_chosen(seat)).map(|(&entry, _)| entry))
}

pub(super) fn game_row(row: &AnyRow) -> Result<GameRow> {
    read_game(
        claim(row)?,
        number(row, 3)?,
        row.try_get(4)?,
        row.try_get(5)?,
        row.try_get(6)?,
        row.try_get(7)?,
    )
}

pub(super) fn read_game(
    claim: Claim,
    map: u32,
    outcome: &[u8],
    replay_bytes: i64,
    finished_at_millis: i64,
    replay_hash: Option<&str>,
) -> Result<GameRow> {
    let Claim { number, attempt, lineup, .. } = claim;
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
        Ok(GameRow {
            number,
            attempt,
            lineup,
            map,
            result,
            replay,
            replay_hash: replay_hash.filter(|hex| !hex.is_empty()).map(str::parse).transpose()?,
            is_from_before_hashes: replay_hash.is_none(),
            finished_at: jiff::Timestamp::from_millisecond(finished_at_millis)?,
        })
    };
    read().with_context(|| format!("game {number} is damaged in the database"))
}

/// The columns that `commit` inserts, in its order, and what they add to the checksum.
fn columns(game: &FinishedGame) -> (impl Serialize, Checksum) {
    let FinishedGame { claim, map, result, replay } = game;
    let SearchColumns { winners, faulted, ending } = SearchColumns::of(&claim.lineup, result);
    let outcome = pb::Outcome::from(result).encode_to_vec();
    let replay_hash = replay.as_deref().map(blake3::hash);
    let columns = (
        claim.number,
        claim.attempt,
        entry_list(claim.lineup.iter().copied()),
        winners,
        faulted,
        ending,
        *map,
        const_hex::encode(&outcome),
        replay.as_ref().map_or(0, Vec::len),
        replay_hash.map(|hash| hash.to_string()).unwrap_or_default(),
    );
    (columns, Checksum::of_row(claim, *map, &outcome, replay_hash))
}

fn attempt_ids(games: &[FinishedGame]) -> Vec<AttemptId> {
    games.iter().map(|game| game.claim.id()).collect()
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
        let mut counted = self.with_retries(|| self.commit(id, games)).await?;
        if counted.len() < games.len() {
            // An earlier try may have committed without hearing so; its replays must stay.
            let mut ids = attempt_ids(games);
            let select =
                || sql!(self, "SELECT number, attempt FROM games WHERE " is_bound_attempt());
            counted = attempts(&self.write(|| bind_attempts(select(), id, &ids)).await?)?;
            ids.retain(|attempt| !counted.contains(attempt));
            replays.discard(ids).await;
        }
        Ok(games.iter().filter(|game| counted.contains(&game.claim.id())).collect())
    }

    /// Moves those of `games` that are still queued to the results, and returns them.
    async fn commit(&self, id: TournamentId, games: &[FinishedGame]) -> Result<HashSet<AttemptId>> {
        let mut transaction = self.writer.begin().await?;
        let dequeue =
            sql!(self, "DELETE FROM queue WHERE " is_bound_attempt() " RETURNING number, attempt");
        let dequeue = bind_attempts(dequeue, id, &attempt_ids(games));
        let counted = attempts(&dequeue.fetch_all(&mut *transaction).await?)?;
        if counted.is_empty() {
            return Ok(counted);
        }

        let mut rows = Vec::new();
        let mut checksum = Checksum::default();
        for game in games.iter().filter(|game| counted.contains(&game.claim.id())) {
            let (row, of_row) = columns(game);
            rows.push(row);
            checksum.add(of_row);
        }
        let insert = sql!(self,
            "INSERT INTO games (tournament, number, attempt, lineup, winners, faulted, ending, map,
                 outcome, replay_bytes, replay_hash, finished_at)
             SELECT $1, CAST(value ->> 0 AS BIGINT), CAST(value ->> 1 AS BIGINT), value ->> 2,
                 value ->> 3, value ->> 4, value ->> 5, CAST(value ->> 6 AS BIGINT),
                 " from_hex("value ->> 7") ", CAST(value ->> 8 AS BIGINT), value ->> 9,
                 " now() "
             FROM " rows("$2")
        );
        insert.bind(id.0).bind(list(rows)).execute(&mut *transaction).await?;

        let count = sql!(
            self,
            "UPDATE tournaments SET played = played + $2, checksum = (checksum + $3) % $4
             WHERE id = $1"
        );
        let count = count.bind(id.0).bind(counted.len() as i64);
        count.bind(checksum.0).bind(Checksum::MODULUS).execute(&mut *transaction).await?;
        transaction.commit().await?;
        Ok(counted)
    }

    /// Removes the replays of attempts that were never recorded. A queued game's latest attempt
    /// counts as one only with `include_latest`, which says that nobody can still record it.
    pub(crate) async fn remove_stale_replays(
        &self,
        id: TournamentId,
        replays: &Replays,
        include_latest: bool,
    ) -> Result<()> {
        let select = || {
            sql!(
                self,
                "SELECT number, attempt - 1 FROM games WHERE tournament = $1 AND attempt > 1
                 UNION ALL
                 SELECT number, CASE WHEN $2 THEN attempt ELSE attempt - 1 END FROM queue
                 WHERE tournament = $1 AND attempt > 0"
            )
            .bind(id.0)
            .bind(include_latest)
        };
        let mut stale = Vec::new();
        for row in self.read(select).await? {
            let game = number(&row, 0)?;
            let last_stale = number(&row, 1)?;
            stale.extend((1..=last_stale).map(|attempt| AttemptId { number: game, attempt }));
        }
        // A voided game's replay is the evidence for an appeal.
        for voided in self.voided_games(id).await? {
            stale.retain(|&attempt| attempt != voided.game.attempt_id());
        }
        replays.discard(stale).await;
        Ok(())
    }
}
