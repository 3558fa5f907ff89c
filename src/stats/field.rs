//! Finding the level of graded opponent against which a bot wins a fair share of its games.

use crate::house::{LEVELS, STRATEGIST_LEVEL};

/// A level suits a bot that is at most this much weaker than it.
const MAX_DEFICIT: f64 = 60.0;
/// Games against a level that looks ahead take far longer, so it takes this lead to be given one.
const LEAD_OVER_SLOW_LEVEL: f64 = 100.0;

/// Some games in which a bot had one seat, and one level had the others.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct LevelResult {
    pub level: usize,
    pub games: u32,
    pub wins: f64,
}

fn elo_of(level: usize) -> f64 {
    LEVELS[level].1.into()
}

/// The rating, on the levels' scale, that makes these results likeliest.
pub(crate) fn rating(results: &[LevelResult], seats: usize) -> f64 {
    // Half a win and half a loss more keep it finite.
    let tie = results.last().map(|last| LevelResult { games: 1, wins: 0.5, ..*last });
    let wins_over_expected = |elo: f64| -> f64 {
        let surplus = |result: &LevelResult| {
            let odds_against =
                (seats - 1) as f64 * libm::pow(10.0, (elo_of(result.level) - elo) / 400.0);
            result.wins - f64::from(result.games) / (1.0 + odds_against)
        };
        results.iter().chain(&tie).map(surplus).sum()
    };
    let mut low = -2000.0;
    let mut high = 5000.0;
    while high - low > 0.01 {
        let middle = f64::midpoint(low, high);
        *(if wins_over_expected(middle) > 0.0 { &mut low } else { &mut high }) = middle;
    }
    low
}

/// The strongest of the first `levels` that suits a bot with this rating.
pub(crate) fn level_for(rating: f64, levels: usize) -> usize {
    let suits = |&level: &usize| match level > STRATEGIST_LEVEL as usize {
        true => rating >= elo_of(level) + LEAD_OVER_SLOW_LEVEL,
        false => rating >= elo_of(level) - MAX_DEFICIT,
    };
    (0..levels).rfind(suits).unwrap_or(0)
}

#[test]
fn a_fair_share_of_wins_keeps_the_level_and_none_goes_down() {
    let level_after =
        |wins| level_for(rating(&[LevelResult { level: 6, games: 48, wins }], 4), LEVELS.len());
    assert_eq!(level_after(12.0), 6);
    assert_eq!(level_after(27.0), 7);
    assert!(level_after(0.0) < 5);
    assert_eq!(level_for(-500.0, LEVELS.len()), 0);
    assert_eq!(level_for(9000.0, 11), 10);
}
