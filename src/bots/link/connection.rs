//! The two directions of one connection to a bot, whatever carries them.

use std::pin::Pin;
use std::sync::{Arc, OnceLock};
use std::task::{Context, Poll};
use std::time::Duration;

use futures_util::Stream;
use tokio::time::Sleep;

use super::{CloseReason, HostRequest, Line, Link};
use crate::bots::inbox::Answer;
use crate::bots::outbox::Outbox;
use crate::referee::{Fault, FaultKind};
use crate::wire::pb::play_request::Kind;
use crate::wire::{PROTOCOL_VERSION, pb};

const MAX_VERSION_CHARS: usize = 64;
/// A message or reply that answers no open prompt is junk. A bot may send this much at once,
const JUNK_BURST: f64 = 20_000.0;
/// and this much more for each second and for each real answer.
const JUNK_PER_SECOND: f64 = 1000.0;
const JUNK_PER_ANSWER: f64 = 4.0;
/// A large message is junk too, at this many bytes a piece.
const BYTES_PER_PIECE: usize = 4096;
/// The longest that a list for a busy bot waits to grow.
const LONGEST_WAIT: Duration = Duration::from_millis(3);

/// What comes from the bot. Dropping it tells the link that the connection is lost.
pub(crate) struct Connection {
    link: Arc<Link>,
    serial: u64,
    junk_allowed: f64,
    junk_counted_at: Duration,
}

/// What goes to the bot: encoded `PlayResponse`s, and last of all the reason for ending.
pub(crate) struct Outbound {
    link: Arc<Link>,
    serial: u64,
    goodbye: Arc<OnceLock<CloseReason>>,
    has_yielded: bool,
    /// Rings when the next list has waited long enough.
    wait: Option<Pin<Box<Sleep>>>,
}

impl Link {
    /// Takes a connection's first message. The connection replaces any that the bot had.
    pub(crate) fn connect(
        self: &Arc<Self>,
        first: pb::PlayRequest,
    ) -> Result<(Connection, Outbound), CloseReason> {
        let hello = check_hello(first).map_err(|cause| {
            if self.options.grace.is_none() {
                self.protocol_error(&cause);
            }
            CloseReason::ProtocolError(cause)
        })?;
        let (mut session, now) = (self.session.lock(), self.clock.now());
        if session.closed.is_some() {
            return Err(CloseReason::Revoked);
        }
        if self.options.grace.is_none() && session.hello.is_some() {
            return Err(CloseReason::ProtocolError(
                "a launched bot has one connection, and it is or was open".into(),
            ));
        }
        session.disconnect(CloseReason::Replaced, now);
        if session.hello.as_ref().is_some_and(|earlier| earlier.version != hello.version) {
            // A game is played to its end by the version that is rated for it.
            session
                .forfeit_all(&Fault::new(FaultKind::Crash, "another version took its place"), now);
        }
        if session.hello.replace(hello).is_none() {
            // However long its first connection was waited for, its grace begins there.
            session.last_of_use = now;
        }
        session.silent_since = None;
        session.leaving = false;
        session.lines_so_far += 1;

        let under_way = || session.seats.iter().filter(|(_, slot)| slot.started_on.is_some());
        let mut resumed_games: Vec<u32> = under_way().map(|(&id, _)| id).collect();
        resumed_games.sort_unstable();
        for slot in session.seats.values() {
            slot.inbox.send(|news| {
                news.returned.retain(|&seat| seat != slot.seat);
                news.returned.push(slot.seat);
            });
        }
        let welcome = pb::Welcome {
            protocol_version: PROTOCOL_VERSION,
            name: self.options.name.clone(),
            max_games: session.capacity(self.options.parallel) as u32,
            resumed_games,
        };
        let (serial, goodbye) = (session.lines_so_far, Arc::new(OnceLock::new()));
        let outbox = Outbox::new(welcome);
        session.line = Some(Line { serial, opened_at: now, outbox, goodbye: goodbye.clone() });
        self.ring();
        Ok((
            Connection {
                link: self.clone(),
                serial,
                junk_allowed: JUNK_BURST,
                junk_counted_at: now,
            },
            Outbound { link: self.clone(), serial, goodbye, has_yielded: false, wait: None },
        ))
    }
}

