//! Errors, and the exit status that each gives.

use std::process::ExitCode;

use anyhow::Result;

use super::output::eprint;
use crate::usage::UsageError;

/// An error may quote its input, of which a line keeps this many bytes at each end.
const KEPT_AT_EACH_END: usize = 500;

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
    causes.extend(crate::store::setup_remedy(&error).map(String::from));
    let message = causes.join(": ");
    eprint(format!("error: {}", Vec::from_iter(message.lines().map(shortened)).join("\n")));
    ExitCode::from(if error.is::<UsageError>() { 2 } else { 1 })
}

fn shortened(line: &str) -> String {
    if line.len() <= 2 * KEPT_AT_EACH_END {
        return line.into();
    }
    let start = &line[..line.floor_char_boundary(KEPT_AT_EACH_END)];
    let end = &line[line.ceil_char_boundary(line.len() - KEPT_AT_EACH_END)..];
    format!("{start}…{end}")
}
