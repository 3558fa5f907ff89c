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
#[inline]
pub(crate) fn kill_chances(attacker_dice: usize, defender_dice: usize) -> [f64; 3] {
    const fn shares([none, one, two]: [u32; 3]) -> [f64; 3] {
        let total = (none + one + two) as f64;
        [none as f64 / total, one as f64 / total, two as f64 / total]
    }
    const fn both([one_die, two_dice]: [[u32; 3]; 2]) -> [[f64; 3]; 2] {
        [shares(one_die), shares(two_dice)]
    }
    const CHANCES: [[[f64; 3]; 2]; 3] = [both(THROWS[0]), both(THROWS[1]), both(THROWS[2])];
    CHANCES[attacker_dice - 1][defender_dice - 1]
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
    /// up to 128 a side. Beyond that it is read off a smaller battle that is as close.
    #[inline]
    pub fn of(attackers: u32, defenders: u32) -> Self {
        let a = attackers as usize;
        let d = defenders as usize;
        if a.max(d) < TABLE_WIDTH {
            TABLE[a * TABLE_WIDTH + d]
        } else {
            Self::scaled(a as f32, d as f32)
        }
    }

    fn scaled(attackers: f32, defenders: f32) -> Self {
        /// What the attacker loses for each defender in a long battle.
        const RATE: f32 = 0.8534;
        const MODEL_DEFENDERS: f32 = 80.0;
        if defenders == 0.0 {
            return Self { conquest: 1.0, attackers_left: attackers, defenders_left: 0.0 };
        }
        // Luck grows with the root of a battle's size, so the attacker's lead is scaled by that.
        let scale = (defenders / MODEL_DEFENDERS).sqrt();
        let lead = attackers - RATE * defenders;
        let even = RATE * MODEL_DEFENDERS;
        let model_attackers = (even + lead / scale).round().clamp(0.0, TABLE_WIDTH as f32 - 1.0);
        let model = Self::of(model_attackers as u32, MODEL_DEFENDERS as u32);
        let lead_left_out = lead - (model_attackers - even) * scale;
        Self {
            conquest: model.conquest,
            attackers_left: model.attackers_left * scale + model.conquest * lead_left_out,
            defenders_left: model.defenders_left * scale
                - (1.0 - model.conquest) * lead_left_out / RATE,
        }
    }
}

impl super::Roll {
    /// The defender's losses less their expectation, and the variance of that.
    #[inline]
    pub(crate) fn attackers_luck(self) -> (f64, f64) {
        let (attacker_extra, defender_extra) = self.extra_dice();
        let [_, one, two] = kill_chances(1 + attacker_extra, 1 + defender_extra);
        let mean = one + 2.0 * two;
        (f64::from(self.losses().1) - mean, one + 4.0 * two - mean * mean)
    }
}
