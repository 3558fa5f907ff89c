//! How a game came out.

/// The ways in which a game ends.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display, strum::IntoStaticStr,
)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Ending {
    /// One seat was left on the map.
    Conquest,
    /// A seat completed its missions.
    Missions,
    /// Every other seat on the map had forfeited.
    Forfeit,
    /// The round or decision limit was reached, and the seats were ranked.
    Adjudicated,
}

/// How a game came out.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outcome {
    /// How it ended.
    pub ending: Ending,
    /// By seat: its place, from 1. Equal seats share one.
    pub places: Vec<u32>,
}

/// The one meaning of "won". If every seat forfeits, some come first and none has won.
pub(crate) fn is_win(place: u32, has_forfeited: bool) -> bool {
    place == 1 && !has_forfeited
}
