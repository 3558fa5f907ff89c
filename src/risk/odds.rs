//! Exact odds of rolls and battles.

use std::sync::LazyLock;

/// By attacker's and defender's dice, less one: of all throws, how many cost the defender
/// 0, 1 and 2 armies.
const THROWS: [[[u32; 3]; 2]; 3] = [
    [[21, 15, 0], [161, 55, 0]],
    [[91, 125, 0], [581, 420, 295]],
    [[441, 855, 0], [2275, 2611, 2890]],
];

/// The chances that one roll costs the defender 0, 1 and 2 armies.
pub(crate) fn kill_chances(attacker_dice: usize, defender_dice: usize) -> [f64; 3] {
    let throws = THROWS[attacker_dice - 1][defender_dice - 1];
    let total: u32 = throws.iter().sum();
    throws.map(|count| f64::from(count) / f64::from(total))
}

/// The exact chance that `attackers` armies, not counting the one left behind, destroy
/// `defenders` when both always roll the most dice. It takes time in proportion to their product.
pub fn conquest_chance(attackers: u32, defenders: u32) -> f64 {
    let width = defenders as usize + 1;
    let mut won_already = vec![0.0; width];
    won_already[0] = 1.0;
    // A roll costs the attacker at most two, so three rows are enough.
    let mut rows = [won_already.clone(), won_already.clone(), won_already];
    for a in 1..=attackers as usize {
        for d in 1..width {
            let at_stake = a.min(d).min(2);
            let chances = kill_chances(a.min(3), d.min(2));
            rows[a % 3][d] = (0..=at_stake)
                .map(|kills| chances[kills] * rows[(a - (at_stake - kills)) % 3][d - kills])
                .sum();
        }
    }
    rows[attackers as usize % 3][width - 1]
}

/// What to expect of a battle to the end in which both sides always roll the most dice.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BattleOdds {
    /// The chance that the attackers win.
    pub conquest: f32,
    /// How many attackers are left on average, with a defeat counting as none.
    pub attackers_left: f32,
    /// How many defenders are left on average, with a conquest counting as none.
    pub defenders_left: f32,
}

const TABLE_WIDTH: usize = 129;

/// By attackers, then defenders.
static TABLE: LazyLock<Vec<BattleOdds>> = LazyLock::new(|| {
    let mut table: Vec<[f64; 3]> = Vec::with_capacity(TABLE_WIDTH * TABLE_WIDTH);
    for (a, d) in (0..TABLE_WIDTH).flat_map(|a| (0..TABLE_WIDTH).map(move |d| (a, d))) {
        table.push(if a == 0 || d == 0 {
            [f64::from(d == 0), a as f64, d as f64]
        } else {
            let at_stake = a.min(d).min(2);
            let chances = kill_chances(a.min(3), d.min(2));
            let after = |kills: usize| table[(a - (at_stake - kills)) * TABLE_WIDTH + d - kills];
            [0, 1, 2].map(|i| (0..=at_stake).map(|kills| chances[kills] * after(kills)[i]).sum())
        });
    }
    let entries = table.into_iter().map(|entry| entry.map(|figure| figure as f32));
    entries
        .map(|[conquest, attackers_left, defenders_left]| BattleOdds {
            conquest,
            attackers_left,
            defenders_left,
        })
        .collect()
});

impl BattleOdds {
    /// Looks up `attackers`, not counting the one left behind, against `defenders`. It is exact
    /// up to 128 a side. A larger battle is scaled down to that, which overstates its luck.
    #[inline]
    pub fn of(attackers: u32, defenders: u32) -> Self {
        let (most, larger) = (TABLE_WIDTH as u64 - 1, u64::from(attackers.max(defenders)));
        if larger <= most {
            return TABLE[attackers as usize * TABLE_WIDTH + defenders as usize];
        }
        let shrunk = |armies: u32| (u64::from(armies) * most).div_ceil(larger) as usize;
        let small = TABLE[shrunk(attackers) * TABLE_WIDTH + shrunk(defenders)];
        let grown = |left: f32, armies: u32| left / shrunk(armies).max(1) as f32 * armies as f32;
        Self {
            conquest: small.conquest,
            attackers_left: grown(small.attackers_left, attackers),
            defenders_left: grown(small.defenders_left, defenders),
        }
    }
}

impl super::Roll {
    /// The defender's losses less their expectation, and the variance of that.
    pub(crate) fn attackers_luck(self) -> (f64, f64) {
        let [_, one, two] = kill_chances(self.attacker().len(), self.defender().len());
        let mean = one + 2.0 * two;
        (f64::from(self.losses().1) - mean, one + 4.0 * two - mean * mean)
    }
}
