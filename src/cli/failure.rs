//! Errors, and the exit status that each gives.

use std::process::ExitCode;

use anyhow::Result;

use super::output::without_control_characters;
use crate::usage::UsageError;

/// Whoever reads standard output has stopped, as `head` does.
#[derive(Debug, thiserror::Error)]
#[error("standard output is closed")]
pub(super) struct StdoutClosed;

pub(super) fn report(result: Result<()>) -> ExitCode {
    let Err(error) = result else { return ExitCode::SUCCESS };
    if error.is::<StdoutClosed>() {
        return ExitCode::SUCCESS;
    }
    // Some libraries repeat the cause in their own message.
    let mut causes: Vec<String> = error.chain().map(ToString::to_string).collect();
    causes.dedup_by(|cause, effect| effect.ends_with(cause.as_str()));
    causes.extend(super::limits::exhausted_limits(&error).map(String::from));
    super::output::eprint(format!("error: {}", without_control_characters(&causes.join(": "))));
    ExitCode::from(if error.is::<UsageError>() { 2 } else { 1 })
}
