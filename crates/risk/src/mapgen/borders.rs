//! Thinning a triangulation until its borders are like the classic map's.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::continents::Continents;
use super::fairness::MAX_NEIGHBOURS;
use super::mesh::{Edge, Mesh};

/// Continents that touch along no more edges than this may be parted by sea.
const SHORT_FRONTIER: usize = 2;
/// Those that touch along this many or more keep two borders.
const LONG_FRONTIER: usize = 4;

fn longest_first(mesh: &Mesh, edges: impl Iterator<Item = Edge>) -> Vec<Edge> {
    let mut edges: Vec<Edge> = edges.collect();
    edges.sort_by_cached_key(|&edge| Reverse(mesh.squared_length(edge)));
    edges
}

/// Removes the edges that pass close by a third point, which are mostly the long ones on the rim.
pub(super) fn remove_slivers(mesh: &mut Mesh) {
    let is_sliver = |&(a, b): &Edge| {
        mesh.apexes((a, b)).any(|apex| {
            let [u, v] = [a, b].map(|end| mesh.points()[end] - mesh.points()[apex]);
            // The angle at the apex is over 110 degrees: its cosine is below -1/3.
            u.dot(v) < 0 && 9 * u.dot(v).pow(2) > u.dot(u) * v.dot(v)
        })
    };
    for edge in longest_first(mesh, mesh.edges().filter(is_sliver)) {
        mesh.remove(edge);
    }
}

/// Makes chokepoints: leaves two continents one or two borders, or none if they hardly touch.
pub(super) fn narrow_frontiers(mesh: &mut Mesh, continents: &Continents) {
    let mut frontiers: BTreeMap<_, Vec<Edge>> = BTreeMap::new();
    for (a, b) in mesh.edges().filter(|&edge| continents.is_crossing(edge)) {
        let one = continents.home[a];
        let other = continents.home[b];
        frontiers.entry((one.min(other), one.max(other))).or_default().push((a, b));
    }
    let mut frontiers: Vec<_> = frontiers.into_iter().collect();
    frontiers.sort_by_key(|(_, edges)| edges.len());

    let mut neighbours: Vec<usize> = continents.adjacent(mesh).iter().map(Vec::len).collect();
    let mut is_entrance = vec![false; mesh.points().len()];
    for ((one, other), mut edges) in frontiers {
        let keep = match edges.len() {
            ..=SHORT_FRONTIER if neighbours[one].min(neighbours[other]) > 2 => 0,
            LONG_FRONTIER.. => 2,
            _ => 1,
        };
        // What is kept is short, and leads to entrances that there already are.
        edges.sort_by_key(|&(a, b)| {
            let new_entrances = [a, b].iter().filter(|&&end| !is_entrance[end]).count();
            Reverse((new_entrances, mesh.squared_length((a, b))))
        });
        let mut left = edges.len();
        for (a, b) in edges {
            if left > keep && mesh.remove((a, b)) {
                left -= 1;
            } else {
                is_entrance[a] = true;
                is_entrance[b] = true;
            }
        }
        if left == 0 {
            neighbours[one] -= 1;
            neighbours[other] -= 1;
        }
    }
}

/// Takes inland borders from territories with too many, where the continent has a way round.
pub(super) fn cap_neighbours(mesh: &mut Mesh, continents: &Continents) {
    let is_crowded = |mesh: &Mesh, (a, b): Edge| {
        mesh.neighbours(a).len().max(mesh.neighbours(b).len()) > MAX_NEIGHBOURS
    };
    let inland = mesh.edges().filter(|&edge| !continents.is_crossing(edge));
    for edge in longest_first(mesh, inland.filter(|&edge| is_crowded(mesh, edge))) {
        let has_way_round = mesh.apexes(edge).any(|apex| !continents.is_crossing((edge.0, apex)));
        if has_way_round && is_crowded(mesh, edge) {
            mesh.remove(edge);
        }
    }
}
