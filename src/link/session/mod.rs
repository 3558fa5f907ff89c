//! All that a link knows of its bot. The fields are private, so every change of state is here.

mod prompts;

use std::sync::Arc;
use std::time::Duration;

use arbiter_referee::{Fault, FaultKind, Seat};

use super::cores::CoreClaim;
use super::seats::Seats;
use super::state::{CloseReason, ConnectionId, ConnectionState, LinkState, SharedCloseReason};
use super::{LinkOptions, LinkStatus};
use crate::link::GameInbox;
use crate::link::outbox::{List, Outbox};
use crate::wire::{PROTOCOL_VERSION, ProtoWriter, pb};

/// A connection that is over sooner was no chance to seat the bot, and does not renew its grace.
const MIN_USEFUL_CONNECTION: Duration = Duration::from_secs(1);
/// How long a bot that let its clock run out in silence has to send anything, before it is told
/// to dial again.
const SILENCE_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Debug)]
pub(super) struct Session {
    options: Arc<LinkOptions>,
    state: LinkState,
    /// From its latest connection.
    hello: Option<pb::Hello>,
    last_connection: ConnectionId,
    seats: Seats,
    /// `Some` if the bot runs on this machine.
    claim: Option<CoreClaim>,
    next_game_id: u32,
    /// When it last had a game or was able to take one.
    last_active: Duration,
}

impl Session {
    pub(super) fn new(options: Arc<LinkOptions>, now: Duration) -> Self {
        Self {
            options,
            state: LinkState::NeverConnected,
            hello: None,
            last_connection: ConnectionId::default(),
            seats: Seats::default(),
            claim: None,
            next_game_id: 0,
            last_active: now,
        }
    }

    pub(super) fn hello(&self) -> Option<&pb::Hello> {
        self.hello.as_ref()
    }

    pub(super) fn seats(&self) -> &Seats {
        &self.seats
    }

    pub(super) fn next_game_id(&self) -> u32 {
        self.next_game_id
    }

    pub(super) fn set_next_game_id(&mut self, game_id: u32) {
        self.next_game_id = game_id;
    }

    /// The fault that closed the link, if it is closed.
    pub(super) fn fault(&self) -> Option<&Fault> {
        match &self.state {
            LinkState::Closed(fault) => Some(fault),
            _ => None,
        }
    }

    pub(super) fn is_connected(&self) -> bool {
        self.state.connection().is_some()
    }

    pub(super) fn is_current(&self, id: ConnectionId) -> bool {
        self.state.connection().is_some_and(|connection| connection.id == id)
    }

    /// Whether the bot is leaving and has no game left.
    pub(super) fn is_retired(&self) -> bool {
        self.state.is_leaving() && self.seats.is_empty()
    }

    /// How many games it may have at once.
    fn capacity(&self) -> usize {
        let limit = self.options.parallel.max(1);
        self.hello.as_ref().map_or(0, |hello| hello.max_games.clamp(1, limit) as usize)
    }

    /// A bot that does not read gets no more games, which is what bounds its outbox.
    pub(super) fn is_usable(&self) -> bool {
        let Some(connection) = self.state.connection() else { return false };
        let max_backlog = 4 * self.capacity() + 16;
        !connection.is_leaving && connection.outbox.items() < max_backlog
    }

    /// How many games the bot is in, if it can take another.
    pub(super) fn load(&self) -> Option<usize> {
        let games = self.seats.len();
        (self.is_usable() && games < self.capacity()).then_some(games)
    }

    pub(super) fn status(&self) -> LinkStatus {
        let is_silent = self.state.connection().is_some_and(|open| open.silent_since.is_some());
        let is_ready = self.is_usable() && !is_silent;
        let games = self.seats.len();
        LinkStatus {
            is_connected: self.is_connected(),
            version: self.hello.as_ref().map(|hello| hello.version.clone()).unwrap_or_default(),
            games,
            room: if is_ready { self.capacity().saturating_sub(games) } else { 0 },
        }
    }

    pub(super) fn is_absent(&mut self, excused_until: Duration, now: Duration) -> bool {
        if self.is_usable() || !self.seats.is_empty() {
            self.last_active = now;
        }
        let away = now.saturating_sub(self.last_active.max(excused_until));
        self.fault().is_some() || self.options.grace.is_some_and(|grace| away > grace)
    }

    /// Opens a connection, in place of any that the bot had.
    pub(super) fn connect(
        &mut self,
        hello: pb::Hello,
        now: Duration,
    ) -> Result<(ConnectionId, SharedCloseReason), CloseReason> {
        match self.state {
            LinkState::Closed(_) => return Err(CloseReason::Revoked),
            // However long its first connection was waited for, its grace begins there.
            LinkState::NeverConnected => self.last_active = now,
            _ if self.options.is_launched() => {
                let cause = "a launched bot has one connection, and it is or was open";
                return Err(CloseReason::ProtocolError(cause.into()));
            }
            _ => self.disconnect(CloseReason::Replaced, now),
        }
        if self.hello.as_ref().is_some_and(|earlier| earlier.version != hello.version) {
            // A game is played to its end by the version that is rated for it.
            let fault = Fault::new(FaultKind::Crash, "another version took its place");
            self.forfeit_all(&fault);
        }
        self.hello = Some(hello);
        self.seats.notify_reconnected();

        let welcome = pb::Welcome {
            protocol_version: PROTOCOL_VERSION,
            name: self.options.name.clone(),
            max_games: self.capacity() as u32,
            resumed_games: self.seats.started_games(),
        };
        let close_reason = SharedCloseReason::default();
        self.last_connection = self.last_connection.next();
        self.state = LinkState::Connected(ConnectionState {
            id: self.last_connection,
            opened_at: now,
            outbox: Outbox::new(welcome),
            close_reason: close_reason.clone(),
            is_leaving: false,
            silent_since: None,
        });
        self.seats.meter.distance.reconnected();
        self.ping(now);
        Ok((self.last_connection, close_reason))
    }

