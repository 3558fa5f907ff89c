//! A board's territories, borders, continents and deck.

use std::collections::HashSet;
use std::ops::Index;

use smallvec::SmallVec;

use super::territory_set::Run;
use super::{Card, CardId, ContinentId, TerritoryId};

/// One space on the board.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Territory {
    /// Different from every other territory's.
    pub name: String,
    /// The continent that it is part of.
    pub continent: ContinentId,
    /// Where armies can go from here. On some maps a border has none back.
    pub neighbours: Vec<TerritoryId>,
    /// Where to draw it, if the map says: to the right, and down.
    pub position: Option<(i32, i32)>,
}

/// A group of territories that pays a bonus to a seat that holds them all.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Continent {
    /// A name for people.
    pub name: String,
    /// Armies a turn.
    pub bonus: u32,
    /// A continent with none pays nobody.
    pub territories: Vec<TerritoryId>,
}

/// A map that has not been checked.
#[derive(Clone, Debug, Default)]
pub(crate) struct MapDraft {
    pub name: String,
    /// Names and bonuses.
    pub continents: Vec<(String, u32)>,
    pub territories: Vec<Territory>,
    /// `None` for the usual deck.
    pub cards: Option<Vec<Card>>,
}

/// A board that can be played. Index it with a territory, continent or card id.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Map {
    name: String,
    territories: Vec<Territory>,
    continents: Vec<Continent>,
    cards: Vec<Card>,
    approaches: Vec<Vec<TerritoryId>>,
    /// By territory: its neighbours, as bits.
    neighbour_runs: Vec<SmallVec<[Run; 1]>>,
    two_way: bool,
}

/// Why a map cannot be played.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{cause}")]
pub(crate) struct MapError {
    pub(crate) cause: String,
    /// The territory at fault, so that a file's reader can name its line.
    pub(crate) territory: Option<TerritoryId>,
}

fn require(holds: bool, cause: impl FnOnce() -> String) -> Result<(), MapError> {
    if holds { Ok(()) } else { Err(MapError { cause: cause(), territory: None }) }
}

impl Map {
    pub(crate) const MAX_TERRITORIES: usize = 4096;
    pub(crate) const MAX_BORDERS: usize = 65_536;
    pub(crate) const MAX_NAME_BYTES: usize = 100;
    pub(crate) const MAX_BONUS_SUM: u64 = 10_000;
    // Each one-way border can add a fortifying range as long as the map to a prompt.
    const LARGE: usize = 1000;
    const MAX_ONE_WAY_IF_LARGE: usize = 200;

    pub(crate) fn new(draft: MapDraft) -> Result<Self, MapError> {
        draft.check_size()?;
        draft.check_territories()?;
        let MapDraft { name, continents, territories, cards } = draft;
        let count = territories.len();

        let cards = cards.unwrap_or_else(|| Card::usual_deck(count));
        require(cards.len() <= 2 * Self::MAX_TERRITORIES, || "the deck is too large".into())?;
        require(cards.iter().filter_map(|card| card.territory).all(|t| t.index() < count), || {
            "a card shows a territory that the map does not have".into()
        })?;

        let mut continents: Vec<Continent> = continents
            .into_iter()
            .map(|(name, bonus)| Continent { name, bonus, territories: Vec::new() })
            .collect();
        let mut approaches = vec![Vec::new(); count];
        for (id, territory) in TerritoryId::first(count).zip(&territories) {
            continents[territory.continent.index()].territories.push(id);
            for neighbour in &territory.neighbours {
                approaches[neighbour.index()].push(id);
            }
        }
        let lacking_one_back = |(territory, sources): (&Territory, &Vec<TerritoryId>)| {
            territory.neighbours.iter().filter(|id| sources.binary_search(id).is_err()).count()
        };
        let one_way: usize = territories.iter().zip(&approaches).map(lacking_one_back).sum();
        let large = Self::LARGE;
        let most = Self::MAX_ONE_WAY_IF_LARGE;
        require(count <= large || one_way <= most, || {
            format!(
                "a map of over {large} territories has at most {most} one-way borders, and this \
                 one has {one_way}"
            )
        })?;
        let two_way = one_way == 0;
        let neighbour_runs =
            territories.iter().map(|each| Run::covering(&each.neighbours)).collect();

        let map =
            Self { name, territories, continents, cards, approaches, neighbour_runs, two_way };
        map.check_joined()?;
        Ok(map)
    }

    /// A name for people.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The territories, by id.
    #[inline]
    pub fn territories(&self) -> &[Territory] {
        &self.territories
    }

    /// Every territory's id.
    #[inline]
    pub fn territory_ids(&self) -> impl ExactSizeIterator<Item = TerritoryId> + Clone + use<> {
        TerritoryId::first(self.territories.len())
    }

    /// The continents, by id.
    #[inline]
    pub fn continents(&self) -> &[Continent] {
        &self.continents
    }

    /// The deck, by card id.
    pub fn cards(&self) -> &[Card] {
        &self.cards
    }

