//! The suites that bots are rated on.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use arbiter_risk::suite::{self, UnknownSuite};
use serde::{Deserialize, Serialize};

use super::HouseBot;

/// It is written as its name.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) struct Suite(&'static suite::Suite);

impl Suite {
    pub(crate) fn seats(self) -> usize {
        self.0.seats
    }

    /// As `--map` takes it.
    pub(crate) fn map(self) -> &'static str {
        self.0.map
    }

    /// As `--rule` takes them.
    pub(crate) fn options(self) -> Vec<(String, String)> {
        self.0.options.iter().map(|&(key, value)| (key.into(), value.into())).collect()
    }

    pub(crate) fn prompt_version(self) -> u32 {
        self.0.prompt_version
    }

    pub(crate) fn is_played_broadly(self) -> bool {
        self.0.is_played_broadly
    }

    /// Each with its Elo, weakest first.
    pub(crate) fn opponents(self) -> Vec<(HouseBot, f64)> {
        self.0.opponents.iter().map(|&(kind, elo)| (HouseBot(kind), elo.into())).collect()
    }

    /// From its weakest opponent's Elo to its strongest's.
    pub(crate) fn scale(self) -> RangeInclusive<f64> {
        let opponents = self.0.opponents;
        opponents[0].1.into()..=opponents[opponents.len() - 1].1.into()
    }
}

impl fmt::Display for Suite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.name)
    }
}

impl FromStr for Suite {
    type Err = UnknownSuite;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        suite::Suite::named(name).map(Self)
    }
}

impl TryFrom<String> for Suite {
    type Error = UnknownSuite;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        name.parse()
    }
}

impl From<Suite> for String {
    fn from(suite: Suite) -> Self {
        suite.to_string()
    }
}

#[test]
fn the_manual_lists_each_suites_opponents() {
    let page = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/suites.md");
    let page = std::fs::read_to_string(page).unwrap();
    for suite in suite::SUITES.iter().map(Suite) {
        let listed = suite.opponents().into_iter().map(|(kind, elo)| format!("`{kind}` {elo}"));
        let line = format!("- `{suite}`: {}.", Vec::from_iter(listed).join(", "));
        assert!(page.contains(&line), "{line}");
    }
}
