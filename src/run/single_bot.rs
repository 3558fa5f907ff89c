//! Putting prompts to one bot outside any game, to check it or to debug it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use crate::bots::{GameInbox, LinkRegistry, LinkSeat, Occupant, PromptStatus, Roster, Seating};
use crate::client::{Bot, Fault, FaultKind, GameEnd, GameStart, Prompt, Reply};

/// How often to look whether a remote bot's grace has run out.
const POLL: Duration = Duration::from_millis(250);

/// One seat of one game, as the bot sees it.
pub(crate) struct SingleBotRun {
    subject: Subject,
    start: GameStart,
    inbox: Arc<GameInbox>,
}

enum Subject {
    House(Box<dyn Bot + Send>),
    Link(LinkSeat),
}

impl SingleBotRun {
    /// Waits until the roster's first bot has room, and tells it that the game starts.
    pub(crate) async fn begin(
        roster: &Roster,
        registry: &LinkRegistry,
        start: GameStart,
    ) -> Result<Self> {
        let (inbox, mut capacity_changes) =
            (Arc::new(GameInbox::default()), registry.capacity_changes());
        let occupant = loop {
            capacity_changes.mark_unchanged();
            match roster.seat_some(&[(start.seat, 0)], &inbox, false) {
                Seating::Ready(mut occupants) => break occupants.pop(),
                Seating::Later => {
                    drop(tokio::time::timeout(POLL, capacity_changes.changed()).await)
                }
                Seating::Missing(_, cause) | Seating::Exhausted(cause) => {
                    bail!("{} cannot play: {cause}", roster.name(0))
                }
            }
        };
        let subject = match occupant {
            Some(Occupant::House(kind)) => Subject::House(kind.new_bot(&start)),
            Some(Occupant::Link(link)) => {
                link.start(&start);
                Subject::Link(link)
            }
            _ => bail!("{} has no seat", roster.name(0)),
        };
        Ok(Self { subject, start, inbox })
    }

    pub(crate) fn chooses_defence(&self) -> bool {
        matches!(&self.subject, Subject::Link(link) if link.chooses_defence)
    }

    /// The reply and the time that it took, which may be up to `allowance`.
    pub(crate) async fn ask(
        &mut self,
        prompt: &Prompt,
        allowance: Option<Duration>,
    ) -> Result<(Reply, Duration), Fault> {
        let link = match &mut self.subject {
            Subject::Link(link) => link,
            Subject::House(bot) => {
                let begun = Instant::now();
                return Ok((bot.decide(prompt), begun.elapsed()));
            }
        };
        link.ask(prompt);
        loop {
            let patience = match link.check_deadline(allowance) {
                PromptStatus::Open(left) => left,
                PromptStatus::Disconnected(fault) => return Err(fault),
                PromptStatus::TimedOut(waited) => {
                    let detail =
                        format!("no reply with this prompt's ids in {:.1} s", waited.as_secs_f64());
                    return Err(Fault::new(FaultKind::Timeout, detail));
                }
            };
            let Ok(mut news) = tokio::time::timeout(patience, self.inbox.take()).await else {
                continue;
            };
            if let Some(answer) = news.answer {
                return Ok((answer.reply, answer.charged));
            } else if let Some((_, fault)) = news.gone.pop() {
                return Err(fault);
            } else if link.start(&self.start) {
                link.ask_again(prompt);
            }
        }
    }

    pub(crate) fn end(self, end: &GameEnd) {
        if let Subject::Link(link) = self.subject {
            link.end(end);
        }
    }
}
