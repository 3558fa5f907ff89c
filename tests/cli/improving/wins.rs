//! What counts as a win, in every command that counts them.

use serde_json::Value;

use crate::support::results::{SHORT_GAMES, assert_contains, row, seats};
use crate::support::{BotAction, Scratch, ScriptedBot};

/// A bot with two seats takes both down with it, so they can come first after all have forfeited.
fn crashing(name: &str) -> String {
    ScriptedBot::new().max_games(3).at(1, [BotAction::Exit(1)]).bot(name)
}

const ONE_AT_A_TIME: &str =
    "--seats 3 --concurrency 1 --processes 1 --parallel 3 --time none --rule setup=auto --seed 1";

fn has_no_winner(game: &Value) -> bool {
    seats(game).iter().all(|seat| seat["won"] == false)
}

fn wins_of(bot: &str, games: &[Value]) -> f64 {
    let all = games.iter().flat_map(seats);
    all.filter(|seat| seat["bot"] == bot && seat["won"] == true).count() as f64
}

#[test]
fn a_game_that_every_seat_forfeits_is_nobodys_win() {
    let scratch = Scratch::new();
    let bots = [crashing("a"), crashing("b")];
    let flags = format!("{ONE_AT_A_TIME} --format gauntlet --games 3");
    let table = scratch.tournament(&flags, &bots).finish().json();
    let games = scratch.games();
    assert!(games.iter().any(has_no_winner), "{games:#?}");
    for bot in ["a", "b"] {
        assert_eq!(row(&table, bot)["wins"].as_f64(), Some(wins_of(bot, &games)));
        let analysis = scratch.run("analyse cup --worst 0 --json --bot", &[bot]).json();
        assert_eq!(analysis["wins"].as_f64(), Some(wins_of(bot, &games)));
    }
    let game = games.iter().find(|game| has_no_winner(game)).unwrap();
    scratch.run("replay export --to rows.jsonl", &[game["replay"].as_str().unwrap()]).ok();
    let rows = scratch.read("rows.jsonl");
    assert!(rows.contains(r#""place":1"#) && !rows.contains(r#""won":true"#));
}

#[test]
fn a_knockout_counts_the_wins_that_the_standings_do() {
    let scratch = Scratch::new();
    let flags = format!("{ONE_AT_A_TIME} --format knockout --games 3");
    let table = scratch.tournament(&flags, &[crashing("a"), crashing("b")]).finish().json();
    let stage = &table["bracket"][0]["tables"][0];
    let games = &scratch.games()[..stage["games"].as_u64().unwrap() as usize];
    assert!(games.iter().any(has_no_winner), "{games:#?}");
    for bot in stage["bots"].as_array().unwrap() {
        assert_eq!(bot["wins"].as_f64(), Some(wins_of(bot["bot"].as_str().unwrap(), games)));
    }
}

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
