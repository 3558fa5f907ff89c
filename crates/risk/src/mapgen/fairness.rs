//! Bonuses, and the parts of fairness that the earlier steps only make likely.

use super::continents::Continents;
use super::mesh::Mesh;

pub(super) const MAX_NEIGHBOURS: usize = 6;
/// A map of this many territories has room for continents that differ, with none that dominates.
const LARGE_MAP: usize = 30;

/// Gives the classic map's own bonuses, but for 4 where Africa has 3.
pub(super) fn bonus(territories: usize, entrances: usize) -> u32 {
    ((territories + entrances) * 5 / 11) as u32
}

pub(super) fn bonuses(mesh: &Mesh, continents: &Continents) -> impl Iterator<Item = u32> {
    let is_entrance =
        move |&&a: &&usize| mesh.neighbours(a).any(|b| continents.is_crossing((a, b)));
    let members = continents.members.iter();
    members.map(move |members| bonus(members.len(), members.iter().filter(is_entrance).count()))
}

pub(super) fn is_fair(mesh: &Mesh, continents: &Continents) -> bool {
    let territories = mesh.points().len();
    (0..territories).all(|point| mesh.neighbours(point).len() <= MAX_NEIGHBOURS)
        && continents.members.len() >= 2
        && (territories < LARGE_MAP || is_varied_and_even(mesh, continents))
        && !has_cut_node(&continents.adjacent(mesh))
}

fn is_varied_and_even(mesh: &Mesh, continents: &Continents) -> bool {
    let sizes = || continents.members.iter().map(Vec::len);
    let total: u32 = bonuses(mesh, continents).sum();
    sizes().max() >= sizes().min().map(|least| least + 3)
        && bonuses(mesh, continents).all(|bonus| 3 * bonus <= total)
}

/// Whether a connected graph falls apart without one of its nodes (Hopcroft and Tarjan).
fn has_cut_node(adjacent: &[Vec<usize>]) -> bool {
    /// The least depth that the subtree at `node` has an edge to, or `None` if it has a cut node.
    fn lowest(adjacent: &[Vec<usize>], node: usize, depths: &mut [Option<usize>]) -> Option<usize> {
        let depth = depths[node]?;
        let mut least = depth;
        let mut children = 0;
        for &next in &adjacent[node] {
            if depths[next].is_none() {
                depths[next] = Some(depth + 1);
                children += 1;
                let reach = lowest(adjacent, next, depths)?;
                if reach >= depth && (depth > 0 || children > 1) {
                    return None;
                }
                least = least.min(reach);
            }
            least = least.min(depths[next]?);
        }
        Some(least)
    }

    let mut depths = vec![None; adjacent.len()];
    depths[0] = Some(0);
    lowest(adjacent, 0, &mut depths).is_none()
}
