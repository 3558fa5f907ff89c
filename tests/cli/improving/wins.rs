//! Wins that were awarded at the round limit.

use crate::support::Scratch;
use crate::support::results::{SHORT_GAMES, assert_contains};

#[test]
fn every_summary_says_how_many_games_reached_the_round_limit() {
    let scratch = Scratch::new();
    for command in [
        "tournament --bot house:raider --bot house:turtle --games 8",
        "compare house:raider house:turtle --field house:random --seats 2 --max-games 8",
    ] {
        let said = scratch.run(&format!("{command} {SHORT_GAMES} --seed 1"), &[]).stdout;
        assert_contains(&said, "8 of 8 games reached the round limit");
    }
    let whole = "tournament --bot house:raider --bot house:strategist --games 4 --seed 1";
    assert!(!scratch.run(whole, &[]).ok().contains("round limit"));
}
