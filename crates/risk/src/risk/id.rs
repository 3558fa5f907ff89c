//! Ids. Each counts from 0 and indexes one list.

use arbiter_referee::Seat;
use std::fmt;

macro_rules! id {
    ($(#[$doc:meta])* $name:ident($int:ty)) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub $int);

        impl $name {
            /// The id as an index into its list.
            #[inline]
            pub const fn index(self) -> usize {
                self.0 as usize
            }

            /// The first `count` ids, in order.
            #[inline]
            pub fn first(
                count: usize,
            ) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator + Clone {
                (0..count).map(|index| Self(index as $int))
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    };
}

id! {
    /// A territory of the map.
    TerritoryId(u32)
}
id! {
    /// A continent of the map.
    ContinentId(u32)
}
id! {
    /// A card of the map's deck.
    CardId(u32)
}
id! {
    /// A mission card of the game.
    MissionId(u32)
}

/// Some of a game's seats.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct SeatSet(u8);

impl SeatSet {
    pub(super) const ALL: Self = Self(u8::MAX);

    pub(super) fn with(self, seat: Seat) -> Self {
        Self(self.0 | 1 << seat.0)
    }

    pub(super) fn contains(self, seat: Seat) -> bool {
        self.0.checked_shr(seat.0.into()).is_some_and(|bits| bits & 1 == 1)
    }
}
