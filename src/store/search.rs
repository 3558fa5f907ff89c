//! Finding games by who played them and how they came out.

use anyhow::Result;
use serde::Deserialize;

use super::games::{SELECT, game_row};
use super::{GameRow, Store, TournamentId, number, statement};

/// Every part that is given must hold.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct GameFilter {
    /// An entry that played.
    bot: Option<u32>,
    /// Another that did.
    against: Option<u32>,
    /// Whether `bot` came first.
    won: Option<bool>,
    /// Whether `bot` forfeited, or with no `bot`, any seat.
    fault: Option<bool>,
    end: Option<String>,
    /// Only games with a lower number, for paging.
    before: Option<u32>,
}

impl GameFilter {
    /// All but `before`, with `end` as the first parameter.
    fn condition(&self, id: TournamentId) -> String {
        let has = |column: &str, entry: Option<u32>, wanted: bool| {
            let not = if wanted { "" } else { "NOT " };
            let entry = entry.map_or("%".into(), |entry| entry.to_string());
            format!(" AND {column} {not}LIKE '%,{entry},%'")
        };
        let mut condition = format!("tournament = {id} AND ($1 = '' OR ending = $1)");
        condition.extend(self.bot.map(|_| has("lineup", self.bot, true)));
        condition.extend(self.against.map(|_| has("lineup", self.against, true)));
        condition.extend(self.bot.and(self.won).map(|won| has("winners", self.bot, won)));
        condition.extend(self.fault.map(|fault| has("faulted", self.bot, fault)));
        condition
    }
}

impl Store {
    /// How many of the games after number `after` match, and the latest `most` of those before
    /// `filter.before`.
    pub(crate) async fn find_games(
        &self,
        id: TournamentId,
        filter: &GameFilter,
        after: u32,
        most: u32,
    ) -> Result<(u32, Vec<GameRow>)> {
        let condition = format!("{} AND number > {after}", filter.condition(id));
        let end = filter.end.as_deref().unwrap_or_default();
        let before = filter.before.map_or(i64::MAX, i64::from);
        let count = statement(format!("SELECT count(*) FROM games WHERE {condition}"));
        let page = statement(format!(
            "{SELECT} WHERE {condition} AND number < {before} ORDER BY number DESC LIMIT {most}"
        ));
        let (count, page) = tokio::try_join!(
            count.bind(end).fetch_one(&self.reader),
            page.bind(end).fetch_all(&self.reader)
        )?;
        Ok((number(&count, 0)?, page.iter().map(game_row).collect::<Result<_>>()?))
    }

    pub(crate) async fn find_game(&self, id: TournamentId, game: u32) -> Result<Option<GameRow>> {
        let select = statement(format!("{SELECT} WHERE tournament = {id} AND number = {game}"));
        select.fetch_optional(&self.reader).await?.as_ref().map(game_row).transpose()
    }
}
