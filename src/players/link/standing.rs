//! A link that lasts for months, through many connections, versions and tokens.

use std::sync::Arc;
use std::time::Duration;

use super::{Goodbye, Link, LinkSeat};
use crate::players::{Post, Switchboard, lock};
use crate::referee::Fault;
use crate::risk::Seat;

/// How long a bot that let its clock run out in silence has to say anything, before it is told
/// to dial again.
const SILENCE_PATIENCE: Duration = Duration::from_secs(5);

/// How a bot stands at one moment.
#[derive(Clone, Debug, Default)]
pub(crate) struct Presence {
    pub is_connected: bool,
    /// From its last `Hello`.
    pub version: String,
    pub games: usize,
    /// How many more games it can take.
    pub room: usize,
}

impl Link {
    pub(crate) fn presence(&self) -> Presence {
        let (session, parallel) = (lock(&self.session), self.options.parallel);
        let is_ready = session.is_usable(parallel) && session.silent_since.is_none();
        let (games, capacity) = (session.seats.len(), session.capacity(parallel));
        Presence {
            is_connected: session.line.is_some(),
            version: session.hello.as_ref().map(|hello| hello.version.clone()).unwrap_or_default(),
            games,
            room: if is_ready { capacity.saturating_sub(games) } else { 0 },
        }
    }

    /// A seat, if this version of the bot is there and has room. Hold [`seating_turn`] over a
    /// whole table.
    ///
    /// [`seating_turn`]: crate::players::seating_turn
    pub(crate) fn seat_version(
        self: &Arc<Self>,
        version: &str,
        post: &Arc<Post>,
        seat: Seat,
    ) -> Option<LinkSeat> {
        self.load()?;
        // The seat comes first: a version that connects after this check forfeits it.
        let place = self.take_seat(post, seat);
        let presence = self.presence();
        (presence.is_connected && presence.version == version).then_some(place)
    }

    /// Ends the connection, and leaves the bot free to make another. With a fault it forfeits
    /// the games that it is in.
    pub(crate) fn hang_up(&self, goodbye: Goodbye, fault: Option<Fault>) {
        let (mut session, now) = (lock(&self.session), self.clock.now());
        session.hang_up(goodbye, now);
        if let Some(fault) = fault {
            session.forfeit_all(&fault, now);
        }
        self.ring();
    }

    /// Makes its game ids unlike those of an earlier daemon, whose games the bot may still hold.
    pub(crate) fn start_ids_at_random(&self) {
        let [a, b, c, ..] = Switchboard::fresh_secret();
        lock(&self.session).next_game_id = u32::from_le_bytes([a, b, c, 0]);
    }

    /// A connection can die without a sign. If the bot is alive, it comes back.
    pub(crate) fn hang_up_if_silent(&self) {
        let (mut session, now) = (lock(&self.session), self.clock.now());
        if session.silent_since.take_if(|since| now - *since > SILENCE_PATIENCE).is_some() {
            session.hang_up(Goodbye::Silent, now);
            self.ring();
        }
    }
}
