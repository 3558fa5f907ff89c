use std::collections::{BTreeSet, HashSet};
use std::sync::LazyLock;

use super::fairness::bonus;
use super::*;
use crate::risk::Continent;

fn seeded(territories: usize, seed: u64) -> Map {
    generate(territories, *blake3::hash(&seed.to_le_bytes()).as_bytes())
}

/// Every small size, where the corner cases are, and some large ones.
static MAPS: LazyLock<Vec<Map>> = LazyLock::new(|| {
    let small = (*SIZES.start()..=60).flat_map(|size| (0..12).map(move |seed| seeded(size, seed)));
    small.chain([100, 255, 600].map(|size| seeded(size, 0))).collect()
});

/// Whether the territories that are `kept` are joined by their own borders.
fn is_joined(map: &Map, kept: impl Fn(TerritoryId) -> bool) -> bool {
    let mut left: Vec<bool> = map.territory_ids().map(&kept).collect();
    let mut open: Vec<_> = map.territory_ids().filter(|&id| kept(id)).take(1).collect();
    while let Some(id) = open.pop() {
        if std::mem::take(&mut left[id.index()]) {
            open.extend(map.neighbours(id));
        }
    }
    !left.contains(&true)
}

fn borders(map: &Map) -> impl Iterator<Item = (TerritoryId, TerritoryId)> {
    let from = |a| map.neighbours(a).iter().filter(move |&&b| a < b).map(move |&b| (a, b));
    map.territory_ids().flat_map(from)
}

fn entrances(map: &Map, continent: &Continent) -> usize {
    let leads_out =
        |a: TerritoryId| map.neighbours(a).iter().any(|&b| map[b].continent != map[a].continent);
    continent.territories.iter().filter(|&&id| leads_out(id)).count()
}

fn at(map: &Map, id: TerritoryId) -> (i64, i64) {
    let (x, y) = map[id].position.unwrap();
    (x.into(), y.into())
}

#[test]
fn straight_borders_never_cross() {
    for map in MAPS.iter() {
        let side = |a, b, c| {
            let [a, b, c] = [a, b, c].map(|id| at(map, id));
            ((b.0 - a.0) * (c.1 - a.1) - (b.1 - a.1) * (c.0 - a.0)).signum()
        };
        let borders: Vec<_> = borders(map).collect();
        for &(a, b) in &borders {
            let crosses = |&(c, d): &_| {
                side(a, b, c) * side(a, b, d) < 0 && side(c, d, a) * side(c, d, b) < 0
            };
            assert!(!borders.iter().any(crosses));
            let low = at(map, a).min(at(map, b));
            let high = at(map, a).max(at(map, b));
            let is_on_it = |c| low < at(map, c) && at(map, c) < high && side(a, b, c) == 0;
            assert!(!map.territory_ids().any(is_on_it));
        }
    }
}

#[test]
fn no_territory_or_continent_holds_the_map_together() {
    for map in MAPS.iter() {
        assert!(map.is_two_way());
        for gone in map.territory_ids() {
            assert!(is_joined(map, |id| id != gone));
            assert!((2..=6).contains(&map.neighbours(gone).len()));
        }
        for gone in ContinentId::first(map.continents().len()) {
            assert!(is_joined(map, |id| map[id].continent != gone));
        }
    }
}

#[test]
fn continents_are_whole_and_pay_by_size_and_entrances() {
    for map in MAPS.iter() {
        let count = map.territories().len();
        let total: u32 = map.continents().iter().map(|continent| continent.bonus).sum();
        for continent in map.continents() {
            let size = continent.territories.len();
            let entrances = entrances(map, continent);
            assert!(is_joined(map, |id| continent.territories.contains(&id)));
            assert!((if count < 20 { 3 } else { 4 }..=12).contains(&size));
            assert!(entrances >= 2);
            assert_eq!(continent.bonus, bonus(size, entrances));
            assert!(count < 21 || 7 * size <= 2 * count);
            assert!(count < 30 || 3 * continent.bonus <= total);
        }
        let sizes: BTreeSet<_> = map.continents().iter().map(|c| c.territories.len()).collect();
        assert!(count < 30 || sizes.last().unwrap() - sizes.first().unwrap() >= 3);
    }
}

