//! Who holds each territory, and with how many armies.

use super::territory_set::{TerritorySet, WORD, members};
use super::{ContinentId, Map, Seat, TerritoryId};

/// The holder of a territory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Owner {
    /// A seat.
    Seat(Seat),
    /// Not picked yet.
    Nobody,
    /// The neutral of a two-seat game.
    Neutral,
    /// Hidden by fog.
    Unknown,
}

impl Owner {
    /// The seat, if it is one.
    #[inline]
    pub fn seat(self) -> Option<Seat> {
        match self {
            Self::Seat(seat) => Some(seat),
            _ => None,
        }
    }

    /// As `==`, which branches on the kind of owner.
    #[inline]
    fn is(self, seat: Seat) -> bool {
        self.seat().map_or(u32::MAX, |own| own.0.into()) == u32::from(seat.0)
    }
}

/// Owners and armies by territory: all of them in a state, the known ones in a view.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Board {
    /// By territory.
    pub owners: Vec<Owner>,
    /// By territory.
    pub armies: Vec<u32>,
}

impl Board {
    pub(crate) fn empty(territories: usize) -> Self {
        Self { owners: vec![Owner::Nobody; territories], armies: vec![0; territories] }
    }

    /// Who holds `territory`.
    #[inline]
    pub fn owner(&self, territory: TerritoryId) -> Owner {
        self.owners[territory.index()]
    }

    /// The armies on `territory`; 0 where fog hides them.
    #[inline]
    pub fn armies(&self, territory: TerritoryId) -> u32 {
        self.armies[territory.index()]
    }

    /// Whether `seat` holds `territory`.
    #[inline]
    pub fn holds(&self, seat: Seat, territory: TerritoryId) -> bool {
        self.owner(territory).is(seat)
    }

    /// The territories that `seat` holds, in order.
    #[inline]
    pub fn held_by(&self, seat: Seat) -> impl Iterator<Item = TerritoryId> + Clone {
        members(self.words(move |holder| holder.is(seat)))
    }

    /// The territories of any owner, the neutral included.
    #[inline]
    pub fn owned_by(&self, owner: Owner) -> impl Iterator<Item = TerritoryId> + Clone {
        members(self.words(move |holder| holder == owner))
    }

    pub(super) fn territories_of(&self, owner: Owner) -> TerritorySet {
        TerritorySet::of_words(self.words(|holder| holder == owner))
    }

    /// A bit for each territory, which is set if its owner is wanted.
    #[inline]
    fn words(
        &self,
        is_wanted: impl Fn(Owner) -> bool + Clone,
    ) -> impl Iterator<Item = u64> + Clone {
        self.owners.chunks(WORD).map(move |owners| {
            owners.iter().rev().fold(0, |word, &owner| word << 1 | u64::from(is_wanted(owner)))
        })
    }

    /// All the armies of `seat`.
    pub fn armies_of(&self, seat: Seat) -> u64 {
        self.held_by(seat).map(|territory| u64::from(self.armies(territory))).sum()
    }

    /// Whether `seat` holds the whole of `continent`. Nobody holds an empty one.
    pub fn holds_continent(&self, map: &Map, seat: Seat, continent: ContinentId) -> bool {
        let territories = &map[continent].territories;
        !territories.is_empty() && territories.iter().all(|&id| self.holds(seat, id))
    }

    /// The armies that `seat` would get from territories and continents at the start of a turn.
    pub fn income(&self, map: &Map, seat: Seat) -> u32 {
        self.income_with(map, seat, self.held_by(seat).count())
    }

    /// As [`Board::income`], for a seat that is known to hold this many territories.
    pub(super) fn income_with(&self, map: &Map, seat: Seat, territories: usize) -> u32 {
        let bonuses: u32 = ContinentId::first(map.continents().len())
            .filter(|&continent| self.holds_continent(map, seat, continent))
            .map(|continent| map[continent].bonus)
            .sum();
        (territories as u32 / 3).max(3) + bonuses
    }

    /// `source`, and the territories that a chain of its owner's leads to from it.
    pub fn chain_from(&self, map: &Map, source: TerritoryId) -> Vec<TerritoryId> {
        self.territories_of(self.owner(source)).take_chain(source, |id| map.neighbour_runs(id))
    }
}
