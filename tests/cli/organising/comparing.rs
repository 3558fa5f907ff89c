//! `arbiter compare`.

use serde_json::Value;

use crate::support::results::assert_contains;
use crate::support::{Scratch, process_bot};

const ALWAYS_DRAWN: &str = "--seats 2 --rule neutral=false --rule decision_limit=2";

fn compare(scratch: &Scratch, flags: &str, bots: &[&str]) -> Value {
    let result = scratch.run(&format!("compare --json --replays none {flags}"), bots).json();
    let [elo, low, high] = ["elo", "low", "high"].map(|key| result[key].as_f64().unwrap());
    assert!(low <= elo, "{result}");
    assert!(elo <= high, "{result}");
    result
}

#[test]
fn the_order_in_which_games_finish_never_changes_the_verdict() {
    let flags =
        "--seed 3 --seats 2 --elo1 200 --field house:raider --rule setup=auto --rule round_limit=6";
    let one_by_one = ["house:raider", "house:raider", "--concurrency=1"];
    let expected = compare(&Scratch::new(), flags, &one_by_one);
    assert_eq!(expected["verdict"], "not-stronger");

    // NEW's games finish long before OLD's, and then long after.
    let process = process_bot("raider");
    for bots in
        [["house:raider", &process, "--parallel=2"], [&process, "house:raider", "--parallel=64"]]
    {
        assert_eq!(compare(&Scratch::new(), flags, &bots), expected);
    }
}

#[test]
fn when_one_bot_wins_every_game_it_stops_with_finite_numbers() {
    let scratch = Scratch::new();
    let flags = "--seed 1 --seats 2 --field house:random";
    let result = compare(&scratch, flags, &["house:strategist", "house:turtle"]);
    assert_eq!(result["verdict"], "stronger", "{result}");
    assert_eq!(result["games"], 120, "{result}");
    let result = compare(&scratch, flags, &["house:turtle", "house:strategist"]);
    assert_eq!(result["verdict"], "not-stronger");
    assert!(result["high"].as_f64().unwrap() < 0.0);
}

#[test]
fn when_every_game_is_shared_it_stops_at_not_stronger() {
    let result = compare(&Scratch::new(), ALWAYS_DRAWN, &["house:raider", "house:turtle"]);
    assert_eq!(result["verdict"], "not-stronger", "{result}");
    assert_eq!(result["elo"], 0.0, "{result}");
}

#[test]
fn an_undecided_comparison_goes_on_to_the_verdict_of_an_unbroken_one() {
    let scratch = Scratch::new();
    let flags = "--seed 1 --seats 2 --field house:raider";
    let bots = ["house:strategist", "house:raider"];
    let early = compare(&scratch, &format!("{flags} --out cup --max-games 21"), &bots);
    assert_eq!(early["verdict"], "undecided", "{early}");
    assert_eq!(early["games"], 21, "{early}");
    let resumed = compare(&scratch, &format!("{flags} --out cup"), &bots);
    assert_eq!(resumed, compare(&scratch, flags, &bots));
    let words = scratch.run(&format!("compare {flags} --out cup --replays none"), &bots).ok();
    assert_contains(&words, "strategist is stronger than raider.");
}
