//! Round robin, gauntlet and the blocks of a comparison.

use std::collections::HashMap;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{distinct, seat_counts, spread, unowned};
use crate::format::lineups::{Lineup, Schedule, compare_blocks, gauntlet, round_robin};

fn first(games: usize, schedule: Schedule) -> Vec<Lineup> {
    schedule.take(games).collect()
}

/// The spreads, over pairs of bots with different owners, of meetings and of playing next.
fn pair_spreads(games: &[Lineup], owners: &[usize]) -> (usize, usize) {
    let mut met = vec![vec![0; owners.len()]; owners.len()];
    let mut followed = met.clone();
    for game in games {
        for (seat, &bot) in game.iter().enumerate() {
            game.iter().for_each(|&other| met[bot][other] += 1);
            followed[bot][game[(seat + 1) % game.len()]] += 1;
        }
    }
    let pairs = (0..owners.len()).flat_map(|a| (0..owners.len()).map(move |b| (a, b)));
    let pairs = pairs.filter(|&(a, b)| owners[a] != owners[b]);
    (spread(pairs.clone().map(|(a, b)| met[a][b])), spread(pairs.map(|(a, b)| followed[a][b])))
}

#[test]
fn seats_are_even_wherever_a_round_robin_stops() {
    for seats in 2..=6 {
        for bots in [2, 3, 4, 5, 6, 7, 8, 13, 40] {
            let mut counts = vec![0; bots * seats];
            for game in round_robin(&unowned(bots), seats, 0).take(400) {
                game.iter().enumerate().for_each(|(seat, bot)| counts[bot * seats + seat] += 1);
                assert!(spread(counts.iter().copied()) <= 1, "{bots} bots, {seats} seats");
                assert!(spread((0..bots).map(|b| game.iter().filter(|&&o| o == b).count())) <= 1);
            }
        }
    }
}

#[test]
fn a_small_field_plays_every_order_equally_often() {
    for (bots, seats, orders) in [(2, 4, 6), (3, 4, 36), (4, 4, 24), (6, 3, 120), (7, 6, 5040)] {
        let mut counts = HashMap::new();
        for game in round_robin(&unowned(bots), seats, 0).take(2 * orders) {
            *counts.entry(game).or_insert(0) += 1;
        }
        assert_eq!(counts.len(), orders);
        assert!(counts.values().all(|&count| count == 2));
    }
}

#[test]
fn pairs_stay_even_however_long_a_round_robin_runs() {
    for (bots, seats) in [(10, 4), (9, 6), (20, 4), (50, 3), (200, 6)] {
        for rounds in [5, 50, 500] {
            let owners = unowned(bots);
            let games = first(bots * rounds, round_robin(&owners, seats, 0));
            let (met, followed) = pair_spreads(&games, &owners);
            assert!(met <= 6 && followed <= 6, "{bots} bots, {seats} seats: {met}, {followed}");
        }
    }
}

#[test]
fn teams_of_one_size_play_and_meet_evenly() {
    for (teams, size, seats) in [(2, 3, 2), (4, 2, 4), (7, 3, 4), (10, 2, 6)] {
        let owners: Vec<usize> = (0..teams * size).map(|bot| bot / size).collect();
        let games = first(1000 * seats, round_robin(&owners, seats, 0));
        assert!(spread(seat_counts(&games, owners.len()).concat()) <= 1);
        // A table is played once for each seat.
        let (met, followed) = pair_spreads(&games, &owners);
        assert!(met.max(followed) <= 6 * seats, "{teams} teams: {met}, {followed}");
    }
}

#[test]
fn a_gauntlet_shares_the_other_seats_evenly() {
    for seats in 2..=6 {
        for bots in [2, 3, 5, 12] {
            let games = first(100 * seats, gauntlet(&unowned(bots), seats));
            let counts = seat_counts(&games, bots);
            assert_eq!(counts[0], vec![100; seats]);
            assert!(spread(counts[1..].concat()) <= 1, "{bots} bots, {seats} seats");
        }
    }
}

#[test]
fn in_a_block_both_sides_have_each_seat_against_the_same_field() {
    for seats in 2..=6 {
        for field in [1, 2, 3, 7] {
            let games = first(40 * seats, compare_blocks(field, seats));
            for block in games.chunks(2 * seats) {
                assert_eq!(seat_counts(block, 2 + field)[..2], vec![vec![1; seats]; 2]);
                for game in block.iter().filter(|game| game.contains(&0)) {
                    assert!(!game.contains(&1));
                    assert!(block.contains(&game.iter().map(|&bot| bot.max(1)).collect()));
                }
            }
            assert_eq!(distinct(games.concat()), 2 + field);
        }
    }
}

#[test]
fn too_few_bots_make_no_games() {
    for mut schedule in [round_robin(&[], 4, 0), round_robin(&[0], 4, 0), compare_blocks(0, 4)] {
        assert_eq!(schedule.next(), None);
    }
}

/// If this fails, tournaments that were started before the change can no longer be resumed.
#[test]
fn schedules_never_change() {
    let teams: Vec<usize> = (0..12).map(|bot| bot / 2).collect();
    let digests = [
        round_robin(&unowned(3), 4, 0),
        round_robin(&unowned(6), 4, 0),
        round_robin(&unowned(200), 6, 0),
        round_robin(&teams, 4, 0),
        gauntlet(&teams, 3),
        compare_blocks(5, 4),
    ]
    .map(|schedule| {
        let bots: Vec<u8> = schedule.take(10_000).flatten().map(|bot| bot as u8).collect();
        blake3::hash(&bots).to_hex()[..8].to_owned()
    });
    assert_eq!(digests, ["ca2dd9fa", "f29895ba", "3f3edebd", "343aa10a", "e43c0c7b", "1c747467"]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_game_has_as_many_owners_as_it_can(owners in vec(0..7_usize, 2..14), seats in 2..=6_usize) {
        let (all, challenged) = (round_robin(&owners, seats, 0), gauntlet(&owners, seats));
        for game in all.take(60).chain(challenged.take(60)) {
            let seated = distinct(game.iter().map(|&bot| owners[bot]));
            prop_assert_eq!(seated, seats.min(distinct(owners.clone())));
            prop_assert_eq!(distinct(game), seats.min(owners.len()));
        }
    }

    #[test]
    fn with_owners_every_bot_plays_every_seat(owners in vec(0..7_usize, 2..14), seats in 2..=6_usize) {
        let games = first(30 * seats, round_robin(&owners, seats, 0));
        for counts in seat_counts(&games, owners.len()) {
            prop_assert!(counts[0] > 0 && spread(counts) <= 1);
        }
    }
}

#[test]
fn the_planned_games_are_shared_evenly_and_more_games_still_balance_the_seats() {
    for (bots, seats) in (3..=41).flat_map(|bots| (2..bots.min(7)).map(move |seats| (bots, seats)))
    {
        for planned in (1..3 * bots).step_by(1 + bots / 10).chain([100]) {
            let whole = planned.next_multiple_of(bots);
            let games: Vec<_> = round_robin(&unowned(bots), seats, planned).take(whole).collect();
            let least = planned * seats / bots;
            for bot in 0..bots {
                let played = games[..planned].iter().filter(|game| game.contains(&bot)).count();
                assert!(played == least || played == least + 1, "{bots} {seats} {planned}");
                let in_seat = |seat: usize| games.iter().filter(|game| game[seat] == bot).count();
                assert!((0..seats).all(|seat| in_seat(seat) == whole / bots));
            }
        }
    }
}
