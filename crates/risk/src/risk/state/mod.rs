//! The whole truth of a game, and how orders change it.

mod attack;
mod check;
mod ending;
mod log;
mod observe;
mod outcomes;
mod sample;
mod setup;
mod turn;

use std::sync::Arc;

use smallvec::SmallVec;

use log::{Log, NoLog};
pub(crate) use outcomes::{BattleEnd, ComingBattle};

use super::chance::shuffle;
use super::holdings::Holdings;
use super::id::SeatSet;
use super::{
    Attack, Board, CardId, Chance, Event, Feats, Front, Game, MissionId, Order, Outcome, Owner,
    Phase, Record, Rejection, Seat, Status, Stream, TerritoryId, TurnSoFar,
};

/// A game in progress, secrets and all. It cannot be serialised, and is cheap to clone.
///
/// It holds no randomness: each call that needs some is handed a [`Chance`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct State {
    pub(super) game: Arc<Game>,
    /// It changes only through `set_owner`, `set_armies` and `set_board`, which keep the holdings.
    pub(super) board: Board,
    pub(super) seats: Vec<SeatState>,
    /// Drawn from the end.
    pub(super) deck: Vec<CardId>,
    pub(super) discards: Vec<CardId>,
    pub(super) claimed: Vec<(Seat, MissionId)>,
    pub(super) sets_traded: u32,
    pub(super) round: u32,
    pub(super) turn: Seat,
    pub(super) stage: Stage,
    pub(super) so_far: TurnSoFar,
    decisions: u32,
    /// Counts eliminations and forfeits, to place seats by who left last.
    departures: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct SeatState {
    /// Ascending, so that its order tells nothing.
    pub hand: SmallVec<[CardId; 8]>,
    pub missions: SmallVec<[MissionId; 4]>,
    pub reserve: u32,
    pub feats: Feats,
    holdings: Holdings,
    chooses_defence: bool,
    eliminated_at: Option<u32>,
    forfeited_at: Option<u32>,
}

impl SeatState {
    fn status(&self) -> Status {
        match (self.eliminated_at, self.forfeited_at) {
            (Some(_), _) => Status::Eliminated,
            (None, Some(_)) => Status::Forfeited,
            (None, None) => Status::Playing,
        }
    }
}

/// A [`Phase`] with what the arbiter must remember in it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Stage {
    Pick,
    Place,
    Deploy,
    Attack,
    Defend(Attack),
    MoveIn(Front),
    Fortify,
    Claim,
    Over(Box<Outcome>),
}

impl State {
    /// Carries out an order of the seat that [`State::deciding`] names, and appends what
    /// happened to `log`. A rejected order changes nothing.
    pub fn apply(
        &mut self,
        order: &Order,
        chance: &mut impl Chance,
        log: &mut Vec<Record>,
    ) -> Result<(), Rejection> {
        self.carry_out(order, chance, log)
    }

    /// As [`State::apply`], when nobody will ask what happened.
    pub(crate) fn apply_unrecorded(
        &mut self,
        order: &Order,
        chance: &mut impl Chance,
    ) -> Result<(), Rejection> {
        self.carry_out(order, chance, &mut NoLog)
    }

    fn carry_out(
        &mut self,
        order: &Order,
        chance: &mut impl Chance,
        log: &mut impl Log,
    ) -> Result<(), Rejection> {
        self.check(order)?;
        self.decisions += 1;
        match *order {
            Order::Pick(territory) => self.pick(territory, log),
            Order::Trade { cards, bonus_territory } => self.trade(cards, bonus_territory, log),
            Order::Deploy(ref placements) => self.deploy(placements, log),
            Order::Attack(attack) => self.fight(attack, None, chance, log),
            Order::Defend(dice) => {
                if let Stage::Defend(attack) = self.stage {
                    self.fight(attack, Some(dice), chance, log);
                }
            }
            Order::MoveIn(armies) => self.move_in(armies, log),
            Order::Fortify { source, target, armies } => self.fortify(source, target, armies, log),
            Order::Claim(mission) => self.claim(mission, log),
            Order::Done if self.stage == Stage::Attack => self.stage = Stage::Fortify,
            Order::Done => self.end_turn(chance, log),
        }
        self.settle(chance, log);
        Ok(())
    }

    /// The seat whose order is awaited, or `None` once the game is over.
    #[inline]
    pub fn deciding(&self) -> Option<Seat> {
        match self.stage {
            Stage::Over(_) => None,
            Stage::Defend(attack) => self.board.owner(attack.target).seat(),
            _ => Some(self.turn),
        }
    }

    /// What that seat is asked.
    #[inline]
    pub fn phase(&self) -> Option<Phase> {
        Some(match self.stage {
            Stage::Pick => Phase::Pick,
            Stage::Place => Phase::Place,
            Stage::Deploy => Phase::Deploy,
            Stage::Attack => Phase::Attack,
            Stage::Defend(_) => Phase::Defend,
            Stage::MoveIn(_) => Phase::MoveIn,
            Stage::Fortify => Phase::Fortify,
            Stage::Claim => Phase::Claim,
            Stage::Over(_) => return None,
        })
    }

