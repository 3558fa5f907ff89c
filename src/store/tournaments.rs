//! Tournaments, and the bots entered in them.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use arbiter_referee::Entrant;
use sqlx::any::AnyRow;
use sqlx::{AnyConnection, Row};

use super::sql::{Query, list, number, sql};
use super::{EntryId, Store, TournamentId};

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
    /// JSON, which `config` reads.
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

impl From<&BotId> for Entrant {
    fn from(bot: &BotId) -> Self {
        let mut entrant = Self::new(&bot.name);
        entrant.version.clone_from(&bot.version);
        entrant
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub bot: BotId,
    /// Why it plays no more.
    pub withdrawn: Option<String>,
    /// How many games had been queued when it was withdrawn.
    pub withdrawn_at: u32,
}

/// The entries that play no more, each with the reason.
pub(crate) type Withdrawals = BTreeMap<EntryId, String>;

pub(crate) fn withdrawals(entries: &[Entry]) -> Withdrawals {
    let reasons = EntryId::all(entries.len()).zip(entries);
    reasons.filter_map(|(id, entry)| Some((id, entry.withdrawn.clone()?))).collect()
}

impl RunState {
    pub(crate) fn is_over(self) -> bool {
        matches!(self, Self::Finished | Self::Cancelled)
    }
}

pub(super) const VERSION: &str = env!("CARGO_PKG_VERSION");

pub(super) fn tournament_row(row: &AnyRow) -> Result<Tournament> {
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
        self.create_with(new, None).await
    }

    /// Commits the tournament together with `also`, which gets its id as its last parameter.
    pub(super) async fn create_with(
        &self,
        new: NewTournament<'_>,
        also: Option<Query>,
    ) -> Result<Tournament> {
        let replays = self.create_replay_place(new.replays).await?;
        let mut transaction = self.writer.begin().await?;
        let insert = sql!(self,
            "INSERT INTO tournaments (name, settings, replays, state, target, created_at, arbiter)
             VALUES ($1, $2, $3, 'running', $4, " now() ", $5) RETURNING id"
        )
        .bind(new.name)
        .bind(new.settings)
        .bind(replays)
        .bind(i64::from(new.target))
        .bind(VERSION);
        let id = TournamentId(insert.fetch_one(&mut *transaction).await?.try_get(0)?);
        for bot in new.bots {
            enter(&mut transaction, id, bot).await?;
        }
        if let Some(query) = also {
            query.bind(id.0).execute(&mut *transaction).await?;
        }
        transaction.commit().await?;
        self.tournament(id).await
    }

    /// Oldest first.
    pub(crate) async fn tournaments(&self) -> Result<Vec<Tournament>> {
        let select = || sql!(self, "" select_tournaments() " ORDER BY id");
        self.read(select).await?.iter().map(tournament_row).collect()
    }

    pub(crate) async fn tournaments_among(
        &self,
        ids: impl Iterator<Item = TournamentId>,
    ) -> Result<Vec<Tournament>> {
        let ids = list(ids.map(|id| id.0));
        let select = || sql!(self, "" select_tournaments() " WHERE " is_in("id", "$1")).bind(&ids);
        self.read(select).await?.iter().map(tournament_row).collect()
    }

    pub(crate) async fn tournament_named(&self, name: &str) -> Result<Option<Tournament>> {
        let select = || sql!(self, "" select_tournaments() " WHERE name = $1").bind(name);
        self.read(select).await?.first().map(tournament_row).transpose()
    }

    pub(crate) async fn find_tournament(&self, id: TournamentId) -> Result<Option<Tournament>> {
        let select = || sql!(self, "" select_tournaments() " WHERE id = $1").bind(id.0);
        self.read(select).await?.first().map(tournament_row).transpose()
    }

    pub(crate) async fn tournament(&self, id: TournamentId) -> Result<Tournament> {
        self.find_tournament(id).await?.context("the tournament is gone from the database")
    }

    pub(crate) async fn set_state(&self, id: TournamentId, state: RunState) -> Result<()> {
        let update = || {
            sql!(self, "UPDATE tournaments SET state = $1 WHERE id = $2 AND " still_leads("$3"))
                .bind(state.to_string())
        };
        self.update_as_leader(id, update).await
    }

    pub(crate) async fn set_target(&self, id: TournamentId, target: u32) -> Result<()> {
        let update = || {
            sql!(self, "UPDATE tournaments SET target = $1 WHERE id = $2 AND " still_leads("$3"))
                .bind(i64::from(target))
        };
        self.update_as_leader(id, update).await
    }

    /// From now on its workers need these settings.
    pub(crate) async fn set_settings(&self, id: TournamentId, settings: &str) -> Result<()> {
        let update = || {
            sql!(self, "UPDATE tournaments SET settings = $1 WHERE id = $2 AND " still_leads("$3"))
                .bind(settings)
        };
        self.update_as_leader(id, update).await
    }

    /// Binds the tournament and this arbiter's term as the query's last two parameters.
    async fn update_as_leader(
        &self,
        id: TournamentId,
        query: impl Fn() -> Query + Sync,
    ) -> Result<()> {
        self.write(|| query().bind(id.0).bind(self.lead_term(id))).await.map(drop)
    }

    /// In the order that line-ups count them.
    pub(crate) async fn entries(&self, id: TournamentId) -> Result<Vec<Entry>> {
        let select = || {
            sql!(
                self,
                "SELECT owner, name, version, withdrawn, withdrawn_at
                 FROM entries JOIN bots ON bots.id = entries.bot
                 WHERE tournament = $1 ORDER BY entry"
            )
            .bind(id.0)
        };
        self.read(select).await?.iter().map(entry_row).collect()
    }

