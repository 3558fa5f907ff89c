//! What is kept of each seat in any game: its clock, its fault and its totals.

use std::sync::Arc;
use std::time::Duration;

use crate::{Entrant, Fault, Seat, SeatResult, TimeControl};

/// The seats' clocks, faults and totals in one game.
#[derive(Clone)]
pub struct Scoresheet {
    lineup: Arc<[Entrant]>,
    time_control: Option<TimeControl>,
    /// By seat.
    lines: Vec<Line>,
}

#[derive(Clone, Default)]
struct Line {
    /// The bank and the margin together, or `None` with no clock.
    allowance: Option<Duration>,
    prompts: u32,
    result: SeatResult,
}

impl Scoresheet {
    /// With full clocks. `lineup` is by seat.
    pub fn new(lineup: Vec<Entrant>, time_control: Option<TimeControl>) -> Self {
        let full = time_control.map(|time| time.bank + time.margin);
        let lines = lineup
            .iter()
            .map(|entrant| Line { allowance: full.filter(|_| !entrant.untimed), ..Line::default() })
            .collect();
        Self { lineup: lineup.into(), time_control, lines }
    }

    /// Seats other bots, with full clocks. Only faults carry over into their results.
    pub fn hand_over(&mut self, lineup: Vec<Entrant>, time_control: Option<TimeControl>) {
        let earlier = std::mem::replace(self, Self::new(lineup, time_control));
        for (line, earlier) in self.lines.iter_mut().zip(earlier.lines) {
            line.prompts = earlier.prompts;
            line.result.fault = earlier.result.fault;
            line.result.fault_decision = earlier.result.fault_decision;
        }
    }

    /// By seat: who plays.
    pub fn lineup(&self) -> &Arc<[Entrant]> {
        &self.lineup
    }

    /// `None` if the seat has no clock.
    pub fn time_control(&self, seat: Seat) -> Option<TimeControl> {
        self.allowance(seat).and(self.time_control)
    }

    /// The longest that `seat` may take over its reply, or `None` with no clock.
    #[inline]
    pub fn allowance(&self, seat: Seat) -> Option<Duration> {
        self.lines[seat.index()].allowance
    }

    /// What the seat is told of its clock, which leaves the margin out.
    #[inline]
    pub fn time_left(&self, seat: Seat) -> Option<Duration> {
        Some(self.allowance(seat)?.saturating_sub(self.time_control?.margin))
    }

    /// Takes time off the seat's clock.
    #[inline]
    pub fn charge(&mut self, seat: Seat, elapsed: Duration) {
        let line = &mut self.lines[seat.index()];
        line.allowance = line.allowance.map(|allowance| allowance.saturating_sub(elapsed));
        line.result.time += elapsed;
    }

    /// Gives the seat the increment for a new turn.
    #[inline]
    pub fn start_turn(&mut self, seat: Seat) {
        if let Some(allowance) = &mut self.lines[seat.index()].allowance
            && let Some(time_control) = self.time_control
        {
            *allowance += time_control.increment;
        }
    }

    /// The id of a new prompt. It counts that seat's alone, and so tells nothing of the others.
    #[inline]
    pub fn next_decision_id(&mut self, seat: Seat) -> u32 {
        let line = &mut self.lines[seat.index()];
        line.prompts += 1;
        line.prompts - 1
    }

    /// Notes why a seat forfeits at the game's decision with this number.
    pub fn note_fault(&mut self, seat: Seat, fault: Fault, decision: u32) {
        let result = self.result_mut(seat);
        result.fault = Some(fault);
        result.fault_decision = decision;
    }

    /// The seat's fault and totals so far. It has no place yet.
    #[inline]
    pub fn result(&self, seat: Seat) -> &SeatResult {
        &self.lines[seat.index()].result
    }

    /// For adding to the seat's totals.
    #[inline]
    pub fn result_mut(&mut self, seat: Seat) -> &mut SeatResult {
        &mut self.lines[seat.index()].result
    }

    /// By seat: its result, given these places.
    pub fn placed(&self, places: &[u32]) -> Vec<SeatResult> {
        let lines = self.lines.iter().zip(places);
        lines.map(|(line, &place)| SeatResult { place, ..line.result.clone() }).collect()
    }
}
