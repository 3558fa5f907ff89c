//! What a game in progress is told from outside.

use std::future::poll_fn;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use arbiter_referee::{Fault, Seat};
use parking_lot::Mutex;
use smallvec::SmallVec;
use tokio::sync::oneshot;

use crate::game::{SentReply, Snapshot};

/// A game's inbox. It cannot fill up: a seat has one open prompt, and is listed once. One task at a
/// time may wait on it.
#[derive(Debug, Default)]
pub(crate) struct GameInbox {
    contents: Mutex<Contents>,
    /// Spares the lock when there is nothing.
    has_mail: AtomicBool,
}

#[derive(Debug, Default)]
struct Contents {
    answers: SmallVec<[Answer; 1]>,
    notices: Option<Box<Notices>>,
    waker: Option<Waker>,
}

#[derive(Debug)]
pub(crate) enum Mail {
    Answer(Answer),
    Notices(Box<Notices>),
}

#[derive(Debug)]
pub(crate) struct Answer {
    pub seat: Seat,
    pub reply: SentReply,
    pub charged: Duration,
}

/// All that is rare.
#[derive(Debug, Default)]
pub(crate) struct Notices {
    /// Seats whose bots are gone for good.
    pub forfeits: Vec<(Seat, Fault)>,
    /// Seats whose bots have reconnected, and need their start and prompt again.
    pub reconnected: Vec<Seat>,
    /// Those who wait for the game so far.
    pub spectators: Vec<oneshot::Sender<Snapshot>>,
    pub abandoned: bool,
}

impl Contents {
    fn is_abandoned(&self) -> bool {
        self.notices.as_ref().is_some_and(|notices| notices.abandoned)
    }

    fn wait(&mut self, context: &Context<'_>) {
        if !self.waker.as_ref().is_some_and(|waker| waker.will_wake(context.waker())) {
            self.waker = Some(context.waker().clone());
        }
    }
}

impl GameInbox {
    fn send(&self, write: impl FnOnce(&mut Contents)) {
        let mut contents = self.contents.lock();
        write(&mut contents);
        self.has_mail.store(true, Ordering::Relaxed);
        if let Some(waker) = &contents.waker {
            waker.wake_by_ref();
        }
    }

    pub(super) fn answer(&self, answer: Answer) {
        self.send(|contents| contents.answers.push(answer));
    }

    pub(super) fn notify(&self, write: impl FnOnce(&mut Notices)) {
        self.send(|contents| write(contents.notices.get_or_insert_default()));
    }

    pub(super) fn forfeit(&self, seat: Seat, fault: Fault) {
        self.notify(|notices| notices.forfeits.push((seat, fault)));
    }

    /// Ends the game without a result.
    pub(crate) fn abandon(&self) {
        self.notify(|notices| notices.abandoned = true);
    }

    pub(crate) fn is_abandoned(&self) -> bool {
        self.contents.lock().is_abandoned()
    }

    /// Waits until the game is abandoned, and leaves all mail where it is.
    pub(crate) fn abandonment(&self) -> impl Future<Output = ()> {
        poll_fn(|context| {
            let mut contents = self.contents.lock();
            contents.wait(context);
            if contents.is_abandoned() { Poll::Ready(()) } else { Poll::Pending }
        })
    }

    /// Asks for the game so far, secrets included.
    pub(crate) fn request_snapshot(&self) -> oneshot::Receiver<Snapshot> {
        let (spectator, snapshot) = oneshot::channel();
        self.notify(|notices| {
            notices.spectators.retain(|waiting| !waiting.is_closed());
            notices.spectators.push(spectator);
        });
        snapshot
    }

    /// The next mail, if there is any. Answers come before notices.
    pub(crate) fn try_take(&self) -> Option<Mail> {
        self.try_take_if(|_| true)
    }

    /// The same, but it leaves the notices.
    pub(crate) fn try_take_answer(&self) -> Option<Mail> {
        self.try_take_if(|contents| !contents.answers.is_empty())
    }

    fn try_take_if(&self, is_wanted: impl FnOnce(&Contents) -> bool) -> Option<Mail> {
        let mut contents = self.has_mail.load(Ordering::Relaxed).then(|| self.contents.lock())?;
        if is_wanted(&contents) { self.take_from(&mut contents) } else { None }
    }

    pub(crate) fn poll_take(&self, context: &Context<'_>) -> Poll<Mail> {
        let mut contents = self.contents.lock();
        contents.wait(context);
        self.take_from(&mut contents).map_or(Poll::Pending, Poll::Ready)
    }

    fn take_from(&self, contents: &mut Contents) -> Option<Mail> {
        let mail = if contents.answers.is_empty() {
            Mail::Notices(contents.notices.take()?)
        } else {
            Mail::Answer(contents.answers.remove(0))
        };
        let has_more = !contents.answers.is_empty() || contents.notices.is_some();
        self.has_mail.store(has_more, Ordering::Relaxed);
        Some(mail)
    }
}
