//! The two directions of one connection to a bot, whatever carries them.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use futures_util::Stream;
use tokio::time::Sleep;

use super::state::{ConnectionId, SharedCloseReason};
use super::{CloseReason, HostRequest, Link};
use crate::game::{Request, SentReply};
use crate::wire::pb::play_request::Kind;
use crate::wire::{PROTOCOL_VERSION, pb};

const MAX_VERSION_CHARS: usize = 64;
/// The longest that a batch for a busy bot waits to grow.
const MAX_BATCH_DELAY: Duration = Duration::from_millis(3);

/// What comes from the bot. Dropping it tells the link that the connection is lost.
pub(crate) struct Connection {
    link: Arc<Link>,
    id: ConnectionId,
    flood_limit: FloodLimit,
}

/// What goes to the bot: encoded `PlayResponse`s, and last of all the reason for ending.
pub(crate) struct Outbound {
    link: Arc<Link>,
    id: ConnectionId,
    close_reason: SharedCloseReason,
    has_yielded: bool,
    /// Ends when the next batch has waited long enough.
    batch_delay: Option<Pin<Box<Sleep>>>,
}

/// A token bucket. Messages, their size and replies to no open prompt take tokens out; time and
/// real answers put them back.
struct FloodLimit {
    tokens: f64,
    refilled_at: Duration,
}

impl FloodLimit {
    const BURST: f64 = 20_000.0;
    const TOKENS_PER_SECOND: f64 = 1000.0;
    const TOKENS_PER_ANSWER: f64 = 4.0;
    const BYTES_PER_TOKEN: usize = 4096;

    fn count_message(&mut self, bytes: usize, now: Duration) {
        let refill = (now - self.refilled_at).as_secs_f64() * Self::TOKENS_PER_SECOND;
        self.refilled_at = now;
        self.tokens = (self.tokens + refill).min(Self::BURST);
        self.tokens -= (1 + bytes / Self::BYTES_PER_TOKEN) as f64;
    }

    fn count_replies(&mut self, replies: usize, answers: usize) {
        self.tokens += answers as f64 * Self::TOKENS_PER_ANSWER;
        self.tokens -= (replies - answers) as f64;
    }

    fn is_exceeded(&self) -> bool {
        self.tokens < 0.0
    }
}

impl Link {
    /// Takes a connection's first message. The connection replaces any that the bot had.
    pub(crate) fn connect(
        self: &Arc<Self>,
        first: Request,
    ) -> Result<(Connection, Outbound), CloseReason> {
        let hello = check_hello(first).map_err(|cause| {
            if self.options.is_launched() {
                self.protocol_error(&cause);
            }
            CloseReason::ProtocolError(cause)
        })?;
        let (id, close_reason) = self.update(|session, now| session.connect(hello, now))?;
        let flood_limit = FloodLimit { tokens: FloodLimit::BURST, refilled_at: self.clock.now() };
        let connection = Connection { link: self.clone(), id, flood_limit };
        let outbound = Outbound {
            link: self.clone(),
            id,
            close_reason,
            has_yielded: false,
            batch_delay: None,
        };
        Ok((connection, outbound))
    }
}

fn check_hello(first: Request) -> Result<pb::Hello, String> {
    let Request::Other(Some(Kind::Hello(hello))) = first else {
        return Err("the first message must be `hello`".into());
    };
    if !(1..=PROTOCOL_VERSION).contains(&hello.protocol_version) {
        let theirs = hello.protocol_version;
        return Err(format!(
            "the bot speaks protocol version {theirs}, and this arbiter speaks {PROTOCOL_VERSION}"
        ));
    }
    if hello.version.chars().count() > MAX_VERSION_CHARS || hello.version.contains(char::is_control)
    {
        return Err(format!("a bot's version is at most {MAX_VERSION_CHARS} printable characters"));
    }
    Ok(hello)
}