fn check_hello(first: pb::PlayRequest) -> Result<pb::Hello, String> {
    let Some(Kind::Hello(hello)) = first.kind else {
        return Err("the first message must be `hello`".into());
    };
    if hello.protocol_version != PROTOCOL_VERSION {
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
    pub(crate) async fn receive(&mut self, request: pb::PlayRequest, bytes: usize) -> bool {
        let now = self.link.clock.now();
        self.junk_allowed += (now - self.junk_counted_at).as_secs_f64() * JUNK_PER_SECOND;
        self.junk_allowed =
            self.junk_allowed.min(JUNK_BURST) - 1.0 - (bytes / BYTES_PER_PIECE) as f64;
        self.junk_counted_at = now;

        let host = self.link.options.host.clone();
        let handled = match (request.kind, host) {
            (Some(Kind::Replies(replies)), _) => Ok(self.take_replies(replies.replies, now)),
            (Some(Kind::Leave(_)), _) => {
                self.link.dismiss();
                Ok(true)
            }
            (Some(Kind::NewGame(game)), Some(host)) => {
                Ok(host.send(HostRequest(game)).await.is_ok())
            }
            (Some(Kind::AbandonGame(game)), Some(_)) => {
                self.link
                    .session
                    .lock()
                    .seats
                    .get(&game.game_id)
                    .inspect(|slot| slot.inbox.abandon());
                Ok(true)
            }
            (Some(Kind::NewGame(_) | Kind::AbandonGame(_)), None) => {
                Err("only the client of `arbiter host` may start or abandon games")
            }
            (Some(Kind::Hello(_)), _) => Err("`hello` is sent once, as the first message"),
            (None, _) => Ok(true),
        };
        let flooding = self.junk_allowed < 0.0 && self.link.options.host.is_none();
        match handled {
            Ok(goes_on) if !flooding => return goes_on,
            Ok(_) => self.protocol_error(
                "it flooded the arbiter with messages that are huge or answer no prompt",
            ),
            Err(cause) => self.protocol_error(cause),
        }
        false
    }

    fn take_replies(&mut self, replies: Vec<pb::Reply>, now: Duration) -> bool {
        let session = &mut *self.link.session.lock();
        if session.line.as_ref().is_none_or(|line| line.serial != self.serial) {
            return false;
        }
        session.silent_since = None;
        for reply in replies {
            let decision_id = reply.decision_id;
            let slot = session.seats.get_mut(&reply.game_id);
            let Some((opened, slot)) = slot.and_then(|slot| {
                Some((slot.open.take_if(|(open_id, _)| *open_id == decision_id)?.1, slot))
            }) else {
                self.junk_allowed -= 1.0;
                continue;
            };
            self.junk_allowed += JUNK_PER_ANSWER;
            let charged = session.meter.answer(opened, now);
            let answer = Answer { seat: slot.seat, decision_id, reply: reply.read(), charged };
            slot.inbox.send(|news| news.answer = Some(answer));
        }
        if let Some(Line { outbox, .. }) = &mut session.line
            && !outbox.is_empty()
            && !outbox.can_wait(session.meter.open_prompts())
        {
            outbox.wake();
        }
        true
    }

    fn is_current(&self) -> bool {
        self.link.session.lock().line.as_ref().is_some_and(|line| line.serial == self.serial)
    }

    /// The bot sent something that is not the protocol.
    pub(crate) fn protocol_error(&self, cause: &str) {
        if self.is_current() {
            self.link.protocol_error(cause);
        }
    }

    /// Waits until the arbiter has ended this connection.
    pub(crate) fn ended(&self) -> impl Future<Output = ()> + use<> {
        let (link, serial) = (self.link.clone(), self.serial);
        async move {
            link.until(|s| s.line.as_ref().is_none_or(|line| line.serial != serial).then_some(()))
                .await
        }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        let mut session = self.link.session.lock();
        if session.line.as_ref().is_some_and(|line| line.serial == self.serial) {
            session.disconnect(CloseReason::Done, self.link.clock.now());
            self.link.ring();
        }
    }
}

impl Stream for Outbound {
    type Item = Result<Vec<u8>, CloseReason>;

    fn poll_next(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let Self { link, serial, goodbye, has_yielded, wait } = self.get_mut();
        let session = &mut *link.session.lock();
        let (parallel, was_usable) =
            (link.options.parallel, session.is_usable(link.options.parallel));
        let Some(line) = session.line.as_mut().filter(|line| line.serial == *serial) else {
            return Poll::Ready(
                goodbye.get().filter(|&why| *why != CloseReason::Done).cloned().map(Err),
            );
        };
        if line.outbox.is_empty() {
            if session.leaving && session.seats.is_empty() {
                session.disconnect(CloseReason::Done, link.clock.now());
                link.ring();
                return Poll::Ready(None);
            }
            line.outbox.waker = Some(context.waker().clone());
            return Poll::Pending;
        }
        if line.outbox.can_wait(session.meter.open_prompts()) {
            let wait = wait.get_or_insert_with(|| Box::pin(tokio::time::sleep(LONGEST_WAIT)));
            if wait.as_mut().poll(context).is_pending() {
                line.outbox.waker = Some(context.waker().clone());
                return Poll::Pending;
            }
        }
        // Games that are ready to run go first, so that their prompts join this list.
        let others_may_add = session.seats.len() > session.meter.open_prompts().max(1);
        if others_may_add && !std::mem::replace(has_yielded, true) {
            context.waker().wake_by_ref();
            return Poll::Pending;
        }
        (*has_yielded, *wait) = (false, None);
        let message = line.outbox.pop();
        if !was_usable && session.is_usable(parallel) {
            link.ring();
        }
        Poll::Ready(message.map(Ok))
    }
}
