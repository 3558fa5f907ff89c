//! A turn, apart from its attacks: trading, deploying, fortifying, claiming and drawing.

use super::{Log, Stage, State};
use crate::risk::chance::shuffle;
use crate::risk::id::SeatSet;
use crate::risk::territory_set::{Run, TerritorySet};
use crate::risk::{
    CardId, Chance, Ending, Event, MissionId, Mode, Move, Owner, Placement, Record, Status, Stream,
    TERRITORY_BONUS, TerritoryId, TurnSoFar,
};

impl State {
    /// Starts the turn of the next seat that plays, unless the rounds are used up or it has won.
    pub(super) fn pass_turn_on(&mut self, log: &mut impl Log) {
        let playing = self.seats_after_turn().find(|&seat| self.status(seat) == Status::Playing);
        let seat = playing.unwrap_or(self.turn);
        let territories = self.holdings(seat).all.len();
        if let Some(needed) = self.game.winning_territories()
            && self.round > 0
            && territories >= needed
        {
            return self.finish(Ending::Conquest, Some(seat), log);
        }
        if seat <= self.turn {
            if self.round >= self.game.rules().round_limit {
                return self.finish(Ending::Adjudicated, None, log);
            }
            self.round += 1;
        }
        let income = self.board.income_with(self.game.map(), seat, territories);
        self.turn = seat;
        self.stage = Stage::Deploy;
        self.so_far = TurnSoFar::default();
        self.mover_mut().reserve = income;
        // Income would give away how much a seat holds behind the fog.
        let knows_income =
            if self.is_foggy() { SeatSet::default().with(seat) } else { SeatSet::ALL };
        let event = Event::TurnStarted { seat, round: self.round, income: Some(income) };
        log.push(Record::at(event, knows_income));
    }

    /// What the set would bring, or `None` if it is no set.
    pub(super) fn worth(&self, cards: [CardId; 3]) -> Option<u32> {
        let pictures = cards.map(|card| self.game.map()[card].picture);
        self.game.rules().sets.worth(pictures, self.sets_traded)
    }

    /// The territories that could get the set's bonus, by card id.
    pub(super) fn bonus_territories(
        &self,
        mut cards: [CardId; 3],
    ) -> impl Iterator<Item = TerritoryId> {
        cards.sort_unstable();
        let due = self.game.rules().territory_bonus && !self.so_far.territory_bonus_taken;
        let shown = cards.into_iter().filter_map(|card| self.game.map()[card].territory);
        shown.filter(move |&id| due && self.board.holds(self.turn, id))
    }

    pub(super) fn trade(
        &mut self,
        cards: [CardId; 3],
        bonus: Option<TerritoryId>,
        log: &mut impl Log,
    ) {
        let armies = self.worth(cards).unwrap_or_default();
        let mover = self.mover_mut();
        mover.hand.retain(|card| !cards.contains(card));
        mover.reserve += armies;
        self.discards.extend(cards);
        self.sets_traded += 1;
        log.push(Record::new(Event::Traded { seat: self.turn, cards, armies }));

        if let Some(territory) = bonus.or_else(|| self.bonus_territories(cards).next()) {
            self.so_far.territory_bonus_taken = true;
            self.place(Owner::Seat(self.turn), territory, TERRITORY_BONUS, log);
        }
    }

    pub(super) fn deploy(&mut self, placements: &[Placement], log: &mut impl Log) {
        for &Placement { territory, armies } in placements {
            self.mover_mut().reserve -= armies;
            self.place(Owner::Seat(self.turn), territory, armies, log);
        }
        if self.stage == Stage::Place {
            self.pass_setup_on(log);
        } else {
            self.so_far.deployed = true;
            self.stage = Stage::Attack;
        }
    }

    #[inline]
    pub(super) fn shift(&mut self, source: TerritoryId, target: TerritoryId, armies: u32) -> Move {
        self.set_armies(source, self.board.armies(source) - armies);
        self.set_armies(target, self.board.armies(target) + armies);
        Move { seat: self.turn, source: Some(source), target: Some(target), armies }
    }

    pub(super) fn fortify(
        &mut self,
        source: TerritoryId,
        target: TerritoryId,
        armies: u32,
        log: &mut impl Log,
    ) {
        let moved = self.shift(source, target, armies);
        log.push(self.record_between(Event::Fortified(moved), source, target));
        self.stage = Stage::Claim;
    }

    pub(super) fn claim(&mut self, mission: MissionId, log: &mut impl Log) {
        let seat = self.turn;
        self.mover_mut().missions.retain(|held| *held != mission);
        self.claimed.push((seat, mission));
        self.so_far.claimed = true;
        log.push(Record::new(Event::MissionClaimed { seat, mission }));
        if self.mover().missions.is_empty() {
            self.finish(Ending::Missions, Some(seat), log);
        }
    }

    pub(super) fn end_turn(&mut self, chance: &mut impl Chance, log: &mut impl Log) {
        if self.so_far.conquests > 0 {
            if self.deck.is_empty() {
                std::mem::swap(&mut self.deck, &mut self.discards);
                shuffle(chance, Stream::Deck, &mut self.deck);
            }
            if let Some(card) = self.deck.pop() {
                self.take_cards(&[card]);
                log.push(Record::new(Event::CardDrawn { seat: self.turn, card: Some(card) }));
            }
        }
        self.pass_turn_on(log);
    }

    pub(super) fn take_cards(&mut self, cards: &[CardId]) {
        let hand = &mut self.mover_mut().hand;
        hand.extend_from_slice(cards);
        hand.sort_unstable();
    }

    /// Moves on to the next real decision. A phase is skipped only for reasons that the other
    /// seats could see too, never because of what is in a hand or on a mission card.
    pub(super) fn settle(&mut self, chance: &mut impl Chance, log: &mut impl Log) {
        loop {
            if self.game.rules().mode == Mode::SecretMission
                && let Some(mission) = self.winning_secret_mission()
            {
                self.claim(mission, log);
            }
            match self.stage {
                Stage::Over(_) => return,
                Stage::Attack if !self.can_move(TerritorySet::outside) => {
                    self.stage = Stage::Fortify
                }
                Stage::Fortify if !self.can_move(TerritorySet::inside) => self.stage = Stage::Claim,
                Stage::Claim if self.game.rules().mode != Mode::Mission || self.so_far.claimed => {
                    self.end_turn(chance, log);
                }
                _ if self.decisions < self.game.rules().decision_limit => return,
                // The last conquest may yet complete a secret mission.
                Stage::MoveIn(front) => self.move_in(front.dice, log),
                _ => self.finish(Ending::Adjudicated, None, log),
            }
        }
    }

    /// Whether the seat can spare an army next to a territory on this `side` of its own.
    fn can_move(&self, side: impl Fn(&TerritorySet, Run) -> Run) -> bool {
        let own = &self.mover().holdings;
        let map = self.game.map();
        own.movers
            .iter()
            .any(|source| map.neighbour_runs(source).any(|run| !side(&own.all, run).is_empty()))
    }

    fn winning_secret_mission(&self) -> Option<MissionId> {
        let can_win = self.phase().is_some_and(|phase| phase.takes_claims())
            && self.status(self.turn) == Status::Playing;
        let mission = *self.mover().missions.first().filter(|_| can_win)?;
        self.progress(self.turn, mission).is_complete().then_some(mission)
    }
}
