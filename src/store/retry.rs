//! Waiting for a server that is restarting or out of reach.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Error, Result, anyhow};
use tokio::time::{sleep, timeout};

/// How long an outage may last before the work that needs the server fails.
const LONGEST_OUTAGE: Duration = Duration::from_secs(300);
/// A connection that is cut may say nothing at all.
const LONGEST_TRY: Duration = Duration::from_secs(20);
const FIRST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(1);

/// Shared by all who use one server, so that an outage is reported once.
#[derive(Debug)]
pub(super) struct Retrier {
    server: String,
    is_down: AtomicBool,
}

impl Retrier {
    pub(super) fn with(server: impl ToString) -> Self {
        Self { server: server.to_string(), is_down: AtomicBool::new(false) }
    }

    /// Repeats `work` while it fails in a way that `may_pass`. A try that failed may still have
    /// had its effect.
    pub(super) async fn retry<T, F: Future<Output = Result<T>>>(
        &self,
        may_pass: fn(&Error) -> bool,
        mut work: impl FnMut() -> F,
    ) -> Result<T> {
        let (server, mut waited, mut pause) = (&self.server, Duration::ZERO, FIRST_PAUSE);
        loop {
            let begun = tokio::time::Instant::now();
            let error = match timeout(LONGEST_TRY, work()).await {
                Ok(Ok(done)) => {
                    if self.is_down.swap(false, Ordering::Relaxed) {
                        tracing::info!("{server} answers again");
                    }
                    return Ok(done);
                }
                Ok(Err(error)) if may_pass(&error) => error,
                Ok(Err(error)) => return Err(error),
                Err(_) => anyhow!("no answer in {} s", LONGEST_TRY.as_secs()),
            };
            // Time in which this process was suspended says nothing of the server.
            waited += begun.elapsed().min(LONGEST_TRY) + pause;
            let minutes = LONGEST_OUTAGE.as_secs() / 60;
            if waited > LONGEST_OUTAGE {
                return Err(error.context(format!("{server} has failed for {minutes} minutes")));
            }
            if !self.is_down.swap(true, Ordering::Relaxed) {
                tracing::warn!("{server}: {error}; trying again for up to {minutes} minutes");
            }
            sleep(pause).await;
            pause = LONGEST_PAUSE.min(pause * 2);
        }
    }
}
