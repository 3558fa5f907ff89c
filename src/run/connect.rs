//! `arbiter connect`: any bot on this machine, as an entrant of a daemon elsewhere.

use std::time::Duration;

use anyhow::Result;
use tokio::runtime::Handle;

use super::signals;
use super::single_bot::{SingleBot, SingleBotRun};
use crate::agents::Ledger;
use crate::bots::{Player, Roster};
use crate::client::{Bot, Client, GameEnd, GameStart, Prompt, Reply};
use crate::config::RunOptions;
use crate::store::EntryId;

/// The daemon's clock decides. This only keeps a bot that hangs from holding up its next game.
const CLOCK_MARGIN: Duration = Duration::from_secs(1);

/// Plays one game at a time, until the daemon has no more or the user interrupts.
pub(crate) async fn connect(
    options: RunOptions,
    client: Client,
    version: Option<String>,
) -> Result<()> {
    let bot = SingleBot::open(options).await?;
    let interrupted = signals::interruption()?;
    let played = async {
        let Some(roster) = interrupted.run_until_cancelled(bot.start()).await.transpose()? else {
            return Ok(());
        };
        let version = version.unwrap_or_else(|| bot.settings.bots[0].ladder_version());
        tracing::info!(
            "dialling in as version {version:?}; Ctrl-C leaves after the game under way"
        );
        let client = client.version(version).choose_defence(roster.chooses_defence(EntryId(0)));
        let leaver = client.clone();
        tokio::spawn(async move {
            interrupted.cancelled().await;
            tracing::info!("leaving; another Ctrl-C forfeits any game under way");
            leaver.leave();
        });
        let new_bot = |start: &GameStart| Relay::new(&bot, &roster, start, &client);
        client.play(new_bot).await?;
        anyhow::Ok(bot.host.ledger().check()?)
    };
    let played = played.await;
    bot.close().await;
    played
}

/// Passes one game's prompts on to the bot here.
struct Relay<'a> {
    run: Result<Option<SingleBotRun>>,
    client: &'a Client,
    ledger: &'a Ledger,
}

/// The client waits for its bot. Its connection has tasks of its own, and stays alive.
fn wait_for<T>(work: impl Future<Output = T>) -> T {
    tokio::task::block_in_place(|| Handle::current().block_on(work))
}

impl<'a> Relay<'a> {
    fn new(bot: &'a SingleBot, roster: &Roster, start: &GameStart, client: &'a Client) -> Self {
        Self { run: Self::begin(bot, roster, start).map(Some), client, ledger: bot.host.ledger() }
    }

    fn begin(bot: &SingleBot, roster: &Roster, start: &GameStart) -> Result<SingleBotRun> {
        // A knockout may give it several seats at one table, and they can't wait for one another.
        if let Some(Player::Launched(launched)) = roster.player(EntryId(0)) {
            launched.make_room(1)?;
        }
        wait_for(SingleBotRun::begin(bot, roster, start.clone()))
    }
}

impl Bot for Relay<'_> {
    fn decide(&mut self, prompt: &Prompt) -> Reply {
        let cause = match &mut self.run {
            Ok(Some(run)) => {
                match wait_for(run.ask(prompt, prompt.time_left.map(|left| left + CLOCK_MARGIN))) {
                    Ok((reply, _)) => return reply,
                    Err(fault) => format!("{}: {}", fault.kind, fault.detail),
                }
            }
            Ok(None) => "its game is over".into(),
            Err(error) => {
                // It would lose every game from here on.
                self.client.leave();
                format!("{error:#}")
            }
        };
        if self.ledger.check().is_err() {
            // Its model is asked no more, so it would lose every game from here on too.
            self.client.leave();
        }
        tracing::warn!("the bot resigns a game, after {cause}");
        Reply::resign().with_note(cause)
    }

    fn game_over(&mut self, end: &GameEnd) {
        if let Some(outcome) = &end.outcome {
            tracing::info!(
                "a game is over: place {} of {}",
                outcome.places[end.view.seat.index()],
                outcome.places.len()
            );
        }
        if let Ok(Some(run)) = std::mem::replace(&mut self.run, Ok(None)) {
            run.end(end);
        }
    }
}
