//! A command that runs while the test goes on.

use std::io::Read;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

pub use rustix::process::Signal;
use rustix::process::{Pid, kill_process};

use super::Ran;

/// How long anything may take before a test gives up. Only a hang comes near it.
pub const TIMEOUT: Duration = Duration::from_secs(120);

fn poll<T>(mut check: impl FnMut() -> Option<T>) -> Option<T> {
    let deadline = Instant::now() + TIMEOUT;
    loop {
        let found = check();
        if found.is_some() || Instant::now() > deadline {
            return found;
        }
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[track_caller]
pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    assert!(poll(|| condition().then_some(())).is_some(), "gave up waiting until {what}");
}

/// A running process, which is killed when this is dropped.
pub struct Background {
    child: Child,
    stdout: Capture,
    stderr: Capture,
}

impl Background {
    pub fn start(command: &mut Command) -> Self {
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let stdout = Capture::start(child.stdout.take().unwrap());
        let stderr = Capture::start(child.stderr.take().unwrap());
        Self { child, stdout, stderr }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    pub fn is_running(&mut self) -> bool {
        self.child.try_wait().unwrap().is_none()
    }

    /// All that it has printed so far: its standard output, and then its standard error.
    pub fn output(&self) -> String {
        self.stdout.text() + &self.stderr.text()
    }

    /// Waits for the first complete line, on either stream, that contains `words`.
    #[track_caller]
    pub fn line(&self, words: &str) -> String {
        self.lines(words, 1).remove(0)
    }

    /// Waits for the first `count` such lines.
    #[track_caller]
    pub fn lines(&self, words: &str, count: usize) -> Vec<String> {
        let lines = poll(|| {
            let has_ended = self.stdout.has_ended() && self.stderr.has_ended();
            let texts = [self.stdout.text(), self.stderr.text()];
            let lines: Vec<String> = texts
                .iter()
                .flat_map(|text| text.split_inclusive('\n'))
                .filter_map(|line| line.strip_suffix('\n'))
                .filter(|line| line.contains(words))
                .take(count)
                .map(str::to_owned)
                .collect();
            (has_ended || lines.len() == count).then_some(lines)
        });
        match lines {
            Some(lines) if lines.len() == count => lines,
            _ => panic!("wanted {count} lines with {words:?} in:\n{}", self.output()),
        }
    }

    /// Waits for it to exit.
    #[track_caller]
    pub fn finish(mut self) -> Ran {
        let ended = poll(|| {
            let status = self.child.try_wait().unwrap();
            status.filter(|_| self.stdout.has_ended() && self.stderr.has_ended())
        });
        let Some(status) = ended else { panic!("it never ended:\n{}", self.output()) };
        Ran { status: status.code(), stdout: self.stdout.text(), stderr: self.stderr.text() }
    }

    /// Sends a signal, and waits for it to exit.
    #[track_caller]
    pub fn stop(self, signal: Signal) -> Ran {
        self.signal(signal);
        self.finish()
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

struct Capture {
    bytes: Arc<Mutex<Vec<u8>>>,
    reader: JoinHandle<()>,
}

impl Capture {
    fn start(mut stream: impl Read + Send + 'static) -> Self {
        let bytes = Arc::new(Mutex::new(Vec::new()));
        let so_far = bytes.clone();
        let reader = std::thread::spawn(move || {
            let mut buffer = [0; 8192];
            while let Ok(length @ 1..) = stream.read(&mut buffer) {
                so_far.lock().unwrap().extend(&buffer[..length]);
            }
        });
        Self { bytes, reader }
    }

    fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes.lock().unwrap()).into_owned()
    }

    fn has_ended(&self) -> bool {
        self.reader.is_finished()
    }
}
