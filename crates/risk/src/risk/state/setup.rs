//! From an empty board to the first turn.

use std::sync::Arc;

use super::{Log, SeatState, Stage, State};
use crate::risk::chance::shuffle;
use crate::risk::holdings::Holdings;
use crate::risk::{
    Board, CardId, Chance, Event, Game, Goal, Owner, Record, Seat, Setup, Stream, TerritoryId,
    TurnSoFar,
};

/// On a tiny map every deal may complete some mission, so the search has an end.
const MAX_DEALS: usize = 100;

impl State {
    /// Shuffles, draws missions and deals as the rules say, and appends what happened to `log`.
    pub fn new(game: Arc<Game>, chance: &mut impl Chance, log: &mut Vec<Record>) -> Self {
        let mut state = Self::empty(game);
        let reserve = state.game.starting_armies();
        state.seats.iter_mut().for_each(|seat| seat.reserve = reserve);
        state.deck.extend(CardId::first(state.game.map().cards().len()));
        shuffle(chance, Stream::Deck, &mut state.deck);
        state.draw_missions(chance, log);

        let mut free: Vec<TerritoryId> = state.game.map().territory_ids().collect();
        state.seat_neutral(&mut free, chance, log);
        let setup = state.game.rules().setup;
        if setup != Setup::Claim {
            state.deal(&mut free, setup == Setup::Auto, chance, log);
            state.turn = Seat(state.seats.len() as u8 - 1);
            state.pass_setup_on(log);
            state.settle(chance, log);
        }
        state
    }

    pub(super) fn empty(game: Arc<Game>) -> Self {
        let count = game.map().territories().len();
        let seat = SeatState { holdings: Holdings::empty(count), ..SeatState::default() };
        Self {
            board: Board::empty(count),
            seats: vec![seat; game.seats().len()],
            deck: Vec::new(),
            discards: Vec::new(),
            claimed: Vec::new(),
            sets_traded: 0,
            round: 0,
            turn: Seat(0),
            stage: Stage::Pick,
            so_far: TurnSoFar::default(),
            decisions: 0,
            departures: 0,
            game,
        }
    }

    fn draw_missions(&mut self, chance: &mut impl Chance, log: &mut impl Log) {
        for &pile in self.game.piles() {
            let mut cards: Vec<_> = self.game.pile(pile).collect();
            shuffle(chance, Stream::Missions, &mut cards);
            for (seat, mission) in self.game.seats().zip(cards) {
                self.seats[seat.index()].missions.push(mission);
                log.push(Record::new(Event::MissionDrawn { seat, mission: Some(mission) }));
            }
        }
    }

    fn seat_neutral(
        &mut self,
        free: &mut Vec<TerritoryId>,
        chance: &mut impl Chance,
        log: &mut impl Log,
    ) {
        let count = self.game.neutral_territories() as u32;
        if count == 0 {
            return;
        }
        shuffle(chance, Stream::Setup, free);
        let armies = self.game.starting_armies();
        for (nth, territory) in (0..).zip(free.drain(..count as usize)) {
            self.place(
                Owner::Neutral,
                territory,
                armies / count + u32::from(nth < armies % count),
                log,
            );
        }
    }

    fn deal(
        &mut self,
        free: &mut [TerritoryId],
        spread: bool,
        chance: &mut impl Chance,
        log: &mut impl Log,
    ) {
        for _ in 0..MAX_DEALS {
            shuffle(chance, Stream::Setup, free);
            for (&territory, seat) in free.iter().zip(self.game.seats().cycle()) {
                self.set_owner(territory, Owner::Seat(seat));
            }
            if !self.deal_completes_a_mission() {
                break;
            }
        }
        for seat in self.game.seats() {
            let held: Vec<TerritoryId> = self.holdings(seat).all.iter().collect();
            let mut armies = vec![1; held.len()];
            let reserve = &mut self.seats[seat.index()].reserve;
            *reserve -= held.len() as u32;
            while spread && *reserve > 0 {
                armies[chance.below(Stream::Setup, held.len() as u32) as usize] += 1;
                *reserve -= 1;
            }
            for (territory, armies) in held.into_iter().zip(armies) {
                self.place(Owner::Seat(seat), territory, armies, log);
            }
        }
    }

    /// Looks at every card, drawn or not, so that the deal says nothing of who drew what.
    fn deal_completes_a_mission(&self) -> bool {
        let goals = self.game.missions().iter().map(|mission| &mission.goal);
        goals.filter(|goal| matches!(goal, Goal::HoldContinents { .. })).any(|goal| {
            self.game.seats().map(|seat| self.measure(seat, goal)).any(|(have, need)| have >= need)
        })
    }

    pub(super) fn pick(&mut self, territory: TerritoryId, log: &mut impl Log) {
        self.mover_mut().reserve -= 1;
        self.place(Owner::Seat(self.turn), territory, 1, log);
        self.pass_setup_on(log);
    }

    /// Hands the set-up to the next seat with armies to place, or ends it.
    pub(super) fn pass_setup_on(&mut self, log: &mut impl Log) {
        if let Some(seat) =
            self.seats_after_turn().find(|seat| self.seats[seat.index()].reserve > 0)
        {
            self.turn = seat;
            if self.stage == Stage::Pick && !self.board.owners.contains(&Owner::Nobody) {
                self.stage = Stage::Place;
            }
            return;
        }
        for seat in &mut self.seats {
            seat.feats.starting_territories = seat.holdings.all.len() as u32;
        }
        self.turn = Seat(self.seats.len() as u8 - 1);
        self.pass_turn_on(log);
    }
}
