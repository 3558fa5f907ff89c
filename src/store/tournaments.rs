//! Tournaments, and the bots entered in them.

use anyhow::{Context, Result};
use sqlx::any::AnyRow;
use sqlx::{AnyConnection, Row};

use super::{Store, number, statement};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TournamentId(pub i64);

impl std::fmt::Display for TournamentId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum RunState {
    Running,
    Paused,
    Cancelled,
    Finished,
}

#[derive(Clone, Debug)]
pub(crate) struct Tournament {
    pub id: TournamentId,
    pub name: String,
    /// JSON, which is the `tournament` layer's to read.
    pub settings: String,
    /// Where its replays are kept, or empty.
    pub replays: String,
    pub state: RunState,
    pub target: u32,
    pub scheduled: u32,
    pub played: u32,
    /// The version of the arbiter that runs it.
    pub arbiter: String,
}

pub(crate) struct NewTournament<'a> {
    pub name: &'a str,
    pub settings: &'a str,
    pub replays: &'a str,
    pub target: u32,
    pub bots: &'a [BotId],
}

/// What is rated. Another version of a bot is another bot.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct BotId {
    /// Empty if it has none.
    pub owner: String,
    pub name: String,
    pub version: String,
}

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub bot: BotId,
    /// Why it plays no more.
    pub withdrawn: Option<String>,
    /// How many games had been queued when it was withdrawn.
    pub withdrawn_at: u32,
}

const SELECT: &str = "SELECT id, name, settings, replays, state, target, scheduled, played, arbiter FROM tournaments";
pub(super) const VERSION: &str = env!("CARGO_PKG_VERSION");

fn tournament(row: &AnyRow) -> Result<Tournament> {
    Ok(Tournament {
        id: TournamentId(row.try_get(0)?),
        name: row.try_get(1)?,
        settings: row.try_get(2)?,
        replays: row.try_get(3)?,
        state: row.try_get::<&str, _>(4)?.parse()?,
        target: number(row, 5)?,
        scheduled: number(row, 6)?,
        played: number(row, 7)?,
        arbiter: row.try_get(8)?,
    })
}

impl Store {
    pub(crate) async fn create_tournament(&self, new: NewTournament<'_>) -> Result<Tournament> {
        self.create_with(new, |_| None).await
    }

    /// Commits the tournament together with any statement that `also` gives for it.
    pub(super) async fn create_with(
        &self,
        new: NewTournament<'_>,
        also: impl FnOnce(TournamentId) -> Option<String>,
    ) -> Result<Tournament> {
        let replays = self.found_replays(new.replays).await?;
        let mut transaction = self.writer.begin().await?;
        let insert = format!(
            "INSERT INTO tournaments (name, settings, replays, state, target, created_at, arbiter)
             VALUES ($1, $2, $3, 'running', {}, {}, '{VERSION}') RETURNING id",
            new.target,
            self.now()
        );
        let insert = statement(insert).bind(new.name).bind(new.settings).bind(replays);
        let id = TournamentId(insert.fetch_one(&mut *transaction).await?.try_get(0)?);
        for bot in new.bots {
            enter(&mut transaction, id, bot).await?;
        }
        if let Some(change) = also(id) {
            statement(change).execute(&mut *transaction).await?;
        }
        transaction.commit().await?;
        self.tournament(id).await
    }

    /// Oldest first.
    pub(crate) async fn tournaments(&self) -> Result<Vec<Tournament>> {
        self.read(format!("{SELECT} ORDER BY id")).await?.iter().map(tournament).collect()
    }

    pub(crate) async fn tournament_named(&self, name: &str) -> Result<Option<Tournament>> {
        let select = || statement(format!("{SELECT} WHERE name = $1")).bind(name);
        let row = self.patiently(|| async { Ok(select().fetch_optional(&self.reader).await?) });
        row.await?.as_ref().map(tournament).transpose()
    }

