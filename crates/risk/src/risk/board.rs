//! Who holds each territory, and with how many armies.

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

/// One owner's territories. Who holds the next one is a branch that no processor can predict, so
/// they are found 64 at a time, as bits.
#[derive(Clone)]
struct Holdings<'a> {
    owner: Owner,
    rest: &'a [Owner],
    /// The id that `rest` begins with.
    first: u32,
    /// Of the 64 before it.
    found: u64,
}

impl Iterator for Holdings<'_> {
    type Item = TerritoryId;

    #[inline]
    fn next(&mut self) -> Option<TerritoryId> {
        while self.found == 0 {
            let some = self.rest.split_off(..self.rest.len().clamp(1, 64))?;
            let is_found = |&holder: &Owner| u64::from(holder == self.owner);
            self.found = some.iter().rev().fold(0, |found, holder| found << 1 | is_found(holder));
            self.first += 64;
        }
        let id = self.first - 64 + self.found.trailing_zeros();
        self.found &= self.found - 1;
        Some(TerritoryId(id))
    }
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
        self.owner(territory) == Owner::Seat(seat)
    }

    /// The territories that `seat` holds, in order.
    #[inline]
    pub fn held_by(&self, seat: Seat) -> impl Iterator<Item = TerritoryId> + Clone {
        self.owned_by(Owner::Seat(seat))
    }

    /// The territories of any owner, the neutral included.
    #[inline]
    pub fn owned_by(&self, owner: Owner) -> impl Iterator<Item = TerritoryId> + Clone {
        Holdings { owner, rest: &self.owners, first: 0, found: 0 }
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
        let bonuses: u32 = ContinentId::first(map.continents().len())
            .filter(|&continent| self.holds_continent(map, seat, continent))
            .map(|continent| map[continent].bonus)
            .sum();
        (self.held_by(seat).count() as u32 / 3).max(3) + bonuses
    }

    /// Appends `start` and every territory of its owner that `next` leads to from it, step by
    /// step, leaving out and marking those in `marked`.
    pub(crate) fn flood<'m>(
        &self,
        start: TerritoryId,
        next: impl Fn(TerritoryId) -> &'m [TerritoryId],
        marked: &mut [bool],
        found: &mut Vec<TerritoryId>,
    ) {
        let owner = self.owner(start);
        let mut cursor = found.len();
        marked[start.index()] = true;
        found.push(start);
        while let Some(&territory) = found.get(cursor) {
            cursor += 1;
            for &step in next(territory) {
                if self.owner(step) == owner && !std::mem::replace(&mut marked[step.index()], true)
                {
                    found.push(step);
                }
            }
        }
    }

    /// `source`, and the territories that a chain of its owner's leads to from it.
    pub fn chain_from(&self, map: &Map, source: TerritoryId) -> Vec<TerritoryId> {
        let mut found = Vec::new();
        self.flood(
            source,
            |id| map.neighbours(id),
            &mut vec![false; self.owners.len()],
            &mut found,
        );
        found
    }
}
