//! What kind of tournament each one is, which decides who may see it.

use std::collections::BTreeMap;

use anyhow::Result;
use sqlx::Row;

use super::sql::sql;
use super::{Store, TournamentId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum HostedKind {
    /// A ladder, or a tournament that the organiser made.
    Organised,
    Challenge,
}

impl Store {
    /// Of all the daemon's tournaments, or of just this one if it is among them.
    pub(crate) async fn hosted_kinds(
        &self,
        only: Option<TournamentId>,
    ) -> Result<BTreeMap<TournamentId, HostedKind>> {
        let select = || {
            sql!(
                self,
                "SELECT hosted.tournament, COALESCE(challenges.entrant, '') FROM hosted
                 LEFT JOIN challenges ON challenges.tournament = hosted.tournament
                 WHERE hosted.tournament BETWEEN $1 AND $2"
            )
            .bind(only.map_or(0, |id| id.0))
            .bind(only.map_or(i64::MAX, |id| id.0))
        };
        let mut kinds = BTreeMap::new();
        for row in self.read(select).await? {
            let challenger: &str = row.try_get(1)?;
            let kind =
                if challenger.is_empty() { HostedKind::Organised } else { HostedKind::Challenge };
            kinds.insert(TournamentId(row.try_get(0)?), kind);
        }
        Ok(kinds)
    }
}
