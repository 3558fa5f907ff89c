//! The fit against other programs' fits of one table. `tests/data/ratings/make.py` wrote both.

use std::collections::{BTreeMap, HashSet};

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;
use serde::Deserialize;

use super::{Game, assert_near, results_of};
use crate::rating::model::Model;
use crate::rating::{Ratings, fit};

#[derive(Deserialize)]
struct Expected {
    choix: Vec<f64>,
    elo: Vec<f64>,
    deviation: Vec<f64>,
    seat_effects: BTreeMap<usize, Vec<f64>>,
}

fn games() -> Vec<Game> {
    serde_json::from_str(include_str!("../../../tests/data/ratings/games.json")).unwrap()
}

fn expected() -> Expected {
    serde_json::from_str(include_str!("../../../tests/data/ratings/expected.json")).unwrap()
}

#[track_caller]
fn assert_agree(actual: impl ExactSizeIterator<Item = f64>, expected: &[f64]) {
    assert_eq!(actual.len(), expected.len());
    actual.zip(expected).for_each(|(actual, &expected)| assert_near(actual, expected, 0.01));
}

#[test]
fn without_seat_effects_the_fit_agrees_with_choix() {
    let mut games = games();
    games.retain(|(lineup, _)| lineup.iter().collect::<HashSet<_>>().len() == lineup.len());
    let ratings = Ratings::of(&Model::new(&results_of(&games), false), None);
    assert_agree(ratings.bots.iter().map(|bot| bot.elo), &expected().choix);
}

#[test]
fn elo_deviations_and_seat_effects_agree_with_scipy() {
    let (ratings, expected) = (fit(&results_of(&games()), None), expected());
    assert_agree(ratings.bots.iter().map(|bot| bot.elo), &expected.elo);
    assert_agree(ratings.bots.iter().map(|bot| bot.deviation), &expected.deviation);
    assert!(ratings.seat_effects.keys().eq(expected.seat_effects.keys()));
    for (seats, effects) in &expected.seat_effects {
        assert_agree(ratings.seat_effects[seats].iter().copied(), effects);
    }
}

#[test]
fn the_order_of_games_does_not_change_one_bit() {
    let mut games = games();
    let ratings = fit(&results_of(&games), None);
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for _ in 0..10 {
        games.shuffle(&mut rng);
        assert_eq!(fit(&results_of(&games), None), ratings);
    }
}
