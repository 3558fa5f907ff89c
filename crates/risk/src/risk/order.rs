//! What a seat can do, and why it may be refused.

use super::{CardId, MissionId, TerritoryId};

/// One answer to one prompt.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Order {
    /// Take an empty territory in the set-up.
    Pick(TerritoryId),
    /// Trade a set of cards.
    Trade {
        /// Three different cards from the hand.
        cards: [CardId; 3],
        /// Which territory on them gets 2 armies. `None`: that of the lowest card id.
        bonus_territory: Option<TerritoryId>,
    },
    /// Place all the armies that are due.
    Deploy(Vec<Placement>),
    /// Attack a neighbour.
    Attack(Attack),
    /// Defend with this many dice.
    Defend(u32),
    /// Move this many armies into the territory just conquered.
    MoveIn(u32),
    /// Make the turn's fortifying move.
    Fortify {
        /// Where from.
        source: TerritoryId,
        /// Where to.
        target: TerritoryId,
        /// How many. At least one stays behind.
        armies: u32,
    },
    /// Turn a completed mission face up.
    Claim(MissionId),
    /// Do nothing more in this phase.
    Done,
}

impl Order {
    /// Puts all of `armies` on one territory.
    pub fn deploy_all(territory: TerritoryId, armies: u32) -> Self {
        Self::Deploy(vec![Placement { territory, armies }])
    }

    /// Its field in the protocol's `Order`.
    pub(crate) fn name(&self) -> &'static str {
        match self {
            Self::Pick(_) => "pick",
            Self::Trade { .. } => "trade",
            Self::Deploy(_) => "deploy",
            Self::Attack(_) => "attack",
            Self::Defend(_) => "defend",
            Self::MoveIn(_) => "move_in",
            Self::Fortify { .. } => "fortify",
            Self::Claim(_) => "claim",
            Self::Done => "done",
        }
    }
}

/// Armies for one territory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Placement {
    /// Where.
    pub territory: TerritoryId,
    /// At least 1.
    pub armies: u32,
}

/// Rolls against a neighbour, once or many times.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Attack {
    /// Where from.
    pub source: TerritoryId,
    /// Where.
    pub target: TerritoryId,
    /// The most dice in each roll. `None`: as many as allowed.
    pub dice: Option<u32>,
    /// Roll on until the target falls or the source is down to this many armies or fewer.
    /// `None`: roll once.
    pub floor: Option<u32>,
    /// If the target falls, move in this many, or the nearest number allowed. `None`: be asked.
    pub move_in: Option<u32>,
}

impl Attack {
    /// One roll with the most dice.
    pub fn once(source: TerritoryId, target: TerritoryId) -> Self {
        Self { source, target, dice: None, floor: None, move_in: None }
    }

    /// Rolls until the target falls or the source is down to `floor`; 1 fights to the end.
    pub fn down_to(source: TerritoryId, target: TerritoryId, floor: u32) -> Self {
        Self { floor: Some(floor), ..Self::once(source, target) }
    }

    /// The same attack, with the move into a conquered territory settled beforehand.
    #[must_use]
    pub fn moving_in(self, armies: u32) -> Self {
        Self { move_in: Some(armies), ..self }
    }
}

impl From<Attack> for Order {
    fn from(attack: Attack) -> Self {
        Self::Attack(attack)
    }
}

/// Why an order was refused. The game is as it was.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct Rejection {
    /// The kind of mistake.
    pub code: RejectionCode,
    /// What was wrong and what is allowed.
    pub message: String,
}

/// The kinds of illegal order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RejectionCode {
    /// There is no order, or it lacks a required field.
    Malformed,
    /// This kind of order does not answer this prompt.
    WrongPhase,
    /// The map has no such territory.
    UnknownTerritory,
    /// The territory is the seat's and must not be, or the reverse.
    WrongOwner,
    /// No border or chain leads from the source to the target.
    NotConnected,
    /// A number of armies is out of range.
    BadArmies,
    /// A number of dice is out of range.
    BadDice,
    /// A card is not in the hand.
    CardNotHeld,
    /// The cards are no set, or do not give that bonus.
    BadSet,
    /// The hand is too large to do anything but trade.
    MustTrade,
    /// The mission is not the seat's, not complete, or the turn's second.
    BadClaim,
}

impl RejectionCode {
    pub(crate) fn because(self, message: impl Into<String>) -> Rejection {
        Rejection { code: self, message: message.into() }
    }
}
