//! A map as a file lists it, and the way from there to a [`Map`].

use std::collections::HashSet;
use std::path::Path;

use arbiter_referee::input::{LineError, quoted};

use super::warnings::{self, Dropped};
use crate::input::InputError;
use crate::input::names::{NameIndex, tidy};
use crate::risk::{Card, ContinentId, Map, MapDraft, Territory, TerritoryId};

/// One mistake often causes the next, so only the first few are reported.
const MAX_ERRORS: usize = 3;

/// The word by which a file refers to something: its name, or in Domination its number.
pub(super) struct Key {
    pub word: String,
    pub line: usize,
}

impl Key {
    pub(super) fn new(word: impl Into<String>, line: usize) -> Self {
        Self { word: word.into(), line }
    }
}

pub(super) struct ListedContinent {
    pub key: Key,
    pub name: String,
    pub bonus: u32,
}

pub(super) struct ListedTerritory {
    pub key: Key,
    pub name: String,
    pub continent: Key,
    pub neighbours: Vec<Key>,
    pub position: Option<(i32, i32)>,
}

#[derive(Default)]
pub(super) struct Listing {
    pub name: Option<String>,
    pub continents: Vec<ListedContinent>,
    pub territories: Vec<ListedTerritory>,
    pub cards: Option<Vec<Card>>,
    pub warnings: Vec<String>,
}

/// A number of pixels, which an editor may have written with a fraction.
pub(super) fn coordinate(word: &str) -> Option<i32> {
    word.parse::<f64>().ok().filter(|number| number.is_finite()).map(|n| n.round() as i32)
}

impl Listing {
    pub(super) fn into_map(mut self, path: &Path) -> Result<(Map, Vec<String>), InputError> {
        self.check_limits().map_err(|error| error.within(path))?;
        let mut dropped = Dropped::default();
        let territories = self.resolve(&mut dropped).map_err(|error| error.within(path))?;
        let draft = MapDraft {
            name: self.name_or_stem(path),
            continents: self.continents.iter().map(|c| (c.name.clone(), c.bonus)).collect(),
            territories,
            cards: self.cards.take(),
        };
        let map = Map::new(draft).map_err(|error| {
            let line = error.territory.map(|id| self.territories[id.index()].key.line);
            InputError::new(path, line, error.cause)
        })?;
        let warnings = warnings::about(&map, &self, &dropped);
        Ok((map, warnings))
    }

    fn name_or_stem(&self, path: &Path) -> String {
        let given = self.name.as_deref().map(tidy).filter(|name| !name.is_empty());
        let stem = || tidy(&path.file_stem().unwrap_or_default().to_string_lossy());
        let mut name = given.unwrap_or_else(stem);
        name.truncate(name.floor_char_boundary(Map::MAX_NAME_BYTES));
        name
    }

    /// [`Map::new`] has these limits too, but it knows no lines, and comes after the costly part.
    pub(super) fn check_limits(&self) -> Result<(), LineError> {
        let continents = self.continents.iter().map(|c| (&c.key, &c.name));
        let territories = self.territories.iter().map(|t| (&t.key, &t.name));
        let borders = self.territories.iter().flat_map(|t| &t.neighbours);
        at_most(Map::MAX_TERRITORIES, "continents", continents.clone().map(|(key, _)| key))?;
        at_most(Map::MAX_TERRITORIES, "territories", territories.clone().map(|(key, _)| key))?;
        at_most(Map::MAX_BORDERS, "borders", borders)?;
        for (key, name) in continents.chain(territories) {
            if !(1..=Map::MAX_NAME_BYTES).contains(&name.len()) {
                let most = Map::MAX_NAME_BYTES;
                let bytes = name.len();
                let cause = format!("a name has 1 to {most} bytes, and this one has {bytes}");
                return Err(LineError::new(key.line, cause));
            }
        }
        let mut bonuses = 0;
        for continent in &self.continents {
            bonuses += u64::from(continent.bonus);
            if bonuses > Map::MAX_BONUS_SUM {
                let cause = format!("the bonuses may add up to at most {}", Map::MAX_BONUS_SUM);
                return Err(LineError::new(continent.key.line, cause));
            }
        }
        Ok(())
    }

    fn resolve(&self, dropped: &mut Dropped) -> Result<Vec<Territory>, LineError> {
        let mut errors = LineErrors::default();
        let continents = errors.index("continent", self.continents.iter().map(|c| &c.key));
        let places = errors.index("territory", self.territories.iter().map(|t| &t.key));
        // Some editors give every territory 0, 0 where there is no picture.
        let is_drawn = self.territories.windows(2).any(|pair| pair[0].position != pair[1].position);

        let mut territories = Vec::with_capacity(self.territories.len());
        for (place, listed) in self.territories.iter().enumerate() {
            let continent = errors.find(&continents, "continent", &listed.continent);
            let mut neighbours = Vec::new();
            let mut seen = HashSet::new();
            for key in &listed.neighbours {
                match errors.find(&places, "neighbour", key) {
                    None => {}
                    Some(other) if other == place => dropped.self_border(listed, key.line),
                    Some(other) if !seen.insert(other) => {
                        dropped.repeat(listed, &self.territories[other], key.line);
                    }
                    Some(other) => neighbours.push(TerritoryId(other as u32)),
                }
            }
            territories.push(Territory {
                name: listed.name.clone(),
                continent: ContinentId(continent.unwrap_or_default() as u32),
                neighbours,
                position: listed.position.filter(|_| is_drawn),
            });
        }
        errors.joined().map_or(Ok(territories), Err)
    }
}

fn at_most<'a>(
    most: usize,
    what: &str,
    mut keys: impl Iterator<Item = &'a Key>,
) -> Result<(), LineError> {
    let too_large = || format!("the map is too large: the limit is {most} {what}");
    keys.nth(most).map_or(Ok(()), |key| Err(LineError::new(key.line, too_large())))
}

/// The first few names that are listed twice or not at all.
#[derive(Default)]
struct LineErrors(Vec<LineError>);

impl LineErrors {
    fn add(&mut self, line: usize, cause: impl FnOnce() -> String) {
        if self.0.len() < MAX_ERRORS {
            self.0.push(LineError::new(line, cause()));
        }
    }

    fn index<'a>(&mut self, what: &str, keys: impl Iterator<Item = &'a Key>) -> NameIndex<'a> {
        let keys: Vec<&Key> = keys.collect();
        let index = NameIndex::new(keys.iter().map(|key| key.word.as_str()));
        for (place, key) in keys.iter().enumerate() {
            if let Some(first) = index.find(&key.word).filter(|&first| first != place) {
                let word = quoted(&key.word);
                let line = keys[first].line;
                self.add(key.line, || format!("duplicate {what} {word} (first on line {line})"));
            }
        }
        index
    }

    fn find(&mut self, index: &NameIndex, what: &str, key: &Key) -> Option<usize> {
        let place = index.find(&key.word);
        if place.is_none() {
            self.add(key.line, || index.unknown(what, &key.word));
        }
        place
    }

    fn joined(mut self) -> Option<LineError> {
        self.0.sort_by_key(|error| error.line);
        self.0.into_iter().reduce(|first, next| {
            LineError::new(
                first.line,
                format!("{}; line {}: {}", first.cause, next.line, next.cause),
            )
        })
    }
}
