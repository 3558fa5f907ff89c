//! Maps that nobody has seen, made from a seed.
//!
//! Evenly spaced points are triangulated and gathered into continents. Then borders are taken
//! away, never added, so that none cross. Every choice is made in whole numbers.

mod borders;
mod continents;
mod fairness;
mod mesh;
mod names;
mod points;
#[cfg(test)]
mod tests;

use std::ops::RangeInclusive;

use self::continents::Continents;
use self::mesh::Mesh;
use self::names::Namer;
use crate::risk::{
    Chance, ContinentId, KeyedChance, Map, MapDraft, Stream, Territory, TerritoryId,
};

/// The numbers of territories that a map can be made with.
pub const SIZES: RangeInclusive<usize> = 6..=Map::MAX_TERRITORIES;

/// Reads the N of `random:N`.
pub fn size(text: &str) -> Result<usize, String> {
    let (least, most) = SIZES.into_inner();
    let size = text.parse().ok().filter(|size| SIZES.contains(size));
    size.ok_or_else(|| format!("random:N takes {least} to {most} territories, not {text:?}"))
}

/// A connected, planar and fair map. The same size and seed give the same map on every platform.
///
/// # Panics
/// If `territories` is not in [`SIZES`].
pub fn generate(territories: usize, seed: [u8; 32]) -> Map {
    assert!(SIZES.contains(&territories), "no map is made with {territories} territories");
    // Everyone sees the map, so it must share no numbers with a game that has the same key.
    let mut rng = Rng(KeyedChance::new(blake3::derive_key("arbiter generated map", &seed)));
    loop {
        let mut mesh = Mesh::new(points::scatter(territories, &mut rng));
        borders::remove_slivers(&mut mesh);
        let Some(continents) = Continents::gather(&mesh, &mut rng) else { continue };
        borders::narrow_frontiers(&mut mesh, &continents);
        borders::cap_neighbours(&mut mesh, &continents);
        if fairness::is_fair(&mesh, &continents) {
            return to_map(&mesh, &continents, &mut rng);
        }
    }
}

/// Territories are numbered continent by continent, as on the classic map.
fn to_map(mesh: &Mesh, continents: &Continents, rng: &mut Rng) -> Map {
    let order = continents.members.concat();
    let mut ids = vec![TerritoryId(0); order.len()];
    for (&point, id) in order.iter().zip(TerritoryId::first(order.len())) {
        ids[point] = id;
    }
    let mut namer = Namer::new(rng);
    let bonuses = fairness::bonuses(mesh, continents);
    let named_continents = bonuses.map(|bonus| (namer.continent(), bonus)).collect();
    let territories = order.iter().map(|&point| {
        let mut neighbours: Vec<_> = mesh.neighbours(point).map(|other| ids[other]).collect();
        neighbours.sort_unstable();
        let position = mesh.points()[point];
        Territory {
            name: namer.territory(),
            continent: ContinentId(continents.home[point] as u32),
            neighbours,
            position: Some((position.x as i32, position.y as i32)),
        }
    });
    let draft = MapDraft {
        name: format!("Random {}", order.len()),
        continents: named_continents,
        territories: territories.collect(),
        cards: None,
    };
    Map::new(draft).expect("a mesh stays connected, and its size is within the limits")
}

struct Rng(KeyedChance);

impl Rng {
    fn below(&mut self, bound: usize) -> usize {
        self.0.below(Stream::Setup, bound as u32) as usize
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }
}
