//! Whether a bot is connected, and what belongs to its present connection.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use arbiter_referee::Fault;

use crate::link::outbox::Outbox;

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

/// Set when a connection ends. The stream to the bot reads it after the link has moved on.
pub(super) type SharedCloseReason = Arc<OnceLock<CloseReason>>;

/// A remote bot goes between `Connected` and `Disconnected` any number of times, and a launched
/// bot once. `Closed` can follow any state, and nothing follows it.
#[derive(Debug)]
pub(super) enum LinkState {
    NeverConnected,
    Connected(ConnectionState),
    Disconnected { since: Duration, was_leaving: bool },
    Closed(Fault),
}

#[derive(Debug)]
pub(super) struct ConnectionState {
    pub id: ConnectionId,
    pub opened_at: Duration,
    pub outbox: Outbox,
    pub close_reason: SharedCloseReason,
    /// The bot gets no more games on this connection: it asked, or it has stopped answering.
    pub is_leaving: bool,
    /// When it first let a clock run out in silence, if it has sent nothing since.
    pub silent_since: Option<Duration>,
}

/// Tells a link's connections apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct ConnectionId(u64);

impl ConnectionId {
    pub(super) fn next(self) -> Self {
        Self(self.0 + 1)
    }
}

impl LinkState {
    pub(super) fn connection(&self) -> Option<&ConnectionState> {
        match self {
            Self::Connected(connection) => Some(connection),
            _ => None,
        }
    }

    pub(super) fn connection_mut(&mut self) -> Option<&mut ConnectionState> {
        match self {
            Self::Connected(connection) => Some(connection),
            _ => None,
        }
    }

    pub(super) fn is_leaving(&self) -> bool {
        match self {
            Self::Connected(connection) => connection.is_leaving,
            Self::Disconnected { was_leaving, .. } => *was_leaving,
            Self::NeverConnected | Self::Closed(_) => false,
        }
    }

    /// Since when the bot has had no connection, if it has none.
    pub(super) fn disconnected_since(&self) -> Option<Duration> {
        match self {
            Self::Connected(_) => None,
            Self::Disconnected { since, .. } => Some(*since),
            Self::NeverConnected | Self::Closed(_) => Some(Duration::ZERO),
        }
    }
}
