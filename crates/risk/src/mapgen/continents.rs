//! Gathering territories into compact continents of varied size.

use std::cmp::Reverse;
use std::ops::RangeInclusive;

use super::Rng;
use super::mesh::{Edge, Mesh};

const UNASSIGNED: usize = usize::MAX;

pub(super) struct Continents {
    /// Each point's continent.
    pub home: Vec<usize>,
    /// Each continent's points.
    pub members: Vec<Vec<usize>>,
}

/// The classic map's 4 to 12, and less on a map too small for that.
fn sizes(territories: usize) -> RangeInclusive<usize> {
    let least = if territories < 20 { 3 } else { 4 };
    least..=(territories * 2 / 7).clamp(least + 2, 12)
}

impl Continents {
    /// Grows one continent after another, from left to right. Pockets too small to be one join
    /// their neighbours; if those have no room, there is no result.
    pub(super) fn gather(mesh: &Mesh, rng: &mut Rng) -> Option<Self> {
        let count = mesh.points().len();
        let (least, most) = sizes(count).into_inner();
        let mut continents = Self { home: vec![UNASSIGNED; count], members: Vec::new() };
        for start in 0..count {
            if continents.home[start] == UNASSIGNED {
                // Short of the most, to leave room for a pocket.
                let size = least + rng.below(most - least);
                continents.grow(mesh, start, size, least);
            }
        }
        let mut leftovers: Vec<_> =
            (0..count).filter(|&p| continents.home[p] == UNASSIGNED).collect();
        while !leftovers.is_empty() {
            let before = leftovers.len();
            leftovers.retain(|&leftover| !continents.attach(mesh, leftover, most));
            if leftovers.len() == before {
                return None;
            }
        }
        Some(continents)
    }

    pub(super) fn is_crossing(&self, (a, b): Edge) -> bool {
        self.home[a] != self.home[b]
    }

    /// For each continent, the others that it has a border with.
    pub(super) fn adjacent(&self, mesh: &Mesh) -> Vec<Vec<usize>> {
        let mut adjacent = vec![Vec::new(); self.members.len()];
        for (a, b) in mesh.edges().map(|(a, b)| (self.home[a], self.home[b])) {
            if a != b && !adjacent[a].contains(&b) {
                adjacent[a].push(b);
                adjacent[b].push(a);
            }
        }
        adjacent
    }

    fn grow(&mut self, mesh: &Mesh, start: usize, size: usize, least: usize) {
        let id = self.members.len();
        let mut members = vec![start];
        self.home[start] = id;
        while members.len() < size {
            let around = members.iter().flat_map(|&member| mesh.neighbours(member));
            let spread =
                |point| members.iter().map(|&m| mesh.squared_length((m, point))).sum::<i64>();
            let free = around.filter(|&point| self.home[point] == UNASSIGNED);
            let Some(next) = free.min_by_key(|&point| spread(point)) else { break };
            self.home[next] = id;
            members.push(next);
        }
        if members.len() >= least {
            self.members.push(members);
        } else {
            members.into_iter().for_each(|member| self.home[member] = UNASSIGNED);
        }
    }

    /// Gives `leftover` to the continent with room that it has the most borders with.
    fn attach(&mut self, mesh: &Mesh, leftover: usize, most: usize) -> bool {
        let homes = || mesh.neighbours(leftover).map(|neighbour| self.home[neighbour]);
        let with_room = homes().filter(|&id| id != UNASSIGNED && self.members[id].len() < most);
        let borders = |id: usize| homes().filter(|&other| other == id).count();
        let best = with_room.min_by_key(|&id| (Reverse(borders(id)), self.members[id].len()));
        if let Some(id) = best {
            self.home[leftover] = id;
            self.members[id].push(leftover);
        }
        best.is_some()
    }
}
