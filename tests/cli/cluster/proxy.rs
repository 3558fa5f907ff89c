//! A faulty network between an arbiter and its database.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU32};

#[derive(Default)]
pub struct Proxy {
    /// How often the network has been cut or restored, so it is odd during an outage.
    changes: AtomicU32,
    /// Whether to hang up instead of passing on the answer to a commit of new games or results.
    pub loses_commits: AtomicBool,
    pub commits_lost: AtomicU32,
}

impl Proxy {
    /// Returns the proxy, and the URL that reaches `database` through it.
    pub fn start(database: &str) -> (Arc<Self>, String) {
        let proxy = Arc::new(Self::default());
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let target = database.split(['@', '/']).nth(3).unwrap().to_owned();
        let url = database.replace(&target, &listener.local_addr().unwrap().to_string());
        let shared = proxy.clone();
        std::thread::spawn(move || {
            for client in listener.incoming().flatten() {
                shared.connect(client, TcpStream::connect(&target).unwrap());
            }
        });
        (proxy, url)
    }

    /// Cuts the network, or restores it. Open connections stay open, but never carry data again.
    pub fn toggle(&self) {
        self.changes.fetch_add(1, SeqCst);
    }

    fn connect(self: &Arc<Self>, client: TcpStream, server: TcpStream) {
        let opened_at = self.changes.load(SeqCst);
        let loses_answer = Arc::new(AtomicBool::new(false));

        let proxy = self.clone();
        let will_lose_answer = loses_answer.clone();
        let mut has_inserted = false;
        spawn_relay(&client, &server, move |bytes, server| {
            let text = String::from_utf8_lossy(bytes);
            has_inserted |=
                text.contains("INSERT INTO queue") || text.contains("INSERT INTO games");
            if has_inserted && text.contains("COMMIT") && proxy.loses_commits.load(SeqCst) {
                will_lose_answer.store(true, SeqCst);
            }
            proxy.forward(bytes, server, opened_at)
        });

        let proxy = self.clone();
        spawn_relay(&server, &client, move |bytes, client| {
            if loses_answer.load(SeqCst) {
                proxy.commits_lost.fetch_add(1, SeqCst);
                return ControlFlow::Break(());
            }
            proxy.forward(bytes, client, opened_at)
        });
    }

    /// `opened_at` is the value that `changes` had when the connection was made.
    fn forward(&self, bytes: &[u8], mut to: &TcpStream, opened_at: u32) -> ControlFlow<()> {
        let is_working = opened_at.is_multiple_of(2) && self.changes.load(SeqCst) == opened_at;
        if is_working && to.write_all(bytes).is_err() {
            return ControlFlow::Break(());
        }
        ControlFlow::Continue(())
    }
}

/// Gives `on_bytes` whatever arrives on `from`. Closes `to` when `from` ends or `on_bytes` breaks.
fn spawn_relay(
    from: &TcpStream,
    to: &TcpStream,
    mut on_bytes: impl FnMut(&[u8], &TcpStream) -> ControlFlow<()> + Send + 'static,
) {
    let mut from = from.try_clone().unwrap();
    let to = to.try_clone().unwrap();
    to.set_nodelay(true).unwrap();
    std::thread::spawn(move || {
        let mut buffer = [0; 1 << 16];
        while let Ok(length @ 1..) = from.read(&mut buffer) {
            if on_bytes(&buffer[..length], &to).is_break() {
                break;
            }
        }
        let _ = to.shutdown(Shutdown::Both);
    });
}
