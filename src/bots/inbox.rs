//! What a game in progress is told from outside.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{Notify, oneshot};

use crate::referee::{Fault, Reply};
use crate::replay::Unfinished;
use crate::risk::Seat;

/// A game's inbox. It cannot fill up: there is one open prompt, and each seat is listed once.
#[derive(Debug, Default)]
pub(crate) struct GameInbox {
    news: Mutex<PendingInput>,
    has_news: AtomicBool,
    bell: Notify,
}

#[derive(Debug, Default)]
pub(crate) struct PendingInput {
    pub answer: Option<Answer>,
    /// Seats whose bots are gone for good.
    pub gone: Vec<(Seat, Fault)>,
    /// Seats whose bots have reconnected, and need their start and prompt again.
    pub returned: Vec<Seat>,
    /// Those who wait for the game so far.
    pub spectators: Vec<oneshot::Sender<Unfinished>>,
    pub abandoned: bool,
}

#[derive(Debug)]
pub(crate) struct Answer {
    pub seat: Seat,
    pub decision_id: u32,
    pub reply: Reply,
    pub charged: Duration,
}

impl GameInbox {
    pub(super) fn send(&self, write: impl FnOnce(&mut PendingInput)) {
        write(&mut self.news.lock());
        self.has_news.store(true, Ordering::Release);
        self.bell.notify_one();
    }

    /// Ends the game without a result.
    pub(crate) fn abandon(&self) {
        self.send(|news| news.abandoned = true);
    }

    /// Asks for the game so far, secrets included.
    pub(crate) fn request_snapshot(&self) -> oneshot::Receiver<Unfinished> {
        let (spectator, so_far) = oneshot::channel();
        self.send(|news| {
            news.spectators.retain(|waiting| !waiting.is_closed());
            news.spectators.push(spectator);
        });
        so_far
    }

    /// The news, if there is any.
    pub(crate) fn try_take(&self) -> Option<PendingInput> {
        let has_news =
            self.has_news.load(Ordering::Relaxed) && self.has_news.swap(false, Ordering::Acquire);
        has_news.then(|| std::mem::take(&mut *self.news.lock()))
    }

    /// Waits for news. Nothing is lost if the wait is cancelled.
    pub(crate) async fn take(&self) -> PendingInput {
        loop {
            if let Some(news) = self.try_take() {
                return news;
            }
            self.bell.notified().await;
        }
    }
}
