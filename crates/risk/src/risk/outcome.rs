//! How a game came out.

use arbiter_referee::Ending;

/// How a game came out.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outcome {
    /// How it ended.
    pub ending: Ending,
    /// By seat: its place, from 1. Equal seats share one.
    pub places: Vec<u32>,
}
