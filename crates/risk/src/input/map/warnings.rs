//! What is odd about a map that can still be played. Each kind of oddity makes one warning.

use std::collections::HashSet;

use super::listing::{ListedTerritory, Listing};
use crate::risk::{Map, TerritoryId};

const MAX_EXAMPLES: usize = 3;

/// The cases of one oddity.
#[derive(Default)]
pub(super) struct Cases {
    count: usize,
    examples: Vec<String>,
}

impl Cases {
    pub(super) fn add(&mut self, line: usize, name: &str) {
        self.count += 1;
        if self.examples.len() < MAX_EXAMPLES {
            self.examples.push(format!("{name:?} (line {line})"));
        }
    }

    fn add_border(&mut self, line: usize, from: &str, to: &str) {
        self.count += 1;
        if self.examples.len() < MAX_EXAMPLES {
            self.examples.push(format!("{from:?} to {to:?} (line {line})"));
        }
    }

    pub(super) fn warning(&self, oddity: &str) -> Option<String> {
        let examples = self.examples.join(", ");
        match self.count - self.examples.len() {
            _ if self.count == 0 => None,
            0 => Some(format!("{oddity}: {examples}")),
            more => Some(format!("{oddity}: {examples} and {more} more")),
        }
    }
}

/// The borders that were dropped on the way from a listing to its map.
#[derive(Default)]
pub(super) struct Dropped {
    to_self: Cases,
    repeated: Cases,
}

impl Dropped {
    pub(super) fn self_border(&mut self, territory: &ListedTerritory, line: usize) {
        self.to_self.add(line, &territory.name);
    }

    pub(super) fn repeat(&mut self, from: &ListedTerritory, to: &ListedTerritory, line: usize) {
        self.repeated.add_border(line, &from.name, &to.name);
    }
}

/// All the warnings about `map`, which was made from `listing`.
pub(super) fn about(map: &Map, listing: &Listing, dropped: &Dropped) -> Vec<String> {
    let [out_of_reach, no_way_back] = stranded(map, listing);
    let [empty, split] = odd_continents(map, listing);
    let found = [
        one_way(map, listing),
        out_of_reach,
        no_way_back,
        dropped.to_self.warning("borders from a territory to itself are dropped"),
        dropped.repeated.warning("repeated borders count once"),
        empty,
        split,
    ];
    found.into_iter().flatten().chain(listing.warnings.iter().cloned()).collect()
}

fn one_way(map: &Map, listing: &Listing) -> Option<String> {
    let mut cases = Cases::default();
    for (from, listed) in map.territory_ids().zip(&listing.territories) {
        let sources: HashSet<_> = map.approaches(from).iter().collect();
        for &to in map.neighbours(from).iter().filter(|to| !sources.contains(to)) {
            cases.add_border(listed.neighbours[0].line, &listed.name, &map[to].name);
        }
    }
    cases.warning("one-way borders are kept")
}

/// Judged from the best-connected territory, which stands for the body of the map.
fn stranded(map: &Map, listing: &Listing) -> [Option<String>; 2] {
    let links = |&id: &TerritoryId| map.neighbours(id).len().min(map.approaches(id).len());
    let hub = map.territory_ids().max_by_key(links).unwrap_or_default();
    let beyond = |reached: HashSet<TerritoryId>| {
        let mut cases = Cases::default();
        for id in map.territory_ids().filter(|id| !reached.contains(id)) {
            cases.add(listing.territories[id.index()].key.line, &map[id].name);
        }
        cases
    };
    let name = &map[hub].name;
    [
        beyond(reach(hub, |id| map.neighbours(id).iter().copied()))
            .warning(&format!("one-way borders leave these out of reach from {name:?}")),
        beyond(reach(hub, |id| map.approaches(id).iter().copied()))
            .warning(&format!("one-way borders leave {name:?} out of reach from these")),
    ]
}

fn odd_continents(map: &Map, listing: &Listing) -> [Option<String>; 2] {
    let mut empty = Cases::default();
    let mut split = Cases::default();
    let inland = |id| map.touching(id).filter(move |&to| map[to].continent == map[id].continent);
    for (continent, listed) in map.continents().iter().zip(&listing.continents) {
        match continent.territories.first() {
            None => empty.add(listed.key.line, &continent.name),
            Some(&first) if reach(first, inland).len() < continent.territories.len() => {
                split.add(listed.key.line, &continent.name);
            }
            Some(_) => {}
        }
    }
    [empty.warning("empty continents pay nobody"), split.warning("continents are split in parts")]
}

fn reach<I: Iterator<Item = TerritoryId>>(
    start: TerritoryId,
    steps: impl Fn(TerritoryId) -> I,
) -> HashSet<TerritoryId> {
    let mut reached = HashSet::from([start]);
    let mut open = vec![start];
    while let Some(territory) = open.pop() {
        open.extend(steps(territory).filter(|&next| reached.insert(next)));
    }
    reached
}
