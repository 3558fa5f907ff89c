//! A network between a bot and the daemon that fails to order.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

pub struct Proxy {
    pub address: String,
    lines: Arc<Mutex<Vec<Arc<Line>>>>,
}

struct Line {
    /// To the bot, and to the daemon.
    sockets: [TcpStream; 2],
    is_stalled: AtomicBool,
    bytes: AtomicUsize,
}

impl Line {
    fn cut(&self) {
        self.sockets.iter().for_each(|socket| drop(socket.shutdown(Shutdown::Both)));
    }

    fn carry(&self, from: usize, budget: usize) {
        let mut buffer = [0; 512];
        let is_stalled = || self.is_stalled.load(Ordering::SeqCst);
        while let Ok(length @ 1..) = (&self.sockets[from]).read(&mut buffer) {
            let is_spent = self.bytes.fetch_add(length, Ordering::SeqCst) > budget;
            if is_spent
                || !is_stalled() && (&self.sockets[1 - from]).write_all(&buffer[..length]).is_err()
            {
                break;
            }
        }
        if !is_stalled() {
            self.cut();
        }
    }
}

impl Proxy {
    /// Each connection is cut once it has carried `budget` bytes.
    pub fn to(daemon: &str, budget: usize) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let proxy =
            Self { address: listener.local_addr().unwrap().to_string(), lines: Arc::default() };
        let (daemon, lines) = (daemon.to_owned(), Arc::downgrade(&proxy.lines));
        std::thread::spawn(move || {
            while let (Ok((bot, _)), Some(lines)) = (listener.accept(), lines.upgrade()) {
                let sockets = [bot, TcpStream::connect(&daemon).unwrap()];
                sockets.iter().for_each(|socket| socket.set_nodelay(true).unwrap());
                let line = Arc::new(Line { sockets, is_stalled: false.into(), bytes: 0.into() });
                lines.lock().unwrap().push(line.clone());
                for (from, line) in [(0, line.clone()), (1, line)] {
                    std::thread::spawn(move || line.carry(from, budget));
                }
            }
        });
        proxy
    }

    pub fn connections(&self) -> usize {
        self.lines.lock().unwrap().len()
    }

    /// Both ends see the latest connection close.
    pub fn cut(&self) {
        self.lines.lock().unwrap().last().unwrap().cut();
    }

    /// The latest connection carries nothing more, and neither end is told.
    pub fn stall(&self) {
        self.lines.lock().unwrap().last().unwrap().is_stalled.store(true, Ordering::SeqCst);
    }
}
