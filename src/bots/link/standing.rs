//! A link that lasts for months, through many connections, versions and tokens.

use std::sync::Arc;
use std::time::Duration;

use super::{CloseReason, Link, LinkSeat};
use crate::bots::GameInbox;
use crate::referee::Fault;
use crate::risk::Seat;
use crate::token;

/// How long a bot that let its clock run out in silence has to say anything, before it is told
/// to dial again.
const SILENCE_PATIENCE: Duration = Duration::from_secs(5);

/// How a bot stands at one moment.
#[derive(Clone, Debug, Default)]
pub(crate) struct LinkStatus {
    pub is_connected: bool,
    /// From its last `Hello`.
    pub version: String,
    pub games: usize,
    /// How many more games it can take.
    pub room: usize,
}

impl Link {
    pub(crate) fn status(&self) -> LinkStatus {
        let (session, parallel) = (self.session.lock(), self.options.parallel);
        let is_ready = session.is_usable(parallel) && session.silent_since.is_none();
        let (games, capacity) = (session.seats.len(), session.capacity(parallel));
        LinkStatus {
            is_connected: session.line.is_some(),
            version: session.hello.as_ref().map(|hello| hello.version.clone()).unwrap_or_default(),
            games,
            room: if is_ready { capacity.saturating_sub(games) } else { 0 },
        }
    }

    /// A seat, if this version of the bot is there and has room. Hold [`lock_seating`] over a
    /// whole table.
    ///
    /// [`lock_seating`]: crate::bots::lock_seating
    pub(crate) fn seat_version(
        self: &Arc<Self>,
        version: &str,
        inbox: &Arc<GameInbox>,
        seat: Seat,
    ) -> Option<LinkSeat> {
        self.load()?;
        // The seat comes first: a version that connects after this check forfeits it.
        let place = self.take_seat(inbox, seat);
        let status = self.status();
        (status.is_connected && status.version == version).then_some(place)
    }

    /// Ends the connection, and leaves the bot free to make another. With a fault it forfeits
    /// the games that it is in.
    pub(crate) fn disconnect(&self, goodbye: CloseReason, fault: Option<Fault>) {
        let (mut session, now) = (self.session.lock(), self.clock.now());
        session.disconnect(goodbye, now);
        if let Some(fault) = fault {
            session.forfeit_all(&fault, now);
        }
        self.ring();
    }

    /// Makes its game ids unlike those of an earlier daemon, whose games the bot may still hold.
    pub(crate) fn start_ids_at_random(&self) {
        let [a, b, c, ..] = token::random_secret();
        self.session.lock().next_game_id = u32::from_le_bytes([a, b, c, 0]);
    }

    /// A connection can die without a sign. If the bot is alive, it comes back.
    pub(crate) fn check_alive(&self) {
        let (mut session, now) = (self.session.lock(), self.clock.now());
        if session.silent_since.take_if(|since| now - *since > SILENCE_PATIENCE).is_some() {
            session.disconnect(CloseReason::Silent, now);
            self.ring();
        }
    }
}
