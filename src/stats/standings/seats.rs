//! Each seat's chance to win, over games that all have the same bots in the same seats.

use anyhow::Result;
use serde::Serialize;

use crate::stats::rating::wilson_interval;
use crate::store::{GameRow, Store, Tournament};

#[derive(Debug, Default, Serialize)]
pub(crate) struct SeatChance {
    pub bot: String,
    /// A shared first place counts as a share of a win.
    pub wins: f64,
    pub chance: f64,
    pub low: f64,
    pub high: f64,
    pub faults: u32,
}

impl SeatChance {
    /// The games began at `first_decision`, and any earlier fault was another bot's.
    pub(crate) async fn of_each_seat(
        store: &Store,
        tournament: &Tournament,
        first_decision: u32,
    ) -> Result<Vec<Self>> {
        let entries = store.entries(tournament.id).await?.into_iter();
        let mut seats: Vec<Self> =
            entries.map(|entry| Self { bot: entry.bot.name, ..Self::default() }).collect();
        let count = |game: GameRow| {
            let winners = game.result.seats.iter().filter(|seat| seat.has_won()).count().max(1);
            for (total, seat) in seats.iter_mut().zip(&game.result.seats) {
                total.wins += f64::from(seat.has_won()) / winners as f64;
                total.faults +=
                    u32::from(seat.fault.is_some() && seat.fault_decision >= first_decision);
            }
            Ok(())
        };
        store.for_each_game(tournament.id, count).await?;
        let games = f64::from(tournament.played.max(1));
        for seat in &mut seats {
            seat.chance = seat.wins / games;
            (seat.low, seat.high) = wilson_interval(seat.chance, games);
        }
        Ok(seats)
    }
}
