//! When a run's language models must stop.

use std::path::PathBuf;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::store::{Store, TournamentId};

/// The limits that the organiser gave. With neither, [`Budget::DEFAULT_DOLLARS`] holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Budget {
    pub dollars: Option<DollarLimit>,
    pub tokens: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(expecting = "a budget is a number of dollars, or \"none\"")]
pub(crate) enum DollarLimit {
    #[serde(rename = "none")]
    Unlimited,
    #[serde(untagged)]
    AtMost(f64),
}

/// A tournament whose budget pays for another's games too, as a tuning's does for its check.
#[derive(Clone, Debug)]
pub(crate) struct Payer {
    pub store: Store,
    pub tournament: TournamentId,
    /// Its results folder.
    pub folder: PathBuf,
}

impl FromStr for DollarLimit {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text == "none" {
            return Ok(Self::Unlimited);
        }
        let dollars = text.trim_start_matches('$').parse();
        dollars.map(Self::AtMost).map_err(|_| "give dollars, as in 20 or 2.50, or `none`")
    }
}

impl Budget {
    pub(crate) const DEFAULT_DOLLARS: f64 = 5.0;

    pub(crate) fn is_given(&self) -> bool {
        self.dollars.is_some() || self.tokens.is_some()
    }

    /// The limit in dollars, be it given or the default.
    pub(crate) fn max_dollars(&self) -> Option<f64> {
        match self.dollars {
            Some(DollarLimit::AtMost(dollars)) => Some(dollars),
            None if self.tokens.is_none() => Some(Self::DEFAULT_DOLLARS),
            Some(DollarLimit::Unlimited) | None => None,
        }
    }

    /// What holds when this is given to a tournament that has `kept`. Setting one limit does not
    /// lift the other, but `none` lifts both.
    pub(crate) fn after(self, kept: Self) -> Self {
        if self.dollars == Some(DollarLimit::Unlimited) {
            return self;
        }
        Self { dollars: self.dollars.or(kept.dollars), tokens: self.tokens.or(kept.tokens) }
    }
}
