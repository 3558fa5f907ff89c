//! A tournament's rows exactly as they are stored, for finding out whether they were altered.

use anyhow::{Result, ensure};
use serde::Serialize;
use sqlx::any::{AnyPoolOptions, AnyRow};
use sqlx::{Executor, Row};

use super::games::{SearchColumns, read_game};
use super::sql::sql;
use super::{Claim, GameRow, Store, TournamentId, read_entry_list};

const ROWS_PER_PAGE: i64 = 512;

/// The sum of a tournament's rows' hashes, so it does not depend on the order of recording.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Checksum(pub(super) i64);

impl Checksum {
    /// Two numbers below this can be added in the database without overflow.
    pub(super) const MODULUS: i64 = 1 << 62;

    /// Databases keep sums of these, so the formula must never change.
    pub(super) fn of_row(
        claim: &Claim,
        map: u32,
        outcome: &[u8],
        replay_hash: Option<blake3::Hash>,
    ) -> Self {
        let mut hasher = blake3::Hasher::new();
        for number in [claim.number, claim.attempt, map, claim.lineup.len() as u32] {
            hasher.update(&number.to_le_bytes());
        }
        for entry in &claim.lineup {
            hasher.update(&(entry.index() as u64).to_le_bytes());
        }
        hasher.update(&replay_hash.map_or([0; 32], Into::into));
        hasher.update(outcome);
        let mut first_bytes = [0; 8];
        hasher.finalize_xof().fill(&mut first_bytes);
        Self(i64::from_le_bytes(first_bytes).rem_euclid(Self::MODULUS))
    }

    pub(crate) fn add(&mut self, other: Self) {
        self.0 = (self.0 + other.0) % Self::MODULUS;
    }
}

/// A row of `games` or of `voided_games`. A folder's digest covers its serialised form, which must
/// therefore never change.
#[derive(Debug, Serialize)]
pub(crate) struct RawGame {
    pub number: i64,
    attempt: i64,
    lineup: String,
    map: i64,
    /// In lower-case hexadecimal.
    outcome: String,
    /// Pruning changes this, and changes no result.
    #[serde(skip)]
    replay_bytes: i64,
    finished_at: i64,
    /// `None` in a row from before there were hashes, and empty if no replay was kept.
    replay_hash: Option<String>,
    status: Status,
}

#[derive(Debug, Serialize)]
enum Status {
    Counted(SearchColumns),
    Voided { reason: String },
}

impl RawGame {
    fn new(row: &AnyRow, status: Status) -> Result<Self> {
        Ok(Self {
            number: row.try_get(0)?,
            attempt: row.try_get(1)?,
            lineup: row.try_get(2)?,
            map: row.try_get(3)?,
            outcome: row.try_get::<&str, _>(4)?.to_ascii_lowercase(),
            replay_bytes: row.try_get(5)?,
            finished_at: row.try_get(6)?,
            replay_hash: row.try_get(7)?,
            status,
        })
    }

    fn counted(row: &AnyRow) -> Result<Self> {
        let columns = SearchColumns {
            winners: row.try_get(8)?,
            faulted: row.try_get(9)?,
            ending: row.try_get(10)?,
        };
        Self::new(row, Status::Counted(columns))
    }

    fn voided(row: &AnyRow) -> Result<Self> {
        Self::new(row, Status::Voided { reason: row.try_get(8)? })
    }

    pub(crate) fn void_reason(&self) -> Option<&str> {
        match &self.status {
            Status::Counted(_) => None,
            Status::Voided { reason } => Some(reason),
        }
    }

    pub(crate) fn is_from_before_hashes(&self) -> bool {
        self.replay_hash.is_none()
    }

    /// The game, and what recording it added to the tournament's checksum. Fails for a row that is
    /// damaged or contradicts itself.
    pub(crate) fn read(&self) -> Result<(GameRow, Checksum)> {
        let lineup = read_entry_list(&self.lineup)?;
        let claim = Claim::new(self.number.try_into()?, self.attempt.try_into()?, lineup);
        let outcome = const_hex::decode(&self.outcome)?;
        let game = read_game(
            claim.clone(),
            self.map.try_into()?,
            &outcome,
            self.replay_bytes,
            self.finished_at,
            self.replay_hash.as_deref(),
        )?;
        if let Status::Counted(columns) = &self.status {
            ensure!(
                *columns == SearchColumns::of(&game.lineup, &game.result),
                "its winners, faults or ending are not those of its line-up and result"
            );
        }
        let checksum = match self.replay_hash {
            Some(_) => Checksum::of_row(&claim, game.map, &outcome, game.replay_hash),
            None => Checksum::default(),
        };
        Ok((game, checksum))
    }
}

impl Store {
    /// A store that reads the database as it is at its first read, whatever is recorded later.
    pub(crate) fn snapshot(&self) -> Self {
        let begin = self.dialect.choose("BEGIN", "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
        let reader = AnyPoolOptions::new()
            .max_connections(1)
            .idle_timeout(None)
            .max_lifetime(None)
            .after_connect(move |connection, _| {
                Box::pin(async move { connection.execute(begin).await.map(drop) })
            })
            .connect_lazy_with((*self.reader.connect_options()).clone());
        Self { reader, retrier: None, ..self.clone() }
    }

    /// The checksum that was kept as the tournament's games were recorded.
    pub(crate) async fn checksum(&self, id: TournamentId) -> Result<Checksum> {
        let select = sql!(self, "SELECT checksum FROM tournaments WHERE id = $1");
        Ok(Checksum(select.bind(id.0).fetch_one(&self.reader).await?.try_get(0)?))
    }

    /// A page of the rows after number `after`, in order. It is empty after the last.
    pub(crate) async fn raw_games_after(
        &self,
        id: TournamentId,
        after: i64,
    ) -> Result<Vec<RawGame>> {
        let select = sql!(self,
            "SELECT number, attempt, lineup, map, " to_hex("outcome") ", replay_bytes, finished_at,
                 replay_hash, winners, faulted, ending
             FROM games WHERE tournament = $1 AND number > $2 ORDER BY number LIMIT $3"
        );
        let rows =
            select.bind(id.0).bind(after).bind(ROWS_PER_PAGE).fetch_all(&self.reader).await?;
        rows.iter().map(RawGame::counted).collect()
    }

    pub(crate) async fn raw_voided_games(&self, id: TournamentId) -> Result<Vec<RawGame>> {
        let select = sql!(self,
            "SELECT number, attempt, lineup, map, " to_hex("outcome") ", replay_bytes, finished_at,
                 replay_hash, reason
             FROM voided_games WHERE tournament = $1 ORDER BY number, attempt"
        );
        select.bind(id.0).fetch_all(&self.reader).await?.iter().map(RawGame::voided).collect()
    }
}
