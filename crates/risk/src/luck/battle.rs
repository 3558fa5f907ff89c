//! The luck in one battle.
//!
//! A battle can end in hundreds of ways. The estimator rates a few typical ones, and the others are
//! read off the lines between those. Which are rated depends only on the odds, never on the dice
//! that fell, so the luck's mean stays exactly zero.

use smallvec::SmallVec;

use super::{Chances, Estimator, add_scaled, difference};
use crate::risk::{BattleEnd, ComingBattle, Event, Record};

/// A battle whose two armies multiply to more than this takes too long to work out, and counts as
/// no luck.
const MAX_SIZE: u64 = 250_000;
/// If conquest or defeat is less likely than this, it gets no rated end of its own.
const NEGLIGIBLE: f64 = 0.004;
/// If it is less likely than this, it gets one.
const UNLIKELY: f64 = 0.06;
/// From this many ends on, a third is rated in the middle.
const MANY_ENDS: usize = 16;

/// Goes up as the attacker does better.
fn lead(end: BattleEnd) -> f32 {
    end.attackers as f32 - end.defenders as f32
}

fn is_conquest(end: BattleEnd) -> bool {
    end.defenders == 0
}

/// The ends to rate, in order, among `ends` that are all conquests or all not.
fn typical(ends: &[(BattleEnd, f64)]) -> SmallVec<[BattleEnd; 3]> {
    let total: f64 = ends.iter().map(|(_, chance)| chance).sum();
    let quantiles: &[f64] = match ends.len() {
        _ if total < NEGLIGIBLE => &[],
        _ if total < UNLIKELY => &[0.5],
        ..MANY_ENDS => &[0.07, 0.93],
        _ => &[0.04, 0.5, 0.96],
    };
    let at_quantile = |quantile: &f64| {
        let mut below = 0.0;
        ends.iter().find_map(|&(end, chance)| {
            below += chance;
            (below >= quantile * total).then_some(end)
        })
    };
    let mut typical: SmallVec<[BattleEnd; 3]> = quantiles.iter().filter_map(at_quantile).collect();
    typical.dedup_by_key(|end| lead(*end));
    typical
}

/// The win chances after each way in which a battle can end.
pub struct RatedBattle {
    start: BattleEnd,
    /// The rated ends without a conquest, and those with one, each in order. One may be empty.
    rated: [SmallVec<[(BattleEnd, Chances); 3]>; 2],
    expected: Chances,
}

impl RatedBattle {
    pub(super) fn new(estimator: &Estimator, coming: &ComingBattle) -> Option<Self> {
        let start = coming.start();
        if u64::from(start.attackers) * u64::from(start.defenders) > MAX_SIZE {
            return None;
        }
        let mut ends = coming.ends();
        ends.sort_by(|(a, _), (b, _)| {
            is_conquest(*a).cmp(&is_conquest(*b)).then(lead(*a).total_cmp(&lead(*b)))
        });
        let (others, conquests) =
            ends.split_at(ends.partition_point(|(end, _)| !is_conquest(*end)));
        let rate = |end| (end, estimator.chances(&coming.state_after(end)));
        let rated = [others, conquests].map(|ends| typical(ends).into_iter().map(rate).collect());
        let mut battle = Self { start, rated, expected: Chances::default() };
        for (end, chance) in ends {
            let chances = battle.at(end);
            add_scaled(&mut battle.expected, chances, chance as f32);
        }
        Some(battle)
    }

    /// The mean over all ends.
    pub fn expected(&self) -> Chances {
        self.expected
    }

    /// The luck in the dice of the battle that `records` tell of.
    pub(crate) fn luck(&self, records: &[Record]) -> Chances {
        for record in records {
            if let Event::Battle(fought) = record.event() {
                return difference(self.at(self.start.after(fought)), self.expected);
            }
        }
        Chances::default()
    }

    fn at(&self, end: BattleEnd) -> Chances {
        let own = usize::from(is_conquest(end));
        let rated = &self.rated[if self.rated[own].is_empty() { 1 - own } else { own }];
        let Some(last_pair) = rated.len().checked_sub(2) else { return rated[0].1 };
        let pair =
            (0..last_pair).find(|&pair| lead(end) < lead(rated[pair + 1].0)).unwrap_or(last_pair);
        let [(low, mut chances), (high, higher)] = [rated[pair], rated[pair + 1]];
        // Far beyond the rated ends, the line says little.
        let along = ((lead(end) - lead(low)) / (lead(high) - lead(low))).clamp(-1.0, 2.0);
        let change = difference(higher, chances);
        add_scaled(&mut chances, change, along);
        chances.map(|chance| chance.clamp(0.0, 1.0))
    }
}
