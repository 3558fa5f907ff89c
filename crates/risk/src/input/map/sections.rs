//! Lines under `[headings]`: the frame of Domination's and Conquest's files.

use arbiter_referee::input::{LineError, quoted};

/// A line that is neither blank nor a comment, without its padding.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    pub number: usize,
    pub text: &'a str,
}

impl<'a> Line<'a> {
    /// The words before any comment.
    pub(super) fn words(self) -> Vec<&'a str> {
        self.text.split_whitespace().take_while(|word| !word.starts_with(';')).collect()
    }

    /// Says that the line is not what it should be.
    pub(super) fn is_not(self, expected: &str) -> LineError {
        LineError::new(self.number, format!("expected {expected}, found {}", quoted(self.text)))
    }
}

/// A file's sections, in any order and letter case. One may come in several parts.
pub(super) struct Sections<'a>(Vec<(&'a str, Vec<Line<'a>>)>);

impl<'a> Sections<'a> {
    /// The name of the lines before the first heading.
    pub(super) const PREAMBLE: &'static str = "";

    pub(super) fn new(text: &'a str) -> Self {
        let mut sections = Vec::new();
        let mut open = (Self::PREAMBLE, Vec::new());
        // A spreadsheet fills every line with commas, up to the length of the longest.
        let is_padding = |c: char| c == ',' || c.is_whitespace();
        let lines = text.lines().map(|line| line.trim_start().trim_end_matches(is_padding));
        for (number, text) in (1..).zip(lines) {
            if let Some(name) = heading(text) {
                sections.push(std::mem::replace(&mut open, (name, Vec::new())));
            } else if !text.is_empty() && !text.starts_with(';') {
                open.1.push(Line { number, text });
            }
        }
        sections.push(open);
        Self(sections)
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.parts(name).next().is_some()
    }

    pub(super) fn lines(&self, name: &str) -> impl Iterator<Item = Line<'a>> {
        self.parts(name).flatten().copied()
    }

    /// What follows the word `key` on a line of the section.
    pub(super) fn setting(&self, name: &str, key: &str) -> Option<&'a str> {
        let mut settings = self.lines(name).filter_map(|l| l.text.split_once(char::is_whitespace));
        settings.find(|(word, _)| word.eq_ignore_ascii_case(key)).map(|(_, value)| value.trim())
    }

    fn parts(&self, name: &str) -> impl Iterator<Item = &Vec<Line<'a>>> {
        self.0.iter().filter(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, lines)| lines)
    }
}

fn heading(line: &str) -> Option<&str> {
    let (name, rest) = line.strip_prefix('[')?.split_once(']')?;
    (rest.is_empty() || rest.trim_start().starts_with(';')).then(|| name.trim())
}
