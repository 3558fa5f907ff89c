//! One bot in a seat with no game around it, for putting prompts to it that come from elsewhere.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail};
use arbiter_referee::{Fault, FaultKind, Params, Seat};

use super::{Heard, Occupant, Roster, Seating, hear};
use crate::game::{End, Input, Prompt, Reply, Start};
use crate::link::{GameInbox, Mail};
use crate::store::EntryId;

/// How often to look whether a busy bot has room.
const POLL_INTERVAL: Duration = Duration::from_millis(5);

pub(crate) struct Sitting {
    occupant: Box<dyn Occupant>,
    start: Start,
    inbox: Arc<GameInbox>,
}

impl Sitting {
    /// Waits until the roster's first bot has room, and tells it that the game starts. Without
    /// `params`, it has its usual ones.
    pub(crate) async fn begin(
        roster: &Roster,
        start: Start,
        params: Option<&Params>,
    ) -> Result<Self> {
        let entry = EntryId(0);
        let inbox = Arc::new(GameInbox::default());
        let mut occupant = loop {
            match roster.seat([(start.seat(), entry)], &inbox, |_| false) {
                Seating::Ready(mut occupants) => break occupants.remove(0),
                Seating::Later => tokio::time::sleep(POLL_INTERVAL).await,
                Seating::Missing(_, _, cause) | Seating::Exhausted(cause) => {
                    bail!("{} cannot play: {cause}", roster.name(entry))
                }
            }
        };
        if let Some(params) = params {
            occupant.set_params(params);
        }
        occupant.start(&start);
        Ok(Self { occupant, start, inbox })
    }

    pub(crate) fn chooses_defence(&self) -> bool {
        self.occupant.manner().chooses_defence
    }

    /// The reply and the time that it took, which may be up to `allowance`.
    pub(crate) async fn ask(
        &mut self,
        prompt: Prompt<'_>,
        allowance: Option<Duration>,
    ) -> Result<(Reply, Duration), Fault> {
        let mut answer = self.occupant.ask(prompt, allowance);
        loop {
            if let Some(answer) = answer {
                return Ok(answer);
            }
            let heard =
                hear(std::slice::from_mut(&mut self.occupant), &[Seat(0)], &self.inbox).await;
            answer = match heard.map_err(|error| Fault::new(FaultKind::Crash, error.to_string()))? {
                Heard::Occupant(_, Input::Answer(reply, elapsed)) => Some((reply, elapsed)),
                Heard::Occupant(_, Input::Exchange(exchange)) => {
                    self.occupant.take_exchange(prompt, &exchange);
                    self.occupant.ask(prompt, allowance)
                }
                Heard::Occupant(_, Input::TimeOut(waited)) => {
                    let seconds = waited.as_secs_f64();
                    let detail = format!("no reply with this prompt's ids in {seconds:.1} s");
                    return Err(Fault::new(FaultKind::Timeout, detail));
                }
                Heard::Inbox(Mail::Answer(answer)) => Some((answer.reply.into(), answer.charged)),
                Heard::Occupant(_, Input::Forfeit(forfeits)) => self.go_on(forfeits, prompt)?,
                Heard::Inbox(Mail::Notices(notices)) => self.go_on(notices.forfeits, prompt)?,
            };
        }
    }

    /// Puts the prompt again, unless the bot has forfeited. There is no answer yet.
    fn go_on<T>(
        &mut self,
        mut forfeits: Vec<(Seat, Fault)>,
        prompt: Prompt,
    ) -> Result<Option<T>, Fault> {
        if let Some((_, fault)) = forfeits.pop() {
            return Err(fault);
        }
        self.occupant.rejoin(&self.start, Some(prompt));
        Ok(None)
    }

    pub(crate) fn end(mut self, end: &End) {
        self.occupant.end(end);
    }
}
