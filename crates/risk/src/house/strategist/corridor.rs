//! The part of a large map that matters to a search for one continent.
//!
//! A search spreads from the whole front at once, so it would explore most of the map before it
//! came to a distant continent. A border's rank exceeds that of the border before it by at least
//! its target's price, apart from openness. So a border whose rank and price to go add up to more
//! than a limit has no bearing on any way in that ranks within the limit. If a search without
//! those borders finds a way, the whole search would find the same.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::campaign::{LACK_WEIGHT, openness};
use super::summary::{defenders, price};
use crate::risk::{ContinentId, TerritoryId, View};

/// With more borders than this, a territory's openness could outweigh the next one's price, and
/// ranks would not rise along every way.
pub(super) const MAX_BORDERS: usize = 20;
/// In armies: more than a rank can lose to rounding at one border, if it is within `MAX_LIMIT`.
const ROUNDING: f32 = 0.05;
const MAX_LIMIT: f32 = 10_000.0;
/// In armies: for the penalties in a rank, and for other stacks that get in the way.
const LEEWAY: f32 = 4.0;

#[derive(Clone, Default)]
pub(super) struct Corridor {
    /// By territory: the least that a rank must still grow from there to the continent.
    to_go: Vec<f32>,
    limit: f32,
    /// Territories, each after the bits of the price from its borders to the continent.
    open: BinaryHeap<Reverse<(u32, TerritoryId)>>,
}

impl Corridor {
    /// Searches back from a continent on which we hold nothing. `spare` gives what a base can spare.
    pub(super) fn find(
        &mut self,
        view: &View,
        continent: ContinentId,
        spare: impl Fn(TerritoryId) -> f32,
    ) {
        let map = view.map();
        self.to_go.clear();
        self.to_go.resize(map.territories().len(), f32::INFINITY);
        self.limit = MAX_LIMIT;
        self.open.clear();
        for &territory in &map[continent].territories {
            self.to_go[territory.index()] = 0.0;
            self.queue(view, territory, 0.0);
        }
        while let Some(Reverse((bits, territory))) = self.open.pop()
            && let distance = f32::from_bits(bits)
            && distance <= self.limit
        {
            for &source in map.approaches(territory) {
                if view.is_mine(source) {
                    let lacking = (distance - spare(source)).clamp(0.0, distance);
                    self.limit = self.limit.min(distance + LACK_WEIGHT * lacking + LEEWAY);
                } else if self.to_go[source.index()] == f32::INFINITY {
                    self.to_go[source.index()] = distance - openness(view, source);
                    self.queue(view, source, distance);
                }
            }
        }
    }

    fn queue(&mut self, view: &View, territory: TerritoryId, beyond: f32) {
        let distance = beyond + price(defenders(view, territory)) - ROUNDING;
        // Positive numbers are in the same order as their bits.
        self.open.push(Reverse((distance.to_bits(), territory)));
    }

    /// Whether a border with this rank, in armies, can matter.
    pub(super) fn admits(&self, target: TerritoryId, rank: f32) -> bool {
        rank + self.to_go[target.index()] <= self.limit
    }
}
