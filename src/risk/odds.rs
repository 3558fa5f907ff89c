//! Exact odds of rolls and battles.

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

impl super::Roll {
    /// The defender's losses less their expectation, and the variance of that.
    pub(crate) fn attackers_luck(self) -> (f64, f64) {
        let [_, one, two] = kill_chances(self.attacker().len(), self.defender().len());
        let mean = one + 2.0 * two;
        (f64::from(self.losses().1) - mean, one + 4.0 * two - mean * mean)
    }
}
