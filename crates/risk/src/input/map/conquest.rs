//! Conquest's `.map`: `[Continents]` and `[Territories]`, joined by name.

use arbiter_referee::input::LineError;

use super::listing::{Key, ListedContinent, ListedTerritory, Listing, coordinate};
use super::sections::{Line, Sections};
use crate::input::names::{NameIndex, tidy};

pub(super) fn read(sections: &Sections) -> Result<Listing, LineError> {
    let continents: Vec<_> =
        sections.lines("continents").map(continent).collect::<Result<_, _>>()?;
    let names = NameIndex::new(continents.iter().map(|continent| continent.name.as_str()));

    // Where names are numbers, one line cannot show whether it has coordinates, but the file can.
    let is_continent_always_field = |nth: usize| {
        let field = |line: Line| names.find(line.text.split(',').nth(nth)?);
        sections.lines("territories").all(|line| field(line).is_some())
    };
    let may_have_position = is_continent_always_field(3) || !is_continent_always_field(1);

    let territories = sections.lines("territories").map(|line| territory(line, may_have_position));
    Ok(Listing {
        territories: territories.collect::<Result<_, _>>()?,
        continents,
        ..Listing::default()
    })
}

fn continent(line: Line) -> Result<ListedContinent, LineError> {
    let parts = line.text.rsplit_once('=');
    let (name, bonus) = parts
        .and_then(|(name, bonus)| Some((tidy(name), bonus.trim().parse().ok()?)))
        .ok_or_else(|| line.is_not("a continent as NAME=BONUS, with a bonus of 0 or more"))?;
    Ok(ListedContinent { key: Key::new(&name, line.number), name, bonus })
}

fn territory(line: Line, may_have_position: bool) -> Result<ListedTerritory, LineError> {
    let fields: Vec<&str> = line.text.split(',').map(str::trim).collect();
    let (position, rest) = match fields[1..] {
        ["", "", ref rest @ ..] => (None, rest),
        [x, y, ref rest @ ..] if may_have_position => match coordinate(x).zip(coordinate(y)) {
            Some(position) => (Some(position), rest),
            None => (None, &fields[1..]),
        },
        ref rest => (None, rest),
    };
    let [continent, neighbours @ ..] = rest else {
        return Err(line.is_not("a territory as NAME,X,Y,CONTINENT,NEIGHBOUR,…"));
    };
    let key = |word: &&str| Key::new(*word, line.number);
    Ok(ListedTerritory {
        key: key(&fields[0]),
        name: tidy(fields[0]),
        continent: key(continent),
        neighbours: neighbours.iter().filter(|name| !name.is_empty()).map(key).collect(),
        position,
    })
}
