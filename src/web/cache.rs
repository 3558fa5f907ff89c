//! Answers that take a pass over all of a tournament's games, kept until they are out of date.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use axum::body::Bytes;
use tokio::sync::Mutex;

use crate::store::TournamentId;

/// However many people watch, working an answer out takes at most about a fifth of a core.
const REST_FACTOR: u32 = 4;
/// An answer that nobody has asked for in this long is let go.
const KEPT_FOR: Duration = Duration::from_secs(3600);

#[derive(Default)]
pub(super) struct Cache(Mutex<HashMap<TournamentId, (Instant, Place)>>);

type Place = Arc<Mutex<Option<Kept>>>;

struct Kept {
    version: Version,
    good_until: Instant,
    body: Bytes,
}

/// How many games have been played, how many bots entered, and how many withdrawn.
pub(super) type Version = (u32, usize, usize);

impl Cache {
    async fn place(&self, id: TournamentId) -> Place {
        let (mut places, now) = (self.0.lock().await, Instant::now());
        places.retain(|_, (asked, _)| now.saturating_duration_since(*asked) < KEPT_FOR);
        let (asked, place) = places.entry(id).or_insert_with(|| (now, Place::default()));
        *asked = now;
        place.clone()
    }

    pub(super) async fn get(
        &self,
        id: TournamentId,
        version: Version,
        work_out: impl Future<Output = Result<Vec<u8>>> + Send + 'static,
    ) -> Result<Bytes> {
        let (mut place, begun) = (self.place(id).await.lock_owned().await, Instant::now());
        if let Some(kept) = &*place
            && (kept.version == version || begun < kept.good_until)
        {
            return Ok(kept.body.clone());
        }
        // On a task of its own, so that a caller who hangs up neither wastes it nor skips the rest.
        let working = tokio::spawn(async move {
            let body = Bytes::from(work_out.await?);
            let good_until = Instant::now() + begun.elapsed() * REST_FACTOR;
            *place = Some(Kept { version, good_until, body: body.clone() });
            Ok(body)
        });
        working.await?
    }
}
