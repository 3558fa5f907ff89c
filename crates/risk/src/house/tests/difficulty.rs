//! How hard the mission cards are, measured among strategists.

use std::sync::Arc;

use super::harness::{classic, game_on, generated, play_watched};
use crate::house::HouseBot;
use crate::risk::{Game, Mode, Pile, State};

/// A card counts if it is completed in this round or before.
const ROUND: u32 = 8;
const CARDS: usize = 28;

/// By place in the piles: the share of holders who complete that card by `ROUND`, in a turn of
/// their own.
fn completion(game_of: impl Fn(u64) -> Arc<Game>, games: u64) -> Vec<f64> {
    let mut holders = [0; CARDS];
    let mut completions = [0; CARDS];
    for seed in 0..games {
        let mut held = [false; CARDS];
        let mut completed = [false; CARDS];
        let watch = |state: &State| {
            for progress in state.missions(state.turn()) {
                held[progress.mission.index()] = true;
                completed[progress.mission.index()] |=
                    progress.is_complete() && (1..=ROUND).contains(&state.round());
            }
            state.round() <= ROUND
        };
        play_watched(&game_of(seed), &[HouseBot::Strategist; 6], seed, watch);
        for card in 0..CARDS {
            holders[card] += u32::from(held[card]);
            completions[card] += u32::from(completed[card]);
        }
    }
    completions.into_iter().zip(holders).map(|(done, of)| f64::from(done) / f64::from(of)).collect()
}

/// From Captain to General: the cards' shares, lowest first.
fn by_pile(game: &Game, shares: &[f64]) -> [Vec<f64>; 4] {
    Pile::RANKS.map(|pile| {
        let mut shares: Vec<f64> = game.pile(pile).map(|id| shares[id.index()]).collect();
        shares.sort_by(f64::total_cmp);
        shares
    })
}

fn mean(shares: &[f64]) -> f64 {
    shares.iter().sum::<f64>() / shares.len() as f64
}

#[test]
fn classic_piles_get_harder_and_have_no_hopeless_card() {
    for seats in 3..=6 {
        let game = classic(Mode::Mission, seats, &[]);
        let piles = by_pile(&game, &completion(|_| game.clone(), 400));
        assert!(piles.is_sorted_by(|a, b| mean(a) > mean(b) + 0.05), "{seats} seats: {piles:.2?}");
        for pile in piles {
            assert!(pile[0] >= pile[3] / 2.0, "{seats} seats: {pile:.2?}");
        }
    }
}

#[test]
#[ignore = "a measurement for docs/performance.md"]
fn measure_the_classic_piles() {
    let games = [2, 3, 4, 5, 6].map(|seats| classic(Mode::Mission, seats, &[]));
    let shares = games.each_ref().map(|game| completion(|_| game.clone(), 2000));
    for (card, mission) in games[2].missions().iter().enumerate() {
        print!("| {} | {} |", mission.pile, mission.text);
        for (game, shares) in games.iter().zip(&shares) {
            let count = game.missions()[card].text.split(' ').find(|w| w.parse::<u32>().is_ok());
            let count = count.map(|count| format!("{count}: ")).unwrap_or_default();
            print!(" {count}{:.0}% |", 100.0 * shares[card]);
        }
        println!();
    }
    for (game, shares) in games.iter().zip(&shares) {
        let means = by_pile(game, shares).map(|pile| 100.0 * mean(&pile));
        println!("{} seats: {means:.0?}", game.seats().len());
    }
}

#[test]
fn derived_piles_get_harder() {
    for seats in [3, 6] {
        let game = game_on(generated(50, 0), Mode::Mission, seats, &[]);
        let piles = by_pile(&game, &completion(|_| game.clone(), 100));
        assert!(piles.is_sorted_by(|a, b| mean(a) > mean(b)), "{seats} seats: {piles:.2?}");
    }
}

#[test]
#[ignore = "a measurement for docs/performance.md"]
fn measure_the_derived_piles() {
    println!(
        "| territories | seats | Captain | Major | Colonel | General | hardest card to middle |"
    );
    for (territories, seats) in [24, 42, 100].into_iter().flat_map(|t| [3, 4, 6].map(|s| (t, s))) {
        let mut means = [0.0; 4];
        let mut ratios = Vec::new();
        for map in 0..8 {
            let game = game_on(generated(territories, map), Mode::Mission, seats, &[]);
            let shares = completion(|_| game.clone(), 100);
            for (sum, pile) in means.iter_mut().zip(by_pile(&game, &shares)) {
                *sum += 100.0 * mean(&pile) / 8.0;
                ratios.push(pile[0] / pile[3].max(1e-9));
            }
        }
        let means = means.map(|mean| format!("{mean:.0}%")).join(" | ");
        println!("| {territories} | {seats} | {means} | {:.2} |", mean(&ratios));
    }
}
