//! One bot's session: its seats, its meter, and the connection that it has at the moment.

mod connection;
mod seat;
mod standing;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{mpsc, watch};

pub(crate) use connection::{Connection, Outbound};
pub(crate) use seat::{LinkSeat, PromptStatus};

use super::GameInbox;
use super::clock::Clock;
use super::meter::{Meter, Opened};
use super::outbox::Outbox;
use crate::referee::{Fault, FaultKind};
use crate::risk::Seat;
use crate::wire::pb;

/// A connection that is over sooner was no chance to seat the bot, and does not renew its grace.
const SHORTEST_VISIT: Duration = Duration::from_secs(1);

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

/// What only the client of `arbiter host` may ask.
#[derive(Debug)]
pub(crate) struct HostRequest(pub pb::NewGame);

/// Why the arbiter ends a bot's stream.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum CloseReason {
    /// There are no more games for it.
    Done,
    /// The arbiter is stopping, and may be back.
    Restarting,
    /// Another connection has come with the same token.
    Replaced,
    /// It has answered nothing for so long that its connection may be dead.
    Silent,
    /// Its token is no longer good.
    Revoked,
    /// It broke the protocol, as this says.
    ProtocolError(String),
}

#[derive(Debug)]
pub(crate) struct Link {
    options: LinkOptions,
    clock: Clock,
    session: Mutex<Session>,
    /// Rung when this link changes, for whoever looks after it.
    changed: watch::Sender<()>,
    /// Rung when any link may have room for a game, for whoever starts them.
    capacity_changes: watch::Sender<()>,
}

#[derive(Debug, Default)]
struct Session {
    line: Option<Line>,
    lines_so_far: u64,
    hello: Option<pb::Hello>,
    /// By game id.
    seats: HashMap<u32, Slot>,
    next_game_id: u32,
    untimed: bool,
    meter: Meter,
    /// It gets no more games on this connection: it asked, or it has stopped answering.
    leaving: bool,
    /// Set when the session is over for good.
    closed: Option<Fault>,
    /// When it last had a game or was able to take one.
    last_of_use: Duration,
    /// When its last connection ended.
    lost_at: Duration,
    /// When it first let a clock run out without a word, if it has said nothing since.
    silent_since: Option<Duration>,
}

/// One connection.
#[derive(Debug)]
struct Line {
    serial: u64,
    opened_at: Duration,
    outbox: Outbox,
    goodbye: Arc<std::sync::OnceLock<CloseReason>>,
}

#[derive(Debug)]
struct Slot {
    inbox: Arc<GameInbox>,
    seat: Seat,
    open: Option<(u32, Opened)>,
    /// The line that has been sent this game's start. No other may be sent its prompts.
    started_on: Option<u64>,
}

impl Session {
    fn capacity(&self, parallel: u32) -> usize {
        self.hello.as_ref().map_or(0, |hello| hello.max_games.clamp(1, parallel.max(1)) as usize)
    }

    /// A bot that does not read gets no more games, which is what bounds its outbox.
    fn is_usable(&self, parallel: u32) -> bool {
        let backlog = 4 * self.capacity(parallel) + 16;
        !self.leaving && self.line.as_ref().is_some_and(|line| line.outbox.items() < backlog)
    }

    /// Starts the bot's grace, as it stops being there for games.
    fn end_visit(&mut self, now: Duration) {
        let has_stayed = |line: &Line| now - line.opened_at >= SHORTEST_VISIT;
        if !self.leaving && self.line.as_ref().is_some_and(has_stayed) {
            self.last_of_use = now;
        }
    }

    fn disconnect(&mut self, goodbye: CloseReason, now: Duration) {
        self.end_visit(now);
        if let Some(mut line) = self.line.take() {
            line.goodbye.get_or_init(|| goodbye);
            line.outbox.wake();
            self.lost_at = now;
        }
    }

    fn forfeit_all(&mut self, fault: &Fault, now: Duration) {
        for (_, slot) in self.seats.drain() {
            if slot.open.is_some() {
                self.meter.withdraw(now);
            }
            slot.inbox.send(|news| news.gone.push((slot.seat, fault.clone())));
        }
    }
}

