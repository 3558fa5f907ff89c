//! `arbiter check`: does a bot answer every kind of prompt with a legal order?

mod cases;

use anyhow::{Context, Result, ensure};
use futures_util::future::join_all;
use serde::Serialize;

use cases::{CASES, Case, Scene};

use super::flags::{BOT_HELP, SingleBotFlags};
use super::output::{print, print_json};
use super::position;
use crate::bots::Roster;
use crate::client::{FaultKind, Prompt, TimeControl};
use crate::replay::words::{Narrator, counted};
use crate::risk::Phase;
use crate::run::{SingleBot, SingleBotRun, signals};

/// In the last case, this many games are offered at once.
const SIDE_BY_SIDE: u32 = 4;

const ABOUT: &str = "\
For a rare decision, house bots play until it comes up, and the bot takes over that seat: its first
prompt then has all the events so far. The positions are the same every time.

Example:
  arbiter check mybot";

#[derive(clap::Args)]
#[command(after_help = format!("{BOT_HELP}\n\n{ABOUT}"))]
pub(super) struct Args {
    #[command(flatten)]
    bot: SingleBotFlags,
    /// Seconds in the bank, and added each turn, or `none`
    #[arg(long, value_name = "BANK+INCREMENT", default_value = "20+1")]
    time: String,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Finding {
    case: &'static str,
    /// passed, failed or skipped.
    result: &'static str,
    decisions: u32,
    reason: Option<String>,
    order: Option<String>,
    position: Option<String>,
    #[serde(skip)]
    timed_out: bool,
}

pub(super) async fn run(Args { bot, time, json }: Args) -> Result<()> {
    let solo = SingleBot::open(bot.options(&time)).await?;
    let examined = signals::interruption()?.run_until_cancelled(examine(&solo, json)).await;
    solo.host.close().await;
    let findings = examined.context("interrupted")??;

    let count = |result| findings.iter().filter(|finding| finding.result == result).count();
    let (name, passed, failed) = (&solo.settings.bots[0].name, count("passed"), count("failed"));
    if json {
        print_json(
            &serde_json::json!({ "bot": name, "passed": passed, "failed": failed, "cases": findings }),
        )?;
    } else if failed == 0 {
        print(format!("\n{name} passed all {passed} cases."))?;
    }
    ensure!(failed == 0, "{name} failed {failed} of {} cases", passed + failed);
    Ok(())
}

async fn examine(solo: &SingleBot, quietly: bool) -> Result<Vec<Finding>> {
    let roster = solo.start().await?;
    let examiner = Examiner { solo, roster, time_control: solo.settings.time_control()? };
    let mut findings: Vec<Finding> = Vec::new();
    for (index, case) in CASES.iter().enumerate() {
        let games = if index + 1 == CASES.len() { SIDE_BY_SIDE } else { 1 };
        // Each timeout takes a whole clock, and a third would tell nothing new.
        let finding = if findings.iter().filter(|finding| finding.timed_out).count() >= 2 {
            Finding::skipped(case, "the bot has timed out twice")
        } else {
            let sittings = join_all((0..games).map(|nth| examiner.sit(case, nth))).await;
            let sittings = sittings.into_iter().collect::<Result<Vec<_>>>()?;
            let decisions = sittings.iter().map(|finding| finding.decisions).sum();
            let worst = sittings.into_iter().max_by_key(|finding| finding.result == "failed");
            Finding { decisions, ..worst.context("a case has a game")? }
        };
        if !quietly {
            // A closed pipe must not turn a failed check into a quiet exit.
            let _ = print(finding.account(&findings));
        }
        findings.push(finding);
    }
    Ok(findings)
}

struct Examiner<'a> {
    solo: &'a SingleBot,
    roster: Roster,
    time_control: Option<TimeControl>,
}

impl Examiner<'_> {
    async fn sit(&self, case: &Case, nth: u32) -> Result<Finding> {
        let mut scene = Scene::of(case, nth, self.time_control)?;
        let mut interview = SingleBotRun::begin(self.solo, &self.roster, scene.start()).await?;
        let finding = if interview.chooses_defence() {
            scene.let_bot_defend();
            play(case, &mut scene, &mut interview).await
        } else if scene.next_prompt().is_some_and(|prompt| prompt.view.phase == Some(Phase::Defend))
        {
            Finding::skipped(case, "the bot does not ask to choose its dice")
        } else {
            play(case, &mut scene, &mut interview).await
        };
        interview.end(&scene.end());
        Ok(finding)
    }
}

async fn play(case: &Case, scene: &mut Scene, interview: &mut SingleBotRun) -> Finding {
    let mut decisions = 0;
    while let Some(prompt) = scene.next_prompt() {
        let failure = |reason: String| Finding::failed(case, decisions, &prompt, reason);
        let (reply, elapsed) = match interview.ask(&prompt, scene.allowance()).await {
            Ok(answer) => answer,
            Err(fault) => {
                let timed_out = fault.kind == FaultKind::Timeout;
                return Finding {
                    timed_out,
                    ..failure(format!("{}: {}", fault.kind, fault.detail))
                };
            }
        };
        let order = reply.order().map(|order| Narrator::anonymous(&prompt.view.game).order(order));
        if let Err(reason) = scene.answer(reply, elapsed) {
            return Finding { order, ..failure(reason) };
        }
        decisions += 1;
    }
    Finding { result: "passed", decisions, reason: None, ..Finding::skipped(case, "") }
}

impl Finding {
    fn skipped(case: &Case, reason: &str) -> Self {
        let reason = Some(reason.into());
        Self {
            case: case.name,
            result: "skipped",
            decisions: 0,
            reason,
            order: None,
            position: None,
            timed_out: false,
        }
    }

    fn failed(case: &Case, decisions: u32, prompt: &Prompt, reason: String) -> Self {
        let position = Some(position::block(&position::describe(prompt)));
        Self { result: "failed", decisions, position, ..Self::skipped(case, &reason) }
    }

    /// A reason that was given before is not illustrated again.
    fn account(&self, earlier: &[Finding]) -> String {
        let (case, reason) = (self.case, self.reason.clone().unwrap_or_default());
        match &self.position {
            None if self.result == "passed" => {
                format!("ok    {case} ({})", counted(self.decisions, "decision", "decisions"))
            }
            None => format!("skip  {case}: {reason}"),
            Some(_) if earlier.iter().any(|finding| finding.reason == self.reason) => {
                format!("FAIL  {case}: {reason}")
            }
            Some(position) => {
                let order = self.order.iter().map(|order| ("order".into(), order.clone()));
                let verdict: Vec<_> = order.chain([("reason".into(), reason)]).collect();
                format!("FAIL  {case}\n{position}{}", position::block(&verdict))
            }
        }
    }
}
