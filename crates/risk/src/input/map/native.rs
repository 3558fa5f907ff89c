//! This project's own map format, in TOML.

use std::path::Path;

use arbiter_referee::input::{TomlFile, quoted};
use serde::Deserialize;
use toml::Spanned;

use super::cards::picture;
use super::listing::{Key, ListedContinent, ListedTerritory, Listing};
use crate::input::InputError;
use crate::input::names::Name;
use crate::risk::{Card, Picture};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    name: Option<Name>,
    continent: Vec<ContinentTable>,
    territory: Vec<TerritoryTable>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [[continent]] table")]
struct ContinentTable {
    name: Spanned<Name>,
    bonus: u32,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [[territory]] table")]
struct TerritoryTable {
    name: Spanned<Name>,
    continent: Spanned<Name>,
    borders: Vec<Spanned<Name>>,
    position: Option<Spanned<Vec<f64>>>,
    card: Option<Spanned<Name>>,
}

/// Whether the text is meant as TOML, even if it has mistakes.
pub(super) fn is_recognised(text: &str) -> bool {
    text.lines().map(str::trim_start).any(|line| {
        let key = line.split_once('=').map(|(key, _)| key.trim_end().trim_matches(['"', '\'']));
        line.starts_with("[[") || matches!(key, Some("territory" | "continent"))
    })
}

pub(super) fn read(path: &Path, text: &str) -> Result<Listing, InputError> {
    let source = TomlFile::new(path, text);
    let file: File = source.parse()?;
    let key = |name: &Spanned<Name>| Key::new(&name.get_ref().0, source.line_of(name));

    let continents = file.continent.iter().map(|table| ListedContinent {
        key: key(&table.name),
        name: table.name.get_ref().0.clone(),
        bonus: table.bonus,
    });
    let mut cards = Card::usual_deck(file.territory.len());
    let mut territories = Vec::new();
    for (table, card) in file.territory.iter().zip(&mut cards) {
        if let Some(Key { word, line }) = table.card.as_ref().map(key) {
            card.picture = picture(&word).filter(|&p| p != Picture::Wild).ok_or_else(|| {
                let cause =
                    format!("card is infantry, cavalry or artillery, not {}", quoted(&word));
                InputError::new(path, Some(line), cause)
            })?;
        }
        let position = table.position.as_ref().map(|numbers| match numbers.get_ref()[..] {
            [x, y] if x.is_finite() && y.is_finite() => Ok((x.round() as i32, y.round() as i32)),
            _ => Err(InputError::new(path, Some(source.line_of(numbers)), "position is [X, Y]")),
        });
        territories.push(ListedTerritory {
            key: key(&table.name),
            name: table.name.get_ref().0.clone(),
            continent: key(&table.continent),
            neighbours: table.borders.iter().map(key).collect(),
            position: position.transpose()?,
        });
    }
    Ok(Listing {
        name: file.name.map(|name| name.0),
        continents: continents.collect(),
        territories,
        cards: Some(cards),
        warnings: Vec::new(),
    })
}
