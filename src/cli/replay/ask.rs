//! `arbiter replay ask`: one recorded decision, put to a bot again.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail};
use serde_json::json;
use tokio::signal::unix::{SignalKind, signal};

use super::read;
use crate::bots::{LinkOptions, Player, Roster};
use crate::cli::flags::{BOT_HELP, SingleBotFlags};
use crate::cli::output::{duration, print, print_json, tell};
use crate::cli::position;
use crate::client::{GameEnd, GameStart, Prompt, Reply};
use crate::referee::Choice;
use crate::replay::words::Narrator;
use crate::replay::{Playback, Replay};
use crate::risk::{Order, Phase, State};
use crate::run::{SingleBot, SingleBotRun, signals};
use crate::usage::usage;
use crate::wire::{Encode, pb};

const ABOUT: &str = "\
The bot first gets that seat's earlier prompts, so that it remembers what it would have; its answers to
those change nothing. $ARBITER_DECISION_ID has the decision_id of the one in question, for a breakpoint.
To debug from an editor, give `remote` as the bot.

Examples:
  arbiter replay ask 000017.replay --decision 212 mybot
  arbiter replay ask 000017.replay --decision 212 --debug 'python3 -m pdb bot.py'";

#[derive(clap::Args)]
#[command(after_help = format!("{BOT_HELP}\n\n{ABOUT}"))]
pub(in crate::cli) struct Args {
    /// A replay file
    file: PathBuf,
    /// Which decision of the game, from 1, as `replay show` and the viewer count them
    #[arg(long, value_name = "N")]
    decision: u32,
    #[command(flatten)]
    bot: SingleBotFlags,
    /// Give the bot's command this terminal, so that it can be a debugger
    #[arg(long)]
    debug: bool,
    /// Leave out the earlier prompts
    #[arg(long)]
    alone: bool,
    /// Print the answer as JSON
    #[arg(long)]
    json: bool,
}

/// A recorded decision.
struct Question {
    start: GameStart,
    earlier: Vec<Prompt>,
    prompt: Prompt,
    state: State,
    /// `None` if the seat forfeited instead.
    recorded: Option<Order>,
}

pub(super) async fn run(Args { file, decision, bot, debug, alone, json }: Args) -> Result<()> {
    let replay = read(&file)?;
    let mut question = Question::find(&replay, decision)?;
    if alone {
        question.earlier.clear();
    }
    let mut solo = SingleBot::open(bot.options("none")).await?;
    solo.settings.bots[0]
        .set_env("ARBITER_DECISION_ID".into(), question.prompt.decision_id.to_string())?;
    let asked = if debug {
        ask_in_terminal(&solo, &question).await
    } else {
        let asking = async { question.put(&solo, &solo.start().await?).await };
        signals::interruption()?
            .run_until_cancelled(asking)
            .await
            .unwrap_or_else(|| Err(anyhow!("interrupted")))
    };
    solo.host.close().await;
    let (reply, seconds) = asked?;

    let rejection = match &reply.choice {
        Choice::Order(order) => {
            question.state.clone().apply(order, &mut replay.key.chance(), &mut Vec::new()).err()
        }
        Choice::Malformed(rejection) => Some(rejection.clone()),
        Choice::Resign => None,
    };
    let (order, recorded) = (reply.order(), question.recorded.as_ref());
    if json {
        return print_json(&json!({
            "decision": decision,
            "seat": question.start.seat.0,
            "order": order.map(Encode::to_message::<pb::risk::Order>),
            "recorded": recorded.map(Encode::to_message::<pb::risk::Order>),
            "same": order.is_some() && order == recorded,
            "rejection": rejection.map(|rejection| rejection.message),
            "note": reply.note,
            "seconds": seconds,
        }));
    }
    let narrator = Narrator::anonymous(&replay.game);
    let mut lines = position::describe(&question.prompt);
    let sameness = if order.is_some() && order == recorded { "the same, " } else { "" };
    let answer = order.map_or("no order".into(), |order| narrator.order(order));
    lines.push((
        "recorded".into(),
        recorded.map_or("it forfeited".into(), |order| narrator.order(order)),
    ));
    lines.push(("now".into(), format!("{answer} ({sameness}in {})", duration(seconds))));
    lines.extend(rejection.map(|rejection| ("illegal".into(), rejection.message)));
    lines.extend((!reply.note.is_empty()).then(|| ("note".into(), reply.note.clone())));
    print(format!("Decision {decision} of game {}\n{}", replay.number, position::block(&lines)))
}

