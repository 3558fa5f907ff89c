//! Which token opens which link.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use tokio::sync::{Semaphore, watch};

use super::clock::Clock;
use super::{Link, LinkOptions};
use crate::cores::cores;
use crate::token;

/// Links by the hash of their token. A token is good for as long as someone holds its link.
#[derive(Debug)]
pub(crate) struct LinkRegistry {
    links: Mutex<HashMap<[u8; 32], Weak<Link>>>,
    clock: Clock,
    capacity_changes: watch::Sender<()>,
    /// A permit for each launched bot that may think at once.
    pub(crate) cores: Arc<Semaphore>,
}

impl LinkRegistry {
    pub(crate) fn new() -> Arc<Self> {
        Arc::new(Self {
            links: Mutex::default(),
            clock: Clock::start(),
            capacity_changes: watch::Sender::new(()),
            cores: Arc::new(Semaphore::new(cores())),
        })
    }

    /// A new link, and the token that opens it.
    pub(crate) fn issue(&self, options: LinkOptions) -> (String, Arc<Link>) {
        let token = token::generate();
        let link = self.register(token::hash(&token), options);
        (token, link)
    }

    /// A link that no token here opens, for a caller with tokens of its own.
    pub(crate) fn link(&self, options: LinkOptions) -> Arc<Link> {
        Arc::new(Link::new(options, self.clock.clone(), self.capacity_changes.clone()))
    }

    pub(crate) fn register(&self, token_hash: [u8; 32], options: LinkOptions) -> Arc<Link> {
        let link = self.link(options);
        let mut links = self.links.lock();
        links.retain(|_, link| link.strong_count() > 0);
        links.insert(token_hash, Arc::downgrade(&link));
        link
    }

    pub(crate) fn find(&self, token: &str) -> Option<Arc<Link>> {
        self.links.lock().get(&token::hash(token))?.upgrade()
    }

    pub(crate) fn clock(&self) -> &Clock {
        &self.clock
    }

    /// Changes whenever a bot may have become able to take a game, or unable ever to.
    pub(crate) fn capacity_changes(&self) -> watch::Receiver<()> {
        self.capacity_changes.subscribe()
    }

    pub(crate) fn notify_capacity_changed(&self) {
        self.capacity_changes.send_replace(());
    }
}
