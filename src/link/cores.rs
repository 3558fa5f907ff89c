//! Sharing this machine's cores among the launched bots that think.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;

use super::Link;
use crate::link::meter::Cpu;

/// How often a bot that is thinking is looked at.
pub(crate) const LOOK_INTERVAL: Duration = Duration::from_millis(25);

/// A launched bot's part in the machine.
#[derive(Debug, Default)]
pub(crate) struct CoreClaim {
    pub is_wanted: bool,
    pub core: Option<OwnedSemaphorePermit>,
    /// Wakes [`Link::share_cores`].
    pub changed: Arc<Notify>,
}

impl Link {
    /// What must run beside the bot's process. It gets the bot a core before each slow decision,
    /// in turn with the others, and takes the core back from a bot that sleeps.
    pub(crate) fn share_cores(
        &self,
        cores: &Arc<Semaphore>,
        cpu: Option<Cpu>,
    ) -> impl Future<Output = Infallible> {
        let changed = self.session.lock().run_here(cpu);
        async move {
            // The link outlasts its process for as long as its games go on, and they need the core.
            scopeguard::defer!(self.session.lock().give_up_core());
            loop {
                let wants_core = self.session.lock().wants_core();
                let is_playing = !self.session.lock().seats().is_empty();
                if wants_core {
                    let core = cores.clone().acquire_owned().await.ok();
                    let mut session = self.session.lock();
                    session.prepare(self.clock.now());
                    session.take_core(core, self.clock.now());
                } else if !is_playing {
                    changed.notified().await;
                } else if timeout(LOOK_INTERVAL, changed.notified()).await.is_err() {
                    self.session.lock().look_in(self.clock.now());
                }
            }
        }
    }
}
