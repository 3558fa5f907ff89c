//! One seat of one game, as the game's side of a link.

use std::sync::Arc;
use std::time::Duration;

use super::{Link, Session};
use crate::bots::GameInbox;
use crate::bots::outbox::List;
use crate::referee::{Fault, FaultKind, GameEnd, GameStart, Params, Prompt};
use crate::risk::Seat;
use crate::wire::{Encode, pb};

/// A seat that a bot holds. Dropping it gives the bot room for another game.
#[derive(Debug)]
pub(crate) struct LinkSeat {
    link: Arc<Link>,
    game_id: u32,
    pub chooses_defence: bool,
    pub role: Role,
    /// What its start will have.
    pub params: Params,
    /// The tag of the request that this game was started for, or 0.
    tag: u32,
    has_logged_fault: bool,
}

/// Who is behind a link.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Bot,
    /// A person has no clock, and is told of the game while waiting.
    Person,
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
    /// Call it before the link's first game. Otherwise it is a bot's.
    pub(crate) fn set_role(&self, role: Role) {
        let _ = self.role.set(role);
    }

    /// Call it before the link's first game. Otherwise it has none.
    pub(crate) fn set_params(&self, params: Params) {
        let _ = self.params.set(params);
    }

    /// Refunds each round trip, up to `limit`. Call it before the bot connects.
    pub(crate) fn refund_lag(&self, limit: Duration) {
        self.session.lock().set_lag_limit(limit);
    }

    /// Gives the bot a seat, whether or not it has room: [`Link::load`] says that.
    pub(crate) fn take_seat(self: &Arc<Self>, inbox: &Arc<GameInbox>, seat: Seat) -> LinkSeat {
        self.seat_in(&mut self.session.lock(), inbox, seat)
    }

    /// Gives the bot a seat unless it has left, or been lost, since [`Link::load`] found room.
    pub(in crate::bots) fn offer_seat(
        self: &Arc<Self>,
        inbox: &Arc<GameInbox>,
        seat: Seat,
    ) -> Option<LinkSeat> {
        let mut session = self.session.lock();
        session.is_usable().then(|| self.seat_in(&mut session, inbox, seat))
    }

    /// A seat, if this version of the bot is there and has room. Hold [`lock_seating`] over a
    /// whole table.
    ///
    /// [`lock_seating`]: crate::bots::lock_seating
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
            role: self.role.get().copied().unwrap_or(Role::Bot),
            params: self.params.get().cloned().unwrap_or_default(),
            tag: 0,
            has_logged_fault: false,
        }
    }
}

impl LinkSeat {
    /// How often to look at a prompt that has no clock, in case its bot is gone.
    pub(crate) const UNTIMED_POLL_INTERVAL: Duration = Duration::from_secs(1);

    pub(crate) fn tagged(mut self, tag: u32) -> Self {
        self.tag = tag;
        self
    }

    /// What the bot calls this game.
    pub(crate) fn game_id(&self) -> u32 {
        self.game_id
    }

    /// Says in a launched bot's log which game of the tournament it has forfeited.
    pub(crate) fn log_fault_once(&mut self, game: u32, kind: FaultKind, decision: u32) {
        if !std::mem::replace(&mut self.has_logged_fault, true)
            && let Some(log) = self.link.log.get()
        {
            let id = self.game_id;
            log.lock()
                .remark(&format!("{kind} in game {game} at decision {decision}, game_id {id}"));
        }
    }

    /// Sends the start, unless this connection has had it. Returns whether it was sent.
    pub(crate) fn start(&self, start: &GameStart) -> bool {
        let params = (&self.params).into();
        let message =
            pb::GameStart { tag: self.tag, params, ..pb::GameStart::write(self.game_id, start) };
        self.link.session.lock().send_start(&message)
    }

    /// Sends a prompt and starts its meter, once it is its turn.
    pub(crate) fn ask(&self, prompt: &Prompt) {
        let now = self.link.clock.now();
        self.link.session.lock().ask(self.game_id, prompt, now);
    }

    /// Sends the open prompt to a bot that has reconnected. Its meter has run all the while.
    pub(crate) fn ask_again(&self, prompt: &Prompt) {
        let now = self.link.clock.now();
        let mut session = self.link.session.lock();
        let Some(charged) = session.charged(self.game_id, now) else { return };
        let mut prompt = prompt.clone();
        prompt.time_left = prompt.time_left.map(|left| left.saturating_sub(charged));
        self.send_prompt(&mut session, &prompt);
    }

    /// Sends a person a prompt that asks nothing.
    pub(crate) fn update(&self, update: &Prompt) {
        self.send_prompt(&mut self.link.session.lock(), update);
    }

    fn send_prompt(&self, session: &mut Session, prompt: &Prompt) {
        session.send(self.game_id, List::Prompts, |writer| (self.game_id, prompt).encode(writer));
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

    /// Sends the end, and gives the seat up.
    pub(crate) fn end(self, end: &GameEnd) {
        let message = pb::GameEnd::write(self.game_id, end);
        let mut session = self.link.session.lock();
        session.send(self.game_id, List::Ends, |writer| writer.generated(&message));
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
