//! Running the binary in a scratch folder.

use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::Value;
use tempfile::TempDir;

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

    /// `arbiter` with `words`, split at spaces, and then `more` as they are.
    pub fn command(&self, words: &str, more: &[&str]) -> Command {
        let mut command = Command::new(ARBITER);
        command
            .args(words.split_whitespace())
            .args(more)
            .current_dir(self.0.path())
            .stdin(Stdio::null());
        command
    }

    pub fn run(&self, words: &str, more: &[&str]) -> Ran {
        self.command(words, more).output().unwrap().into()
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
        let as_expected = self.status == Some(status) && self.stderr.contains(words);
        assert!(
            as_expected && !self.stderr.contains("panicked"),
            "wanted {status} and {words:?}: {self:#?}"
        );
    }
}
