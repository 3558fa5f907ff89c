//! `arbiter check`: does a bot answer every kind of prompt with a legal order?

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::flags::{BOT_HELP, SingleBotFlags};
use super::output::{print, print_json};
use super::position;
use crate::replay::words::{Narrator, counted};
use crate::run::{CaseFailure, CaseReport, CaseResult, CheckReport, check_bot};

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

pub(super) async fn run(Args { bot, time, json }: Args) -> Result<()> {
    let show = |case: &CaseReport, earlier: &[CaseReport]| {
        if !json {
            // A closed pipe must not turn a failed check into a quiet exit.
            let _ = print(describe(case, earlier));
        }
    };
    let report = check_bot(bot.options(&time), show).await;
    if json && let Err(error) = &report {
        let error = format!("{error:#}");
        print_json(&json!({ "bot": null, "passed": 0, "failed": 1, "cases": [], "error": error }))?;
    }
    let CheckReport { bot, cases } = report?;

    let passed = cases.iter().filter(|case| matches!(case.result, CaseResult::Passed)).count();
    let failed = cases.iter().filter_map(CaseReport::failure).count();
    if json {
        let cases: Vec<Value> = cases.iter().map(to_json).collect();
        print_json(&json!({ "bot": bot, "passed": passed, "failed": failed, "cases": cases }))?;
    } else if failed == 0 {
        print(format!("\n{bot} passed all {passed} cases."))?;
    }
    ensure!(failed == 0, "{bot} failed {failed} of {} cases", passed + failed);
    Ok(())
}

fn to_json(case: &CaseReport) -> Value {
    let (result, reason) = match &case.result {
        CaseResult::Passed => ("passed", None),
        CaseResult::Skipped(reason) => ("skipped", Some(*reason)),
        CaseResult::Failed(failure) => ("failed", Some(failure.reason.as_str())),
    };
    json!({
        "case": case.name,
        "result": result,
        "decisions": case.decisions,
        "reason": reason,
        "order": case.failure().and_then(order_in_words),
        "position": case.failure().map(position_in_words),
    })
}

fn describe(case: &CaseReport, earlier: &[CaseReport]) -> String {
    let name = case.name;
    let failure = match &case.result {
        CaseResult::Passed => {
            return format!("ok    {name} ({})", counted(case.decisions, "decision", "decisions"));
        }
        CaseResult::Skipped(reason) => return format!("skip  {name}: {reason}"),
        CaseResult::Failed(failure) => failure,
    };
    // A reason that was given before does not need a second example.
    if earlier.iter().filter_map(CaseReport::failure).any(|other| other.reason == failure.reason) {
        return format!("FAIL  {name}: {}", failure.reason);
    }
    let mut lines = Vec::from_iter(order_in_words(failure).map(|order| ("order".into(), order)));
    lines.push(("reason".into(), failure.reason.clone()));
    format!("FAIL  {name}\n{}{}", position_in_words(failure), position::block(&lines))
}

fn order_in_words(failure: &CaseFailure) -> Option<String> {
    let narrator = Narrator::anonymous(&failure.prompt.view.game);
    failure.order.as_ref().map(|order| narrator.order(order))
}

fn position_in_words(failure: &CaseFailure) -> String {
    position::block(&position::describe(&failure.prompt))
}
