//! The bots that the organiser has let in, and their tokens.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::Result;
use parking_lot::Mutex;
use tokio::sync::Semaphore;
use tonic::Status;

use super::rate::Rate;
use super::{Config, check_label, internal};
use crate::bots::service::Connector;
use crate::bots::{CloseReason, Link, LinkOptions, LinkRegistry};
use crate::config::check_name;
use crate::referee::{Fault, FaultKind};
use crate::store::{EntrantRow, Store};
use crate::token;
use crate::wire::pb::play_request::Kind;

/// The calls that one token may have open, those that a newer connection has replaced included.
pub(super) const OPEN_CALLS: usize = 8;
pub(super) const CALL_BURST: u32 = 100;
pub(super) const CALLS_PER_SECOND: u32 = 10;

type TokenHash = [u8; 32];

pub(super) struct Entrant {
    pub name: String,
    pub owner: String,
    /// The same through every change of token, so that tournaments can hold on to it.
    pub link: Arc<Link>,
    pub open_calls: Arc<Semaphore>,
    pub rate: Mutex<Rate>,
    /// Those that have a rating on the ladder.
    pub versions: Mutex<HashSet<String>>,
    /// The running tournaments that it is in.
    engagements: AtomicUsize,
    token_hash: Mutex<Option<TokenHash>>,
}

/// Keeps an entrant off the ladder, where it would never be free at the same time as the others
/// at a tournament's table.
pub(super) struct Engagement(pub Arc<Entrant>);

impl Drop for Engagement {
    fn drop(&mut self) {
        self.0.engagements.fetch_sub(1, Ordering::Relaxed);
    }
}

impl Entrant {
    pub(super) fn engage(self: Arc<Self>) -> Engagement {
        self.engagements.fetch_add(1, Ordering::Relaxed);
        Engagement(self)
    }

    pub(super) fn is_engaged(&self) -> bool {
        self.engagements.load(Ordering::Relaxed) > 0
    }

    pub(super) fn is_revoked(&self) -> bool {
        self.token_hash.lock().is_none()
    }

    /// The way in for a stream that came with this token, which may be revoked before its `Hello`.
    pub(super) fn connector(
        self: Arc<Self>,
        presented: TokenHash,
        max_versions: usize,
    ) -> Connector {
        Arc::new(move |first| {
            let token_hash = self.token_hash.lock();
            if *token_hash != Some(presented) {
                return Err(CloseReason::Revoked);
            }
            if let Some(Kind::Hello(hello)) = &first.kind {
                let versions = self.versions.lock();
                if versions.len() >= max_versions && !versions.contains(&hello.version) {
                    return Err(CloseReason::ProtocolError(format!(
                        "{} has {max_versions} versions on the ladder, which is the limit; use one \
                         of those, or ask the organiser to raise --max-versions",
                        self.name
                    )));
                }
            }
            self.link.connect(first)
        })
    }
}

pub(super) struct Entrants {
    store: Store,
    registry: Arc<LinkRegistry>,
    parallel: u32,
    grace: Duration,
    by_name: Mutex<BTreeMap<String, Arc<Entrant>>>,
    by_token: Mutex<HashMap<TokenHash, Arc<Entrant>>>,
    /// Held from a change in the store until it is made here too.
    changing: tokio::sync::Mutex<()>,
}

impl Entrants {
    pub(super) async fn load(
        store: &Store,
        registry: &Arc<LinkRegistry>,
        config: &Config,
    ) -> Result<Self> {
        let entrants = Self {
            store: store.clone(),
            registry: registry.clone(),
            parallel: config.parallel,
            grace: config.grace,
            by_name: Mutex::default(),
            by_token: Mutex::default(),
            changing: tokio::sync::Mutex::default(),
        };
        store.entrants().await?.into_iter().for_each(|row| entrants.insert(row));
        Ok(entrants)
    }

    fn insert(&self, EntrantRow { name, owner, token_hash }: EntrantRow) {
        let (parallel, grace) = (self.parallel, Some(self.grace));
        let options = LinkOptions { name: name.clone(), parallel, grace, host: None };
        let link = self.registry.link(options);
        link.start_ids_at_random();
        let entrant = Arc::new(Entrant {
            name: name.clone(),
            owner,
            link,
            open_calls: Arc::new(Semaphore::new(OPEN_CALLS)),
            rate: Mutex::new(Rate::new(CALL_BURST, CALLS_PER_SECOND)),
            versions: Mutex::default(),
            engagements: AtomicUsize::new(0),
            token_hash: Mutex::new(token_hash),
        });
        self.by_token.lock().extend(token_hash.map(|hash| (hash, entrant.clone())));
        self.by_name.lock().insert(name, entrant);
    }

    /// By name.
    pub(super) fn all(&self) -> Vec<Arc<Entrant>> {
        self.by_name.lock().values().cloned().collect()
    }

    pub(super) fn named(&self, name: &str) -> Result<Arc<Entrant>, Status> {
        self.by_name.lock().get(name).cloned().ok_or_else(|| {
            Status::not_found(format!("there is no entrant {name:?}; `arbiter admin add` adds one"))
        })
    }

    pub(super) fn holding(&self, token_hash: &TokenHash) -> Option<Arc<Entrant>> {
        self.by_token.lock().get(token_hash).cloned()
    }

    /// Returns the new entrant's token.
    pub(super) async fn add(&self, name: String, owner: String) -> Result<String, Status> {
        let owner = if owner.is_empty() { name.clone() } else { owner };
        let checked = check_label("a bot's", &name).and_then(|()| check_name("owner", &owner));
        checked.map_err(|error| Status::invalid_argument(error.to_string()))?;
        let _changing = self.changing.lock().await;
        if self.named(&name).is_ok() {
            return Err(Status::already_exists(format!(
                "there is an entrant {name:?} already; `arbiter admin token` gives it a new token"
            )));
        }
        let token = token::generate();
        let row = EntrantRow { name, owner, token_hash: Some(token::hash(&token)) };
        self.store.put_entrant(&row).await.map_err(internal)?;
        tracing::info!(bot = row.name, owner = row.owner, "entrant added");
        self.insert(row);
        Ok(token)
    }

    /// Revokes an entrant's token, and gives it `token` if there is one.
    pub(super) async fn set_token(&self, name: &str, token: Option<&str>) -> Result<(), Status> {
        let (entrant, token_hash) = (self.named(name)?, token.map(token::hash));
        let _changing = self.changing.lock().await;
        let row = EntrantRow { name: name.into(), owner: entrant.owner.clone(), token_hash };
        self.store.put_entrant(&row).await.map_err(internal)?;

        let (mut current, mut by_token) = (entrant.token_hash.lock(), self.by_token.lock());
        if let Some(old) = std::mem::replace(&mut *current, token_hash) {
            by_token.remove(&old);
        }
        by_token.extend(token_hash.map(|hash| (hash, entrant.clone())));
        let fault = Fault::new(FaultKind::Crash, "its token was revoked");
        entrant.link.disconnect(CloseReason::Revoked, Some(fault));
        tracing::info!(bot = name, replaced = token.is_some(), "token revoked");
        Ok(())
    }

    /// Tells every bot to dial again.
    pub(super) fn send_away(&self) {
        self.all()
            .iter()
            .for_each(|entrant| entrant.link.disconnect(CloseReason::Restarting, None));
    }
}