    /// How the game came out, once it is over.
    pub fn outcome(&self) -> Option<&Outcome> {
        match &self.stage {
            Stage::Over(outcome) => Some(outcome),
            _ => None,
        }
    }

    /// The map, rules and mission piles.
    pub fn game(&self) -> &Arc<Game> {
        &self.game
    }

    /// Every owner and army.
    pub fn board(&self) -> &Board {
        &self.board
    }

    /// From 1; 0 during the set-up.
    pub fn round(&self) -> u32 {
        self.round
    }

    /// The seat whose turn it is.
    pub fn turn(&self) -> Seat {
        self.turn
    }

    /// How many orders have been carried out.
    pub fn decisions(&self) -> u32 {
        self.decisions
    }

    /// Whether `seat` still plays.
    #[inline]
    pub fn status(&self, seat: Seat) -> Status {
        self.seats[seat.index()].status()
    }

    /// The cards of `seat`, ascending.
    pub fn hand(&self, seat: Seat) -> &[CardId] {
        &self.seats[seat.index()].hand
    }

    /// The armies that `seat` has yet to place.
    pub(crate) fn reserve(&self, seat: Seat) -> u32 {
        self.seats[seat.index()].reserve
    }

    #[inline]
    pub(crate) fn holdings(&self, seat: Seat) -> &Holdings {
        &self.seats[seat.index()].holdings
    }

    #[inline(always)]
    pub(super) fn set_owner(&mut self, territory: TerritoryId, owner: Owner) {
        let earlier = std::mem::replace(&mut self.board.owners[territory.index()], owner);
        if let Some(seat) = earlier.seat() {
            self.seats[seat.index()].holdings.remove(territory);
        }
        if let Some(seat) = owner.seat() {
            self.seats[seat.index()].holdings.add(territory, self.board.armies(territory));
        }
    }

    #[inline(always)]
    pub(super) fn set_armies(&mut self, territory: TerritoryId, armies: u32) {
        self.board.armies[territory.index()] = armies;
        if let Some(seat) = self.board.owner(territory).seat() {
            self.seats[seat.index()].holdings.set_armies(territory, armies);
        }
    }

    pub(super) fn set_board(&mut self, board: Board) {
        for (seat, state) in self.game.seats().zip(&mut self.seats) {
            state.holdings = Holdings::of(&board, seat);
        }
        self.board = board;
    }

    pub(crate) fn feats(&self, seat: Seat) -> &Feats {
        &self.seats[seat.index()].feats
    }

    /// Has `seat` asked for its defence dice from now on. Otherwise it rolls the most.
    pub fn ask_for_defence(&mut self, seat: Seat) {
        self.seats[seat.index()].chooses_defence = true;
    }

    pub(crate) fn set_lineup(&mut self, lineup: &[arbiter_referee::Entrant]) {
        for (seat, entrant) in self.seats.iter_mut().zip(lineup) {
            seat.chooses_defence = entrant.chooses_defence;
        }
    }

    pub(crate) fn shuffle_deck(&mut self, chance: &mut impl Chance) {
        shuffle(chance, Stream::Deck, &mut self.deck);
    }

    fn mover(&self) -> &SeatState {
        &self.seats[self.turn.index()]
    }

    fn mover_mut(&mut self) -> &mut SeatState {
        &mut self.seats[self.turn.index()]
    }

    /// The other seats in the order of play, then the one whose turn it is.
    fn seats_after_turn(&self) -> impl Iterator<Item = Seat> + use<> {
        let turn = self.turn.0;
        let count = self.seats.len() as u8;
        (1..=count).map(move |step| Seat((turn + step) % count))
    }

    fn is_foggy(&self) -> bool {
        self.game.rules().fog && self.round > 0
    }

    /// The seats that can see `territory` now.
    #[inline]
    fn witnesses(&self, territory: TerritoryId) -> SeatSet {
        if self.is_foggy() { self.seats_near(territory) } else { SeatSet::ALL }
    }

    fn seats_near(&self, territory: TerritoryId) -> SeatSet {
        let near = self.game.map().touching(territory).chain([territory]);
        near.filter_map(|id| self.board.owner(id).seat()).fold(SeatSet::default(), SeatSet::with)
    }

    #[inline(always)]
    fn record_between(&self, event: Event, source: TerritoryId, target: TerritoryId) -> Record {
        Record { event, saw_source: self.witnesses(source), saw_target: self.witnesses(target) }
    }

    fn place(&mut self, owner: Owner, territory: TerritoryId, armies: u32, log: &mut impl Log) {
        if self.board.owner(territory) != owner {
            self.set_owner(territory, owner);
        }
        self.set_armies(territory, self.board.armies(territory) + armies);
        log.push(Record::at(Event::Placed { owner, territory, armies }, self.witnesses(territory)));
    }
}
