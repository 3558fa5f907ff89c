//! Each bot is clearly stronger than the one before it.

use super::harness::{against_field, classic, game_on, generated};
use crate::house::HouseBot::{self, Level, Raider, Random, Strategist};
use crate::house::{STRATEGIST_LEVEL, TOP_LEVEL};
use crate::risk::Mode;

const RULE_SETS: [Mode; 2] = [Mode::Domination, Mode::Mission];

/// Clearly: it wins a quarter of the games that an equal bot would lose, on top of its share.
fn assert_clearly_stronger(bot: HouseBot, field: HouseBot, mode: Mode, options: &[(&str, &str)]) {
    for seats in if mode == Mode::SecretMission { 3..=6 } else { 2..=6 } {
        let game = classic(mode, seats, options);
        let wins = against_field(|_| game.clone(), bot, field, 0..60).wins;
        let share = 1.0 / seats as f64;
        assert!(wins > share + (1.0 - share) / 4.0, "{wins} at {seats} seats in {mode}");
    }
}

#[test]
fn raider_beats_random() {
    RULE_SETS.into_iter().for_each(|mode| assert_clearly_stronger(Raider, Random, mode, &[]));
}

#[test]
fn strategist_beats_raider() {
    RULE_SETS.into_iter().for_each(|mode| assert_clearly_stronger(Strategist, Raider, mode, &[]));
}

#[test]
fn strategist_beats_raider_in_the_variants() {
    assert_clearly_stronger(Strategist, Raider, Mode::SecretMission, &[]);
    assert_clearly_stronger(Strategist, Raider, Mode::Domination, &[("fog", "true")]);
}

/// At its least effort, to be quick. The benchmark measures the usual one.
#[test]
fn search_beats_strategist() {
    for mode in RULE_SETS {
        let game_of = |seed| match seed % 8 {
            0..4 => classic(mode, 4, &[]),
            _ => game_on(generated(42, seed), mode, 4, &[]),
        };
        let wins = against_field(game_of, HouseBot::Search(1), Strategist, 0..400).wins;
        assert!(wins > 0.32, "{wins} in {mode}");
    }
}

#[test]
fn strategists_finish_their_games() {
    let options = [("fog", "false"), ("fog", "true"), ("sets", "fixed"), ("fortify", "adjacent")];
    for (mode, option) in RULE_SETS.into_iter().flat_map(|mode| options.map(|o| (mode, o))) {
        let game_of = |seed| classic(mode, 2 + seed as usize % 5, &[option]);
        let score = against_field(game_of, Strategist, Strategist, 0..50);
        assert!(score.adjudicated < 0.03, "{score:?} in {mode} with {option:?}");
    }
}

#[test]
#[ignore = "a measurement for docs/performance.md"]
fn measure_the_quick_bots() {
    println!("| one | against a field of | rules | 2 seats | 3 | 4 | 5 | 6 |");
    for (bot, field) in [(Raider, Random), (Strategist, Raider)] {
        for (mode, fog) in
            [(Mode::Domination, "false"), (Mode::Mission, "false"), (Mode::Domination, "true")]
        {
            print!("| `{bot}` | `{field}` | {mode}{} |", if fog == "true" { ", fog" } else { "" });
            for seats in 2..=6 {
                let game = classic(mode, seats, &[("fog", fog)]);
                print!(
                    " {:.0}% |",
                    100.0 * against_field(|_| game.clone(), bot, field, 0..1200).wins
                );
            }
            println!();
        }
    }
    for mode in [Mode::Domination, Mode::Mission, Mode::SecretMission] {
        let game = classic(mode, 4, &[]);
        let begun = std::time::Instant::now();
        let score = against_field(|_| game.clone(), Strategist, Strategist, 0..2000);
        let micros = begun.elapsed().as_secs_f64() * 1e6 / 2000.0 / score.decisions;
        println!("four strategists, {mode}: {score:.3?}, {micros:.1} µs a decision");
    }
}

/// By how much a level leads the one below it, from its wins against three of that one.
fn lead_of_level(level: u32, mode: Mode, games: u64) -> f64 {
    let game = classic(mode, 4, &[]);
    let wins = against_field(|_| game.clone(), Level(level), Level(level - 1), 0..games).wins;
    400.0 * libm::log10(3.0 * wins / (1.0 - wins))
}

#[test]
fn each_quick_level_is_stronger_than_the_one_before() {
    for (mode, level) in RULE_SETS
        .into_iter()
        .flat_map(|mode| (1..=STRATEGIST_LEVEL).map(move |level| (mode, level)))
    {
        let lead = lead_of_level(level, mode, 200);
        assert!((0.0..350.0).contains(&lead), "level {level} leads by {lead} in {mode}");
    }
}

#[test]
#[ignore = "a measurement for docs/performance.md"]
fn measure_the_levels() {
    for level in 1..=TOP_LEVEL {
        let games = if level > STRATEGIST_LEVEL { 300 } else { 3000 };
        println!(
            "level {level} leads by {:.0?}",
            RULE_SETS.map(|mode| lead_of_level(level, mode, games))
        );
    }
}
