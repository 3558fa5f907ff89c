//! One seat of one game, as the game's side of a link.

use std::sync::Arc;
use std::time::Duration;

use super::{Link, Session, Slot};
use crate::bots::GameInbox;
use crate::bots::outbox::List;
use crate::referee::{Fault, FaultKind, GameEnd, GameStart, Prompt};
use crate::risk::Seat;
use crate::wire::{Encode, Pen, pb};

/// A place in a bot's session. Dropping it frees the place.
#[derive(Debug)]
pub(crate) struct LinkSeat {
    link: Arc<Link>,
    game_id: u32,
    pub chooses_defence: bool,
    pub untimed: bool,
    /// The tag of the request that this game was started for, or 0.
    tag: u32,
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

impl Link {
    /// Lets a person take as long as they like.
    pub(crate) fn exempt_from_clock(&self) {
        self.session.lock().untimed = true;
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
        let session = &mut *self.session.lock();
        session.is_usable(self.options.parallel).then(|| self.seat_in(session, inbox, seat))
    }

    fn seat_in(
        self: &Arc<Self>,
        session: &mut Session,
        inbox: &Arc<GameInbox>,
        seat: Seat,
    ) -> LinkSeat {
        let game_id = session.next_game_id;
        session.next_game_id = game_id.wrapping_add(1);
        match session.closed.clone() {
            Some(fault) => inbox.send(|news| news.gone.push((seat, fault))),
            None => drop(session.seats.insert(
                game_id,
                Slot { inbox: inbox.clone(), seat, open: None, started_on: None },
            )),
        }
        let chooses_defence = session.hello.as_ref().is_some_and(|hello| hello.choose_defence);
        LinkSeat { link: self.clone(), game_id, chooses_defence, untimed: session.untimed, tag: 0 }
    }
}

impl LinkSeat {
    /// How often to look at a prompt that has no clock, in case its bot is gone.
    pub(crate) const UNTIMED_POLL_INTERVAL: Duration = Duration::from_secs(1);

    pub(crate) fn tagged(mut self, tag: u32) -> Self {
        self.tag = tag;
        self
    }

    /// Sends the start, unless this connection has had it. Returns whether it was sent.
    pub(crate) fn start(&self, start: &GameStart) -> bool {
        let message = pb::GameStart { tag: self.tag, ..pb::GameStart::write(self.game_id, start) };
        let Session { line: Some(line), seats, .. } = &mut *self.link.session.lock() else {
            return false;
        };
        let Some(slot) = seats.get_mut(&self.game_id) else { return false };
        let is_news = slot.started_on.replace(line.serial) != Some(line.serial);
        if is_news {
            line.outbox.push(List::Starts, |pen| pen.generated(&message));
            line.outbox.wake();
        }
        is_news
    }

    /// Sends a prompt and starts its meter.
    pub(crate) fn ask(&self, prompt: &Prompt) {
        let now = self.link.clock.now();
        let session = &mut *self.link.session.lock();
        self.withdraw(session, now);
        if let Some(slot) = session.seats.get_mut(&self.game_id) {
            slot.open = Some((prompt.decision_id, session.meter.open(now)));
        }
        self.send(session, List::Prompts, |pen| (self.game_id, prompt).encode(pen));
    }

    /// Sends the open prompt to a bot that has reconnected. Its meter has run all the while.
    pub(crate) fn ask_again(&self, prompt: &Prompt) {
        let now = self.link.clock.now();
        let session = &mut *self.link.session.lock();
        let Some((_, opened)) = session.seats.get(&self.game_id).and_then(|slot| slot.open) else {
            return;
        };
        let time_left =
            prompt.time_left.map(|left| left.saturating_sub(session.meter.charge(opened, now)));
        let mut prompt = prompt.clone();
        prompt.time_left = time_left;
        self.send(session, List::Prompts, |pen| (self.game_id, &prompt).encode(pen));
    }

    /// Says whether the open prompt, which may take `allowance`, is overdue, and closes it if so.
    pub(crate) fn check_deadline(&self, allowance: Option<Duration>) -> PromptStatus {
        let now = self.link.clock.now();
        let session = &mut *self.link.session.lock();
        let Some((_, opened)) = session.seats.get(&self.game_id).and_then(|slot| slot.open) else {
            // Its answer, or word that the bot is gone, is in the inbox.
            return PromptStatus::Open(Self::UNTIMED_POLL_INTERVAL);
        };
        let lost = PromptStatus::Disconnected(Fault::new(
            FaultKind::Crash,
            "its connection was lost, and it did not come back",
        ));
        let grace = self.link.options.grace.filter(|_| session.line.is_none());
        let (charge, silence) =
            (session.meter.charge(opened, now), session.meter.silence(opened, now));
        let used = charge.max(silence);
        let verdict = match allowance {
            None if grace.is_some_and(|grace| now.saturating_sub(session.lost_at) > grace) => lost,
            None => return PromptStatus::Open(Self::UNTIMED_POLL_INTERVAL),
            Some(allowance) if used <= allowance => return PromptStatus::Open(allowance - used),
            Some(_) if session.line.is_none() => lost,
            Some(allowance) => {
                // A process that hangs would lose every later game too, so it is replaced.
                session.leaving |= silence > allowance && self.link.options.grace.is_none();
                session.silent_since =
                    (silence > allowance).then(|| session.silent_since.unwrap_or(now));
                PromptStatus::TimedOut(used)
            }
        };
        self.withdraw(session, now);
        verdict
    }

    /// Sends the end, and frees the place.
    pub(crate) fn end(self, end: &GameEnd) {
        let message = pb::GameEnd::write(self.game_id, end);
        self.send(&mut self.link.session.lock(), List::Ends, |pen| pen.generated(&message));
    }

    fn send(&self, session: &mut Session, list: List, write: impl FnOnce(&mut Pen)) {
        let started_on = session.seats.get(&self.game_id).and_then(|slot| slot.started_on);
        if let Some(line) = session.line.as_mut().filter(|line| Some(line.serial) == started_on) {
            line.outbox.push(list, write);
            // The first item starts the sender's wait for more.
            if line.outbox.items() == 1 || !line.outbox.can_wait(session.meter.open_prompts()) {
                line.outbox.wake();
            }
        }
    }

    fn withdraw(&self, session: &mut Session, now: Duration) {
        if session.seats.get_mut(&self.game_id).and_then(|slot| slot.open.take()).is_some() {
            session.meter.withdraw(now);
        }
    }
}

impl Drop for LinkSeat {
    fn drop(&mut self) {
        let now = self.link.clock.now();
        let session = &mut *self.link.session.lock();
        self.withdraw(session, now);
        session.seats.remove(&self.game_id);
        session.last_of_use = now;
        if session.leaving {
            session.line.iter_mut().for_each(|line| line.outbox.wake());
            self.link.changed.send_replace(());
        }
        self.link.capacity_changes.send_replace(());
    }
}
