//! One seat of one game, as the game's side of a link.

use std::sync::Arc;
use std::time::Duration;

use arbiter_referee::{Fault, FaultKind, Seat};

use super::{Link, Session};
use crate::game::{End, Prompt};
use crate::link::GameInbox;
use crate::link::outbox::List;
use crate::wire::pb;

/// A seat that a bot holds. Dropping it gives the bot room for another game.
#[derive(Debug)]
pub(crate) struct LinkSeat {
    link: Arc<Link>,
    game_id: u32,
    pub chooses_defence: bool,
}

/// What has become of an open prompt.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum PromptStatus {
    /// Look again after this long.
    Open(Duration),
    /// Its time is up, after this long.
    TimedOut(Duration),
    /// The bot's connection was lost, and it has not come back in time.
    Disconnected(Fault),
}

impl PromptStatus {
    pub(super) const WITHOUT_DEADLINE: Self = Self::Open(LinkSeat::UNTIMED_POLL_INTERVAL);

    pub(super) fn disconnected() -> Self {
        let detail = "its connection was lost, and it did not come back";
        Self::Disconnected(Fault::new(FaultKind::Crash, detail))
    }
}

impl Link {
    /// Refunds each round trip, up to `limit`. Call it before the bot connects.
    pub(crate) fn refund_lag(&self, limit: Duration) {
        self.session.lock().set_lag_limit(limit);
    }

    /// Gives the bot a seat, whether or not it has room: [`Link::load`] says that.
    pub(crate) fn take_seat(self: &Arc<Self>, inbox: &Arc<GameInbox>, seat: Seat) -> LinkSeat {
        self.seat_in(&mut self.session.lock(), inbox, seat)
    }

    /// Gives the bot a seat unless it has left, or been lost, since [`Link::load`] found room.
    pub(crate) fn offer_seat(
        self: &Arc<Self>,
        inbox: &Arc<GameInbox>,
        seat: Seat,
    ) -> Option<LinkSeat> {
        let mut session = self.session.lock();
        session.is_usable().then(|| self.seat_in(&mut session, inbox, seat))
    }

    /// A seat, if this version of the bot is there and has room.
    pub(crate) fn seat_version(
        self: &Arc<Self>,
        version: &str,
        inbox: &Arc<GameInbox>,
        seat: Seat,
    ) -> Option<LinkSeat> {
        let mut session = self.session.lock();
        let has_room = session.load().is_some();
        let is_that_version = session.hello().is_some_and(|hello| hello.version == version);
        (has_room && is_that_version).then(|| self.seat_in(&mut session, inbox, seat))
    }

    fn seat_in(
        self: &Arc<Self>,
        session: &mut Session,
        inbox: &Arc<GameInbox>,
        seat: Seat,
    ) -> LinkSeat {
        LinkSeat {
            link: self.clone(),
            game_id: session.add_seat(inbox, seat),
            chooses_defence: session.hello().is_some_and(|hello| hello.choose_defence),
        }
    }
}

impl LinkSeat {
    /// How often to look at a prompt that has no clock, in case its bot is gone.
    pub(crate) const UNTIMED_POLL_INTERVAL: Duration = Duration::from_secs(1);

    /// What the bot calls this game.
    pub(crate) fn game_id(&self) -> u32 {
        self.game_id
    }

    /// Sends the start, unless this connection has had it. Returns whether it was sent.
    pub(crate) fn start(&self, start: &pb::GameStart) -> bool {
        self.link.session.lock().send_start(start)
    }

    /// Sends a prompt and starts its meter, once it is its turn. Returns [`Self::now`].
    pub(crate) fn ask(&self, prompt: Prompt) -> Duration {
        let now = self.now();
        self.link.session.lock().ask(self.game_id, prompt, now);
        now
    }

    /// By the clock that bots are timed by, which is never faster than the real one.
    pub(crate) fn now(&self) -> Duration {
        self.link.clock.now()
    }

    /// Sends the open prompt to a bot that has reconnected. Its meter has run all the while.
    pub(crate) fn ask_again(&self, prompt: Prompt) {
        let now = self.link.clock.now();
        let mut session = self.link.session.lock();
        let Some(charged) = session.charged(self.game_id, now) else { return };
        session.send(self.game_id, List::Prompts, |writer| {
            prompt.encode_after(charged, self.game_id, writer)
        });
    }

    /// Sends a prompt that asks nothing.
    pub(crate) fn tell(&self, update: Prompt) {
        let mut session = self.link.session.lock();
        session.send(self.game_id, List::Prompts, |writer| update.encode(self.game_id, writer));
    }

    pub(crate) fn end(&self, end: &End) {
        let message = end.to_message(self.game_id);
        let mut session = self.link.session.lock();
        session.send(self.game_id, List::Ends, |writer| writer.generated(&message));
    }

    /// Says whether the open prompt, which may take `allowance`, is overdue, and closes it if so.
    pub(crate) fn check_deadline(&self, allowance: Option<Duration>) -> PromptStatus {
        let now = self.link.clock.now();
        self.link.session.lock().check_deadline(self.game_id, allowance, now)
    }

    /// What is taken off each of its decisions.
    pub(crate) fn lag(&self) -> Duration {
        self.link.session.lock().seats().meter.distance.measured()
    }
}

impl Drop for LinkSeat {
    fn drop(&mut self) {
        let now = self.link.clock.now();
        let mut session = self.link.session.lock();
        session.remove_seat(self.game_id, now);
        if session.is_retired() {
            self.link.changes.send_replace(());
        }
        self.link.capacity_changes.send_replace(());
    }
}
