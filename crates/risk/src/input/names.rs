//! Names as people type them: in any letter case, padded, or as bare numbers.

use std::collections::HashMap;
use std::fmt;

use arbiter_referee::input::quoted;
use arbiter_referee::nearest;
use serde::de::{Deserialize, Deserializer, Error, Visitor};
use unicode_normalization::UnicodeNormalization;

/// A name as it is shown: composed, with single spaces and nothing that a terminal would obey.
pub(super) fn tidy(name: &str) -> String {
    let spaced = name.split_whitespace().collect::<Vec<_>>().join(" ");
    spaced.nfc().map(|c| if c.is_control() { char::REPLACEMENT_CHARACTER } else { c }).collect()
}

/// What is the same in all spellings of one name.
pub(super) fn folded(name: &str) -> String {
    tidy(&name.replace('_', " ")).to_lowercase()
}

/// Finds the place in a list of a name, however it is spelt.
pub(super) struct NameIndex<'a> {
    names: Vec<&'a str>,
    places: HashMap<String, usize>,
}

impl<'a> NameIndex<'a> {
    pub(super) fn new(names: impl IntoIterator<Item = &'a str>) -> Self {
        let names: Vec<&str> = names.into_iter().collect();
        let places = names.iter().enumerate().rev().map(|(place, name)| (folded(name), place));
        Self { places: places.collect(), names }
    }

    /// The first place that has this name.
    pub(super) fn find(&self, name: &str) -> Option<usize> {
        self.places.get(&folded(name)).copied()
    }

    /// Says that the list has no `what` of this name, and suggests one.
    pub(super) fn unknown(&self, what: &str, name: &str) -> String {
        let cause = format!("unknown {what} {}", quoted(name));
        let is_number = name.parse::<u64>().is_ok();
        match nearest(name, self.names.iter().copied()).filter(|_| !is_number) {
            Some(known) => format!("{cause} (the nearest is {})", quoted(known)),
            None => cause,
        }
    }
}

/// A name in TOML, where one that is a number needs no quotes.
#[derive(Clone, Debug)]
pub(super) struct Name(pub String);

impl<'de> Deserialize<'de> for Name {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct NameVisitor;

        impl Visitor<'_> for NameVisitor {
            type Value = Name;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a name")
            }

            fn visit_str<E: Error>(self, name: &str) -> Result<Name, E> {
                Ok(Name(tidy(name)))
            }

            fn visit_i64<E: Error>(self, number: i64) -> Result<Name, E> {
                Ok(Name(number.to_string()))
            }
        }

        deserializer.deserialize_any(NameVisitor)
    }
}
