//! One seat's territories, as sets.

use super::territory_set::TerritorySet;
use super::{Board, Owner, Seat, TerritoryId};

/// What a board shows as one seat's. A state keeps these up to date, because finding them at every
/// decision would be slow.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Holdings {
    pub(super) all: TerritorySet,
    /// Those that can spare an army.
    pub(super) movers: TerritorySet,
}

impl Holdings {
    /// For a map with this many territories.
    pub(super) fn empty(territories: usize) -> Self {
        Self { all: TerritorySet::empty(territories), movers: TerritorySet::empty(territories) }
    }

    pub(super) fn of(board: &Board, seat: Seat) -> Self {
        let all = board.territories_of(Owner::Seat(seat));
        let mut movers = all.clone();
        all.iter().for_each(|id| movers.set(id, board.armies(id) > 1));
        Self { all, movers }
    }

    #[inline]
    pub(super) fn add(&mut self, territory: TerritoryId, armies: u32) {
        self.all.set(territory, true);
        self.set_armies(territory, armies);
    }

    #[inline]
    pub(super) fn set_armies(&mut self, territory: TerritoryId, armies: u32) {
        self.movers.set(territory, armies > 1);
    }

    #[inline]
    pub(super) fn remove(&mut self, territory: TerritoryId) {
        self.all.set(territory, false);
        self.movers.set(territory, false);
    }
}
