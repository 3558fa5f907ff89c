use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;

use super::distinct;
use crate::format::lineups::{Candidate, Lineup, ladder_table};

fn entrant(owner: usize, elo: f64) -> Candidate {
    Candidate { owner, elo, deviation: 30.0, filler: false, waited: 0, games: 100 }
}

fn filler(elo: f64) -> Candidate {
    Candidate { filler: true, ..entrant(0, elo) }
}

/// 1,000 tables in a row, with those who were passed over waiting one longer each time.
fn ladder(mut candidates: Vec<Candidate>, seats: usize) -> Vec<Lineup> {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let next = |_| {
        let table = ladder_table(&candidates, seats, |_, _| 0, &mut rng).unwrap();
        candidates.iter_mut().for_each(|candidate| candidate.waited += 1);
        table.iter().for_each(|&index| candidates[index].waited = 0);
        table
    };
    (0..1000).map(next).collect()
}

#[test]
fn fillers_take_only_the_seats_that_other_owners_cannot() {
    let entrants = [entrant(0, 1500.0), entrant(0, 1500.0), entrant(1, 1600.0)];
    for mut table in ladder([&entrants[..], &[filler(500.0), filler(1550.0)]].concat(), 4) {
        table.sort_unstable();
        assert!(table[0] < 2);
        assert_eq!(table[1..], [2, 4, 4]);
    }
}

#[test]
fn there_is_no_table_without_an_entrant_or_enough_owners() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for candidates in [&[][..], &[filler(0.0); 3], &[entrant(7, 0.0); 3]] {
        assert_eq!(ladder_table(candidates, 2, |_, _| 0, &mut rng), None);
    }
}

#[test]
fn opponents_are_near_but_not_always_the_same() {
    let tables = ladder((0..40).map(|bot| entrant(bot, 25.0 * bot as f64)).collect(), 2);
    // Two of these bots drawn blindly are 13.7 places apart on average.
    let gaps: usize = tables.iter().map(|table| table[0].abs_diff(table[1])).sum();
    assert!(gaps < 4 * tables.len());
    assert!(distinct(tables.iter().filter(|table| table.contains(&20)).flatten().copied()) > 6);
}

#[test]
fn an_uncertain_bot_plays_more_and_an_outlier_still_plays() {
    let mut candidates: Vec<_> = (0..30).map(|bot| entrant(bot, 1500.0)).collect();
    candidates[0].deviation = 600.0;
    candidates[1] = Candidate { deviation: 0.0, ..entrant(1, 4000.0) };
    let tables = ladder(candidates, 4);
    let games = |bot| tables.iter().filter(|table| table.contains(&bot)).count();
    assert!(games(0) > 3 * games(2));
    for bot in 0..30 {
        assert!(tables.split(|table| table.contains(&bot)).all(|wait| wait.len() < 60));
    }
}
