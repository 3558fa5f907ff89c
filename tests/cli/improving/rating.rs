//! `arbiter rate` and `arbiter cite`.

use serde_json::Value;

use super::with_flawed_bot;
use crate::support::Scratch;
use crate::support::results::{assert_contains, lineup, row};

const RATE: &str = "rate --suite short-1 --seed 1";

fn interval(rating: &Value) -> (f64, f64) {
    (rating["low"].as_f64().unwrap(), rating["high"].as_f64().unwrap())
}

#[test]
fn a_house_bot_gets_its_own_rating_and_goes_on_to_a_finer_precision() {
    let scratch = Scratch::new();
    let rate =
        |more: &str| scratch.run(&format!("{RATE} house:raider --out cup --json {more}"), &[]);
    let rough = rate("--precision 120").json();
    assert_eq!((&rough["suite"], &rough["placement"]), (&"short-1".into(), &"precise".into()));
    assert_eq!(rate("--precision 120").json(), rough);

    let fine = rate("").json();
    let (low, high) = interval(&fine);
    assert!((85.0..=100.2).contains(&(high - low)), "{fine}");
    let standings = scratch.run("standings cup --json", &[]).json();
    assert_eq!(row(&standings, "raider")["elo"], fine["elo"]);
    let own = row(&standings, "house:raider")["elo"].as_f64().unwrap();
    assert!((low - 30.0..high + 30.0).contains(&own), "{fine}");
    // Only tables near it tell that much in so few games.
    assert!(fine["games"].as_u64().unwrap() < 330, "{fine}");
    let games = scratch.games();
    assert!(games.iter().all(|it| lineup(it).iter().filter(|&&bot| bot == "raider").count() == 1));

    scratch.run("rate house:raider --seed 1 --out cup", &[]).fails(2, "--suite \"short-1\", not");
    scratch.run(&format!("{RATE} house:turtle --out cup"), &[]).fails(2, "the bot \"raider\", not");
    scratch.run("league add house:turtle --as v1 --out cup", &[]).fails(2, "no league");
}

#[test]
fn a_rating_does_not_go_on_with_changed_code() {
    let scratch = with_flawed_bot();
    scratch.run(&format!("{RATE} flawed --out cup --max-games 4"), &[]).ok();
    scratch.write("flawed/weights.txt", "new");
    scratch.run(&format!("{RATE} flawed --out cup --max-games 8"), &[]).fails(2, "weights.txt");
}

#[test]
fn what_cannot_be_rated_gets_words_and_no_number() {
    let scratch = with_flawed_bot();
    scratch.run("rate house:raider --suite short", &[]).fails(2, "there are classic-1, for");

    let weak = scratch.run(&format!("{RATE} house:turtle --json"), &[]).json();
    assert_eq!((&weak["elo"], &weak["unrated"]), (&Value::Null, &"below_scale".into()), "{weak}");
    assert_contains(weak["text"].as_str().unwrap(), "weaker than house:random");

    let manifest = scratch.read("flawed/bot.toml");
    scratch
        .write("flawed/bot.toml", manifest + "resigns_above = { value = -1, min = -1, max = 1 }\n");
    let ran = scratch.run(&format!("{RATE} flawed"), &[]);
    ran.fails(1, "played too little");
    assert_contains(
        &ran.stdout,
        "flawed has no rating on short-1: it forfeited 12 of its 12 games.",
    );
    assert_contains(&ran.stdout, "too lazy");
}

#[test]
fn a_record_has_each_rating_and_a_command_that_repeats_it() {
    let scratch = with_flawed_bot();
    let rate = |words: &str, bot| scratch.run(&format!("{RATE} --json {words}"), &[bot]).json();
    let lazy = rate("--out a --precision 150 --param flawed:laziness=0.5", "flawed");
    scratch
        .write("named/bot.toml", format!("name = 'R&D <1>'\n{}", scratch.read("flawed/bot.toml")));
    let strong = rate("--out b --precision 150", "named");
    rate("--out c --max-games 4", "house:turtle");
    let with_variable =
        rate("--out d --max-games 4 --env flawed:MOOD=secret", "flawed").to_string();
    assert!(with_variable.contains("sets them: MOOD") && !with_variable.contains("secret"));

    let text = scratch.run("cite a c b --to paper", &[]).ok();
    assert_eq!(scratch.read("paper/ratings.txt"), text);
    assert_contains(&text, "turtle has no rating on short-1: it has won none of its 4 games.");
    let record: Value = serde_json::from_str(&scratch.read("paper/ratings.json")).unwrap();
    let elos = [0, 1, 2].map(|index| &record["ratings"][index]["elo"]);
    assert_eq!(elos, [&strong["elo"], &lazy["elo"], &Value::Null]);
    assert_contains(
        &scratch.read("paper/ratings.csv"),
        &format!(",{},{},", lazy["elo"], lazy["low"]),
    );
    assert_contains(&scratch.read("paper/CITATION.cff"), "cff-version");
    assert_contains(&scratch.read("paper/CITATION.cff"), env!("CARGO_PKG_VERSION"));
    let svg = scratch.read("paper/ratings.svg");
    let plot = roxmltree::Document::parse(&svg).unwrap();
    assert!(plot.descendants().any(|node| node.text() == Some("R&D <1>")));
    let dots = plot.descendants().filter_map(|node| node.attribute("cx")?.parse::<f64>().ok());
    assert!(matches!(Vec::from_iter(dots)[..], [stronger, weaker] if stronger > weaker));

    let command = lazy["command"].as_str().unwrap();
    assert_contains(&text, command);
    let words = shell_words::split(command).unwrap();
    let words = Vec::from_iter(words[2..].iter().map(String::as_str));
    assert_eq!(interval(&scratch.run("rate --json", &words).json()), interval(&lazy));

    scratch.run("rate house:level:8 --out classic --max-games 1", &[]).ok();
    scratch.run("cite a classic", &[]).fails(2, "whose scales do not compare");
    scratch.run("play house:raider house:turtle --out game", &[]).ok();
    scratch.run("cite game", &[]).fails(2, "game has no run of `arbiter rate`");
}
