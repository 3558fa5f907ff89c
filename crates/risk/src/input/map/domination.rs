//! Domination's `.map`: `[continents]`, `[countries]` and `[borders]`, joined by number.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use arbiter_referee::input::LineError;

use super::cards;
use super::listing::{Key, ListedContinent, ListedTerritory, Listing, coordinate};
use super::sections::{Line, Sections};
use super::warnings::Cases;
use crate::input::InputError;
use crate::input::names::{NameIndex, folded, tidy};

pub(super) fn read(path: &Path, sections: &Sections) -> Result<Listing, InputError> {
    let mut listing = board(sections).map_err(|error| error.within(path))?;
    if let Some(cards) = cards::find(path, sections.setting("files", "crd")) {
        cards::read(&cards, &mut listing)?;
    }
    Ok(listing)
}

fn board(sections: &Sections) -> Result<Listing, LineError> {
    let continents = (1..).zip(sections.lines("continents")).map(continent);
    let mut listing = Listing {
        name: sections.setting(Sections::PREAMBLE, "name").map(String::from),
        continents: continents.collect::<Result<_, _>>()?,
        territories: sections.lines("countries").map(country).collect::<Result<_, _>>()?,
        ..Listing::default()
    };
    listing.check_limits()?;
    add_borders(&mut listing, sections)?;
    rename_duplicates(&mut listing);
    Ok(listing)
}

/// `007` and `7` are one number.
pub(super) fn number(word: &str, line: Line) -> Option<Key> {
    word.parse::<u32>().ok().map(|number| Key::new(number.to_string(), line.number))
}

/// An index of the territories by their numbers.
pub(super) fn numbers(listing: &Listing) -> NameIndex<'_> {
    NameIndex::new(listing.territories.iter().map(|territory| territory.key.word.as_str()))
}

/// Splits off a name. The format writes its spaces as underscores, but people type spaces too.
fn leading_name<'a>(words: &'a [&'a str]) -> Option<(String, &'a [&'a str])> {
    let length = 1 + words.get(1..)?.iter().position(|word| coordinate(word).is_some())?;
    Some((tidy(&words[..length].join(" ").replace('_', " ")), &words[length..]))
}

fn continent((nth, line): (usize, Line)) -> Result<ListedContinent, LineError> {
    let words = line.words();
    let read = || {
        let (name, rest) = leading_name(&words)?;
        let bonus = match rest {
            [bonus] => bonus,
            // Two numbers may be the end of a name and a bonus, so neither is guessed to be a colour.
            [bonus, colour, ..] if colour.len() >= 6 || coordinate(colour).is_none() => bonus,
            _ => return None,
        };
        let key = Key::new(nth.to_string(), line.number);
        Some(ListedContinent { key, name, bonus: bonus.parse().ok()? })
    };
    read().ok_or_else(|| line.is_not("a continent as NAME BONUS COLOUR, with a bonus of 0 or more"))
}

fn country(line: Line) -> Result<ListedTerritory, LineError> {
    let words = line.words();
    let read = || {
        let (own_number, rest) = words.split_first()?;
        let (name, rest) = leading_name(rest)?;
        let (continent, position) = match rest {
            [continent] => (continent, None),
            [continent, x, y] => (continent, Some((coordinate(x)?, coordinate(y)?))),
            _ => return None,
        };
        let key = number(own_number, line)?;
        let continent = number(continent, line)?;
        Some(ListedTerritory { key, name, continent, neighbours: Vec::new(), position })
    };
    read().ok_or_else(|| line.is_not("a territory as NUMBER NAME CONTINENT X Y"))
}

fn add_borders(listing: &mut Listing, sections: &Sections) -> Result<(), LineError> {
    let numbers = numbers(listing);
    let mut rows = Vec::new();
    for line in sections.lines("borders") {
        let keys: Option<Vec<Key>> = line.words().iter().map(|word| number(word, line)).collect();
        let mut keys = keys.unwrap_or_default().into_iter();
        let from = keys.next().ok_or_else(|| line.is_not("borders as NUMBER NUMBER …"))?.word;
        let unknown = || LineError::new(line.number, numbers.unknown("territory", &from));
        rows.push((numbers.find(&from).ok_or_else(unknown)?, keys));
    }
    for (place, neighbours) in rows {
        listing.territories[place].neighbours.extend(neighbours);
    }
    Ok(())
}

/// Numbers tell things apart in this format, so names may repeat. People and bots need them not to.
fn rename_duplicates(listing: &mut Listing) {
    let Listing { continents, territories, warnings, .. } = listing;
    let mut renamed = Cases::default();
    let own_numbers = continents.iter_mut().map(|c| (&mut c.name, &c.key, c.key.word.as_str()));
    qualify(own_numbers.collect(), &mut renamed);

    let homes: HashMap<_, _> = continents.iter().map(|c| (&c.key.word, c.name.as_str())).collect();
    let with_homes = territories
        .iter_mut()
        .map(|t| (&mut t.name, &t.key, homes.get(&t.continent.word).copied().unwrap_or_default()));
    qualify(with_homes.collect(), &mut renamed);
    warnings.extend(renamed.warning("repeated names are made distinct"));
}

/// Adds its qualifier to each name that is not alone, and a number if that is not enough.
fn qualify(names: Vec<(&mut String, &Key, &str)>, renamed: &mut Cases) {
    let mut taken = HashSet::new();
    let spellings = names.iter().map(|(name, ..)| folded(name));
    let shared: HashSet<String> = spellings.filter(|name| !taken.insert(name.clone())).collect();
    for (name, key, qualifier) in names {
        if shared.contains(&folded(name)) {
            let mut distinct = format!("{name} ({qualifier})");
            while !taken.insert(folded(&distinct)) {
                distinct = format!("{distinct} {}", key.word);
            }
            renamed.add(key.line, &distinct);
            *name = distinct;
        }
    }
}
