//! The copy of a replay that leaves the organiser's hands. Each field is copied here by name, so a
//! new one in [`Replay`] does not compile until it is decided who may read it.

use std::ops::Deref;

use super::{EarlierPlay, Entrant, Fault, GameResult, Replay, SeatResult, Step};
use crate::risk::{Event, Seat};

/// Which of the seats' messages a copy has. Offers and truces are moves, so every copy has those.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Messages {
    /// Not one.
    None,
    /// Those to everyone, and those to or from the reader's own seats.
    Heard,
    /// Private ones too.
    All,
}

/// A replay with only what one reader may know. It still verifies.
#[derive(Clone, Debug)]
pub struct SharedReplay(Replay);

impl SharedReplay {
    /// For a reader who played `own_seats`, and so has their notes and the details of their faults.
    /// `shown` gives each entrant as the reader may know it.
    pub fn new(
        replay: &Replay,
        own_seats: &[Seat],
        messages: Messages,
        shown: impl Fn(&Entrant) -> Entrant,
    ) -> Self {
        let mut seats = Vec::new();
        let mut remarks = Vec::new();
        let recorded = replay.result.seats.iter().zip(&replay.remarks);
        for (seat, (result, own_remarks)) in replay.game.seats().zip(recorded) {
            let is_own = own_seats.contains(&seat);
            seats.push(seat_result(result, is_own));
            remarks.push(if is_own { own_remarks.clone() } else { Vec::new() });
        }
        let earlier_plays = replay.earlier_plays.iter().map(|play| EarlierPlay {
            key: play.key,
            lineup: play.lineup.iter().map(&shown).collect(),
            end: play.end,
        });
        Self(Replay {
            number: replay.number,
            game: replay.game.clone(),
            time_control: replay.time_control,
            key: replay.key,
            lineup: replay.lineup.iter().map(&shown).collect(),
            opening: replay.opening.clone(),
            steps: replay.steps.iter().map(|it| step(it, own_seats, messages)).collect(),
            result: GameResult {
                ending: replay.result.ending,
                rounds: replay.result.rounds,
                decisions: replay.result.decisions,
                seats,
            },
            finished_at: replay.finished_at,
            remarks,
            earlier_plays: earlier_plays.collect(),
        })
    }

    /// The copy, to keep.
    pub fn into_replay(self) -> Replay {
        self.0
    }
}

impl Deref for SharedReplay {
    type Target = Replay;

    fn deref(&self) -> &Replay {
        &self.0
    }
}

fn step(step: &Step, own_seats: &[Seat], messages: Messages) -> Step {
    let events = step.events.iter().filter(|event| may_read(event, own_seats, messages));
    Step {
        seat: step.seat,
        action: step.action.clone(),
        events: events.cloned().collect(),
        charged: step.charged,
    }
}

fn may_read(event: &Event, own_seats: &[Seat], messages: Messages) -> bool {
    // No wildcard: a new kind of event must say who may read it once the game is over.
    match event {
        Event::Said { seat, to, .. } => match messages {
            Messages::None => false,
            Messages::Heard => {
                to.is_none_or(|to| own_seats.contains(&to) || own_seats.contains(seat))
            }
            Messages::All => true,
        },
        Event::TurnStarted { .. }
        | Event::Placed { .. }
        | Event::Traded { .. }
        | Event::Battle(_)
        | Event::Conquered { .. }
        | Event::MovedIn(_)
        | Event::Fortified(_)
        | Event::Eliminated { .. }
        | Event::CardDrawn { .. }
        | Event::MissionDrawn { .. }
        | Event::MissionClaimed { .. }
        | Event::Forfeited(_)
        | Event::TruceOffered(_)
        | Event::TruceMade(_)
        | Event::TruceBroken(_)
        | Event::TruceEnded(_) => true,
    }
}

fn seat_result(result: &SeatResult, is_own: bool) -> SeatResult {
    SeatResult {
        place: result.place,
        // The detail may quote the bot's output.
        fault: result.fault.as_ref().map(|fault| Fault {
            kind: fault.kind,
            detail: if is_own { fault.detail.clone() } else { String::new() },
        }),
        fault_decision: result.fault_decision,
        decisions: result.decisions,
        time: result.time,
        lag: result.lag,
        luck: result.luck,
        luck_variance: result.luck_variance,
        metrics: result.metrics.clone(),
        truces: result.truces,
        win_luck: result.win_luck,
    }
}
