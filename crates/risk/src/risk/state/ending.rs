//! Forfeits, the end of the game, and places.

use arbiter_referee::is_win;

use super::{Log, Stage, State};
use crate::risk::{Ending, Event, Outcome, Record, Seat, Status};

/// How well a seat did. Later variants and larger fields are better.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Standing {
    Forfeited { at: u32 },
    Eliminated { at: u32 },
    OnMap { claims: usize, territories: usize, armies: u64 },
    Winner,
}

impl State {
    /// Takes `seats` out of play at one moment. A seat that is out already is passed over.
    ///
    /// If it is such a seat's set-up or turn, the state still asks it for the rest of that.
    pub fn forfeit(&mut self, seats: &[Seat], log: &mut Vec<Record>) {
        if self.outcome().is_some() {
            return;
        }
        self.departures += 1;
        for seat in self.game.seats().filter(|seat| seats.contains(seat)) {
            if self.status(seat) == Status::Playing {
                self.seats[seat.index()].forfeited_at = Some(self.departures);
                log.push(Record::new(Event::Forfeited(seat)));
            }
        }
        self.finish_if_alone(log);
    }

    /// Whether the game is over, and `seat` has won it, alone or with others.
    pub fn has_won(&self, seat: Seat) -> bool {
        let has_forfeited = self.seats[seat.index()].forfeited_at.is_some();
        self.outcome().is_some_and(|outcome| is_win(outcome.places[seat.index()], has_forfeited))
    }

    pub(super) fn playing(&self) -> impl Iterator<Item = Seat> {
        self.game.seats().filter(|&seat| self.status(seat) == Status::Playing)
    }

    pub(super) fn finish_if_alone(&mut self, log: &mut impl Log) {
        if self.playing().count() < 2 {
            let by_default = self.seats.iter().any(|seat| seat.status() == Status::Forfeited);
            let winner = self.playing().next();
            self.finish(if by_default { Ending::Forfeit } else { Ending::Conquest }, winner, log);
        }
    }

    pub(super) fn finish(&mut self, ending: Ending, winner: Option<Seat>, log: &mut impl Log) {
        if let Stage::MoveIn(front) = self.stage {
            self.move_in(front.dice, log);
        }
        let standings: Vec<Standing> = self
            .game
            .seats()
            .map(|seat| if Some(seat) == winner { Standing::Winner } else { self.standing(seat) })
            .collect();
        let place = |own| 1 + standings.iter().filter(|&other| other > own).count() as u32;
        self.stage = Stage::Over(Box::new(Outcome {
            ending,
            places: standings.iter().map(place).collect(),
        }));
    }

    fn standing(&self, seat: Seat) -> Standing {
        let state = &self.seats[seat.index()];
        match (state.forfeited_at, state.eliminated_at) {
            (Some(at), _) => Standing::Forfeited { at },
            (None, Some(at)) => Standing::Eliminated { at },
            (None, None) => Standing::OnMap {
                claims: self.claimed.iter().filter(|(by, _)| *by == seat).count(),
                territories: state.holdings.all.len(),
                armies: self.board.armies_of(seat),
            },
        }
    }
}