impl Question {
    fn find(replay: &Replay, decision: u32) -> Result<Self> {
        let (mut playback, mut prompts) = (Playback::new(replay)?, Vec::<Prompt>::new());
        loop {
            if let Some(mut prompt) = playback.prompt().cloned() {
                prompt.time_left = None;
                let seat = prompt.view.seat;
                if playback.state().decisions() + 1 == decision {
                    let mut start = playback.start(seat);
                    start.time_control = None;
                    let state = playback.state().clone();
                    // Another seat's forfeit may come between the prompt and its answer.
                    let mut recorded = None;
                    while recorded.is_none()
                        && playback.prompt().is_some_and(|open| open.view.seat == seat)
                    {
                        recorded =
                            playback.advance()?.and_then(|step| step.action.order().cloned());
                    }
                    prompts.retain(|earlier| earlier.view.seat == seat);
                    prompts.dedup_by_key(|earlier| earlier.decision_id);
                    return Ok(Self { start, earlier: prompts, prompt, state, recorded });
                }
                prompts.push(prompt);
            }
            if playback.advance()?.is_none() {
                let last = replay.result.decisions;
                return Err(usage(format!(
                    "no bot was asked for decision {decision}; the game has decisions 1 to {last}"
                )));
            }
        }
    }

    /// The bot's reply, and the seconds that it took.
    async fn put(&self, solo: &SingleBot, roster: &Roster) -> Result<(Reply, f64)> {
        let mut interview = SingleBotRun::begin(solo, roster, self.start.clone()).await?;
        let failed = |prompt: &Prompt, detail| {
            anyhow!("the bot failed at decision_id {}: {detail}", prompt.decision_id)
        };
        let mut unheard = Vec::new();
        for prompt in &self.earlier {
            unheard.extend_from_slice(&prompt.events);
            if prompt.view.phase != Some(Phase::Defend) || interview.chooses_defence() {
                let mut prompt = prompt.clone();
                prompt.events = std::mem::take(&mut unheard);
                let (reply, _) = interview
                    .ask(&prompt, None)
                    .await
                    .map_err(|fault| failed(&prompt, fault.detail))?;
                if reply.choice == Choice::Resign {
                    return Err(failed(
                        &prompt,
                        format!("it resigned; try --alone. {}", reply.note),
                    ));
                }
            }
        }
        unheard.extend_from_slice(&self.prompt.events);
        let mut prompt = self.prompt.clone();
        prompt.events = unheard;
        let (reply, took) =
            interview.ask(&prompt, None).await.map_err(|fault| failed(&prompt, fault.detail))?;
        interview.end(&GameEnd::abandoned(prompt.view));
        Ok((reply, took.as_secs_f64()))
    }
}

/// Runs the command in the foreground, with no shim and no limit on its start.
async fn ask_in_terminal(solo: &SingleBot, question: &Question) -> Result<(Reply, f64)> {
    let (bot, launcher) = (&solo.settings.bots[0], &solo.host.port()?.launcher);
    let Some(command) = bot.command(&launcher.shim).filter(|command| !command.stdio) else {
        return Err(usage("--debug needs a command or folder that speaks gRPC"));
    };
    // Ctrl-C is the debugger's now.
    let _ignored = signal(SignalKind::interrupt())?;
    let options = LinkOptions {
        name: bot.name.clone(),
        parallel: 1,
        grace: Some(launcher.startup),
        host: None,
    };
    let (token, link) = solo.host.registry().issue(options);
    let mut process = tokio::process::Command::new(command.program().map_err(usage)?);
    process.args(&command.words[1..]).current_dir(&command.folder).kill_on_drop(true);
    launcher.set_environment(process.as_std_mut(), &command, &token);
    tell(format!("The decision in question has decision_id {}.", question.prompt.decision_id));
    let mut child = process.spawn().context("cannot run the bot")?;

    let roster = Roster::new(vec![(bot.name.clone(), Player::Remote(vec![link.clone()]))]);
    let asking = async {
        link.wait_for_hello().await.map_err(|fault| anyhow!(fault.detail))?;
        question.put(solo, &roster).await
    };
    let asked = tokio::select! {
        asked = asking => asked,
        status = child.wait() => bail!("the bot ended before it answered ({})", status?),
    };
    link.dismiss();
    child.wait().await?;
    asked
}
