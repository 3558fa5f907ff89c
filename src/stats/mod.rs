//! Who plays whom, and what the results add up to.

pub(crate) mod analysis;
pub(crate) mod field;
pub(crate) mod rating;
pub(crate) mod replays;
pub(crate) mod schedule;
pub(crate) mod standings;
pub(crate) mod tuning;
