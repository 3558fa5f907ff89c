//! Which teams a ladder puts in a final for certain, and which need more games first.

/// With this many games each, the teams in doubt are taken in the order of their ratings.
pub(super) const GAMES_FOR_CUT: u32 = 100;
/// With fewer games, a rating's interval is mostly its prior.
const GAMES_FOR_INTERVAL: u32 = 20;

/// A team's frozen code on the ladder.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Rating {
    pub low: f64,
    pub high: f64,
    pub games: u32,
    /// Ratings compare only within a group.
    pub group: usize,
}

impl Rating {
    fn is_surely_above(&self, other: &Self) -> bool {
        self.games.min(other.games) >= GAMES_FOR_INTERVAL
            && self.group == other.group
            && self.low > other.high
    }
}

/// The teams that must play before the best `top` are taken, by their places in `ratings`.
pub(super) fn teams_in_doubt(ratings: &[Rating], top: usize) -> Vec<usize> {
    let mut through = 0;
    let mut in_doubt = Vec::new();
    for (team, rating) in ratings.iter().enumerate() {
        let below = ratings.iter().filter(|other| rating.is_surely_above(other)).count();
        let above = ratings.iter().filter(|other| other.is_surely_above(rating)).count();
        if ratings.len() - below <= top {
            through += 1;
        } else if above < top {
            in_doubt.push(team);
        }
    }
    let is_contested = through < top && through + in_doubt.len() > top;
    let has_enough = in_doubt.iter().all(|&team| {
        ratings[team].games >= GAMES_FOR_CUT && ratings[team].group == ratings[in_doubt[0]].group
    });
    if is_contested && !has_enough { in_doubt } else { Vec::new() }
}

#[test]
fn only_teams_near_the_cut_with_few_games_are_in_doubt() {
    let rated = |elo: f64, games| Rating { low: elo - 100.0, high: elo + 100.0, games, group: 0 };
    let field = |games| [2000.0, 1550.0, 1450.0, 1000.0].map(|elo| rated(elo, games));
    assert_eq!(teams_in_doubt(&field(1), 2), [0, 1, 2, 3]);
    assert_eq!(teams_in_doubt(&field(50), 2), [1, 2]);
    for (games, top) in [(50, 1), (50, 3), (100, 2), (0, 4), (0, 9)] {
        assert!(teams_in_doubt(&field(games), top).is_empty(), "{games} games, top {top}");
    }
    let with_newcomer = [&field(500)[..], &[Rating::default()]].concat();
    assert_eq!(teams_in_doubt(&with_newcomer, 3), [1, 2, 4]);
}