impl Link {
    pub(super) fn new(
        options: LinkOptions,
        clock: Clock,
        capacity_changes: watch::Sender<()>,
    ) -> Self {
        let session = Mutex::new(Session { last_of_use: clock.now(), ..Session::default() });
        Self { options, clock, session, changed: watch::Sender::new(()), capacity_changes }
    }

    pub(crate) fn name(&self) -> &str {
        &self.options.name
    }

    fn ring(&self) {
        self.changed.send_replace(());
        self.capacity_changes.send_replace(());
    }

    async fn until<T>(&self, condition: impl Fn(&Session) -> Option<T>) -> T {
        let mut changes = self.changed.subscribe();
        loop {
            if let Some(value) = condition(&self.session.lock()) {
                return value;
            }
            // The sender is this link's own, so it outlives the wait.
            let _ = changes.changed().await;
        }
    }

    /// Waits for the bot's first `Hello`, or for the fault that ended its session before that.
    pub(crate) async fn wait_for_hello(&self) -> Result<(), Fault> {
        self.until(|s| if s.hello.is_some() { Some(Ok(())) } else { s.closed.clone().map(Err) })
            .await
    }

    /// Waits until the bot, once greeted, has no connection.
    pub(crate) async fn disconnected(&self) {
        self.until(|session| (session.hello.is_some() && session.line.is_none()).then_some(()))
            .await;
    }

    /// Waits until the bot is leaving and has no game left.
    pub(super) async fn retired(&self) {
        self.until(|session| (session.leaving && session.seats.is_empty()).then_some(())).await;
    }

    /// For a launched bot, whose game ids count from 0.
    pub(super) fn games_so_far(&self) -> u32 {
        self.session.lock().next_game_id
    }

    /// The fault that ended the session, if it is over.
    pub(super) fn fault(&self) -> Option<Fault> {
        self.session.lock().closed.clone()
    }

    /// How many games the bot is in, if it can take another.
    pub(crate) fn load(&self) -> Option<usize> {
        let (session, parallel) = (self.session.lock(), self.options.parallel);
        let games = session.seats.len();
        (session.is_usable(parallel) && games < session.capacity(parallel)).then_some(games)
    }

    /// Whether the bot has been of no use, with no game under way, for all of its grace. The
    /// time before `excused_until` does not count.
    pub(crate) fn is_absent(&self, excused_until: Duration) -> bool {
        let (mut session, now) = (self.session.lock(), self.clock.now());
        if session.is_usable(self.options.parallel) || !session.seats.is_empty() {
            session.last_of_use = now;
        }
        let away = now.saturating_sub(session.last_of_use.max(excused_until));
        session.closed.is_some() || self.options.grace.is_some_and(|grace| away > grace)
    }

    /// Gives the bot no more games, and ends its stream once it has been told all that it is due.
    pub(crate) fn dismiss(&self) {
        let mut session = self.session.lock();
        session.end_visit(self.clock.now());
        session.leaving = true;
        if let Some(line) = &mut session.line {
            line.outbox.wake();
        }
        self.ring();
    }

    /// Ends the session for good. The bot forfeits the games that it is in.
    pub(crate) fn close(&self, goodbye: CloseReason, fault: Fault) {
        let (mut session, now) = (self.session.lock(), self.clock.now());
        session.disconnect(goodbye, now);
        let fault = session.closed.get_or_insert(fault).clone();
        session.forfeit_all(&fault, now);
        self.ring();
    }

    /// The bot sent something that is not the protocol. It forfeits the games that it is in,
    /// and only a remote one may try again.
    pub(crate) fn protocol_error(&self, cause: &str) {
        let (goodbye, fault) =
            (CloseReason::ProtocolError(cause.to_owned()), Fault::new(FaultKind::Illegal, cause));
        if self.options.grace.is_none() {
            return self.close(goodbye, fault);
        }
        let (mut session, now) = (self.session.lock(), self.clock.now());
        session.disconnect(goodbye, now);
        session.forfeit_all(&fault, now);
        self.ring();
    }
}