#[test]
fn the_bonus_rule_fits_the_classic_map() {
    let map = Map::classic();
    for continent in map.continents() {
        let extra = u32::from(continent.name == "Africa");
        let ours = bonus(continent.territories.len(), entrances(&map, continent));
        assert_eq!(ours, continent.bonus + extra, "{}", continent.name);
    }
}

/// Continents, borders, borders between continents, entrances and bonuses, for 42 territories.
fn profile(maps: &[Map]) -> [f64; 5] {
    let territories: usize = maps.iter().map(|map| map.territories().len()).sum();
    let measures: [fn(&Map) -> usize; 5] = [
        |map| map.continents().len(),
        |map| borders(map).count(),
        |map| borders(map).filter(|&(a, b)| map[a].continent != map[b].continent).count(),
        |map| map.continents().iter().map(|continent| entrances(map, continent)).sum(),
        |map| map.continents().iter().map(|continent| continent.bonus as usize).sum(),
    ];
    measures
        .map(|measure| (42 * maps.iter().map(measure).sum::<usize>()) as f64 / territories as f64)
}

/// Prints the table in the manual.
#[test]
fn maps_are_like_the_classic_one_on_average() {
    let classic = profile(&[Map::clone(&Map::classic())]);
    println!("classic: {classic:.1?}");
    for (size, maps, tolerance) in [(20, 500, 0.7), (42, 500, 0.2), (255, 50, 0.3), (4096, 3, 0.4)]
    {
        let ours = profile(&(0..maps).map(|seed| seeded(size, seed)).collect::<Vec<_>>());
        println!("{maps} maps of {size}: {ours:.1?}");
        assert!(
            ours.iter()
                .zip(classic)
                .all(|(ours, classic)| (ours / classic - 1.0).abs() < tolerance)
        );
    }
}

#[test]
fn positions_are_evenly_spaced_in_a_landscape_frame() {
    for map in MAPS.iter() {
        let points: Vec<_> = map.territory_ids().map(|id| at(map, id)).collect();
        for a in &points {
            let distances =
                points.iter().map(|b| ((a.0 - b.0).pow(2) + (a.1 - b.1).pow(2)).isqrt());
            let nearest = distances.filter(|&distance| distance > 0).min().unwrap();
            assert!((60..=200).contains(&nearest), "{nearest}");
        }
        let far = points.iter().fold((0, 0), |far, point| (far.0.max(point.0), far.1.max(point.1)));
        assert!(far.0 > far.1 && far.0 < 2 * far.1);
    }
}

#[test]
fn names_are_distinct_and_can_be_said() {
    let map = seeded(*SIZES.end(), 0);
    let mut seen = HashSet::new();
    let continents = map.continents().iter().map(|continent| &continent.name);
    for name in map.territories().iter().map(|territory| &territory.name).chain(continents) {
        assert!(seen.insert(name) && (4..=12).contains(&name.len()), "{name}");
        let mut consonant_runs = name.split(|c| "AEIOUaeiou".contains(c));
        assert!(consonant_runs.all(|run| run.len() <= 2), "{name}");
    }
}

#[test]
fn each_seed_gives_another_board() {
    let boards: HashSet<Vec<_>> =
        (0..200).map(|seed| borders(&seeded(42, seed)).collect()).collect();
    assert_eq!(boards.len(), 200);
}

/// A seeded tournament plays the same boards in every version and on every platform.
#[test]
fn the_maps_of_these_seeds_never_change() {
    let mut hasher = blake3::Hasher::new();
    for map in MAPS.iter() {
        for id in map.territory_ids() {
            let (continent, (x, y)) = (&map[map[id].continent], at(map, id));
            let neighbours: Vec<_> = map.neighbours(id).iter().map(|id| id.to_string()).collect();
            let name = &map[id].name;
            let bonus = continent.bonus;
            let neighbours = neighbours.join(",");
            hasher.update(
                format!("{name} {x} {y} {} {bonus} {neighbours}\n", continent.name).as_bytes(),
            );
        }
    }
    assert_eq!(&hasher.finalize().to_hex()[..16], "354c641785c6dafa");
}
