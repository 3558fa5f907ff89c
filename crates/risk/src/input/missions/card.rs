//! One table of a mission file, and the goal that it asks for.

use std::fmt;

use arbiter_referee::input::{LineError, TomlFile, quoted};
use serde::Deserialize;
use serde::de::{Deserializer, Error, SeqAccess, Unexpected, Visitor};
use toml::Spanned;

use crate::input::names::{Name, NameIndex, tidy};
use crate::risk::{ContinentId, Game, Goal, Pile, Seat};

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with a mission's goal")]
pub(super) struct MissionTable {
    hold_continents: Option<Vec<Spanned<Name>>>,
    any_continents: Option<Count>,
    hold_territories: Option<Count>,
    armies: Option<Count>,
    gain_territories: Option<Count>,
    conquer_territories: Option<Count>,
    conquer_on_continents: Option<Count>,
    eliminate_any: Option<Count>,
    eliminate_seat: Option<u8>,
    otherwise: Option<Count>,
    text: Option<String>,
}

/// A mission card that has not met a map or a number of seats.
#[derive(Clone, Debug)]
pub(super) struct ListedMission {
    pub pile: Pile,
    pub line: usize,
    pub text: Option<String>,
    listed_goal: ListedGoal,
}

#[derive(Clone, Debug)]
enum ListedGoal {
    /// Each name has its line.
    Continents {
        named: Vec<(String, usize)>,
        others: Count,
    },
    Territories {
        count: Count,
        armies: Count,
    },
    Counted(fn(u32) -> Goal, Count),
    Seat {
        seat: Seat,
        otherwise: Count,
    },
}

impl ListedMission {
    pub(super) fn new(
        pile: Pile,
        table: Spanned<MissionTable>,
        source: &TomlFile,
    ) -> Result<Self, LineError> {
        let line = source.line_of(&table);
        let table = table.into_inner();
        let text = table.text.as_deref().map(tidy).filter(|text| !text.is_empty());
        let listed_goal = table.listed_goal(source).map_err(|cause| LineError::new(line, cause))?;
        Ok(Self { pile, line, text, listed_goal })
    }

    /// A card to eliminate a seat is left out where there is no such seat.
    pub(super) fn is_used_by(&self, seats: usize) -> bool {
        !matches!(self.listed_goal, ListedGoal::Seat { seat, .. } if seat.index() >= seats)
    }

    pub(super) fn goal(&self, continents: &NameIndex, seats: usize) -> Result<Goal, LineError> {
        Ok(match self.listed_goal {
            ListedGoal::Continents { ref named, others } => {
                Goal::HoldContinents { named: find(named, continents)?, others: others.at(seats) }
            }
            ListedGoal::Territories { count, armies } => {
                Goal::HoldTerritories { count: count.at(seats), armies: armies.at(seats).max(1) }
            }
            ListedGoal::Counted(goal, count) => goal(count.at(seats)),
            ListedGoal::Seat { seat, otherwise } => {
                Goal::EliminateSeat { seat, otherwise: otherwise.at(seats) }
            }
        })
    }
}

fn find(named: &[(String, usize)], continents: &NameIndex) -> Result<Vec<ContinentId>, LineError> {
    let mut ids = Vec::new();
    for (name, line) in named {
        let unknown = || LineError::new(*line, continents.unknown("continent", name));
        let id = ContinentId(continents.find(name).ok_or_else(unknown)? as u32);
        if ids.contains(&id) {
            return Err(LineError::new(*line, format!("the card names {} twice", quoted(name))));
        }
        ids.push(id);
    }
    Ok(ids)
}

impl MissionTable {
    fn listed_goal(&self, source: &TomlFile) -> Result<ListedGoal, &'static str> {
        if self.armies.is_some() && self.hold_territories.is_none() {
            return Err("`armies` goes only with `hold_territories`");
        }
        if self.eliminate_seat.is_some() != self.otherwise.is_some() {
            return Err("`eliminate_seat` and `otherwise` go together");
        }
        if self.eliminate_seat.is_some_and(|seat| usize::from(seat) >= *Game::SEATS.end()) {
            return Err("`eliminate_seat` is a seat from 0 to 5");
        }
        let named = self.hold_continents.iter().flatten();
        let continents = ListedGoal::Continents {
            named: named.map(|name| (name.get_ref().0.clone(), source.line_of(name))).collect(),
            others: self.any_continents.unwrap_or(Count::always(0)),
        };
        let armies = self.armies.unwrap_or(Count::always(1));
        let elimination = self.eliminate_seat.map(Seat).zip(self.otherwise);
        let aims = [
            (self.hold_continents.is_some() || self.any_continents.is_some()).then_some(continents),
            self.hold_territories.map(|count| ListedGoal::Territories { count, armies }),
            self.gain_territories.map(|count| ListedGoal::Counted(Goal::GainTerritories, count)),
            self.conquer_territories
                .map(|count| ListedGoal::Counted(Goal::ConquerTerritories, count)),
            self.conquer_on_continents
                .map(|count| ListedGoal::Counted(Goal::ConquerOnContinents, count)),
            self.eliminate_any.map(|count| ListedGoal::Counted(Goal::EliminateAny, count)),
            elimination.map(|(seat, otherwise)| ListedGoal::Seat { seat, otherwise }),
        ];
        let mut aims = aims.into_iter().flatten();
        match (aims.next(), aims.next()) {
            (Some(listed_goal), None) => Ok(listed_goal),
            (Some(_), Some(_)) => Err("a card has one goal, and this one has more"),
            (None, _) => Err("the card needs a goal: hold_continents, any_continents, \
                hold_territories, gain_territories, conquer_territories, conquer_on_continents, \
                eliminate_any or eliminate_seat"),
        }
    }
}

/// A number for each of 2 to 6 seats.
#[derive(Clone, Copy, Debug)]
struct Count([u32; 5]);

impl Count {
    fn always(count: u32) -> Self {
        Self([count; 5])
    }

    fn at(self, seats: usize) -> u32 {
        self.0[seats - Game::SEATS.start()]
    }
}

impl<'de> Deserialize<'de> for Count {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(CountVisitor)
    }
}

struct CountVisitor;

impl<'de> Visitor<'de> for CountVisitor {
    type Value = Count;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a count, or a list of five counts for 2 to 6 seats")
    }

    fn visit_i64<E: Error>(self, count: i64) -> Result<Count, E> {
        let out_of_range = |_| E::invalid_value(Unexpected::Signed(count), &self);
        count.try_into().map(Count::always).map_err(out_of_range)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Count, A::Error> {
        let mut counts = Vec::new();
        while let Some(count) = list.next_element::<u32>()? {
            counts.push(count);
        }
        counts[..].try_into().map(Count).map_err(|_| Error::invalid_length(counts.len(), &self))
    }
}
