//! Domination's `.cards`: the pictures on the cards of the map beside it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use arbiter_referee::input::{LineError, read_text};

use super::MAX_BYTES;
use super::domination::{number, numbers};
use super::listing::Listing;
use super::sections::{Line, Sections};
use crate::input::InputError;
use crate::input::names::NameIndex;
use crate::risk::{Card, Map, Picture, TerritoryId};

const MAX_CARDS: usize = 2 * Map::MAX_TERRITORIES;

/// The file that the map names, or else the one named like the map. It is looked for only in the
/// map's own folder, and in any letter case, since most maps were made on Windows.
pub(super) fn find(map: &Path, named: Option<&str>) -> Option<PathBuf> {
    let named =
        named.and_then(|name| name.rsplit(['/', '\\']).next()).map(|n| map.with_file_name(n));
    named.into_iter().chain([map.with_extension("cards")]).find_map(|wanted| {
        if wanted.is_file() {
            return Some(wanted);
        }
        let name = wanted.file_name()?;
        let entries = Path::new(".").join(wanted.parent()?).read_dir().ok()?;
        let alike =
            entries.flatten().map(|e| e.file_name()).filter(|n| n.eq_ignore_ascii_case(name));
        alike.map(|name| map.with_file_name(name)).filter(|path| path.is_file()).min()
    })
}

/// Gives `listing` the usual deck with the pictures in the file. Its missions are not read.
pub(super) fn read(path: &Path, listing: &mut Listing) -> Result<(), InputError> {
    let text = read_text(path, MAX_BYTES)?;
    let sections = Sections::new(&text);
    if let Some(line) = sections.lines("cards").nth(MAX_CARDS) {
        let cause = format!("the deck is too large: the limit is {MAX_CARDS} cards");
        return Err(InputError::new(path, Some(line.number), cause));
    }
    let numbers = numbers(listing);
    let cards = sections.lines("cards").map(|line| card(line, &numbers));
    let cards: Vec<Card> = cards.collect::<Result<_, _>>().map_err(|error| error.within(path))?;

    let file = path.file_name().unwrap_or_default();
    if cards.is_empty() {
        listing.warnings.push(format!("{file:?} lists no [cards], so the deck is the usual one"));
        return Ok(());
    }
    let mut deck = Card::usual_deck(listing.territories.len());
    let mut pictured = HashSet::new();
    for card in &cards {
        if let Some(territory) = card.territory.filter(|&territory| pictured.insert(territory)) {
            deck[territory.index()] = *card;
        }
    }
    let wilds = cards.iter().filter(|card| card.picture == Picture::Wild).count();
    let repeated = cards.len() - wilds - pictured.len();
    let missing = listing.territories.len() - pictured.len();
    let differences = [
        (wilds != 2, format!("{wilds} wild")),
        (repeated > 0, format!("{repeated} repeated")),
        (missing > 0, format!("{missing} missing")),
    ];
    let differences: Vec<_> =
        differences.into_iter().filter_map(|(differs, words)| differs.then_some(words)).collect();
    if !differences.is_empty() {
        listing.warnings.push(format!(
            "the deck has one card a territory and two wilds, unlike {file:?}, which has {}",
            differences.join(", ")
        ));
    }
    listing.cards = Some(deck);
    Ok(())
}

/// The picture of this name, in Domination's words or ours.
pub(super) fn picture(name: &str) -> Option<Picture> {
    match name.to_ascii_lowercase().as_str() {
        "infantry" => Some(Picture::Infantry),
        "cavalry" => Some(Picture::Cavalry),
        "artillery" | "cannon" => Some(Picture::Artillery),
        "wild" | "wildcard" => Some(Picture::Wild),
        _ => None,
    }
}

fn card(line: Line, numbers: &NameIndex) -> Result<Card, LineError> {
    let malformed = || line.is_not("Infantry, Cavalry or Cannon and a number, or wildcard");
    let words = line.words();
    match (words.first().and_then(|word| picture(word)), words.get(1..)) {
        (Some(Picture::Wild), _) => Ok(Card { picture: Picture::Wild, territory: None }),
        (Some(picture), Some([word])) => {
            let word = number(word, line).ok_or_else(malformed)?.word;
            let unknown = || LineError::new(line.number, numbers.unknown("territory", &word));
            let place = numbers.find(&word).ok_or_else(unknown)?;
            Ok(Card { picture, territory: Some(TerritoryId(place as u32)) })
        }
        _ => Err(malformed()),
    }
}