    /// Puts `bot` in the place of one that has played no game.
    pub(crate) async fn replace_entry(
        &self,
        id: TournamentId,
        entry: EntryId,
        bot: &BotId,
    ) -> Result<()> {
        let mut transaction = self.writer.begin().await?;
        let bot = register(&mut transaction, bot).await?;
        let update = sql!(self, "UPDATE entries SET bot = $1 WHERE tournament = $2 AND entry = $3");
        update.bind(bot).bind(id.0).bind(entry.index() as i64).execute(&mut *transaction).await?;
        Ok(transaction.commit().await?)
    }

    /// Enters more bots, together with the settings that have them.
    pub(crate) async fn add_entries(
        &self,
        id: TournamentId,
        bots: &[BotId],
        settings: &str,
    ) -> Result<()> {
        let mut transaction = self.writer.begin().await?;
        let update =
            sql!(self, "UPDATE tournaments SET settings = $1 WHERE id = $2 AND " still_leads("$3"));
        let update = update.bind(settings).bind(id.0).bind(self.lead_term(id));
        let updated = update.execute(&mut *transaction).await?.rows_affected();
        ensure!(updated == 1, "another arbiter has taken over");
        for bot in bots {
            enter(&mut transaction, id, bot).await?;
        }
        Ok(transaction.commit().await?)
    }

    /// Those of one bot's versions.
    pub(crate) async fn entries_named(&self, id: TournamentId, name: &str) -> Result<Vec<EntryId>> {
        let select = || {
            sql!(
                self,
                "SELECT entry FROM bots CROSS JOIN entries
                 WHERE name = $2 AND tournament = $1 AND bot = bots.id"
            )
            .bind(id.0)
            .bind(name)
        };
        self.read(select).await?.iter().map(|row| Ok(EntryId(number(row, 0)? as usize))).collect()
    }

    /// The bots of some entries. A ladder has too many to read them all for a page of games.
    pub(crate) async fn bots_of(
        &self,
        id: TournamentId,
        entries: &[EntryId],
    ) -> Result<BTreeMap<EntryId, BotId>> {
        let select = || {
            sql!(self,
                "SELECT owner, name, version, entry FROM entries JOIN bots ON bots.id = entries.bot
                 WHERE tournament = $1 AND " is_in("entry", "$2")
            )
            .bind(id.0)
            .bind(list(entries))
        };
        let rows = self.read(select).await?;
        rows.iter().map(|row| Ok((EntryId(number(row, 3)? as usize), bot_row(row)?))).collect()
    }

    /// How many entries there are, and how many of them are withdrawn.
    pub(crate) async fn count_entries(&self, id: TournamentId) -> Result<(usize, usize)> {
        let select = sql!(
            self,
            "SELECT (SELECT COALESCE(max(entry), -1) + 1 FROM entries WHERE tournament = $1),
                 (SELECT count(*) FROM entries WHERE tournament = $1 AND withdrawn <> '')"
        );
        let row = select.bind(id.0).fetch_one(&self.reader).await?;
        Ok((number(&row, 0)? as usize, number(&row, 1)? as usize))
    }

    /// The first withdrawal of a bot is the one that stands.
    pub(crate) async fn withdraw(
        &self,
        id: TournamentId,
        entry: EntryId,
        reason: &str,
    ) -> Result<()> {
        // PostgreSQL's text cannot hold the NUL that a bot's output may.
        let reason = reason.replace('\0', "");
        let update = || {
            sql!(self,
                "UPDATE entries
                 SET withdrawn = $3, withdrawn_at = (SELECT scheduled FROM tournaments WHERE id = $1)
                 WHERE tournament = $1 AND entry = $2 AND withdrawn = ''"
            )
            .bind(id.0)
            .bind(entry.index() as i64)
            .bind(&reason)
        };
        self.write(update).await.map(drop)
    }
}

fn bot_row(row: &AnyRow) -> Result<BotId> {
    Ok(BotId { owner: row.try_get(0)?, name: row.try_get(1)?, version: row.try_get(2)? })
}

fn entry_row(row: &AnyRow) -> Result<Entry> {
    Ok(Entry {
        bot: bot_row(row)?,
        withdrawn: Some(row.try_get::<String, _>(3)?).filter(|reason| !reason.is_empty()),
        withdrawn_at: number(row, 4)?,
    })
}

/// Enters `bot` unless it is there already, and returns its entry.
pub(super) async fn enter(
    connection: &mut AnyConnection,
    id: TournamentId,
    bot: &BotId,
) -> Result<EntryId> {
    let bot = register(connection, bot).await?;
    let insert = "INSERT INTO entries (tournament, entry, bot)
                  VALUES ($1, (SELECT count(*) FROM entries WHERE tournament = $1), $2)
                  ON CONFLICT (tournament, bot) DO UPDATE SET bot = excluded.bot RETURNING entry";
    let row = sqlx::query(insert).bind(id.0).bind(bot).fetch_one(connection).await?;
    Ok(EntryId(number(&row, 0)? as usize))
}

/// Returns the bot's row.
async fn register(connection: &mut AnyConnection, bot: &BotId) -> Result<i64> {
    let insert = "INSERT INTO bots (owner, name, version) VALUES ($1, $2, $3)
                  ON CONFLICT (owner, name, version) DO UPDATE SET name = excluded.name RETURNING id";
    let insert = sqlx::query(insert).bind(&bot.owner).bind(&bot.name).bind(&bot.version);
    Ok(insert.fetch_one(connection).await?.try_get(0)?)
}
