//! Grading against baselines.

use super::*;

#[test]
#[ignore = "needs bubblewrap"]
fn each_version_practises_once_and_is_graded_on_fresh_games_in_private() {
    let daemon = Daemon::competition("");
    daemon.admin("pause ladder").ok();
    let [ann, bob, _] = ["ann", "bob", "cat"].map(|name| daemon.add(name));
    daemon.admin("baseline add easy --against house:random --win-rate 0.5").fails(2, "in percent");
    daemon.admin("baseline add rank --against house:random --win-rate 50").fails(2, "a column");
    daemon.admin("baseline add easy --against house:turtle --win-rate 70% --games 10").ok();
    daemon.write_house_bot("strategist");
    let tried = daemon.submit(&ann, "strategist --try --json").json();
    let practice = &tried["baselines"][0];
    assert!(tried["playing"].is_null() && practice["played"] == 10, "{tried}");
    assert!(practice["low"].as_f64() < practice["high"].as_f64(), "{tried}");
    let again = daemon.submit(&ann, "strategist --json").json();
    assert_eq!(again["baselines"], tried["baselines"]);
    let said = daemon.submit(&ann, "strategist").ok();
    assert_contains(&said, "of 10 games against house:turtle (95% interval");
    assert!(daemon.grades("")["ann"]["easy"].is_null());

    daemon.admin(&format!("freeze --late-until {}", minutes_from_now(60))).ok();
    let grades = daemon.grades("");
    let graded = text(&grades["ann"]["easy_games"]);
    assert_ne!(graded, practice["tournament"]);
    assert_eq!(grades["cat"]["easy"], 0);
    let games = daemon.admin(&format!("games ann --tournament {graded} --json")).json_lines();
    let wins = games.iter().filter(|game| game["place"] == 1);
    let wins: f64 = wins.map(|game| if game["is_shared"] == true { 0.5 } else { 1.0 }).sum();
    assert_eq!(grades["ann"]["easy_win_rate"], 10.0 * wins);
    assert_eq!(grades["ann"]["easy"], u8::from(wins >= 7.0));

    // It could still send other code, so it must not know how this did.
    daemon.mine(&ann, &format!("games --tournament {graded}")).fails(2, "no longer submit");
    assert_eq!(daemon.get("me", &ann).1["baselines"][0]["is_graded"], false);
    for (id, token) in [(2, &bob), (3, &bob), (3, &ann)] {
        assert_eq!(daemon.get(&format!("tournaments/{id}/standings"), token).0, 404, "{id}");
    }
    assert_eq!(daemon.get("tournaments/2/standings", &ann).0, 200);
    daemon.admin("freeze").ok();
    assert_eq!(daemon.get("me", &ann).1["baselines"][0]["tournament"], graded);
    assert_eq!(daemon.get("tournaments", "").1["tournaments"].as_array().unwrap().len(), 1);
    assert!(!daemon.fetch("/metrics", "").1.contains("easy"));
    daemon.scratch.run("replay verify arbiter-data", &[]).ok();
}

#[test]
#[ignore = "needs bubblewrap"]
fn the_staffs_own_bot_is_a_baseline_in_any_game_through_a_kill_and_a_restore() {
    let mut daemon = Daemon::of_cards("--sandbox --rule cards=1,1");
    daemon.scratch.write_cards_bot("low", "0", "");
    daemon.scratch.write_cards_bot("high", "2", "");
    let flags = "--rules cards --seats 2 --rest 0.02 --time 200+1 --sandbox --rule cards=1,1";
    daemon.scratch.write_cards_bot("wrong", "7", "");
    daemon.admin("baseline add own --against wrong --win-rate 60").fails(2, "legal actions");
    daemon.admin("baseline add own --against house:raider --win-rate 60").fails(2, "only Risk");
    daemon.admin("baseline add own --against low --win-rate 60 --games 6").ok();
    for (team, state) in [("low", "failed"), ("high", "passed")] {
        let report = daemon.submit(&daemon.add(team), &format!("{team} --json")).json();
        assert_eq!(report["baselines"][0]["state"], state, "{report}");
    }
    daemon.admin("backup copy").ok();
    daemon.admin("freeze").ok();
    let grades = daemon.grades("");
    assert_eq!([&grades["low"]["own_win_rate"], &grades["high"]["own_win_rate"]], [50.0, 100.0]);
    daemon.stop(Signal::KILL);
    daemon.serve(flags);
    assert_eq!(daemon.grades(""), grades);

    daemon.stop(Signal::TERM).ok();
    daemon.serve(&format!("{flags} --data copy"));
    daemon.admin("freeze --data copy").ok();
    let restored = daemon.grades("--data copy");
    assert_eq!([&restored["low"]["own"], &restored["high"]["own"]], [0, 1]);
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_team_whose_graded_games_are_cancelled_has_no_mark() {
    let daemon = Daemon::competition("");
    daemon.admin("pause ladder").ok();
    let ann = daemon.add("ann");
    daemon.write_house_bot("strategist");
    daemon.submit(&ann, "strategist").ok();
    daemon.admin("freeze").ok();
    daemon.admin("baseline add long --against house:turtle --win-rate 70 --games 10000").ok();
    let result = || daemon.get("me", &ann).1["baselines"][0].take();
    wait_until("its graded games begin", || result()["state"] == "playing");
    daemon.admin(&format!("cancel {}", text(&result()["tournament"]))).ok();

    assert_eq!(result()["state"], "cancelled");
    assert!(daemon.grades("")["ann"]["long"].is_null());
    assert_contains(&daemon.admin("grades").stderr, "their games were cancelled: ann.");
}
