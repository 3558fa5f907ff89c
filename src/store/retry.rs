//! Waiting for a server that is restarting or out of reach.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Error, Result, anyhow};
use tokio::time::{sleep, timeout};

/// How long an outage may last before the work that needs the server fails.
const MAX_OUTAGE: Duration = Duration::from_secs(300);
/// A connection that is cut may say nothing at all.
const ATTEMPT_TIMEOUT: Duration = Duration::from_secs(20);
const MIN_BACKOFF: Duration = Duration::from_millis(50);
const MAX_BACKOFF: Duration = Duration::from_secs(1);

/// Shared by all who use one server, so that an outage is reported once.
#[derive(Debug)]
pub(super) struct Retrier {
    server: String,
    is_down: AtomicBool,
}

impl Retrier {
    pub(super) fn new(server: impl ToString) -> Self {
        Self { server: server.to_string(), is_down: AtomicBool::new(false) }
    }

    /// Repeats `work` while it fails with an error that `is_transient`. A try that failed may still have
    /// had its effect.
    pub(super) async fn retry<T, F: Future<Output = Result<T>>>(
        &self,
        is_transient: fn(&Error) -> bool,
        mut work: impl FnMut() -> F,
    ) -> Result<T> {
        let server = &self.server;
        let mut waited = Duration::ZERO;
        let mut pause = MIN_BACKOFF;
        loop {
            let started = tokio::time::Instant::now();
            let error = match timeout(ATTEMPT_TIMEOUT, work()).await {
                Ok(Ok(done)) => {
                    if self.is_down.swap(false, Ordering::Relaxed) {
                        tracing::info!("{server} answers again");
                    }
                    return Ok(done);
                }
                Ok(Err(error)) if is_transient(&error) => error,
                Ok(Err(error)) => return Err(error),
                Err(_) => anyhow!("no answer in {} s", ATTEMPT_TIMEOUT.as_secs()),
            };
            // Time in which this process was suspended says nothing of the server.
            waited += started.elapsed().min(ATTEMPT_TIMEOUT) + pause;
            let minutes = MAX_OUTAGE.as_secs() / 60;
            if waited > MAX_OUTAGE {
                return Err(error.context(format!("{server} has failed for {minutes} minutes")));
            }
            if !self.is_down.swap(true, Ordering::Relaxed) {
                tracing::warn!("{server}: {error}; trying again for up to {minutes} minutes");
            }
            sleep(pause).await;
            pause = MAX_BACKOFF.min(pause * 2);
        }
    }
}
