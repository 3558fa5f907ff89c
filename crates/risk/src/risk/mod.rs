//! The rules of Risk. No I/O, no clock, no protobuf.
//!
//! A [`State`] knows everything and cannot be serialised. A seat gets a [`View`] of it and the
//! [`Event`]s that it may see, and its [`Legal`] moves follow from that view alone.

mod board;
mod card;
mod chance;
mod classic;
mod dice;
mod event;
mod game;
mod holdings;
mod id;
mod legal;
mod map;
mod mission;
mod odds;
mod order;
mod outcome;
pub(crate) mod piles;
mod rules;
mod state;
mod territory_set;
#[cfg(test)]
pub(crate) mod tests;
mod view;

pub use arbiter_referee::{Ending, Seat};

pub use board::{Board, Owner};
pub(crate) use card::TERRITORY_BONUS;
pub use card::{Card, Picture};
pub use chance::{Chance, KeyedChance, Stream};
pub use dice::Roll;
pub use event::{Battle, Event, Move, Record, TruceEnd, TruceOffer};
pub use game::{Game, GameError};
pub use id::{CardId, ContinentId, MissionId, TerritoryId};
pub use legal::{AttackOption, FortifyRange, Legal, MoveInRange, TradeOption};
pub use map::{Continent, Map, Territory};
pub use mission::{Feats, Goal, Mission, Pile, Progress};
pub use odds::{BattleOdds, conquest_chance};
pub use order::{Attack, Order, Placement, Rejection, RejectionCode};

pub use outcome::Outcome;
pub use rules::{Mode, OnFault, Reach, RuleError, RuleOption, Rules, SetValues, Setup};
pub use state::State;
pub use view::{Front, Phase, Status, TurnSoFar, View};

pub(crate) use map::MapDraft;
#[cfg(test)]
pub(crate) use map::MapError;

pub(crate) use state::{BattleEnd, ComingBattle};
