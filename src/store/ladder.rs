//! A tournament without end: bots enter as they come, and only its latest games are rated.

use std::collections::BTreeSet;

use anyhow::Result;
use sqlx::Row;

use super::tournaments::enter;
use super::{
    BotId, Claim, Store, TournamentId, entry_list, joined, number, read_entry_list, statement,
};

const ROWS_PER_PAGE: u32 = 4096;

/// The games that a ladder's ratings rest on.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Window {
    /// They are those with a higher number than this.
    pub after: u32,
    /// The entries in them, in order.
    pub entries: Vec<usize>,
}

impl Window {
    /// With these limits a fit costs as little after a year as after a week.
    const GAMES: usize = 100_000;
    const ENTRIES: usize = 1500;
}

impl Store {
    /// Enters those of `bots` that are new, and returns the entries of all.
    pub(crate) async fn enter_all(&self, id: TournamentId, bots: &[BotId]) -> Result<Vec<usize>> {
        let (mut transaction, mut entries) = (self.writer.begin().await?, Vec::new());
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
        lineups: Vec<Vec<usize>>,
    ) -> Result<Vec<Claim>> {
        let (mut transaction, count) = (self.writer.begin().await?, lineups.len() as u32);
        let update = format!(
            "UPDATE tournaments SET scheduled = scheduled + {count} WHERE id = {id} RETURNING scheduled"
        );
        let last = number(&statement(update).fetch_one(&mut *transaction).await?, 0)?;
        let claim = |(number, lineup)| Claim { number, attempt: 1, lineup };
        let claims: Vec<Claim> = (last + 1 - count..).zip(lineups).map(claim).collect();
        let rows = joined(&claims, |Claim { number, lineup, .. }| {
            format!("({id},{number},'{}',1,{})", entry_list(lineup.iter().copied()), i64::MAX)
        });
        let insert = format!(
            "INSERT INTO queue (tournament, number, lineup, attempt, lease_until) VALUES {rows}"
        );
        statement(insert).execute(&mut *transaction).await?;
        transaction.commit().await?;
        Ok(claims)
    }

    /// Takes games off the queue unplayed: these, or all.
    pub(crate) async fn unqueue(&self, id: TournamentId, numbers: Option<&[u32]>) -> Result<()> {
        let these = match numbers {
            Some([]) => return Ok(()),
            Some(numbers) => format!("AND number IN ({})", joined(numbers, u32::to_string)),
            None => String::new(),
        };
        let delete = format!("DELETE FROM queue WHERE tournament = {id} {these}");
        statement(delete).execute(&self.writer).await?;
        Ok(())
    }

    /// Finds the window, handing `visit` the line-up and the winners of each game in it.
    pub(crate) async fn window(
        &self,
        id: TournamentId,
        visit: impl FnMut(&[usize], &[usize]),
    ) -> Result<Window> {
        self.window_within(id, Window::GAMES, Window::ENTRIES, visit).await
    }

    async fn window_within(
        &self,
        id: TournamentId,
        most_games: usize,
        most_entries: usize,
        mut visit: impl FnMut(&[usize], &[usize]),
    ) -> Result<Window> {
        let (mut entries, mut games, mut before) = (BTreeSet::new(), 0, u32::MAX);
        loop {
            let select = format!(
                "SELECT number, lineup, winners FROM games WHERE tournament = {id} AND number < {before}
                 ORDER BY number DESC LIMIT {ROWS_PER_PAGE}"
            );
            let page = statement(select).fetch_all(&self.reader).await?;
            if page.is_empty() {
                return Ok(Window { after: 0, entries: entries.into_iter().collect() });
            }
            for row in page {
                before = number(&row, 0)?;
                if games >= most_games || entries.len() >= most_entries {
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
    use crate::referee::{GameResult, SeatResult};

    let folder = tempfile::tempdir().unwrap();
    let store = Store::create_in(folder.path()).await.unwrap();
    let new = super::NewTournament { name: "t", settings: "{}", replays: "", target: 0, bots: &[] };
    let id = store.create_tournament(new).await.unwrap().id;
    let mut seats = vec![SeatResult::default(); 2];
    seats[0].place = 1;
    seats[1].place = 2;
    let result = GameResult::new(crate::risk::Ending::Conquest, 1, 1, seats);
    let claims =
        store.begin_games(id, (1..=5).map(|rival| vec![rival, 0]).collect()).await.unwrap();
    let finished =
        |claim| super::FinishedGame { claim, map: 0, result: result.clone(), replay: None };
    let games: Vec<_> = claims.into_iter().map(finished).collect();
    store.record(id, &super::Replays::None, &games).await.unwrap();

    for (most_games, most_entries, after) in [(9, 9, 0), (2, 9, 3), (9, 4, 2)] {
        let mut winners = Vec::new();
        let window = store
            .window_within(id, most_games, most_entries, |_, won| winners.extend(won.to_vec()));
        let (window, rivals) = (window.await.unwrap(), after as usize + 1..=5);
        assert_eq!(
            window,
            Window { after, entries: [0].into_iter().chain(rivals.clone()).collect() }
        );
        assert_eq!(winners, Vec::from_iter(rivals.rev()));
    }
}