    /// The territory of exactly this name.
    pub fn territory_named(&self, name: &str) -> Option<TerritoryId> {
        self.territory_ids().find(|&id| self[id].name == name)
    }

    /// Where armies can go from `territory`.
    #[inline]
    pub fn neighbours(&self, territory: TerritoryId) -> &[TerritoryId] {
        &self[territory].neighbours
    }

    /// As [`Map::neighbours`], and in the same order.
    #[inline]
    pub(super) fn neighbour_runs(&self, territory: TerritoryId) -> impl Iterator<Item = Run> {
        self.neighbour_runs[territory.index()].iter().copied()
    }

    /// Where armies can come to `territory` from.
    #[inline]
    pub fn approaches(&self, territory: TerritoryId) -> &[TerritoryId] {
        &self.approaches[territory.index()]
    }

    /// Whether every border has one back.
    #[inline]
    pub fn is_two_way(&self) -> bool {
        self.two_way
    }

    /// The territories with a border to or from `territory`. Some may come twice.
    pub(crate) fn touching(&self, territory: TerritoryId) -> impl Iterator<Item = TerritoryId> {
        let inward = if self.two_way { &[] } else { self.approaches(territory) };
        self.neighbours(territory).iter().chain(inward).copied()
    }

    fn check_joined(&self) -> Result<(), MapError> {
        let start = TerritoryId(0);
        let mut reached = vec![false; self.territories.len()];
        let mut open = vec![start];
        while let Some(territory) = open.pop() {
            if !std::mem::replace(&mut reached[territory.index()], true) {
                open.extend(self.touching(territory));
            }
        }
        match self.territory_ids().find(|id| !reached[id.index()]) {
            None => Ok(()),
            Some(island) => Err(MapError {
                cause: format!(
                    "the map is disconnected: no borders join {:?} to {:?}",
                    self[island].name, self[start].name
                ),
                territory: Some(island),
            }),
        }
    }
}

impl MapDraft {
    fn check_size(&self) -> Result<(), MapError> {
        let count = self.territories.len();
        let most = Map::MAX_TERRITORIES;
        require((2..=most).contains(&count), || {
            format!("a map has 2 to {most} territories, and this one has {count}")
        })?;
        require(self.continents.len() <= most, || format!("a map has at most {most} continents"))?;
        let borders: usize = self.territories.iter().map(|t| t.neighbours.len()).sum();
        require(borders <= Map::MAX_BORDERS, || {
            format!("a map has at most {} borders, and this one has {borders}", Map::MAX_BORDERS)
        })?;
        let bonuses: u64 = self.continents.iter().map(|&(_, bonus)| u64::from(bonus)).sum();
        require(bonuses <= Map::MAX_BONUS_SUM, || {
            format!("the bonuses add up to {bonuses}, and the limit is {}", Map::MAX_BONUS_SUM)
        })?;
        let mut names = self.continents.iter().map(|(name, _)| name).chain([&self.name]);
        require(names.all(|name| name.len() <= Map::MAX_NAME_BYTES), || {
            format!("the name of a map or continent has at most {} bytes", Map::MAX_NAME_BYTES)
        })
    }

    fn check_territories(&self) -> Result<(), MapError> {
        let count = self.territories.len();
        let mut names = HashSet::with_capacity(count);
        let mut last_listed_by = vec![None; count];
        for (id, territory) in TerritoryId::first(count).zip(&self.territories) {
            let fail = |cause: &str| {
                let name: String = territory.name.chars().take(Map::MAX_NAME_BYTES).collect();
                Err(MapError { cause: format!("territory {name:?} {cause}"), territory: Some(id) })
            };
            if !(1..=Map::MAX_NAME_BYTES).contains(&territory.name.len()) {
                return fail(&format!("needs a name of 1 to {} bytes", Map::MAX_NAME_BYTES));
            }
            if !names.insert(&territory.name) {
                return fail("is there twice");
            }
            if territory.continent.index() >= self.continents.len() {
                return fail("is on a continent that the map does not have");
            }
            for &neighbour in &territory.neighbours {
                let Some(lister) = last_listed_by.get_mut(neighbour.index()) else {
                    return fail("borders a territory that the map does not have");
                };
                if neighbour == id || lister.replace(id) == Some(id) {
                    return fail("borders itself, or one territory twice");
                }
            }
        }
        Ok(())
    }
}

impl Index<TerritoryId> for Map {
    type Output = Territory;

    #[inline]
    fn index(&self, id: TerritoryId) -> &Territory {
        &self.territories[id.index()]
    }
}

impl Index<ContinentId> for Map {
    type Output = Continent;

    #[inline]
    fn index(&self, id: ContinentId) -> &Continent {
        &self.continents[id.index()]
    }
}

impl Index<CardId> for Map {
    type Output = Card;

    #[inline]
    fn index(&self, id: CardId) -> &Card {
        &self.cards[id.index()]
    }
}
