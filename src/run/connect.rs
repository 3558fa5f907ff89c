//! `arbiter connect`: any bot on this machine, as an entrant of a daemon elsewhere.

use std::time::Duration;

use anyhow::Result;
use tokio::runtime::Handle;

use super::signals;
use super::single_bot::SingleBot;
use crate::client::Client;
use crate::game::{End, Prompt, Relay, Reply, Start, play_at};
use crate::model::Ledger;
use crate::seat::{Roster, Sitting};
use crate::spec::RunOptions;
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
        let version = version.unwrap_or_else(|| bot.settings().ladder_version());
        tracing::info!(
            "dialling in as version {version:?}; Ctrl-C leaves after the game under way"
        );
        let client =
            client.version(version).choose_defence(roster.player(EntryId(0)).chooses_defence());
        let leaver = client.clone();
        tokio::spawn(async move {
            interrupted.cancelled().await;
            tracing::info!("leaving; another Ctrl-C forfeits any game under way");
            leaver.leave();
        });
        play_at(&client, |start| Passer::new(&roster, start, &client, Some(&bot.lobby.ledger)))
            .await?;
        anyhow::Ok(bot.lobby.ledger.check()?)
    };
    let played = played.await;
    bot.close().await;
    played
}

/// Passes one game's prompts on to the roster's one bot.
pub(super) struct Passer<'a> {
    sitting: Result<Option<Sitting>>,
    client: &'a Client,
    ledger: Option<&'a Ledger>,
}

/// The client waits for its bot. Its connection has tasks of its own, and stays alive.
fn wait_for<T>(work: impl Future<Output = T>) -> T {
    tokio::task::block_in_place(|| Handle::current().block_on(work))
}

impl<'a> Passer<'a> {
    pub(super) fn new(
        roster: &Roster,
        start: Start,
        client: &'a Client,
        ledger: Option<&'a Ledger>,
    ) -> Self {
        // A knockout may give it several seats at one table, and they can't wait for one another.
        let has_room = roster.player(EntryId(0)).make_room(1);
        let sitting = has_room.and_then(|()| wait_for(Sitting::begin(roster, start, None)));
        Self { sitting: sitting.map(Some), client, ledger }
    }
}

impl Relay for Passer<'_> {
    fn decide(&mut self, prompt: Prompt) -> Reply {
        let cause = match &mut self.sitting {
            Ok(Some(sitting)) => {
                let allowance = prompt.time_left().map(|left| left + CLOCK_MARGIN);
                match wait_for(sitting.ask(prompt, allowance)) {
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
        if self.ledger.is_some_and(|ledger| ledger.check().is_err()) {
            // Its model is asked no more, so it would lose every game from here on too.
            self.client.leave();
        }
        tracing::warn!("the bot resigns a game, after {cause}");
        Reply::resign(cause)
    }

    fn game_over(&mut self, end: &End) {
        if let Some((place, seats)) = end.place() {
            tracing::info!("a game is over: place {place} of {seats}");
        }
        if let Ok(Some(sitting)) = std::mem::replace(&mut self.sitting, Ok(None)) {
            sitting.end(end);
        }
    }
}