    pub(super) fn set_lag_limit(&mut self, limit: Duration) {
        self.seats.meter.distance.set_limit(limit);
    }

    fn ping(&mut self, now: Duration) {
        let Some(connection) = self.state.connection_mut() else { return };
        if self.seats.meter.distance.ping(now) {
            connection.outbox.ping();
        }
    }

    pub(super) fn take_pong(&mut self, id: ConnectionId, now: Duration) {
        if self.is_current(id) {
            self.seats.meter.distance.pong(now);
            self.ping(now);
        }
    }

    /// Starts the bot's grace, as it stops being there for games.
    fn start_grace(&mut self, now: Duration) {
        let Some(connection) = self.state.connection() else { return };
        if !connection.is_leaving && now - connection.opened_at >= MIN_USEFUL_CONNECTION {
            self.last_active = now;
        }
    }

    pub(super) fn dismiss(&mut self, now: Duration) {
        self.start_grace(now);
        if let Some(connection) = self.state.connection_mut() {
            connection.is_leaving = true;
            connection.outbox.wake();
        }
    }

    pub(super) fn disconnect(&mut self, reason: CloseReason, now: Duration) {
        self.start_grace(now);
        let Some(connection) = self.state.connection_mut() else { return };
        connection.close_reason.get_or_init(|| reason);
        connection.outbox.wake();
        self.state = LinkState::Disconnected { since: now, was_leaving: connection.is_leaving };
        self.send_waiting(now);
    }

    pub(super) fn has_been_silent_too_long(&self, now: Duration) -> bool {
        let silent_since = self.state.connection().and_then(|open| open.silent_since);
        silent_since.is_some_and(|since| now - since > SILENCE_TIMEOUT)
    }

    /// The first fault stands.
    pub(super) fn close(&mut self, reason: CloseReason, fault: Fault, now: Duration) {
        if self.fault().is_none() {
            self.disconnect(reason, now);
            self.forfeit_all(&fault);
            self.state = LinkState::Closed(fault);
        }
    }

    pub(super) fn forfeit_all(&mut self, fault: &Fault) {
        self.seats.forfeit_all(fault);
    }

    /// Returns the game's id on this link.
    pub(super) fn add_seat(&mut self, inbox: &Arc<GameInbox>, seat: Seat) -> u32 {
        let game_id = self.next_game_id;
        self.next_game_id = game_id.wrapping_add(1);
        if let Some(claim) = self.claim.as_ref().filter(|_| self.seats.is_empty()) {
            claim.changed.notify_one();
        }
        match self.fault() {
            Some(fault) => inbox.forfeit(seat, fault.clone()),
            None => self.seats.add(game_id, inbox.clone(), seat),
        }
        game_id
    }

    pub(super) fn remove_seat(&mut self, game_id: u32, now: Duration) {
        self.seats.remove(game_id);
        self.send_waiting(now);
        self.last_active = now;
        // The stream of a bot that is leaving ends after its last game.
        if let Some(connection) = self.state.connection_mut().filter(|open| open.is_leaving) {
            connection.outbox.wake();
        }
    }

    /// Sends a game's start, unless this connection has had it. Returns whether it was sent.
    pub(super) fn send_start(&mut self, start: &pb::GameStart) -> bool {
        let Some(connection) = self.state.connection_mut() else { return false };
        let is_needed = self.seats.mark_started(start.game_id, connection.id);
        if is_needed {
            connection.outbox.push(List::Starts, |writer| writer.generated(start));
            connection.outbox.wake();
        }
        is_needed
    }

    /// Sends a prompt or an end, if the present connection has had the game's start.
    pub(super) fn send(&mut self, game_id: u32, list: List, write: impl FnOnce(&mut ProtoWriter)) {
        let Some(ConnectionState { id, outbox, .. }) = self.state.connection_mut() else { return };
        if !self.seats.was_started_on(game_id, *id) {
            return;
        }
        outbox.push(list, write);
        // The first item starts the sender's wait for more.
        if outbox.items() == 1 || !outbox.can_wait(self.seats.open_prompts()) {
            outbox.wake();
        }
    }

    /// The outbox of this connection, unless it has ended.
    pub(super) fn outbox(&mut self, id: ConnectionId) -> Option<&mut Outbox> {
        let connection = self.state.connection_mut()?;
        (connection.id == id).then_some(&mut connection.outbox)
    }
}
