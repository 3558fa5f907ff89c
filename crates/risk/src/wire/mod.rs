//! Protobuf to and from the types above. Every number from outside is checked here, apart from
//! those in orders, which the rules check so that they can explain.

mod direct;
mod event;
mod game;
mod message;
mod order;
mod request;
mod result;
mod talk;
#[cfg(test)]
mod tests;
mod view;

pub use direct::{EVENT_CODEC, Encode, ProtoWriter, game_id_of, read_prompt, read_usual_replies};
pub(crate) use event::write_events;
pub use request::read_request;

use crate::risk::{CardId, ContinentId, Game, MissionId, Owner, Seat, TerritoryId};

/// The protocol that this version speaks.
pub const PROTOCOL_VERSION: u32 = 1;
/// The largest message that either side takes.
pub const MAX_MESSAGE_BYTES: usize = 4 * 1024 * 1024;

/// The generated code. `pb::risk` and `pb` are the packages `risk.v1` and `arbiter.v1`.
pub mod pb {
    pub use generated::arbiter::v1::*;
    pub use generated::risk::v1 as risk;

    #[allow(clippy::all, missing_docs, dead_code)]
    mod generated {
        macro_rules! package {
            ($name:literal) => {
                pub mod v1 {
                    include!(concat!(env!("OUT_DIR"), "/", $name, ".v1.rs"));
                    #[cfg(feature = "replay")]
                    include!(concat!(env!("OUT_DIR"), "/", $name, ".v1.serde.rs"));
                }
            };
        }
        pub mod risk {
            package!("risk");
        }
        pub mod arbiter {
            package!("arbiter");
        }
    }
}

/// A message that breaks the protocol.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct WireError(pub String);

/// What was read from a message.
pub type Decoded<T> = Result<T, WireError>;

/// A field that the message must have.
pub fn required<T>(field: Option<T>, name: &str) -> Decoded<T> {
    field.ok_or_else(|| WireError(format!("`{name}` is missing")))
}

/// Decodes a list, up to its first error.
pub fn each<A, B>(items: Vec<A>, decode: impl FnMut(A) -> Decoded<B>) -> Decoded<Vec<B>> {
    items.into_iter().map(decode).collect()
}

/// An enum whose variants have the same names in the protocol.
pub trait Coded: Sized {
    /// Its number in the protocol.
    fn code(self) -> i32;
    /// Fails on a number that this version does not know.
    fn from_code(code: i32) -> Decoded<Self>;
}

macro_rules! coded {
    ($ours:ident = $theirs:ty: $($variant:ident),+) => {
        impl $crate::wire::Coded for $ours {
            fn code(self) -> i32 {
                #[allow(unreachable_patterns, reason = "some of these enums are another crate's")]
                match self {
                    $(Self::$variant => <$theirs>::$variant as i32,)+
                    _ => 0,
                }
            }

            fn from_code(code: i32) -> $crate::wire::Decoded<Self> {
                $(if code == <$theirs>::$variant as i32 { return Ok(Self::$variant); })+
                Err($crate::wire::WireError(format!("{code} is no known {}", stringify!($ours))))
            }
        }
    };
}
use coded;

/// Turns numbers into ids that one game has.
#[derive(Clone, Copy)]
pub(crate) struct Ids<'a>(pub &'a Game);

#[inline]
fn below(id: u32, count: usize, what: &str) -> Decoded<u32> {
    if (id as usize) < count { Ok(id) } else { Err(WireError(format!("there is no {what} {id}"))) }
}

impl Ids<'_> {
    pub(crate) fn seat(self, id: u32) -> Decoded<Seat> {
        below(id, self.0.seats().len(), "seat").map(|id| Seat(id as u8))
    }

    fn territory(self, id: u32) -> Decoded<TerritoryId> {
        below(id, self.0.map().territories().len(), "territory").map(TerritoryId)
    }

    fn territories(self, ids: Vec<u32>) -> Decoded<Vec<TerritoryId>> {
        each(ids, |id| self.territory(id))
    }

    fn continent(self, id: u32) -> Decoded<ContinentId> {
        below(id, self.0.map().continents().len(), "continent").map(ContinentId)
    }

    fn card(self, id: u32) -> Decoded<CardId> {
        below(id, self.0.map().cards().len(), "card").map(CardId)
    }

    fn set(self, ids: &[u32]) -> Decoded<[CardId; 3]> {
        let &[a, b, c] = ids else { return Err(WireError("a set has three cards".into())) };
        Ok([self.card(a)?, self.card(b)?, self.card(c)?])
    }

    fn mission(self, id: u32) -> Decoded<MissionId> {
        below(id, self.0.missions().len(), "mission").map(MissionId)
    }

    #[inline]
    fn owner(self, code: i32) -> Decoded<Owner> {
        match code {
            -1 => Ok(Owner::Nobody),
            -2 => Ok(Owner::Neutral),
            -3 => Ok(Owner::Unknown),
            seat => self.seat(seat as u32).map(Owner::Seat),
        }
    }
}

/// An owner as the protocol numbers it.
#[inline]
pub fn owner_code(owner: Owner) -> i32 {
    match owner {
        Owner::Seat(seat) => seat.0.into(),
        Owner::Nobody => -1,
        Owner::Neutral => -2,
        Owner::Unknown => -3,
    }
}
