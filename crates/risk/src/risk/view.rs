//! The position as one seat knows it.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{Board, CardId, ContinentId, Feats, Game, Map, MissionId, Progress, Seat, TerritoryId};

/// What a prompt asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display)]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Phase {
    /// Set-up: pick an empty territory.
    Pick,
    /// Set-up: deploy starting armies.
    Place,
    /// Trade a set, or deploy the turn's armies.
    Deploy,
    /// Attack, or be done.
    Attack,
    /// Choose defence dice, in another's turn.
    Defend,
    /// Move into a territory just conquered.
    MoveIn,
    /// Fortify, or be done.
    Fortify,
    /// Mission Risk: the turn's last chance to claim.
    Claim,
}

impl Phase {
    /// Whether a completed mission can be claimed in this phase.
    pub(super) fn takes_claims(self) -> bool {
        matches!(self, Self::Deploy | Self::Attack | Self::Fortify | Self::Claim)
    }
}

/// Whether a seat still plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Status {
    /// It takes its turns.
    Playing,
    /// It lost its last territory, whether or not it had forfeited before.
    Eliminated,
    /// It takes no more turns. Its armies stay and defend.
    Forfeited,
}

/// What a seat has done in the turn that it is taking.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct TurnSoFar {
    /// Territories conquered. One or more earns a card.
    pub conquests: u32,
    /// Whether it has claimed this turn's one mission.
    pub claimed: bool,
    /// Whether a traded card has put its 2 armies on a territory.
    pub territory_bonus_taken: bool,
    /// Whether it has deployed. After that it trades only if an elimination leaves it with six
    /// or more cards, and then until it holds four or fewer.
    pub deployed: bool,
    pub(crate) continents: SmallVec<[ContinentId; 6]>,
}

impl TurnSoFar {
    /// The continents on which it has conquered, each once.
    pub fn continents(&self) -> &[ContinentId] {
        &self.continents
    }

    /// Quicker than a clone, for the few continents that it has.
    #[inline]
    pub(super) fn copy_from(&mut self, other: &Self) {
        let Self { conquests, claimed, territory_bonus_taken, deployed, continents } = self;
        *conquests = other.conquests;
        *claimed = other.claimed;
        *territory_bonus_taken = other.territory_bonus_taken;
        *deployed = other.deployed;
        continents.clear();
        other.continents.iter().for_each(|&id| continents.push(id));
    }
}

/// A battle that waits for an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Front {
    /// Where the attack comes from.
    pub source: TerritoryId,
    /// The territory attacked.
    pub target: TerritoryId,
    /// How many dice the attacker is about to roll, or rolled last.
    pub dice: u32,
}

/// The position as one seat knows it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct View {
    /// The map, rules and mission piles.
    pub game: Arc<Game>,
    /// The seat whose view this is.
    pub seat: Seat,
    /// From 1; 0 during the set-up.
    pub round: u32,
    /// The seat whose turn it is.
    pub turn: Seat,
    /// What this seat is asked, or `None` if it is not its decision.
    pub phase: Option<Phase>,
    /// The owners and armies that it can see.
    pub board: Board,
    /// Its cards, ascending.
    pub hand: Vec<CardId>,
    /// By seat: how many cards it holds.
    pub hand_sizes: Vec<u32>,
    /// By seat: whether it still plays.
    pub statuses: Vec<Status>,
    /// Its missions that are not claimed yet.
    pub missions: Vec<Progress>,
    /// Every mission that any seat has claimed, in order.
    pub claimed: Vec<(Seat, MissionId)>,
    /// How many sets all seats have traded.
    pub sets_traded: u32,
    /// How many cards are left to draw before the traded ones are shuffled in.
    pub deck_size: u32,
    /// The cards that have been traded since the deck was last shuffled, in that order.
    pub discards: Vec<CardId>,
    /// The armies that it has yet to place.
    pub reserve: u32,
    /// What it has done in this turn; nothing in another's.
    pub so_far: TurnSoFar,
    /// What it has done in the game; nothing if there are no missions.
    pub feats: Feats,
    /// The battle that it is asked about.
    pub front: Option<Front>,
}

impl View {
    /// A view of nothing, for `State::observe` to fill.
    pub(crate) fn blank(game: Arc<Game>, seat: Seat) -> Self {
        Self {
            game,
            seat,
            round: 0,
            turn: Seat(0),
            phase: None,
            board: Board::default(),
            hand: Vec::new(),
            hand_sizes: Vec::new(),
            statuses: Vec::new(),
            missions: Vec::new(),
            claimed: Vec::new(),
            sets_traded: 0,
            deck_size: 0,
            discards: Vec::new(),
            reserve: 0,
            so_far: TurnSoFar::default(),
            feats: Feats::default(),
            front: None,
        }
    }

    /// The board's map.
    #[inline]
    pub fn map(&self) -> &Map {
        self.game.map()
    }

    /// Whether this seat holds `territory`.
    #[inline]
    pub fn is_mine(&self, territory: TerritoryId) -> bool {
        self.board.holds(self.seat, territory)
    }

    /// This seat's territories, in order.
    #[inline]
    pub fn mine(&self) -> impl Iterator<Item = TerritoryId> + Clone {
        self.board.held_by(self.seat)
    }

    /// The neighbours of `territory` that this seat does not hold.
    #[inline]
    pub fn targets_from(
        &self,
        territory: TerritoryId,
    ) -> impl Iterator<Item = TerritoryId> + Clone {
        self.map().neighbours(territory).iter().copied().filter(|&id| !self.is_mine(id))
    }
}
