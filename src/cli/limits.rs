//! Running out of processes, files or disk is an error that names the limit, never a crash.

use anyhow::Result;
use rustix::process::Signal;
use tokio::signal::unix::{SignalKind, signal};

use super::output::eprint;
use crate::process::shim::{EXHAUSTED, is_exhaustion};

/// How Tokio's panics begin when the system has no thread, or no socket, for it.
const TOKIO_PANICS: [&str; 2] = ["OS can't spawn worker thread", "failed to create UnixStream"];

/// Turns those panics into an error. Exiting on the spot loses nothing that was recorded.
pub(super) fn explain_panics() {
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        let message = panic.payload_as_str().unwrap_or_default();
        if TOKIO_PANICS.iter().any(|start| message.starts_with(start)) {
            eprint(format!("error: {message}: {EXHAUSTED}"));
            std::process::exit(1);
        }
        usual(panic);
    }));
}

/// With a handler, a file past `ulimit -f` is an error like a full disk, instead of death.
pub(super) fn survive_file_size_limit() -> Result<()> {
    drop(signal(SignalKind::from_raw(Signal::XFSZ.as_raw()))?);
    Ok(())
}

/// The limits to look at, if one of them is the cause of `error`.
pub(super) fn exhausted_limits(error: &anyhow::Error) -> Option<&'static str> {
    error.chain().filter_map(|cause| cause.downcast_ref()).any(is_exhaustion).then_some(EXHAUSTED)
}