impl Connection {
    /// Takes a message of `bytes` bytes. Returns whether to go on reading.
    pub(crate) async fn receive(&mut self, request: Request, bytes: usize) -> bool {
        let now = self.link.clock.now();
        self.flood_limit.count_message(bytes, now);
        let goes_on = match self.handle(request, now).await {
            Ok(goes_on) => goes_on,
            Err(cause) => {
                self.protocol_error(cause);
                return false;
            }
        };
        if self.flood_limit.is_exceeded() && self.link.options.host.is_none() {
            let cause = "it flooded the arbiter with messages that are huge or answer no prompt";
            self.protocol_error(cause);
            return false;
        }
        goes_on
    }

    async fn handle(&mut self, request: Request, now: Duration) -> Result<bool, &'static str> {
        let kind = match request {
            Request::Replies(replies) => return Ok(self.take_replies(replies, now)),
            Request::Other(kind) => kind,
        };
        match (kind, &self.link.options.host) {
            (Some(Kind::NewGame(game)), Some(host)) => {
                return Ok(host.send(HostRequest(game)).await.is_ok());
            }
            (Some(Kind::AbandonGame(game)), Some(_)) => {
                self.link.session.lock().seats().abandon(game.game_id);
            }
            (Some(Kind::NewGame(_) | Kind::AbandonGame(_)), None) => {
                return Err("only the client of `arbiter host` may start or abandon games");
            }
            (Some(Kind::Hello(_)), _) => return Err("`hello` is sent once, as the first message"),
            (Some(Kind::Leave(_)), _) => self.link.dismiss(),
            (Some(Kind::Pong(_)), _) => self.link.session.lock().take_pong(self.id, now),
            (Some(Kind::Replies(_)) | None, _) => {}
        }
        Ok(true)
    }

    /// Returns whether this is still the bot's connection.
    fn take_replies(&mut self, replies: Vec<SentReply>, now: Duration) -> bool {
        let count = replies.len();
        let Some(answers) = self.link.session.lock().take_replies(self.id, replies, now) else {
            return false;
        };
        self.flood_limit.count_replies(count, answers);
        true
    }

    /// The bot sent something that is not the protocol.
    pub(crate) fn protocol_error(&self, cause: &str) {
        let is_current = self.link.session.lock().is_current(self.id);
        if is_current {
            self.link.protocol_error(cause);
        }
    }

    /// Waits until the arbiter has ended this connection.
    pub(crate) fn ended(&self) -> impl Future<Output = ()> + use<> {
        let link = self.link.clone();
        let id = self.id;
        async move { link.wait_until(|session| !session.is_current(id)).await }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.link.update(|session, now| {
            if session.is_current(self.id) {
                session.disconnect(CloseReason::Done, now);
            }
        });
    }
}

impl Stream for Outbound {
    type Item = Result<Vec<u8>, CloseReason>;

    fn poll_next(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let Self { link, id, close_reason, has_yielded, batch_delay } = self.get_mut();
        let mut session = link.session.lock();
        let was_usable = session.is_usable();
        let is_retired = session.is_retired();
        let games = session.seats().len();
        let open_prompts = session.seats().open_prompts();

        let Some(outbox) = session.outbox(*id) else {
            let error = close_reason.get().filter(|&reason| *reason != CloseReason::Done);
            return Poll::Ready(error.cloned().map(Err));
        };
        if outbox.is_empty() && is_retired {
            session.disconnect(CloseReason::Done, link.clock.now());
            link.notify();
            return Poll::Ready(None);
        }
        if outbox.is_empty() {
            outbox.set_waker(context.waker());
            return Poll::Pending;
        }
        if outbox.can_wait(open_prompts) {
            let new_delay = || Box::pin(tokio::time::sleep(MAX_BATCH_DELAY));
            if batch_delay.get_or_insert_with(new_delay).as_mut().poll(context).is_pending() {
                outbox.set_waker(context.waker());
                return Poll::Pending;
            }
        }
        // Games that are ready to run go first, so that their prompts join this batch.
        let others_may_add = games > open_prompts.max(1);
        if others_may_add && !*has_yielded {
            *has_yielded = true;
            context.waker().wake_by_ref();
            return Poll::Pending;
        }
        *has_yielded = false;
        *batch_delay = None;
        let message = outbox.pop();
        if !was_usable && session.is_usable() {
            link.notify();
        }
        Poll::Ready(message.map(Ok))
    }
}
