//! A tournament without end: bots enter as they come, and only its latest games are rated.

use std::collections::BTreeSet;

use anyhow::Result;
use sqlx::Row;

use super::queue::numbered_lineups;
use super::sql::{list, number, sql};
use super::tournaments::enter;
use super::{BotId, Claim, EntryId, Store, TournamentId, read_entry_list};

const ROWS_PER_PAGE: i64 = 4096;

/// The games that a ladder's ratings rest on.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Window {
    /// They are those with a higher number than this.
    pub after: u32,
    /// The entries in them, in order.
    pub entries: Vec<EntryId>,
}

impl Window {
    /// With these limits a fit costs as little after a year as after a week.
    const GAMES: usize = 100_000;
    const ENTRIES: usize = 1500;
}

impl Store {
    /// Enters those of `bots` that are new, and returns the entries of all.
    pub(crate) async fn enter_all(&self, id: TournamentId, bots: &[BotId]) -> Result<Vec<EntryId>> {
        let mut transaction = self.writer.begin().await?;
        let mut entries = Vec::new();
        for bot in bots {
            entries.push(enter(&mut transaction, id, bot).await?);
        }
        transaction.commit().await?;
        Ok(entries)
    }

    /// Numbers games that start now, and claims them for good.
    pub(crate) async fn begin_games(
        &self,
        id: TournamentId,
        lineups: Vec<Vec<EntryId>>,
    ) -> Result<Vec<Claim>> {
        let count = lineups.len() as u32;
        let mut transaction = self.writer.begin().await?;
        let update = sql!(
            self,
            "UPDATE tournaments SET scheduled = scheduled + $2 WHERE id = $1 RETURNING scheduled"
        );
        let row = update.bind(id.0).bind(i64::from(count)).fetch_one(&mut *transaction).await?;
        let first = number(&row, 0)? + 1 - count;
        let insert = sql!(self,
            "INSERT INTO queue (tournament, number, lineup, attempt, lease_until)
             SELECT $1, CAST(value ->> 0 AS BIGINT), value ->> 1, 1, $3 FROM " rows("$2")
        );
        let rows = numbered_lineups((first..).zip(&lineups));
        insert.bind(id.0).bind(rows).bind(i64::MAX).execute(&mut *transaction).await?;
        transaction.commit().await?;
        let claim = |(number, lineup)| Claim::new(number, 1, lineup);
        Ok((first..).zip(lineups).map(claim).collect())
    }

    /// Takes games off the queue unplayed.
    pub(crate) async fn unqueue(&self, id: TournamentId, numbers: &[u32]) -> Result<()> {
        if numbers.is_empty() {
            return Ok(());
        }
        let delete =
            sql!(self, "DELETE FROM queue WHERE tournament = $1 AND " is_in("number", "$2"));
        delete.bind(id.0).bind(list(numbers)).execute(&self.writer).await?;
        Ok(())
    }

    /// Finds the window, handing `visit` the line-up and the winners of each game in it.
    pub(crate) async fn window(
        &self,
        id: TournamentId,
        visit: impl FnMut(&[EntryId], &[EntryId]),
    ) -> Result<Window> {
        self.window_within(id, Window::GAMES, Window::ENTRIES, visit).await
    }

    async fn window_within(
        &self,
        id: TournamentId,
        max_games: usize,
        max_entries: usize,
        mut visit: impl FnMut(&[EntryId], &[EntryId]),
    ) -> Result<Window> {
        let mut entries = BTreeSet::new();
        let mut games = 0;
        let mut before = u32::MAX;
        loop {
            let select =
                sql!(self,
                "SELECT number, lineup, winners FROM games WHERE tournament = $1 AND number < $2
                 ORDER BY number DESC LIMIT $3"
            );
            let select = select.bind(id.0).bind(i64::from(before)).bind(ROWS_PER_PAGE);
            let page = select.fetch_all(&self.reader).await?;
            if page.is_empty() {
                return Ok(Window { after: 0, entries: entries.into_iter().collect() });
            }
            for row in page {
                before = number(&row, 0)?;
                if games >= max_games || entries.len() >= max_entries {
                    return Ok(Window { after: before, entries: entries.into_iter().collect() });
                }
                let lineup = read_entry_list(row.try_get(1)?)?;
                visit(&lineup, &read_entry_list(row.try_get(2)?)?);
                entries.extend(lineup);
                games += 1;
            }
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_window_has_the_latest_games_within_both_its_limits() {
    use arbiter_risk::referee::{GameResult, SeatResult};

    let folder = tempfile::tempdir().unwrap();
    let store = Store::create_in(folder.path()).await.unwrap();
    let new = super::NewTournament { name: "t", settings: "{}", replays: "", target: 0, bots: &[] };
    let id = store.create_tournament(new).await.unwrap().id;
    let mut seats = vec![SeatResult::default(); 2];
    seats[0].place = 1;
    seats[1].place = 2;
    let result =
        GameResult { ending: arbiter_referee::Ending::Conquest, rounds: 1, decisions: 1, seats };
    let claims = store
        .begin_games(id, (1..=5).map(|rival| vec![EntryId(rival), EntryId(0)]).collect())
        .await
        .unwrap();
    let finished =
        |claim| super::FinishedGame { claim, map: 0, result: result.clone(), replay: None };
    let games: Vec<_> = claims.into_iter().map(finished).collect();
    store.record(id, &super::Replays::None, &games).await.unwrap();

    for (max_games, max_entries, after) in [(9, 9, 0), (2, 9, 3), (9, 4, 2)] {
        let mut winners = Vec::new();
        let window =
            store.window_within(id, max_games, max_entries, |_, won| winners.extend(won.to_vec()));
        let window = window.await.unwrap();
        let rivals = (after as usize + 1..=5).map(EntryId);
        assert_eq!(
            window,
            Window { after, entries: [EntryId(0)].into_iter().chain(rivals.clone()).collect() }
        );
        assert_eq!(winners, Vec::from_iter(rivals.rev()));
    }
}
