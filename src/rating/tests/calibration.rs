//! How often the intervals hold the truth, in simulated tournaments.

use rand::rngs::ChaCha8Rng;
use rand::seq::index;
use rand::{RngExt, SeedableRng};

use super::play;
use crate::rating::{GameCounts, Ratings, fit};

const REPETITIONS: usize = 2000;
const BOTS: usize = 6;

/// Rates random line-ups, in which each seat is worth 25 Elo less than the one before.
fn tournament(elos: &[f64], seats: usize, games: usize, rng: &mut ChaCha8Rng) -> Ratings {
    let mut results = GameCounts::new(elos.len());
    for _ in 0..games {
        let lineup = index::sample(rng, elos.len(), seats).into_vec();
        let forms = lineup.iter().enumerate().map(|(seat, &bot)| elos[bot] - 25.0 * seat as f64);
        results.add(&lineup, &play(forms, rng));
    }
    fit(&results, None)
}

fn check_cover(seats: usize) {
    let mut rng = ChaCha8Rng::seed_from_u64(seats as u64);
    let (mut elos_held, mut ranks_held) = (0, 0);
    for _ in 0..REPETITIONS {
        let elos: [f64; BOTS] = std::array::from_fn(|_| rng.random_range(-150.0..150.0));
        let shift = 1500.0 - elos.iter().sum::<f64>() / BOTS as f64;
        for (rating, elo) in tournament(&elos, seats, 150, &mut rng).bots.iter().zip(elos) {
            let rank = 1 + elos.iter().filter(|&&other| other > elo).count();
            elos_held += usize::from((rating.low..=rating.high).contains(&(elo + shift)));
            ranks_held += usize::from((rating.rank_low..=rating.rank_high).contains(&rank));
        }
    }
    let [elo, rank] = [elos_held, ranks_held].map(|n| n as f64 / (REPETITIONS * BOTS) as f64);
    println!("{seats} seats: Elo intervals cover {elo:.3}, rank intervals {rank:.3}");
    assert!((0.93..=0.97).contains(&elo));
    assert!(rank >= 0.95);
}

#[test]
fn intervals_cover_the_truth_at_two_seats() {
    check_cover(2);
}

#[test]
fn intervals_cover_the_truth_at_four_seats() {
    check_cover(4);
}

#[test]
fn intervals_cover_the_truth_at_six_seats() {
    check_cover(6);
}

#[test]
fn an_upper_bound_is_seldom_below_the_truth() {
    // The weak bot expects 3.7 wins, which is where a bound is most often wrong.
    let elos = [0.0, 0.0, 0.0, -274.0];
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let weak = (0..REPETITIONS).map(|_| tournament(&elos, 4, 60, &mut rng).bots[3]);
    let bounds: Vec<f64> = weak.filter(|bot| bot.upper_bound).map(|bot| bot.high).collect();
    let wrong = bounds.iter().filter(|&&high| high < 1500.0 + elos[3]).count();
    println!("{} upper bounds in {REPETITIONS} tournaments, {wrong} too low", bounds.len());
    assert!(bounds.len() > 20);
    assert!(wrong as f64 <= 0.025 * REPETITIONS as f64);
}
