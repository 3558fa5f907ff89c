//! The arbiter's side of one bot, through all its games and connections.
//!
//! A [`Link`] is a [`Session`] behind a lock. Games use it through a [`LinkSeat`], and whatever
//! carries the bot's messages uses it through a [`Connection`] and an [`Outbound`].
//!
//! Nothing that a bot does can block the arbiter or grow its memory without bound.

mod clock;
mod connection;
mod cores;
mod inbox;
mod meter;
mod outbox;
mod registry;
mod seat;
mod seats;
pub(crate) mod service;
mod session;
mod state;
pub(crate) mod stdio;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::time::Duration;

use arbiter_referee::{Fault, FaultKind};
use parking_lot::Mutex;
use tokio::sync::{mpsc, watch};

use clock::Clock;
pub(crate) use connection::{Connection, Outbound};
pub(crate) use inbox::{Answer, GameInbox, Mail, Notices};
pub(crate) use meter::Cpu;
pub(crate) use registry::LinkRegistry;
pub(crate) use seat::{LinkSeat, PromptStatus};
use session::Session;
pub(crate) use state::CloseReason;

use crate::token;
use crate::wire::pb;

#[derive(Clone, Debug)]
pub(crate) struct LinkOptions {
    pub name: String,
    /// The most games that the bot is given at once, whatever it offers.
    pub parallel: u32,
    /// For a remote bot, which may come back: how long a game with no clock waits for that, and
    /// a new game for the bot. `None` for a launched one, whose session ends with its stream.
    pub grace: Option<Duration>,
    /// Where the requests of a client that may start games go.
    pub host: Option<mpsc::Sender<HostRequest>>,
}

impl LinkOptions {
    fn is_launched(&self) -> bool {
        self.grace.is_none()
    }
}

/// What only the client of `arbiter host` may ask.
#[derive(Debug)]
pub(crate) struct HostRequest(pub pb::NewGame);

/// A link at one moment.
#[derive(Clone, Debug, Default)]
pub(crate) struct LinkStatus {
    pub is_connected: bool,
    /// From its last `Hello`.
    pub version: String,
    pub games: usize,
    /// How many more games it can take.
    pub room: usize,
}

#[derive(Debug)]
pub(crate) struct Link {
    options: Arc<LinkOptions>,
    clock: Clock,
    session: Mutex<Session>,

    /// Signalled when this link changes.
    changes: watch::Sender<()>,
    /// Signalled when any link may have room for a game.
    capacity_changes: watch::Sender<()>,
}

impl Link {
    pub(crate) fn new(
        options: LinkOptions,
        clock: Clock,
        capacity_changes: watch::Sender<()>,
    ) -> Self {
        let options = Arc::new(options);
        Self {
            session: Mutex::new(Session::new(options.clone(), clock.now())),
            options,
            clock,

            changes: watch::Sender::new(()),
            capacity_changes,
        }
    }

    pub(crate) fn name(&self) -> &str {
        &self.options.name
    }

    fn notify(&self) {
        self.changes.send_replace(());
        self.capacity_changes.send_replace(());
    }

    /// Changes the session, given the time, and wakes whoever waits on the link.
    fn update<T>(&self, change: impl FnOnce(&mut Session, Duration) -> T) -> T {
        let mut session = self.session.lock();
        let result = change(&mut session, self.clock.now());
        self.notify();
        result
    }

    async fn wait_until(&self, condition: impl Fn(&Session) -> bool) {
        let mut changes = self.changes.subscribe();
        while !condition(&self.session.lock()) {
            // The sender is this link's own, so it outlives the wait.
            let _ = changes.changed().await;
        }
    }

    /// Waits for the bot's first `Hello`, or for the fault that closed the link before that.
    pub(crate) async fn wait_for_hello(&self) -> Result<(), Fault> {
        self.wait_until(|session| session.hello().is_some() || session.fault().is_some()).await;
        let session = self.session.lock();
        match (session.hello(), session.fault()) {
            (None, Some(fault)) => Err(fault.clone()),
            _ => Ok(()),
        }
    }

    /// Waits until the bot has had a connection, and has none.
    pub(crate) async fn disconnected(&self) {
        self.wait_until(|session| session.hello().is_some() && !session.is_connected()).await;
    }

    /// Waits until the bot is leaving and has no game left.
    pub(crate) async fn retired(&self) {
        self.wait_until(Session::is_retired).await;
    }

    /// For a launched bot, whose game ids count from 0.
    pub(crate) fn games_so_far(&self) -> u32 {
        self.session.lock().next_game_id()
    }

    /// Makes its game ids unlike those of an earlier daemon, whose games the bot may still hold.
    pub(crate) fn start_ids_at_random(&self) {
        let [a, b, c, ..] = token::random_secret();
        self.session.lock().set_next_game_id(u32::from_le_bytes([a, b, c, 0]));
    }

    /// The fault that closed the link, if it is closed.
    pub(crate) fn fault(&self) -> Option<Fault> {
        self.session.lock().fault().cloned()
    }

    pub(crate) fn chooses_defence(&self) -> bool {
        self.session.lock().hello().is_some_and(|hello| hello.choose_defence)
    }

    pub(crate) fn status(&self) -> LinkStatus {
        self.session.lock().status()
    }

    /// How many games the bot is in, if it can take another.
    pub(crate) fn load(&self) -> Option<usize> {
        self.session.lock().load()
    }

    /// Whether the bot has had no game, and could take none, for all of its grace. The time
    /// before `excused_until` does not count.
    pub(crate) fn is_absent(&self, excused_until: Duration) -> bool {
        self.session.lock().is_absent(excused_until, self.clock.now())
    }

    /// Gives the bot no more games, and ends its stream once it has been sent all that it is due.
    pub(crate) fn dismiss(&self) {
        self.update(Session::dismiss);
    }

    /// Ends the connection, and leaves the bot free to make another. With a fault it forfeits
    /// the games that it is in.
    pub(crate) fn disconnect(&self, reason: CloseReason, fault: Option<Fault>) {
        self.update(|session, now| {
            session.disconnect(reason, now);
            if let Some(fault) = fault {
                session.forfeit_all(&fault);
            }
        });
    }

    /// Ends a connection that may have died without a sign. If the bot is alive, it comes back.
    pub(crate) fn check_alive(&self) {
        let mut session = self.session.lock();
        let now = self.clock.now();
        if session.has_been_silent_too_long(now) {
            session.disconnect(CloseReason::Silent, now);
            self.notify();
        }
    }

    /// Closes the link for good. The bot forfeits the games that it is in.
    pub(crate) fn close(&self, reason: CloseReason, fault: Fault) {
        self.update(|session, now| session.close(reason, fault, now));
    }

    /// The bot sent something that is not the protocol. It forfeits the games that it is in,
    /// and only a remote one may try again.
    pub(crate) fn protocol_error(&self, cause: &str) {
        let reason = CloseReason::ProtocolError(cause.to_owned());
        let fault = Fault::new(FaultKind::Illegal, cause);
        if self.options.is_launched() {
            self.close(reason, fault);
        } else {
            self.disconnect(reason, Some(fault));
        }
    }
}
