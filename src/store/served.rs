//! The tournaments that `arbiter serve` runs, and their kinds, which decide who may see them.

use std::collections::BTreeMap;

use anyhow::Result;
use sqlx::Row;
use sqlx::any::AnyRow;

use super::sql::{number, sql};
use super::{NewTournament, Store, Tournament, TournamentId};

#[derive(Clone, Debug)]
pub(crate) struct Served {
    pub tournament: Tournament,
    /// The most games at once, if the organiser said.
    pub concurrency: Option<usize>,
    pub is_challenge: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ServedKind {
    /// A ladder, or a tournament that the organiser made.
    Organised,
    Challenge,
}

fn kind(row: &AnyRow) -> Result<ServedKind> {
    let challenger: &str = row.try_get(1)?;
    Ok(if challenger.is_empty() { ServedKind::Organised } else { ServedKind::Challenge })
}

fn served(tournament: Tournament, row: &AnyRow) -> Result<Served> {
    let concurrency = Some(number(row, 2)? as usize).filter(|&limit| limit > 0);
    Ok(Served { tournament, concurrency, is_challenge: kind(row)? == ServedKind::Challenge })
}

impl Store {
    /// A challenge is stored as one from the start, or anyone could see it.
    pub(crate) async fn create_served(
        &self,
        new: NewTournament<'_>,
        concurrency: Option<usize>,
        challenger: Option<String>,
    ) -> Result<Served> {
        let limit = i64::try_from(concurrency.unwrap_or(0))?;
        let insert = sql!(self, "INSERT INTO hosted (concurrency, tournament) VALUES ($1, $2)");
        let mut inserts = vec![insert.bind(limit)];
        let is_challenge = challenger.is_some();
        if let Some(entrant) = challenger {
            let insert = sql!(self, "INSERT INTO challenges (entrant, tournament) VALUES ($1, $2)");
            inserts.push(insert.bind(entrant));
        }
        Ok(Served { tournament: self.create_with(new, inserts).await?, concurrency, is_challenge })
    }

    /// Oldest first.
    pub(crate) async fn served(&self) -> Result<Vec<Served>> {
        let tournaments = self.tournaments().await?.into_iter();
        let rows = self.served_rows(None).await?;
        tournaments.filter_map(|it| rows.get(&it.id).map(|row| served(it, row))).collect()
    }

    pub(crate) async fn served_named(&self, name: &str) -> Result<Option<Served>> {
        let Some(tournament) = self.tournament_named(name).await? else { return Ok(None) };
        let rows = self.served_rows(Some(tournament.id)).await?;
        rows.get(&tournament.id).map(|row| served(tournament, row)).transpose()
    }

    /// Of them all, or of just this one if it is among them.
    pub(crate) async fn served_kinds(
        &self,
        only: Option<TournamentId>,
    ) -> Result<BTreeMap<TournamentId, ServedKind>> {
        self.served_rows(only).await?.iter().map(|(&id, row)| Ok((id, kind(row)?))).collect()
    }

    async fn served_rows(
        &self,
        only: Option<TournamentId>,
    ) -> Result<BTreeMap<TournamentId, AnyRow>> {
        let select = || {
            sql!(
                self,
                "SELECT hosted.tournament, COALESCE(challenges.entrant, ''), concurrency FROM hosted
                 LEFT JOIN challenges ON challenges.tournament = hosted.tournament
                 WHERE hosted.tournament BETWEEN $1 AND $2"
            )
            .bind(only.map_or(0, |id| id.0))
            .bind(only.map_or(i64::MAX, |id| id.0))
        };
        let rows = self.read(select).await?.into_iter();
        rows.map(|row| Ok((TournamentId(row.try_get(0)?), row))).collect()
    }
}
