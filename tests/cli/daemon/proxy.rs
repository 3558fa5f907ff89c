//! A proxy between a bot and the daemon, which a test can make fail.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

pub struct Proxy {
    pub address: String,
    connections: Arc<Mutex<Vec<Arc<Connection>>>>,
}

struct Connection {
    /// To the bot, and to the daemon.
    sockets: [TcpStream; 2],
    is_stalled: AtomicBool,
    bytes: AtomicUsize,
}

impl Connection {
    fn cut(&self) {
        self.sockets.iter().for_each(|socket| drop(socket.shutdown(Shutdown::Both)));
    }

    fn forward(&self, from: usize, byte_limit: usize) {
        let mut buffer = [0; 512];
        let is_stalled = || self.is_stalled.load(Ordering::SeqCst);
        while let Ok(length @ 1..) = (&self.sockets[from]).read(&mut buffer) {
            let forwarded = self.bytes.fetch_add(length, Ordering::SeqCst);
            if forwarded > byte_limit {
                break;
            }
            if is_stalled() {
                continue;
            }
            if (&self.sockets[1 - from]).write_all(&buffer[..length]).is_err() {
                break;
            }
        }
        if !is_stalled() {
            self.cut();
        }
    }
}

impl Proxy {
    /// Each connection is cut once it has carried `byte_limit` bytes.
    pub fn to(daemon: &str, byte_limit: usize) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let proxy = Self {
            address: listener.local_addr().unwrap().to_string(),
            connections: Arc::default(),
        };
        let daemon = daemon.to_owned();
        let connections = Arc::downgrade(&proxy.connections);
        std::thread::spawn(move || {
            while let Ok((bot, _)) = listener.accept() {
                let Some(connections) = connections.upgrade() else { break };
                let sockets = [bot, TcpStream::connect(&daemon).unwrap()];
                sockets.iter().for_each(|socket| socket.set_nodelay(true).unwrap());
                let connection =
                    Arc::new(Connection { sockets, is_stalled: false.into(), bytes: 0.into() });
                connections.lock().unwrap().push(connection.clone());
                for (from, connection) in [(0, connection.clone()), (1, connection)] {
                    std::thread::spawn(move || connection.forward(from, byte_limit));
                }
            }
        });
        proxy
    }

    pub fn connections(&self) -> usize {
        self.connections.lock().unwrap().len()
    }

    /// Both ends see the latest connection close.
    pub fn cut(&self) {
        self.connections.lock().unwrap().last().unwrap().cut();
    }

    /// The latest connection carries nothing more, and neither end is told.
    pub fn stall(&self) {
        self.connections.lock().unwrap().last().unwrap().is_stalled.store(true, Ordering::SeqCst);
    }
}
