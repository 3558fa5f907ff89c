//! A bot that is not there.

use std::sync::Arc;
use std::time::Duration;

use arbiter_referee::{Fault, FaultKind, Seat};

use super::{Absence, Manner, Occupant, Player, Room};
use crate::game::{Prompt, Reply, Start};
use crate::link::GameInbox;

/// A bot that was not started, for this reason.
pub(crate) struct Withdrawn(pub String);

/// A seat that forfeits at once, for this reason.
pub(super) struct Absent(pub String);

impl Player for Withdrawn {
    fn room(self: Arc<Self>, _: usize) -> Room {
        Room::Missing(Absence::Withdrawn, self.0.clone())
    }

    fn sit(self: Arc<Self>, _: &[Seat], _: &Arc<GameInbox>) -> Option<Vec<Box<dyn Occupant>>> {
        None
    }
}

impl Occupant for Absent {
    fn manner(&self) -> Manner {
        let absence = Some(Fault::new(FaultKind::Crash, &self.0));
        Manner { is_timed: true, absence, ..Manner::default() }
    }

    fn start(&mut self, _: &Start) {}

    fn ask(&mut self, _: Prompt, _: Option<Duration>) -> Option<(Reply, Duration)> {
        Some((Reply::resign(self.0.clone()), Duration::ZERO))
    }
}
