//! `check` and `replay ask`.

use crate::support::{ARBITER, Scratch, process_bot};

/// A stdio bot that gives `order` to every prompt.
fn stubborn_bot(scratch: &Scratch, order: &str) -> String {
    let script = format!(
        r#"echo '{{"hello": {{"protocol_version": 1, "choose_defence": true}}}}'
while read -r line; do
  ids=$(echo "$line" | sed -n 's/.*\("game_id":[0-9]*,"decision_id":[0-9]*\).*/\1/p')
  [ -z "$ids" ] || echo '{{"replies": {{"replies": [{{'"$ids"', "note": "id '"$ARBITER_DECISION_ID"'", "order": {order}}}]}}}}'
done"#
    );
    std::fs::write(scratch.path("stubborn.sh"), script).unwrap();
    "stdio:sh stubborn.sh".into()
}

#[test]
fn a_correct_bot_passes_every_case_but_the_one_that_it_did_not_ask_for() {
    let report = Scratch::new().run("check --json", &[&process_bot("strategist")]).json();
    for case in report["cases"].as_array().unwrap() {
        let is_optional = case["case"] == "choosing defence dice";
        assert_eq!(case["result"], if is_optional { "skipped" } else { "passed" }, "{case}");
        assert_eq!(case["decisions"] == 0, is_optional, "{case}");
    }
    assert_eq!(report["passed"], 27);
}

#[test]
fn a_failure_gives_the_position_the_order_and_the_reason() {
    let scratch = Scratch::new();
    let ran = scratch.run("check", &[&stubborn_bot(&scratch, r#"{"defend": {"dice": 3}}"#)]);
    ran.fails(1, "stubborn failed 28 of 28 cases");
    let defence =
        ran.stdout.split("FAIL").find(|case| case.contains("choosing defence dice")).unwrap();
    for words in [
        "defend phase",
        "yours:",
        "legal:     defend",
        "defend with 3 dice",
        "dice must be from 1 to 2",
    ] {
        assert!(defence.contains(words), "{defence}");
    }
}

#[test]
fn a_seeded_bot_answers_a_recorded_decision_as_it_did() {
    let scratch = Scratch::new();
    let random = process_bot("random");
    scratch.run("play --seed 3 --out game house:random house:raider house:raider", &[]).ok();
    let ask = |words: &str, bot: &str| {
        scratch.run(&format!("replay ask game/replays/000001.replay {words}"), &[bot])
    };

    // Each random choice depends on the earlier ones, so the bot must get the earlier prompts too.
    let repeats = |flags| {
        (16..=28)
            .step_by(3)
            .all(|n| ask(&format!("--json {flags} --decision {n}"), &random).json()["same"] == true)
    };
    assert!(repeats(""));
    assert!(repeats("--debug"));
    assert!(!repeats("--alone"));

    let answer = ask("--decision 7", &stubborn_bot(&scratch, r#"{"done": {}}"#)).ok();
    assert!(answer.contains("illegal:   `done` does not answer"), "{answer}");
    assert!(answer.contains("note:      id 2"), "{answer}");
    ask("--decision 99999", &random).fails(2, "the game has decisions 1 to");
    ask("--decision 7 --debug", &format!("'{ARBITER}' --version"))
        .fails(1, "ended before it answered");
}
