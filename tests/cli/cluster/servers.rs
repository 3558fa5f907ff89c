//! PostgreSQL and an S3 server of one's own, on loopback.

use std::fs::{self, File, Permissions};
use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

/// As tests/server.sh sets it.
pub const PASSWORD: &str = "s3cret-pw";
const PORTS_PER_SERVER: u32 = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Postgres,
    S3,
}

pub struct Server {
    kind: Kind,
    port: u16,
    folder: TempDir,
    pub process: Child,
}

impl Server {
    pub fn start(kind: Kind) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let port = free_ports();
        // PostgreSQL may run as another user.
        fs::set_permissions(&folder, Permissions::from_mode(0o755)).unwrap();
        let mut server = Self { kind, port, process: spawn(kind, &folder, port), folder };
        server.await_readiness();
        server
    }

    pub fn url(&self) -> String {
        match self.kind {
            Kind::Postgres => {
                format!("postgres://arbiter:{PASSWORD}@127.0.0.1:{}/postgres", self.port)
            }
            Kind::S3 => format!("http://127.0.0.1:{}", self.port),
        }
    }

    /// Stops it, does `meanwhile`, and starts it again. PostgreSQL stops as in a crash.
    pub fn restart(&mut self, meanwhile: impl FnOnce()) {
        self.stop();
        meanwhile();
        self.process = spawn(self.kind, &self.folder, self.port);
        self.await_readiness();
    }

    fn stop(&mut self) {
        if let Ok(None) = self.process.try_wait() {
            let signal = if self.kind == Kind::Postgres { Signal::QUIT } else { Signal::TERM };
            let _ = kill_process(Pid::from_child(&self.process), signal);
            let _ = self.process.wait();
        }
    }

    fn is_ready(&self) -> bool {
        match self.kind {
            Kind::Postgres => try_query(&self.url(), "SELECT 1").is_ok(),
            Kind::S3 => TcpStream::connect(("127.0.0.1", self.port)).is_ok(),
        }
    }

    fn await_readiness(&mut self) {
        let deadline = Instant::now() + Duration::from_secs(120);
        while !self.is_ready() {
            if self.process.try_wait().unwrap().is_some() || Instant::now() > deadline {
                let log = fs::read_to_string(self.folder.path().join("log")).unwrap();
                panic!("the server did not start; `.ci/run servers` installs it:\n{log}");
            }
            std::thread::sleep(Duration::from_millis(100));
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.stop();
    }
}

fn spawn(kind: Kind, folder: &TempDir, port: u16) -> Child {
    let log = File::create(folder.path().join("log")).unwrap();
    let mut command = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/server.sh"));
    command.arg(if kind == Kind::Postgres { "postgres" } else { "s3" });
    command.arg(folder.path().join("server")).arg(port.to_string());
    command.stdin(Stdio::null()).stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap()
}

/// The first of a block of free ports. They are below the ephemeral range, so that no outgoing
/// connection takes one during a restart.
pub fn free_ports() -> u16 {
    static BLOCKS_TRIED: AtomicU32 = AtomicU32::new(0);
    loop {
        let block = (std::process::id() * 16 + BLOCKS_TRIED.fetch_add(1, Ordering::Relaxed)) % 1000;
        let first = 22_000 + block * PORTS_PER_SERVER;
        let is_free = |port| TcpListener::bind(("127.0.0.1", port as u16)).is_ok();
        if (first..first + PORTS_PER_SERVER).all(is_free) {
            return first as u16;
        }
    }
}

fn try_query(database: &str, sql: &str) -> Result<String, String> {
    let ran = Command::new("psql").args(["-XAtq", database, "-c", sql]).output().unwrap();
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim().to_owned();
    if ran.status.success() { Ok(text(&ran.stdout)) } else { Err(text(&ran.stderr)) }
}

/// The rows as `psql` prints them, with `|` between columns.
#[track_caller]
pub fn query(database: &str, sql: &str) -> String {
    try_query(database, sql).unwrap()
}

/// Points an arbiter at these servers, and removes the AWS settings that it would inherit.
pub fn set_environment(command: &mut Command, database: &str, s3: &str) {
    assert!(s3.starts_with("http://127.0.0.1:"));
    for (name, _) in std::env::vars().filter(|(name, _)| name.starts_with("AWS_")) {
        command.env_remove(name);
    }
    command.envs([
        ("ARBITER_DATABASE", database),
        ("AWS_ENDPOINT_URL", s3),
        ("AWS_ACCESS_KEY_ID", "arbiter"),
        ("AWS_SECRET_ACCESS_KEY", PASSWORD),
        ("NO_PROXY", "127.0.0.1"),
    ]);
}
