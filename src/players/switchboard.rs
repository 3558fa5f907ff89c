//! Which token opens which link.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};

use rand::TryRng;
use tokio::sync::watch;

use super::clock::Clock;
use super::{Link, LinkOptions, lock};

/// Links by the hash of their token. A token is good for as long as someone holds its link.
#[derive(Debug)]
pub(crate) struct Switchboard {
    links: Mutex<HashMap<[u8; 32], Weak<Link>>>,
    clock: Clock,
    openings: watch::Sender<()>,
}

impl Switchboard {
    pub(crate) fn new() -> Arc<Self> {
        Arc::new(Self {
            links: Mutex::default(),
            clock: Clock::start(),
            openings: watch::Sender::new(()),
        })
    }

    /// 256 bits from the operating system.
    pub(crate) fn fresh_secret() -> [u8; 32] {
        let mut secret = [0; 32];
        rand::rngs::SysRng
            .try_fill_bytes(&mut secret)
            .expect("the operating system has randomness");
        secret
    }

    pub(crate) fn fresh_token() -> String {
        const_hex::encode(&Self::fresh_secret()[..20])
    }

    pub(crate) fn hash(token: &str) -> [u8; 32] {
        blake3::derive_key("arbiter 1 token", token.as_bytes())
    }

    /// A new link, and the token that opens it.
    pub(crate) fn issue(&self, options: LinkOptions) -> (String, Arc<Link>) {
        let token = Self::fresh_token();
        let link = self.register(Self::hash(&token), options);
        (token, link)
    }

    /// A link that no token here opens, for a caller with tokens of its own.
    pub(crate) fn link(&self, options: LinkOptions) -> Arc<Link> {
        Arc::new(Link::new(options, self.clock.clone(), self.openings.clone()))
    }

    pub(crate) fn register(&self, token_hash: [u8; 32], options: LinkOptions) -> Arc<Link> {
        let link = self.link(options);
        let mut links = lock(&self.links);
        links.retain(|_, link| link.strong_count() > 0);
        links.insert(token_hash, Arc::downgrade(&link));
        link
    }

    pub(crate) fn find(&self, token: &str) -> Option<Arc<Link>> {
        lock(&self.links).get(&Self::hash(token))?.upgrade()
    }

    pub(crate) fn clock(&self) -> &Clock {
        &self.clock
    }

    /// Changes whenever a bot may have become able to take a game, or unable ever to.
    pub(crate) fn openings(&self) -> watch::Receiver<()> {
        self.openings.subscribe()
    }

    pub(super) fn announce_opening(&self) {
        self.openings.send_replace(());
    }
}
