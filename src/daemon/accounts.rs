//! Entrants' accounts: their tokens, and the limits on their calls.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use parking_lot::Mutex;
use tokio::sync::Semaphore;
use tonic::Status;

use super::rate_limit::RateLimit;
use super::{Config, check_label, internal};
use crate::bots::service::Connector;
use crate::bots::{CloseReason, LinkOptions, LinkRegistry};
use crate::config::check_name;
use crate::referee::{Fault, FaultKind};
use crate::run::{Entrant, Entrants};
use crate::store::{EntrantRow, Store};
use crate::token::{self, TokenHash};
use crate::wire::pb::play_request::Kind;

/// The calls that one token may have open, those that a newer connection has replaced included.
pub(super) const MAX_OPEN_CALLS: usize = 8;
const CALL_BURST: u32 = 100;
pub(super) const CALLS_PER_SECOND: u32 = 10;

pub(super) struct Account {
    pub entrant: Arc<Entrant>,
    pub open_calls: Arc<Semaphore>,
    pub rate: Mutex<RateLimit>,
    /// `None` once it is revoked.
    token_hash: Mutex<Option<TokenHash>>,
}

impl Account {
    pub(super) fn is_revoked(&self) -> bool {
        self.token_hash.lock().is_none()
    }

    /// For a stream that came with this token, which may be revoked before its `Hello`.
    pub(super) fn connector(
        self: Arc<Self>,
        presented: TokenHash,
        max_versions: usize,
    ) -> Connector {
        Arc::new(move |first| {
            // Held until the stream is connected, so that a revocation cannot come in between.
            let token_hash = self.token_hash.lock();
            if *token_hash != Some(presented) {
                return Err(CloseReason::Revoked);
            }
            if let Some(Kind::Hello(hello)) = &first.kind {
                let versions = self.entrant.versions.lock();
                if versions.len() >= max_versions && !versions.contains(&hello.version) {
                    return Err(CloseReason::ProtocolError(format!(
                        "{} has {max_versions} versions on the ladder, which is the limit; use one \
                         of those, or ask the organiser to raise --max-versions",
                        self.entrant.name
                    )));
                }
            }
            self.entrant.link.connect(first)
        })
    }
}

pub(super) struct Accounts {
    pub entrants: Entrants,
    store: Store,
    registry: Arc<LinkRegistry>,
    parallel: u32,
    grace: Duration,
    by_name: Mutex<BTreeMap<String, Arc<Account>>>,
    by_token: Mutex<HashMap<TokenHash, Arc<Account>>>,
    /// Held from a change in the store until it is made here too.
    changing: tokio::sync::Mutex<()>,
}

impl Accounts {
    pub(super) async fn load(
        store: &Store,
        registry: &Arc<LinkRegistry>,
        config: &Config,
    ) -> Result<Self> {
        let accounts = Self {
            entrants: Entrants::default(),
            store: store.clone(),
            registry: registry.clone(),
            parallel: config.parallel,
            grace: config.grace,
            by_name: Mutex::default(),
            by_token: Mutex::default(),
            changing: tokio::sync::Mutex::default(),
        };
        for row in store.entrants().await? {
            accounts.insert(row);
        }
        Ok(accounts)
    }

    fn insert(&self, EntrantRow { name, owner, token_hash }: EntrantRow) {
        let link = self.registry.link(LinkOptions {
            name: name.clone(),
            parallel: self.parallel,
            grace: Some(self.grace),
            host: None,
        });
        link.start_ids_at_random();
        let account = Arc::new(Account {
            entrant: self.entrants.add(name.clone(), owner, link),
            open_calls: Arc::new(Semaphore::new(MAX_OPEN_CALLS)),
            rate: Mutex::new(RateLimit::new(CALL_BURST, CALLS_PER_SECOND)),
            token_hash: Mutex::new(token_hash),
        });
        if let Some(hash) = token_hash {
            self.by_token.lock().insert(hash, account.clone());
        }
        self.by_name.lock().insert(name, account);
    }

    /// In the order of their names.
    pub(super) fn all(&self) -> Vec<Arc<Account>> {
        self.by_name.lock().values().cloned().collect()
    }

    pub(super) fn named(&self, name: &str) -> Result<Arc<Account>, Status> {
        self.by_name.lock().get(name).cloned().ok_or_else(|| {
            Status::not_found(format!("there is no entrant {name:?}; `arbiter admin add` adds one"))
        })
    }

    pub(super) fn with_token(&self, token_hash: &TokenHash) -> Option<Arc<Account>> {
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
        let account = self.named(name)?;
        let token_hash = token.map(token::hash);
        let _changing = self.changing.lock().await;
        let row =
            EntrantRow { name: name.into(), owner: account.entrant.owner.clone(), token_hash };
        self.store.put_entrant(&row).await.map_err(internal)?;

        let mut current = account.token_hash.lock();
        let mut by_token = self.by_token.lock();
        if let Some(old) = std::mem::replace(&mut *current, token_hash) {
            by_token.remove(&old);
        }
        if let Some(hash) = token_hash {
            by_token.insert(hash, account.clone());
        }
        let fault = Fault::new(FaultKind::Crash, "its token was revoked");
        account.entrant.link.disconnect(CloseReason::Revoked, Some(fault));
        tracing::info!(bot = name, replaced = token.is_some(), "token revoked");
        Ok(())
    }
}
