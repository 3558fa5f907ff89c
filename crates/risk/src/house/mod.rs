//! The house bots. They use only what any bot in Rust can: `bot` and `risk`. None reads
//! events, so inside the arbiter they are sent none.

mod raider;
mod random;
mod search;
mod strategist;
#[cfg(test)]
mod tests;
mod turtle;

use std::fmt;
use std::str::FromStr;

use crate::bot::{Bot, GameStart};

#[cfg(test)]
pub(crate) use random::random_order;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Random,
    Turtle,
    Raider,
    Strategist,
    /// With its effort.
    Search(u32),
}

impl Kind {
    /// Those that decide in microseconds, weakest first.
    pub const QUICK: [Kind; 4] = [Self::Random, Self::Turtle, Self::Raider, Self::Strategist];

    pub fn new_bot(self, start: &GameStart) -> Box<dyn Bot + Send> {
        match self {
            Self::Random => Box::new(random::Random::new(start)),
            Self::Turtle => Box::new(turtle::Turtle),
            Self::Raider => Box::new(raider::Raider),
            Self::Strategist => Box::new(strategist::Strategist::new(start.game.map())),
            Self::Search(effort) => Box::new(search::Search::new(start, effort)),
        }
    }

    /// Whether it thinks long enough to hold up other work on its thread.
    pub fn is_slow(self) -> bool {
        !Self::QUICK.contains(&self)
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match *self {
            Self::Random => "random",
            Self::Turtle => "turtle",
            Self::Raider => "raider",
            Self::Strategist => "strategist",
            Self::Search(search::USUAL_EFFORT) => "search",
            Self::Search(effort) => return write!(f, "search:{effort}"),
        })
    }
}

impl FromStr for Kind {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        if let Some(effort) = name.strip_prefix("search:") {
            let (least, most) = search::EFFORTS.into_inner();
            let known = effort.parse().ok().filter(|effort| search::EFFORTS.contains(effort));
            return known.map(Self::Search).ok_or_else(|| {
                format!("search's effort is a whole number from {least} to {most}, not {effort:?}")
            });
        }
        let mut kinds = Self::QUICK.into_iter().chain([Self::Search(search::USUAL_EFFORT)]);
        kinds.find(|kind| kind.to_string() == name).ok_or_else(|| {
            format!(
                "there is no house bot {name:?}; there are random, turtle, raider, strategist, \
                 search and search:EFFORT"
            )
        })
    }
}
