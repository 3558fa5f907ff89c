//! Running the binary in a scratch folder.

mod background;
pub mod protocol;
pub mod results;
mod scripted_bot;

use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub use background::{Background, Signal, TIMEOUT, wait_until};
pub use protocol::{PlayStream, pb};
pub use scripted_bot::{BotAction, ScriptedBot};

pub const ARBITER: &str = env!("CARGO_BIN_EXE_arbiter");

/// A house bot as a process, in the form that `--bot` takes.
pub fn process_bot(kind: &str) -> String {
    format!("'{ARBITER}' bot {kind}")
}

/// A working folder for one test.
pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(relative)
    }

    /// The `arbiter` command. Its arguments are `words`, split at spaces, and then `more`, unsplit.
    pub fn command(&self, words: &str, more: &[&str]) -> Command {
        let mut command = Command::new(ARBITER);
        command
            .args(words.split_whitespace())
            .args(more)
            .current_dir(self.0.path())
            .stdin(Stdio::null());
        command
    }

    /// `arbiter` with `words`, from a shell that has run `limit`.
    pub fn command_with_limit(&self, limit: &str, arbiter: &str, words: &str) -> Command {
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("{limit} && exec \"$0\" {words}"), arbiter]);
        shell.current_dir(self.path(""));
        shell
    }

    /// Whether any file here has this text. Replays are looked at in their JSON form.
    pub fn has_text(&self, folder: &str, text: &str) -> bool {
        let files = walkdir::WalkDir::new(self.path(folder)).into_iter().map(Result::unwrap);
        files.filter(|file| file.file_type().is_file()).any(|file| {
            let contents = match arbiter::replay::Replay::read(file.path()) {
                Ok(replay) => replay.to_json().into_bytes(),
                Err(_) => std::fs::read(file.path()).unwrap(),
            };
            String::from_utf8_lossy(&contents).contains(text)
        })
    }

    #[track_caller]
    pub fn run(&self, words: &str, more: &[&str]) -> Ran {
        self.start(words, more).finish()
    }

    pub fn start(&self, words: &str, more: &[&str]) -> Background {
        Background::start(&mut self.command(words, more))
    }

    /// Writes a file, and the folders above it.
    pub fn write(&self, relative: &str, contents: impl AsRef<[u8]>) {
        let path = self.path(relative);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, contents).unwrap();
    }

    /// A file's text, which is empty if there is no such file yet.
    pub fn read(&self, relative: &str) -> String {
        String::from_utf8_lossy(&std::fs::read(self.path(relative)).unwrap_or_default())
            .into_owned()
    }

    /// The command lines of the living processes that work in this folder, from `/proc`.
    pub fn processes(&self) -> Vec<String> {
        let folder = self.0.path().canonicalize().unwrap();
        let command_line = |process: PathBuf| {
            process.join("cwd").read_link().ok().filter(|cwd| cwd.starts_with(&folder))?;
            let words = std::fs::read(process.join("cmdline")).ok()?;
            Some(String::from_utf8_lossy(&words).replace('\0', " "))
        };
        let processes = std::fs::read_dir("/proc").into_iter().flatten().flatten();
        processes.filter_map(|entry| command_line(entry.path())).collect()
    }
}

/// A command that has ended.
#[derive(Debug)]
pub struct Ran {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            status: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }
}

impl Ran {
    /// The standard output of a command that must have succeeded.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.status, Some(0), "{self:#?}");
        self.stdout
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.ok()).unwrap()
    }

    #[track_caller]
    pub fn json_lines(self) -> Vec<Value> {
        self.ok().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// The command must have failed with this status, and said these words.
    #[track_caller]
    pub fn fails(&self, status: i32, words: &str) {
        assert_eq!(self.status, Some(status), "{self:#?}");
        assert!(self.stderr.contains(words), "wanted {words:?}: {self:#?}");
        assert!(!self.stderr.contains("panicked"), "wanted {status} and {words:?}: {self:#?}");
    }
}
