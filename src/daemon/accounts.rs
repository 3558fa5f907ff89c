//! Entrants' accounts: their tokens, and the limits on their calls.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use arbiter_core::{Fault, FaultKind};
use parking_lot::Mutex;
use tokio::sync::Semaphore;
use tonic::Status;

use super::entrants::{Entrant, Entrants};
use super::rate_limit::RateLimit;
use super::{Config, check_label, credentials, internal};
use crate::link::service::Connector;
use crate::link::{CloseReason, LinkOptions, LinkRegistry};
use crate::seat::HostedBots;
use crate::spec::check_name;
use crate::store::{EntrantRow, Store, Teams};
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
    /// The one in the store, and that of its link. There are none once it is revoked.
    token_hashes: Mutex<Vec<TokenHash>>,
}

impl Account {
    pub(super) fn is_revoked(&self) -> bool {
        self.token_hashes.lock().is_empty()
    }

    pub(super) fn row(&self) -> EntrantRow {
        let token_hash = self.token_hashes.lock().first().copied();
        EntrantRow { name: self.entrant.name.clone(), owner: self.entrant.owner(), token_hash }
    }

    /// For a stream that came with this token, which may be revoked before its `Hello`.
    pub(super) fn connector(
        self: Arc<Self>,
        presented: TokenHash,
        max_versions: usize,
    ) -> Connector {
        Arc::new(move |first| {
            // Held until the stream is connected, so that a revocation cannot come in between.
            let token_hashes = self.token_hashes.lock();
            if !token_hashes.contains(&presented) {
                return Err(CloseReason::Revoked);
            }
            if let Some(Kind::Hello(hello)) = &first.kind
                && !self.entrant.may_use_version(&hello.version, max_versions)
            {
                return Err(CloseReason::ProtocolError(format!(
                    "{} has had {max_versions} new versions on the ladder in a day, which is the \
                     limit; use one of those, wait, or ask the organiser to raise --max-versions",
                    self.entrant.name
                )));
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
    lag: Duration,
    grace: Duration,
    link_key: [u8; 32],
    by_name: Mutex<BTreeMap<String, Arc<Account>>>,
    by_token: Mutex<HashMap<TokenHash, Arc<Account>>>,
    /// Held from a change in the store until it is made here too.
    pub changing: tokio::sync::Mutex<()>,
}

impl Accounts {
    pub(super) async fn load(
        store: &Store,
        registry: &Arc<LinkRegistry>,
        config: &Config,
        hosted_bots: Option<Arc<HostedBots>>,
    ) -> Result<Self> {
        let accounts = Self {
            entrants: Entrants::new(hosted_bots, store.competition().await?),
            store: store.clone(),
            registry: registry.clone(),
            parallel: config.parallel,
            lag: config.lag,
            grace: config.grace,
            link_key: credentials::link_key(&config.folder)?,
            by_name: Mutex::default(),
            by_token: Mutex::default(),
            changing: tokio::sync::Mutex::default(),
        };
        for row in store.entrants().await? {
            accounts.insert(row);
        }
        accounts.set_teams(store.teams(None).await?)?;
        Ok(accounts)
    }

    fn set_teams(&self, teams: Teams) -> Result<()> {
        for (name, team) in teams.0 {
            *self.entrants.named(&name)?.team.lock() = team;
        }
        Ok(())
    }

    /// Adds entrants or changes their owners, and changes teams. The caller holds `changing`.
    pub(super) async fn put(&self, rows: Vec<EntrantRow>, teams: Teams) -> Result<(), Status> {
        self.store.put_entrants(&rows, &teams).await.map_err(internal)?;
        for row in rows {
            match self.entrants.named(&row.name) {
                Ok(known) => known.set_owner(row.owner),
                Err(_) => {
                    tracing::info!(bot = row.name, owner = row.owner, "entrant added");
                    self.insert(row);
                }
            }
        }
        self.set_teams(teams).map_err(internal)
    }

    /// The token for a team that a class list adds.
    pub(super) fn first_token(&self, name: &str) -> String {
        token::derive(&self.link_key, name)
    }

    /// The token in a team's link, which can be worked out at any time. If the stored one is not
    /// the team's first, this one works beside it, and ends with it.
    pub(super) fn link_token(&self, name: &str, stored: TokenHash) -> String {
        let first = self.first_token(name);
        if token::hash(&first) == stored {
            return first;
        }
        token::derive(&self.link_key, &format!("{name} {}", const_hex::encode(stored)))
    }

    /// Lets in the `stored` token and the link's, and no others.
    fn admit(&self, account: &Arc<Account>, stored: Option<TokenHash>) {
        let mut hashes = account.token_hashes.lock();
        let mut by_token = self.by_token.lock();
        for old in hashes.drain(..) {
            by_token.remove(&old);
        }
        if let Some(stored) = stored {
            hashes.extend([stored, token::hash(&self.link_token(&account.entrant.name, stored))]);
        }
        by_token.extend(hashes.iter().map(|&hash| (hash, account.clone())));
    }

    fn insert(&self, EntrantRow { name, owner, token_hash }: EntrantRow) {
        let link = self.registry.link(LinkOptions {
            name: name.clone(),
            parallel: self.parallel,
            grace: Some(self.grace),
            host: None,
        });
        link.start_ids_at_random();
        link.refund_lag(self.lag);
        let account = Arc::new(Account {
            entrant: self.entrants.add(name.clone(), owner, link),
            open_calls: Arc::new(Semaphore::new(MAX_OPEN_CALLS)),
            rate: Mutex::new(RateLimit::new(CALL_BURST, CALLS_PER_SECOND)),
            token_hashes: Mutex::default(),
        });
        self.admit(&account, token_hash);
        self.by_name.lock().insert(name, account);
    }

    /// In the order of their names.
    pub(super) fn all(&self) -> Vec<Arc<Account>> {
        self.by_name.lock().values().cloned().collect()
    }

    /// Case counts only between two names from before it was ignored.
    pub(super) fn named(&self, name: &str) -> Result<Arc<Account>, Status> {
        let by_name = self.by_name.lock();
        let in_any_case = || by_name.values().find(|it| it.entrant.name.eq_ignore_ascii_case(name));
        by_name.get(name).or_else(in_any_case).cloned().ok_or_else(|| {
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
        if let Ok(account) = self.named(&name) {
            let name = &account.entrant.name;
            return Err(Status::already_exists(format!(
                "there is an entrant {name:?} already; `arbiter admin token` gives it a new token"
            )));
        }
        let token = token::generate();
        let row = EntrantRow { name, owner, token_hash: Some(token::hash(&token)) };
        self.put(vec![row], Teams::default()).await?;
        Ok(token)
    }

    /// Revokes an entrant's token, and gives it `token` if there is one.
    pub(super) async fn set_token(&self, name: &str, token: Option<&str>) -> Result<(), Status> {
        let account = self.named(name)?;
        let token_hash = token.map(token::hash);
        let _changing = self.changing.lock().await;
        let name = &account.entrant.name;
        let row = EntrantRow { token_hash, ..account.row() };
        self.store.put_entrants(&[row], &Teams::default()).await.map_err(internal)?;

        self.admit(&account, token_hash);
        let fault = Fault::new(FaultKind::Crash, "its token was revoked");
        account.entrant.link.disconnect(CloseReason::Revoked, Some(fault));
        tracing::info!(bot = name, replaced = token.is_some(), "token revoked");
        Ok(())
    }
}
