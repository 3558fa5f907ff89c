//! Who plays whom, and what the results add up to.

pub(crate) mod rating;
pub(crate) mod schedule;
pub(crate) mod standings;
