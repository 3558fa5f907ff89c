//! A faulty network between an arbiter and its database.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU32};

#[derive(Default)]
pub struct Proxy {
    /// Odd while it is cut. A connection carries nothing outside the era in which it was made.
    era: AtomicU32,
    /// Whether to hang up instead of passing on the answer to a commit of new games or results.
    pub loses_commits: AtomicBool,
    pub commits_lost: AtomicU32,
}

impl Proxy {
    /// Returns the URL that reaches `database` through it, too.
    pub fn before(database: &str) -> (Arc<Self>, String) {
        let (proxy, listener) =
            (Arc::new(Self::default()), TcpListener::bind("127.0.0.1:0").unwrap());
        let target = database.split(['@', '/']).nth(3).unwrap().to_owned();
        let url = database.replace(&target, &listener.local_addr().unwrap().to_string());
        let shared = proxy.clone();
        std::thread::spawn(move || {
            for client in listener.incoming().flatten() {
                shared.carry(client, TcpStream::connect(&target).unwrap());
            }
        });
        (proxy, url)
    }

    /// Cuts it or mends it. Connections that are open fall silent for good, without closing.
    pub fn toggle(&self) {
        self.era.fetch_add(1, SeqCst);
    }

    fn carry(self: &Arc<Self>, client: TcpStream, server: TcpStream) {
        let (era, is_doomed) = (self.era.load(SeqCst), Arc::new(AtomicBool::new(false)));
        let is_open = move |proxy: &Self| era % 2 == 0 && proxy.era.load(SeqCst) == era;

        let (proxy, dooms, mut has_inserted) = (self.clone(), is_doomed.clone(), false);
        pump(&client, &server, move |bytes, mut to| {
            let text = String::from_utf8_lossy(bytes);
            has_inserted |=
                text.contains("INSERT INTO queue") || text.contains("INSERT INTO games");
            if has_inserted && text.contains("COMMIT") && proxy.loses_commits.load(SeqCst) {
                dooms.store(true, SeqCst);
            }
            !is_open(&proxy) || to.write_all(bytes).is_ok()
        });
        let proxy = self.clone();
        pump(&server, &client, move |bytes, mut to| {
            if is_doomed.load(SeqCst) {
                proxy.commits_lost.fetch_add(1, SeqCst);
                return false;
            }
            !is_open(&proxy) || to.write_all(bytes).is_ok()
        });
    }
}

/// Hands `pass` whatever arrives until it says to hang up.
fn pump(
    from: &TcpStream,
    to: &TcpStream,
    mut pass: impl FnMut(&[u8], &TcpStream) -> bool + Send + 'static,
) {
    let (mut from, to) = (from.try_clone().unwrap(), to.try_clone().unwrap());
    to.set_nodelay(true).unwrap();
    std::thread::spawn(move || {
        let mut buffer = [0; 1 << 16];
        while let Ok(length @ 1..) = from.read(&mut buffer)
            && pass(&buffer[..length], &to)
        {}
        let _ = to.shutdown(Shutdown::Both);
    });
}
