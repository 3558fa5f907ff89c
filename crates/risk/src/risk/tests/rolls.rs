//! Dice against their exact odds.

use super::scene::*;
use crate::risk::*;

/// The chance in thousandths that 1 to 10 attackers (rows) destroy 1 to 10 defenders. From table 3
/// of "Markov Chains for the RISK Board Game Revisited" (Osborne, 2003).
const OSBORNE: [[u32; 10]; 10] = [
    [417, 106, 27, 7, 2, 0, 0, 0, 0, 0],
    [754, 363, 206, 91, 49, 21, 11, 5, 3, 1],
    [916, 656, 470, 315, 206, 134, 84, 54, 33, 21],
    [972, 785, 642, 477, 359, 253, 181, 123, 86, 57],
    [990, 890, 769, 638, 506, 397, 297, 224, 162, 118],
    [997, 934, 857, 745, 638, 521, 423, 329, 258, 193],
    [999, 967, 910, 834, 736, 640, 536, 446, 357, 287],
    [1000, 980, 947, 888, 818, 730, 643, 547, 464, 380],
    [1000, 990, 967, 930, 873, 808, 726, 646, 558, 480],
    [1000, 994, 981, 954, 916, 861, 800, 724, 650, 568],
];

fn published() -> impl Iterator<Item = (u32, u32, f64)> {
    let rows = (1..).zip(OSBORNE);
    rows.flat_map(|(a, row)| (1..).zip(row).map(move |(d, cell)| (a, d, f64::from(cell) / 1000.0)))
}

fn every_roll(attacker: u32, defender: u32) -> impl Iterator<Item = Roll> {
    (0..6u32.pow(attacker + defender)).map(move |nth| {
        let dice = (0..attacker + defender).map(|die| 1 + nth / 6u32.pow(die) % 6).collect();
        Roll::throw(&mut ScriptedDice { dice, ..ScriptedDice::default() }, attacker, defender)
    })
}

#[test]
fn single_rolls_match_the_exact_counts() {
    // By the armies that the defender loses.
    for (attacker, defender, expected) in [
        (1, 1, [21, 15, 0]),
        (2, 1, [91, 125, 0]),
        (3, 1, [441, 855, 0]),
        (1, 2, [161, 55, 0]),
        (2, 2, [581, 420, 295]),
        (3, 2, [2275, 2611, 2890]),
    ] {
        let mut counts = [0; 3];
        let mut luck = 0.0;
        let mut squares = 0.0;
        let mut variance = 0.0;
        for roll in every_roll(attacker, defender) {
            let (attacker_lost, defender_lost) = roll.losses();
            assert_eq!(attacker_lost + defender_lost, attacker.min(defender));
            assert_eq!(Roll::from_digits(roll.digits()), Some(roll));
            counts[defender_lost as usize] += 1;
            let (own, expected_square) = roll.attackers_luck();
            luck += own;
            squares += own * own;
            variance += expected_square;
        }
        assert_eq!(counts, expected);
        assert!(luck.abs() < 1e-6 && (squares - variance).abs() < 1e-6);
    }
}

#[test]
fn conquest_chance_matches_the_published_table() {
    for (attackers, defenders, chance) in published() {
        let computed = conquest_chance(attackers, defenders);
        assert!((computed - chance).abs() <= 0.0005, "{attackers} against {defenders}: {computed}");
    }
    assert_eq!((conquest_chance(0, 3), conquest_chance(3, 0)), (0.0, 1.0));
}

#[test]
fn whole_battles_match_the_published_table() {
    const BATTLES: u32 = 3000;
    let mut dice = KeyedChance::new(key(1));
    let mut log = Vec::new();
    let mut excess = 0.0;
    let mut variance = 0.0;
    for (attackers, defenders, chance) in published() {
        let mut scene = Scene::new("", &format!("0:{} 1:{defenders} 1:1", attackers + 1));
        scene.skip_deploying();
        let order = Attack { floor: Some(1), ..once(0, 1) }.into();
        let wins = (0..BATTLES).filter(|_| {
            let mut state = scene.state.clone();
            log.clear();
            state.apply(&order, &mut dice, &mut log).unwrap();
            state.board.holds(Seat(0), TerritoryId(1))
        });
        let off = wins.count() as f64 / f64::from(BATTLES) - chance;
        let spread = chance.max(0.0005) * (1.0 - chance).max(0.0005) / f64::from(BATTLES);
        assert!(off.abs() < 4.0 * spread.sqrt() + 0.0005, "{attackers} against {defenders}: {off}");
        excess += off;
        variance += spread;
    }
    assert!(
        f64::abs(excess) < 3.0 * f64::sqrt(variance),
        "the table as a whole is off by {excess}"
    );
}
