//! Putting prompts to one bot outside any game, to check it or to debug it.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use tempfile::TempDir;
use tokio::time::timeout;

use super::bot_host::{BotHost, Network};
use crate::agents::{ModelSeat, Next};
use crate::bots::{Build, GameInbox, Occupant, PromptStatus, Roster, Seating, build_bots};
use crate::client::{Fault, FaultKind, GameEnd, GameStart, Prompt, Reply};
use crate::config::{Format, RunOptions, Settings, log_file_name};
use crate::store::{EntryId, Withdrawals};
use crate::usage::OrUsage;

/// How often to check whether a remote bot's grace has run out.
const POLL_INTERVAL: Duration = Duration::from_millis(250);

/// One built bot, and a port for it.
pub(super) struct SingleBot {
    pub settings: Settings,
    pub host: BotHost,
    logs: TempDir,
}

/// One seat of one game, as the bot sees it.
pub(super) struct SingleBotRun {
    occupant: Occupant,
    start: GameStart,
    inbox: Arc<GameInbox>,
}

impl SingleBot {
    pub(super) async fn open(options: RunOptions) -> Result<Self> {
        let mut settings = options.settings_of_named_bots(Format::Single, 2).or_usage()?;
        build_bots(&mut settings, &Withdrawals::new(), Build::AndFingerprint, None)?;
        Self::of_built(settings, Network::Own { listen: options.listen, echo: true }).await
    }

    pub(super) async fn of_built(settings: Settings, network: Network) -> Result<Self> {
        let logs = tempfile::tempdir()?;
        let host = BotHost::open(&settings, network, logs.path().join("logs")).await?;
        Ok(Self { settings, host, logs })
    }

    /// Ends the bot, and returns what it printed.
    pub(super) async fn close(self) -> String {
        self.host.close().await;
        let log = self.logs.path().join("logs").join(log_file_name(&self.settings.bots[0].name));
        String::from_utf8_lossy(&std::fs::read(log).unwrap_or_default()).into_owned()
    }

    pub(super) async fn start(&self) -> Result<Roster> {
        self.host.start_bots(&self.settings, &Withdrawals::new()).await
    }
}

impl SingleBotRun {
    /// Waits until the roster's one bot has room, and tells it that the game starts.
    pub(super) async fn begin(bot: &SingleBot, roster: &Roster, start: GameStart) -> Result<Self> {
        let entry = EntryId(0);
        let inbox = Arc::new(GameInbox::default());
        let mut capacity_changes = bot.host.registry().capacity_changes();
        let mut occupant = loop {
            capacity_changes.mark_unchanged();
            match roster.seat_some(&[(start.seat, entry)], &inbox, |_| false) {
                Seating::Ready(mut occupants) => {
                    break occupants.pop().context("it has no seat")?;
                }
                Seating::Later => drop(timeout(POLL_INTERVAL, capacity_changes.changed()).await),
                Seating::Missing(_, cause) | Seating::Exhausted(cause) => {
                    bail!("{} cannot play: {cause}", roster.name(entry))
                }
            }
        };
        occupant.start(&start);
        Ok(Self { occupant, start, inbox })
    }

    pub(super) fn chooses_defence(&self) -> bool {
        self.occupant.chooses_defence()
    }

    /// The reply and the time that it took, which may be up to `allowance`.
    pub(super) async fn ask(
        &mut self,
        prompt: &Prompt,
        allowance: Option<Duration>,
    ) -> Result<(Reply, Duration), Fault> {
        let link = match &mut self.occupant {
            Occupant::Link(link) => link,
            Occupant::House(bot) => return Ok(bot.decide(prompt)),
            Occupant::Model(model) => {
                let answered = consult(model, prompt).await;
                return answered.map_err(|error| Fault::new(FaultKind::Crash, error.to_string()));
            }
            Occupant::Hosted(_) => unreachable!("only a daemon has hosted bots"),
            Occupant::Absent(fault) => return Err(fault.clone()),
        };
        link.ask(prompt);
        loop {
            let time_left = match link.check_deadline(allowance) {
                PromptStatus::Open(left) => left,
                PromptStatus::Disconnected(fault) => return Err(fault),
                PromptStatus::TimedOut(waited) => {
                    let detail =
                        format!("no reply with this prompt's ids in {:.1} s", waited.as_secs_f64());
                    return Err(Fault::new(FaultKind::Timeout, detail));
                }
            };
            let Ok(mut input) = timeout(time_left, self.inbox.take()).await else { continue };
            if let Some(answer) = input.answer {
                return Ok((answer.reply, answer.charged));
            }
            if let Some((_, fault)) = input.forfeits.pop() {
                return Err(fault);
            }
            let has_reconnected = link.start(&self.start);
            if has_reconnected {
                link.ask_again(prompt);
            }
        }
    }

    pub(super) fn end(self, end: &GameEnd) {
        if let Occupant::Link(link) = self.occupant {
            link.end(end);
        }
    }
}

async fn consult(model: &mut ModelSeat, prompt: &Prompt) -> Result<(Reply, Duration)> {
    loop {
        match model.next(prompt) {
            (Next::Reply(reply), elapsed) => return Ok((reply, elapsed)),
            (Next::Question(question), _) => {
                let (exchange, _) = model.ask(prompt, question).await?;
                model.take_answer(prompt, &exchange);
            }
        }
    }
}
