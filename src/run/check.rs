//! Checking that a bot answers every kind of prompt with a legal order.

use anyhow::{Context, Result};
use arbiter_referee::{Fault, FaultKind};
use arbiter_risk::bot::{Prompt, Reply};
use arbiter_risk::check::{CASES, Case, CaseGame};
use arbiter_risk::risk::Phase;
use arbiter_risk::text::{Narrator, describe_prompt};
use futures_util::future::join_all;

use super::signals;
use super::single_bot::SingleBot;
use crate::seat::{Roster, Sitting};
use crate::spec::RunOptions;

/// Each timeout takes a whole clock, and a third would tell nothing new.
const MAX_TIMEOUTS: usize = 2;

pub(crate) struct CheckReport {
    pub bot: String,
    pub cases: Vec<CaseReport>,
}

pub(crate) struct CaseReport {
    pub name: &'static str,
    pub decisions: u32,
    pub result: CaseResult,
}

pub(crate) enum CaseResult {
    Passed,
    Skipped(&'static str),
    Failed(CaseFailure),
}

pub(crate) struct CaseFailure {
    pub reason: String,
    /// Lines of a label and a description.
    pub position: Vec<(String, String)>,
    /// In words, if the bot gave one.
    pub order: Option<String>,
    timed_out: bool,
}

impl CaseReport {
    pub(crate) fn failure(&self) -> Option<&CaseFailure> {
        match &self.result {
            CaseResult::Failed(failure) => Some(failure),
            CaseResult::Passed | CaseResult::Skipped(_) => None,
        }
    }
}

/// Puts the one bot of `options` through every case. As each ends, `on_case` is given its report
/// and the earlier ones.
pub(crate) async fn check_bot(
    options: RunOptions,
    on_case: impl Fn(&CaseReport, &[CaseReport]),
) -> Result<CheckReport> {
    let bot = SingleBot::open(options).await?;
    let checked = signals::interruption()?.run_until_cancelled(run_cases(&bot, on_case)).await;
    let name = bot.settings().name.clone();
    bot.close().await;
    let cases = checked.context("interrupted")??;
    Ok(CheckReport { bot: name, cases })
}

pub(super) async fn run_cases(
    bot: &SingleBot,
    on_case: impl Fn(&CaseReport, &[CaseReport]),
) -> Result<Vec<CaseReport>> {
    let roster = bot.start().await?;
    let mut reports: Vec<CaseReport> = Vec::new();
    for case in &CASES {
        let failures = reports.iter().filter_map(CaseReport::failure);
        let report = if failures.filter(|failure| failure.timed_out).count() >= MAX_TIMEOUTS {
            skipped(case, "the bot has timed out twice")
        } else {
            run_case(bot, &roster, case).await?
        };
        // A spent budget or a failing provider says nothing of the bot.
        bot.lobby.ledger.check()?;
        on_case(&report, &reports);
        reports.push(report);
    }
    Ok(reports)
}

/// Plays the case's games at once. It fails if any of them does.
async fn run_case(bot: &SingleBot, roster: &Roster, case: &Case) -> Result<CaseReport> {
    let games = join_all((0..case.games).map(|nth| run_game(bot, roster, case, nth))).await;
    let games = games.into_iter().collect::<Result<Vec<_>>>()?;
    let decisions = games.iter().map(|game| game.decisions).sum();
    let worst = games.into_iter().max_by_key(|game| game.failure().is_some());
    Ok(CaseReport { decisions, ..worst.context("a case has a game")? })
}

async fn run_game(bot: &SingleBot, roster: &Roster, case: &Case, nth: u32) -> Result<CaseReport> {
    let mut game = CaseGame::of(case, nth, bot.lobby.settings.time);
    let mut sitting = Sitting::begin(roster, game.start().into(), None).await?;

    let report = if sitting.chooses_defence() {
        game.let_bot_defend();
        play(case, &mut game, &mut sitting).await
    } else if game.next_prompt().is_some_and(|it| it.view.phase == Some(Phase::Defend)) {
        skipped(case, "the bot does not ask to choose its dice")
    } else {
        play(case, &mut game, &mut sitting).await
    };
    sitting.end(&game.end().into());
    Ok(report)
}

async fn play(case: &Case, game: &mut CaseGame, sitting: &mut Sitting) -> CaseReport {
    let mut report = CaseReport { name: case.name, decisions: 0, result: CaseResult::Passed };
    while let Some(prompt) = game.next_prompt() {
        if let Err(failure) = decide(game, sitting, prompt).await {
            report.result = CaseResult::Failed(failure);
            break;
        }
        report.decisions += 1;
    }
    report
}

async fn decide(
    game: &mut CaseGame,
    sitting: &mut Sitting,
    prompt: Prompt,
) -> Result<(), CaseFailure> {
    let (reason, order, timed_out) = match sitting.ask((&prompt).into(), game.allowance()).await {
        Ok((reply, elapsed)) => {
            let reply = Reply::from(reply);
            let order = reply.order().cloned();
            let Err(reason) = game.answer(reply, elapsed) else { return Ok(()) };
            (reason, order, false)
        }
        Err(Fault { kind, detail }) => {
            (format!("{kind}: {detail}"), None, kind == FaultKind::Timeout)
        }
    };
    let order = order.map(|order| Narrator::anonymous(&prompt.view.game).order(&order));
    Err(CaseFailure { reason, position: describe_prompt(&prompt), order, timed_out })
}

fn skipped(case: &Case, reason: &'static str) -> CaseReport {
    CaseReport { name: case.name, decisions: 0, result: CaseResult::Skipped(reason) }
}
