//! TOML, with errors of one line.

use std::collections::BTreeMap;
use std::path::Path;

use serde::de::{DeserializeOwned, IgnoredAny};
use toml::Spanned;
use toml_parser::Source;
use toml_parser::lexer::TokenKind;

use super::error::{clipped, quoted};
use super::{InputError, read_text};
use crate::nearest;

const MAX_DEPTH: usize = 32;

/// Reads a TOML file, in any encoding that [`read_text`] takes.
pub fn read_toml<T: DeserializeOwned>(path: &Path, max_bytes: u64) -> Result<T, InputError> {
    TomlFile::new(path, &read_text(path, max_bytes)?).parse()
}

/// TOML text that can say on which line a value stands.
pub struct TomlFile<'a> {
    path: &'a Path,
    text: &'a str,
    line_ends: Vec<usize>,
}

impl<'a> TomlFile<'a> {
    /// `path` is only for messages.
    pub fn new(path: &'a Path, text: &'a str) -> Self {
        Self { path, text, line_ends: text.match_indices('\n').map(|(at, _)| at).collect() }
    }

    /// Reads the whole text.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, InputError> {
        if let Some(offset) = too_deep(self.text) {
            let cause =
                format!("the values are nested too deeply: the limit is {MAX_DEPTH} levels");
            return Err(InputError::new(self.path, Some(self.line_at(offset)), cause));
        }
        toml::from_str(self.text).map_err(|error| {
            // A key that the top table lacks has the empty span at the start.
            let is_missing = error.message().starts_with("missing field");
            let span = error.span().filter(|span| !(is_missing && span.end == 0));
            let line = span.map(|span| self.line_at(span.start));
            let hint = line.and_then(|line| pasted(self.text.lines().nth(line - 1)?));
            InputError::new(self.path, line, explain(error.message()) + hint.unwrap_or_default())
        })
    }

    /// Refuses the first key of the top table that is not `known`.
    pub fn check_keys(&self, known: &[&str]) -> Result<(), InputError> {
        let table: BTreeMap<Spanned<String>, IgnoredAny> = self.parse()?;
        let others = table.keys().filter(|key| !known.contains(&key.get_ref().as_str()));
        let Some(key) = others.min_by_key(|key| key.span().start) else { return Ok(()) };
        Err(InputError::new(
            self.path,
            Some(self.line_of(key)),
            unknown("key", key.get_ref(), known),
        ))
    }

    /// The line on which a value starts, from 1.
    pub fn line_of<T>(&self, value: &Spanned<T>) -> usize {
        self.line_at(value.span().start)
    }

    fn line_at(&self, offset: usize) -> usize {
        self.line_ends.partition_point(|&end| end < offset) + 1
    }
}

/// Where the text first nests past the limit. The parser limits brackets and dotted keys each on
/// their own, and the two together go deep enough to overflow the stack.
fn too_deep(text: &str) -> Option<usize> {
    // Each open bracket's closing token, and the depth inside it.
    let mut open = Vec::new();
    let mut depth = 0;
    for token in Source::new(text).lex() {
        match token.kind() {
            TokenKind::Dot => depth += 1,
            TokenKind::LeftSquareBracket => {
                depth += 1;
                open.push((TokenKind::RightSquareBracket, depth));
            }
            TokenKind::LeftCurlyBracket => {
                depth += 1;
                open.push((TokenKind::RightCurlyBracket, depth));
            }
            TokenKind::Comma => depth = open.last().map_or(0, |&(_, inside)| inside),
            TokenKind::Newline if open.is_empty() => depth = 0,
            other => {
                if let Some((_, inside)) = open.pop_if(|(closer, _)| *closer == other) {
                    depth = inside - 1;
                }
            }
        }
        if depth > MAX_DEPTH {
            return Some(token.span().start());
        }
    }
    None
}

/// Puts serde's messages in TOML's terms.
fn explain(message: &str) -> String {
    if let Some(cause) = misspelling(message) {
        cause
    } else if let Some(key) = message.strip_prefix("missing field ") {
        format!("the key {key} is missing")
    } else {
        let message = match message.rsplit_once(", expected ") {
            Some((found, "u8" | "u16" | "u32" | "u64" | "usize")) => {
                &format!("{found}, expected a whole number, not negative or too large")
            }
            _ => message,
        };
        clipped(message, 300).replace(char::is_control, " ")
    }
}

/// Points out what word processors and web pages put in, which is hard to see.
fn pasted(line: &str) -> Option<&'static str> {
    if line.contains('\u{a0}') {
        Some(" (the line has a no-break space)")
    } else {
        line.contains(['“', '”', '‘', '’']).then_some(" (the line has curly quotes)")
    }
}

fn misspelling(message: &str) -> Option<String> {
    let (what, rest) = match message.strip_prefix("unknown field `") {
        Some(rest) => ("key", rest),
        None => ("value", message.strip_prefix("unknown variant `")?),
    };
    let (word, expected) = rest.rsplit_once("`, expected ")?;
    let known: Vec<&str> = expected.split('`').skip(1).step_by(2).collect();
    (!known.is_empty()).then(|| unknown(what, word, &known))
}

fn unknown(what: &str, word: &str, known: &[&str]) -> String {
    let nearest = nearest(&word.to_lowercase(), known.iter().copied()).unwrap_or_default();
    format!(
        "unknown {what} {}; the nearest is `{nearest}` (all: {})",
        quoted(word),
        known.join(", ")
    )
}
