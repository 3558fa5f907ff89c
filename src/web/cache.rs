//! Answers that take a pass over all of a tournament's games, kept until they are out of date.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use axum::body::Bytes;
use tokio::sync::Mutex;

/// However many people watch, working an answer out takes at most about a fifth of a core.
const REUSE_FACTOR: u32 = 4;
/// An answer that nobody has asked for in this long is let go.
const EXPIRY: Duration = Duration::from_secs(3600);

pub(super) struct Cache<Key>(Mutex<HashMap<Key, (Instant, Slot)>>);

type Slot = Arc<Mutex<Option<Cached>>>;

struct Cached {
    version: Version,
    good_until: Instant,
    body: Bytes,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Version {
    /// The games played, the bots entered, and the bots withdrawn plus the games voided.
    pub counts: (u32, usize, usize),
    /// A hash of what the organiser has said of the teams. A change to that shows at once.
    pub teams: u64,
}

impl<Key: Eq + Hash> Cache<Key> {
    pub(super) fn new() -> Self {
        Self(Mutex::default())
    }

    async fn slot(&self, key: Key) -> Slot {
        let mut slots = self.0.lock().await;
        let now = Instant::now();
        slots.retain(|_, (asked, _)| now.saturating_duration_since(*asked) < EXPIRY);
        let (asked, slot) = slots.entry(key).or_insert_with(|| (now, Slot::default()));
        *asked = now;
        slot.clone()
    }

    pub(super) async fn get(
        &self,
        key: Key,
        version: Version,
        compute: impl Future<Output = Result<Vec<u8>>> + Send + 'static,
    ) -> Result<Bytes> {
        let mut slot = self.slot(key).await.lock_owned().await;
        let started = Instant::now();
        if let Some(cached) = &*slot
            && cached.version.teams == version.teams
            && (cached.version == version || started < cached.good_until)
        {
            return Ok(cached.body.clone());
        }
        // On a task of its own, so that a caller who hangs up neither wastes it nor starts it again.
        let working = tokio::spawn(async move {
            let body = Bytes::from(compute.await?);
            let good_until = Instant::now() + started.elapsed() * REUSE_FACTOR;
            *slot = Some(Cached { version, good_until, body: body.clone() });
            Ok(body)
        });
        working.await?
    }
}
