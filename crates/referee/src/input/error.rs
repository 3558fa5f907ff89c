//! Why a file was refused, and where.

use std::fmt;
use std::path::{Path, PathBuf};

/// A file that cannot be used. Shown as `FILE:LINE: cause`, or `FILE: cause`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InputError {
    path: PathBuf,
    line: Option<usize>,
    cause: String,
}

impl InputError {
    /// Lines count from 1.
    pub fn new(path: &Path, line: Option<usize>, cause: impl Into<String>) -> Self {
        Self { path: path.into(), line, cause: cause.into() }
    }
}

impl fmt::Display for InputError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { path, line, cause } = self;
        match line {
            Some(line) => write!(f, "{}:{line}: {cause}", path.display()),
            None => write!(f, "{}: {cause}", path.display()),
        }
    }
}

impl std::error::Error for InputError {}

/// An error on one line, found by code that does not know the file.
#[derive(Debug)]
pub struct LineError {
    /// From 1.
    pub line: usize,
    /// What is wrong there.
    pub cause: String,
}

impl LineError {
    /// Lines count from 1.
    pub fn new(line: usize, cause: impl Into<String>) -> Self {
        Self { line, cause: cause.into() }
    }

    /// The same error, in the file at `path`.
    pub fn within(self, path: &Path) -> InputError {
        InputError::new(path, Some(self.line), self.cause)
    }
}

/// The start of `text`, so that a message stays short whatever it repeats from a file.
pub fn clipped(text: &str, most_chars: usize) -> String {
    match text.char_indices().nth(most_chars) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}

/// Text from a file, fit to stand in a message.
pub fn quoted(text: &str) -> String {
    format!("{:?}", clipped(text, 60))
}
