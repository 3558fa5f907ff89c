//! Reading a tournament's games in order, a page at a time.

use anyhow::{Context, Result};
use sqlx::Row;
use sqlx::any::AnyRow;
use tokio_util::task::AbortOnDropHandle;

use super::games::read_game;
use super::sql::{number, sql};
use super::{Claim, GameRow, Store, TournamentId, read_entry_list};

const GAMES_PER_PAGE: i64 = 512;

fn games(page: &AnyRow) -> Result<impl Iterator<Item = Result<GameRow>>> {
    let mut lines = Vec::new();
    for line in page.try_get::<&str, _>(1)?.split(';') {
        let (number, columns) = line.split_once(' ').context("a game has no number")?;
        lines.push((number.parse::<u32>()?, columns));
    }
    // An aggregate promises no order of its own.
    lines.sort_by_key(|&(number, _)| number);
    Ok(lines.into_iter().map(|(number, columns)| {
        game(number, columns).with_context(|| format!("cannot read game {number}"))
    }))
}

fn game(number: u32, columns: &str) -> Result<GameRow> {
    let mut columns = columns.splitn(7, ' ');
    let mut next = || columns.next().context("a column is missing");
    let claim = Claim::new(number, next()?.parse()?, read_entry_list(next()?)?);
    let map = next()?.parse()?;
    let replay_bytes = next()?.parse()?;
    let finished_at = next()?.parse()?;
    let outcome = const_hex::decode(next()?)?;
    read_game(claim, map, &outcome, replay_bytes, finished_at, columns.next())
}

impl Store {
    /// One row for many games, since a row costs the driver more than a game costs to rate. It has
    /// the last game's number, and a text with a line for each game.
    async fn page_after(&self, id: TournamentId, after: u32) -> Result<Option<AnyRow>> {
        let select = || {
            sql!(self,
                "SELECT max(number), string_agg(concat_ws(' ',
                     number, attempt, lineup, map, replay_bytes, finished_at, " to_hex("outcome") ")
                     || COALESCE(' ' || replay_hash, ''), ';')
                 FROM (" select_games() " WHERE tournament = $1 AND number > $2
                       ORDER BY number LIMIT $3) AS page
                 HAVING count(*) > 0"
            )
            .bind(id.0)
            .bind(i64::from(after))
            .bind(GAMES_PER_PAGE)
        };
        Ok(self.read(select).await?.pop())
    }

    /// A page of the games after number `after`, in order. It is empty after the last.
    pub(crate) async fn games_after(&self, id: TournamentId, after: u32) -> Result<Vec<GameRow>> {
        match self.page_after(id, after).await? {
            Some(page) => games(&page)?.collect(),
            None => Ok(Vec::new()),
        }
    }

    /// Hands every game to `visit`, in order, in constant memory.
    pub(crate) async fn for_each_game(
        &self,
        id: TournamentId,
        visit: impl FnMut(GameRow) -> Result<()>,
    ) -> Result<()> {
        self.for_each_game_after(id, 0, visit).await
    }

    /// The same for the games after number `after`. Each page is read while the last is visited.
    pub(crate) async fn for_each_game_after(
        &self,
        id: TournamentId,
        after: u32,
        mut visit: impl FnMut(GameRow) -> Result<()>,
    ) -> Result<()> {
        let mut next = self.page_after(id, after).await?;
        while let Some(page) = next {
            let store = self.clone();
            let after = number(&page, 0)?;
            let reading = tokio::spawn(async move { store.page_after(id, after).await });
            let reading = AbortOnDropHandle::new(reading);
            games(&page)?.try_for_each(|game| visit(game?))?;
            next = reading.await??;
        }
        Ok(())
    }
}
