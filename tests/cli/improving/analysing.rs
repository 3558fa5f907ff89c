//! `arbiter analyse`.

use arbiter::replay::Replay;
use serde_json::Value;

use super::with_flawed_bot;
use crate::support::Scratch;
use crate::support::results::assert_contains;

const AGAINST_STRATEGISTS: &str = "tournament --bot flawed --bot house:strategist --format gauntlet --seats 4 \
                                   --games 120 --seed 1 --out cup";

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn a_planted_blunder_comes_out_on_top() {
    let scratch = with_flawed_bot();
    scratch.run(AGAINST_STRATEGISTS, &["--param=flawed:blunder_round=1"]).ok();
    let analysis = scratch.run("analyse cup --bot flawed --json", &[]).json();
    assert_eq!(analysis["games"], 120);
    assert_eq!(analysis["kinds"][0]["kind"], "attack", "{:#}", analysis["kinds"]);

    let worst = analysis["worst"].as_array().unwrap();
    assert!(worst.is_sorted_by(|a, b| number(&a["loss"]) >= number(&b["loss"])));
    let is_planted = |found: &&Value| {
        let file = format!("cup/replays/{:06}.replay", found["game"].as_u64().unwrap());
        let remarks = Replay::read(scratch.path(file)).unwrap().remarks.concat();
        remarks.iter().any(|remark| remark.decision == found["decision"])
    };
    assert!(is_planted(&&worst[0]), "{worst:#?}");
    assert!(worst.iter().filter(is_planted).count() >= 5, "{worst:#?}");
    assert!(
        worst
            .iter()
            .all(|found| found["preferred"].is_string() && found["preferred"] != found["order"])
    );

    let words = scratch.run("analyse cup --bot flawed --worst 1", &[]).ok();
    assert_contains(&words, worst[0]["watch"].as_str().unwrap());
    assert_contains(&words, "house:search prefers: ");
}

#[test]
fn the_rounds_show_a_bot_that_never_attacks_piling_armies_up() {
    let scratch = with_flawed_bot();
    scratch.run(AGAINST_STRATEGISTS, &["--param=flawed:laziness=1"]).ok();
    let analysis = scratch.run("analyse cup --bot flawed --json", &[]).json();
    let [first, fourth] = [0, 3].map(|index| &analysis["rounds"][index]);
    assert_eq!((&first["round"], &first["games"]), (&1.into(), &120.into()));
    assert_eq!(
        (number(&first["bot"]["armies"]), number(&first["opponents"]["armies"])),
        (30.0, 30.0)
    );
    assert!(
        number(&fourth["bot"]["territories"]) < 0.7 * number(&fourth["opponents"]["territories"])
    );
    assert!(
        number(&fourth["bot"]["largest_stack"])
            > 1.5 * number(&fourth["opponents"]["largest_stack"])
    );
    assert_eq!(analysis["kinds"][0]["kind"], "end-attacks", "{:#}", analysis["kinds"]);
}

#[test]
fn what_cannot_be_analysed_is_explained() {
    let scratch = Scratch::new();
    let tournament = "tournament --bot house:raider --bot house:strategist --games 4";
    scratch.run(tournament, &["--out=bare", "--replays=none"]).ok();
    scratch.run("analyse bare --bot raider", &[]).fails(2, "has no game with a replay");
    scratch.run(tournament, &["--out=cup"]).ok();
    scratch.run("analyse cup --bot raidr", &[]).fails(2, "raider");
    scratch.write("cup/replays/000002.replay", "damaged");
    let ran = scratch.run("analyse cup --bot raider --json", &[]);
    assert_contains(&ran.stderr, "a game is left out");
    assert_eq!(ran.json()["games"], 3);
}
