//! Counting connections and requests, so that no one address can crowd the others out.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv6Addr};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use parking_lot::Mutex;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::sync::watch;

use crate::competition::{RateLimit, Refusal};

/// Connections from one address that carry no bot's call.
const MAX_ANONYMOUS_PER_ADDRESS: usize = 128;
/// How many connections over a limit are told so at once. Any more are just closed.
const MAX_CONCURRENT_REFUSALS: usize = 64;
/// For the database, replays and logs.
const OTHER_FILES: u64 = 256;

pub(in crate::api) struct Connections {
    limit: usize,
    counts: Mutex<Counts>,
    refused: AtomicU64,
}

#[derive(Default)]
struct Counts {
    open: usize,
    being_refused: usize,
    addresses: HashMap<IpAddr, Address>,
}

struct Address {
    open: usize,
    authenticated: usize,
    rate: RateLimit,
}

/// One connection, which counts until this is dropped.
pub(in crate::api) struct ConnectionGuard {
    connections: Arc<Connections>,
    address: IpAddr,
    /// The limit that it is over, which is all that it will be told.
    pub refusal: Option<String>,
    calls: watch::Sender<usize>,
}

/// Whoever has one IPv6 address has a whole /64 of them.
fn address_prefix(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}

impl Connections {
    const CALL_BURST: u32 = 500;
    pub const CALLS_PER_SECOND: u32 = 100;

    /// The limit is lowered if the process may not have that many files: running out of them
    /// would keep games from being recorded.
    pub fn new(wanted: usize) -> Result<Arc<Self>> {
        let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
        let spare = OTHER_FILES + MAX_CONCURRENT_REFUSALS as u64;
        let files = maximum.unwrap_or(u64::MAX).min(wanted as u64 + spare);
        if current.is_some_and(|current| current < files) {
            setrlimit(Resource::Nofile, Rlimit { current: Some(files), maximum })
                .context("cannot raise the limit on open files (`ulimit -n`)")?;
        }
        let limit = files.saturating_sub(spare).max(1) as usize;
        if limit < wanted {
            tracing::warn!(limit, "the limit on open files (`ulimit -n`) allows fewer connections");
        }
        Ok(Arc::new(Self { limit, counts: Mutex::default(), refused: AtomicU64::new(0) }))
    }

    pub fn open(&self) -> usize {
        self.counts.lock().open
    }

    /// Connections and calls turned away so far.
    pub fn refused(&self) -> u64 {
        self.refused.load(Ordering::Relaxed)
    }

    fn count_refusal(&self) {
        self.refused.fetch_add(1, Ordering::Relaxed);
    }

    pub(super) fn admit(self: &Arc<Self>, address: IpAddr) -> Option<Arc<ConnectionGuard>> {
        let address = address_prefix(address);
        let counts = &mut *self.counts.lock();
        if counts.addresses.len() > 2 * self.limit {
            let now = Instant::now();
            counts.addresses.retain(|_, known| known.open > 0 || !known.rate.is_full(now));
        }
        let known = counts.addresses.entry(address).or_insert_with(|| Address {
            open: 0,
            authenticated: 0,
            rate: RateLimit::new(Self::CALL_BURST, Self::CALLS_PER_SECOND),
        });
        let refusal = if counts.open >= self.limit {
            Some(format!("the arbiter is at its limit of {} connections", self.limit))
        } else if known.open.saturating_sub(known.authenticated) >= MAX_ANONYMOUS_PER_ADDRESS {
            Some(format!(
                "one address may have {MAX_ANONYMOUS_PER_ADDRESS} connections besides bots'"
            ))
        } else {
            None
        };
        if refusal.is_none() {
            counts.open += 1;
            known.open += 1;
        } else {
            self.count_refusal();
            if counts.being_refused >= MAX_CONCURRENT_REFUSALS {
                return None;
            }
            counts.being_refused += 1;
        }
        let calls = watch::Sender::new(0);
        Some(Arc::new(ConnectionGuard { connections: self.clone(), address, refusal, calls }))
    }
}

impl ConnectionGuard {
    fn with_address<T: Default>(&self, change: impl FnOnce(&mut Address) -> T) -> T {
        let mut counts = self.connections.counts.lock();
        counts.addresses.get_mut(&self.address).map(change).unwrap_or_default()
    }

    /// Counts a request that needs no token, if the address's rate allows it.
    pub fn may_call(&self) -> bool {
        let is_allowed = self.with_address(|address| address.rate.allows(Instant::now()));
        if !is_allowed {
            self.connections.count_refusal();
        }
        is_allowed
    }

    /// Counts and logs a call that is turned away.
    pub fn count(&self, refusal: Refusal) -> Refusal {
        self.connections.count_refusal();
        tracing::debug!(peer = %self.address, cause = refusal.message, "a call was refused");
        refusal
    }

    /// A bot's call makes room for another connection from its address: a class may share one.
    pub fn mark_authenticated(self: &Arc<Self>) -> impl Send + use<> {
        self.with_address(|address| address.authenticated += 1);
        scopeguard::guard(self.clone(), |guard| {
            guard.with_address(|address| address.authenticated -= 1)
        })
    }

    pub(super) fn begin_call(self: &Arc<Self>) -> impl Send + use<> {
        self.calls.send_modify(|calls| *calls += 1);
        scopeguard::guard(self.clone(), |guard| guard.calls.send_modify(|calls| *calls -= 1))
    }

    /// Waits until the connection has had no call open for so long.
    pub(super) async fn idle_for(&self, limit: Duration) {
        let mut calls = self.calls.subscribe();
        loop {
            let is_idle = *calls.borrow_and_update() == 0;
            tokio::select! {
                () = tokio::time::sleep(limit), if is_idle => return,
                _ = calls.changed() => {}
            }
        }
    }
}

impl Drop for ConnectionGuard {
    fn drop(&mut self) {
        if self.refusal.is_some() {
            self.connections.counts.lock().being_refused -= 1;
        } else {
            self.with_address(|address| address.open -= 1);
            self.connections.counts.lock().open -= 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn anonymous_connections_at_one_address_leave_room_for_bots_and_other_addresses() {
        let connections = Connections::new(MAX_ANONYMOUS_PER_ADDRESS + 10).unwrap();
        let admit = |address: &str| connections.admit(address.parse().unwrap()).unwrap();
        let open: Vec<_> = (0..MAX_ANONYMOUS_PER_ADDRESS)
            .map(|host| admit(&format!("2001:db8::{host:x}")))
            .collect();
        assert!(open.iter().all(|guard| guard.refusal.is_none()));
        assert!(admit("2001:db8::ffff").refusal.is_some());
        assert_eq!(admit("2001:db8:1::1").refusal, None);

        let authenticated = open[0].mark_authenticated();
        assert_eq!(admit("2001:db8::ffff").refusal, None);
        drop(authenticated);
        assert!(admit("2001:db8::ffff").refusal.is_some());
        drop(open);
        assert_eq!((connections.open(), connections.refused()), (0, 2));
    }

    #[tokio::test]
    async fn a_connection_is_idle_only_without_calls() {
        let guard = Connections::new(1).unwrap().admit([127, 0, 0, 1].into()).unwrap();
        let call = guard.begin_call();
        let mut idle = std::pin::pin!(guard.idle_for(Duration::ZERO));
        assert!(tokio::time::timeout(Duration::from_millis(20), &mut idle).await.is_err());
        drop(call);
        idle.await;
    }
}