    pub(crate) async fn find_tournament(&self, id: TournamentId) -> Result<Option<Tournament>> {
        self.read(format!("{SELECT} WHERE id = {id}")).await?.first().map(tournament).transpose()
    }

    pub(crate) async fn tournament(&self, id: TournamentId) -> Result<Tournament> {
        self.find_tournament(id).await?.context("the tournament is gone from the database")
    }

    pub(crate) async fn set_state(&self, id: TournamentId, state: RunState) -> Result<()> {
        self.write(self.update(id, &format!("state = '{state}'"))).await.map(drop)
    }

    pub(crate) async fn set_target(&self, id: TournamentId, target: u32) -> Result<()> {
        self.write(self.update(id, &format!("target = {target}"))).await.map(drop)
    }

    /// From now on its workers need these settings.
    pub(crate) async fn set_settings(&self, id: TournamentId, settings: &str) -> Result<()> {
        self.write_text(self.update(id, "settings = $1"), settings).await
    }

    /// A statement that changes nothing once another arbiter has taken the lead from this one.
    fn update(&self, id: TournamentId, columns: &str) -> String {
        format!("UPDATE tournaments SET {columns} WHERE id = {id} AND {}", self.is_not_replaced(id))
    }

    /// As [`Store::write`], with one parameter.
    async fn write_text(&self, change: String, text: &str) -> Result<()> {
        let change = || statement(change.clone()).bind(text);
        self.patiently(|| async { Ok(change().execute(&self.writer).await.map(drop)?) }).await
    }

    /// In the order that line-ups count them.
    pub(crate) async fn entries(&self, id: TournamentId) -> Result<Vec<Entry>> {
        let select = format!("SELECT owner, name, version, withdrawn, withdrawn_at
                      FROM entries JOIN bots ON bots.id = entries.bot WHERE tournament = {id} ORDER BY entry");
        let entry = |row: &AnyRow| {
            Ok(Entry {
                bot: BotId {
                    owner: row.try_get(0)?,
                    name: row.try_get(1)?,
                    version: row.try_get(2)?,
                },
                withdrawn: Some(row.try_get::<String, _>(3)?).filter(|reason| !reason.is_empty()),
                withdrawn_at: number(row, 4)?,
            })
        };
        self.read(select).await?.iter().map(entry).collect()
    }

    /// The first withdrawal of a bot is the one that stands.
    pub(crate) async fn withdraw(
        &self,
        id: TournamentId,
        entry: usize,
        reason: &str,
    ) -> Result<()> {
        let update = format!(
            "UPDATE entries SET withdrawn = $1, withdrawn_at = (SELECT scheduled FROM tournaments WHERE id = {id})
             WHERE tournament = {id} AND entry = {entry} AND withdrawn = ''"
        );
        // PostgreSQL's text cannot hold the NUL that a bot's output may.
        self.write_text(update, &reason.replace('\0', "")).await
    }
}

/// Enters `bot` unless it is there already, and returns its entry.
pub(super) async fn enter(
    connection: &mut AnyConnection,
    id: TournamentId,
    bot: &BotId,
) -> Result<usize> {
    let register = "INSERT INTO bots (owner, name, version) VALUES ($1, $2, $3)
                    ON CONFLICT (owner, name, version) DO UPDATE SET name = excluded.name RETURNING id";
    let register = sqlx::query(register).bind(&bot.owner).bind(&bot.name).bind(&bot.version);
    let bot: i64 = register.fetch_one(&mut *connection).await?.try_get(0)?;
    let insert = "INSERT INTO entries (tournament, entry, bot)
                  VALUES ($1, (SELECT count(*) FROM entries WHERE tournament = $1), $2)
                  ON CONFLICT (tournament, bot) DO UPDATE SET bot = excluded.bot RETURNING entry";
    Ok(number(&sqlx::query(insert).bind(id.0).bind(bot).fetch_one(connection).await?, 0)? as usize)
}
