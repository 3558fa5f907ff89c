//! A seat whose bot is behind a link, whatever carries its messages.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use anyhow::Result;
use arbiter_referee::{Fault, FaultKind, Params, Seat, SeatResult};
use async_trait::async_trait;
use parking_lot::Mutex;
use tokio::task::coop::unconstrained;
use tokio::time::{Instant, Sleep};

use super::{Manner, Occupant, Room};
use crate::game::{Attention, End, Input, Prompt, Reply, Start};
use crate::link::{GameInbox, Link, LinkSeat, PromptStatus};
use crate::process::log::Log;
use crate::wire::pb;

pub(crate) struct Linked {
    link: LinkSeat,
    seat: Seat,
    pub(super) params: Params,
    /// The tag of the request that this game was started for, or 0.
    pub tag: u32,
    pub(super) is_person: bool,
    /// A launched bot's, until a fault has been marked in it.
    pub(super) log: Option<Arc<Mutex<Log>>>,
    /// What the open prompt may take.
    allowance: Option<Duration>,
    /// It is reset only when it would fire too late, so most prompts leave it alone.
    timer: Pin<Box<Sleep>>,
    /// The link's clock reads this or less when the timer fires.
    due: Duration,
    /// Whom the timer wakes, unless it has been reset since.
    waker: Option<Waker>,
}

impl Linked {
    pub(crate) fn new(link: LinkSeat, seat: Seat) -> Self {
        Self {
            link,
            seat,
            params: Params::default(),
            tag: 0,
            is_person: false,
            log: None,
            allowance: None,
            timer: Box::pin(tokio::time::sleep(Duration::from_secs(3600))),
            due: Duration::MAX,
            waker: None,
        }
    }

    fn set_timer(&mut self, after: Duration) {
        self.timer.as_mut().reset(Instant::now() + after);
        self.due = self.link.now() + after;
        self.waker = None;
    }

    /// Returns whether its connection had yet to get it.
    fn send_start(&self, start: &Start) -> bool {
        let params = (&self.params).into();
        let message = start.to_message(self.link.game_id());
        self.link.start(&pb::GameStart { tag: self.tag, params, ..message })
    }
}

#[async_trait]
impl Occupant for Linked {
    fn manner(&self) -> Manner {
        Manner {
            is_timed: !self.is_person,
            chooses_defence: self.link.chooses_defence,
            attention: if self.is_person { Attention::Always } else { Attention::WhilePlaying },
            is_person: self.is_person,
            only_sends: !self.is_person,
            ..Manner::default()
        }
    }

    fn set_params(&mut self, params: &Params) {
        self.params.clone_from(params);
    }

    fn start(&mut self, start: &Start) {
        self.send_start(start);
    }

    fn ask(&mut self, prompt: Prompt, allowance: Option<Duration>) -> Option<(Reply, Duration)> {
        let now = self.link.ask(prompt);
        self.allowance = allowance;
        let wait = allowance.unwrap_or(LinkSeat::UNTIMED_POLL_INTERVAL);
        if now + wait < self.due {
            self.set_timer(wait);
        }
        None
    }

    fn poll_input(&mut self, context: &mut Context<'_>) -> Poll<Result<Input>> {
        let is_awaited = self.waker.as_ref().is_some_and(|it| it.will_wake(context.waker()));
        if is_awaited && !self.timer.is_elapsed() {
            return Poll::Pending;
        }
        // A task that is out of budget would otherwise leave the timer with no waker.
        while Pin::new(&mut unconstrained(&mut self.timer)).poll(context).is_ready() {
            match self.link.check_deadline(self.allowance) {
                PromptStatus::Open(left) => self.set_timer(left),
                PromptStatus::TimedOut(elapsed) => return Poll::Ready(Ok(Input::TimeOut(elapsed))),
                PromptStatus::Disconnected(fault) => {
                    return Poll::Ready(Ok(Input::Forfeit(vec![(self.seat, fault)])));
                }
            }
        }
        self.waker = Some(context.waker().clone());
        Poll::Pending
    }

    /// A person can look back, and under fog the events alone do not give the boards that they saw.
    async fn recall(&mut self, prompt: Prompt<'_>) -> bool {
        if self.is_person {
            self.link.tell(prompt.to_update().as_prompt());
        }
        self.is_person
    }

    fn tell(&mut self, update: Prompt) {
        self.link.tell(update);
    }

    fn rejoin(&mut self, start: &Start, prompt: Option<Prompt>) {
        if self.send_start(start)
            && let Some(prompt) = prompt
        {
            self.link.ask_again(prompt);
        }
    }

    /// Marks it in the log, next to what the bot printed about it.
    fn note_fault(&mut self, game: u32, result: &SeatResult) {
        let Some(Fault { kind, .. }) = &result.fault else { return };
        let Some(log) = self.log.take() else { return };
        let decision = result.fault_decision;
        let id = self.link.game_id();
        log.lock().remark(&format!("{kind} in game {game} at decision {decision}, game_id {id}"));
    }

    fn complete(&self, result: &mut SeatResult) {
        result.lag = self.link.lag();
        // A bot knows its games only by these ids, so they are what its author searches for.
        // A resignation's detail is the bot's own note, and stays as it was written.
        if let Some(fault) = &mut result.fault
            && fault.kind != FaultKind::Resigned
        {
            fault.detail += &format!(" [game_id {}]", self.link.game_id());
        }
    }

    fn end(&mut self, end: &End) {
        self.link.end(end);
    }
}

/// Whether `links` can take this many seats in one game. Each may have as many as it is listed.
pub(super) fn room_in(links: &[Arc<Link>], seats: usize) -> Room {
    let free = links.iter().filter(|link| link.load().is_some()).count();
    if free >= seats { Room::Ready } else { Room::Later }
}

/// Gives the seats to the links with the fewest games. `adjust` sees each occupant first.
pub(super) fn sit_on(
    links: &[Arc<Link>],
    seats: &[Seat],
    inbox: &Arc<GameInbox>,
    adjust: impl Fn(&mut Linked),
) -> Option<Vec<Box<dyn Occupant>>> {
    let mut free = Vec::from_iter(links.iter().filter_map(|link| Some((link.load()?, link))));
    free.sort_by_key(|(load, _)| *load);
    let mut occupants: Vec<Box<dyn Occupant>> = Vec::new();
    for (&seat, (_, link)) in seats.iter().zip(free.get(..seats.len())?) {
        let mut occupant = Linked::new(link.offer_seat(inbox, seat)?, seat);
        adjust(&mut occupant);
        occupants.push(Box::new(occupant));
    }
    Some(occupants)
}
