//! Building a stranger's bot and trying it, as `submit`, `--bots` and `check --bots` all do.

use anyhow::{Error, Result};

use super::check::{CaseReport, CaseResult, run_cases};
use super::single_bot::SingleBot;
use crate::process::Installation;
use crate::process::sandbox::Sandbox;
use crate::seat::StartError;
use crate::spec::{BotSettings, FormatSettings, Settings};

/// Of a build's output, and of a bot's, a log keeps this much of the end.
const MAX_LOG_PART_BYTES: usize = 32 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Trial {
    /// It need only be built.
    Build,
    /// It must say hello.
    Start,
    /// It must pass every case of `arbiter check`.
    Check,
}

pub(crate) struct Verdict {
    /// As it is after its build.
    pub bot: BotSettings,
    /// `None` if it passed.
    pub failure: Option<String>,
    pub log: String,
}

/// Builds and tries one of the `settings`' bots, which must not see the others. An error is the
/// machine's, and says nothing of the bot.
pub(crate) async fn examine(
    settings: &Settings,
    bot: BotSettings,
    trial: Trial,
) -> Result<Verdict> {
    let installation = Installation::now();
    let verdict = build_and_try(settings, bot, trial).await?;
    if verdict.failure.is_some() {
        // A verdict stands only if the machine has been in order, and can still make a sandbox.
        installation.check_unchanged()?;
        Sandbox::for_bots(settings, None)?;
    }
    Ok(verdict)
}

async fn build_and_try(settings: &Settings, bot: BotSettings, trial: Trial) -> Result<Verdict> {
    let sandbox = Sandbox::for_bots(settings, None)?.filter(|sandbox| sandbox.covers(&bot));
    let building = tokio::task::spawn_blocking(move || {
        let (mut bot, mut output) = (bot, String::new());
        let built = bot.prepare(sandbox.as_ref(), &mut output);
        (bot, built, output)
    });
    let (bot, built, output) = building.await?;
    let mut log = end_of(&output).to_owned();
    if let Err(error) = built {
        return Ok(Verdict { failure: Some(without_name(&error)), bot, log });
    }
    if trial == Trial::Build {
        return Ok(Verdict { failure: None, bot, log });
    }

    let single = SingleBot::of_built(alone(settings, &bot), None, false).await?;
    let tried = match trial {
        Trial::Build | Trial::Start => single.start().await.map(|_| Vec::new()),
        Trial::Check => run_cases(&single, |_, _| {}).await,
    };
    let printed = single.close().await;
    let failure = match tried {
        Ok(cases) => {
            log.extend(cases.iter().map(describe));
            let mut failures = cases.iter().filter_map(|case| Some((case.name, case.failure()?)));
            failures.next().map(|(case, failure)| {
                format!("it failed the check \"{case}\": {}", failure.reason)
            })
        }
        Err(error) if error.downcast_ref().is_some_and(|it: &StartError| !it.is_bots_fault) => {
            return Err(error);
        }
        Err(error) if error.is::<StartError>() => {
            Some(format!("it could not be started: {}", without_name(&error)))
        }
        Err(error) => Some(format!("{error:#}")),
    };
    if !printed.is_empty() {
        log += &format!("The bot printed:\n{}", end_of(&printed));
    }
    Ok(Verdict { bot, failure, log })
}

/// Settings for this bot by itself. The others' folders stay hidden from it.
fn alone(settings: &Settings, bot: &BotSettings) -> Settings {
    let mut alone =
        Settings { format: FormatSettings::Single, bots: vec![bot.clone()], ..settings.clone() };
    if let Some(policy) = &mut alone.launching.sandbox {
        let others = settings
            .bots
            .iter()
            .filter_map(BotSettings::home)
            .filter(|&home| Some(home) != bot.home());
        policy.hidden.extend(others.map(Into::into));
    }
    alone.launching.processes = 1;
    alone
}

/// The outermost cause only says which bot it is.
fn without_name(error: &Error) -> String {
    error.chain().skip(1).map(ToString::to_string).collect::<Vec<_>>().join(": ")
}

fn describe(case: &CaseReport) -> String {
    match &case.result {
        CaseResult::Passed => format!("ok    {}\n", case.name),
        CaseResult::Skipped(reason) => format!("skip  {}: {reason}\n", case.name),
        CaseResult::Failed(failure) => format!("FAIL  {}: {}\n", case.name, failure.reason),
    }
}

fn end_of(text: &str) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(MAX_LOG_PART_BYTES))..]
}
