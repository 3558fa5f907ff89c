//! Workers that join, leave, fail and are refused.

use super::*;
use crate::support::Signal;

fn help_to_the_end(cluster: &Cluster, director: Background) {
    Background::start(&mut cluster.worker(2)).finish().ok();
    director.finish().ok();
}

#[test]
#[ignore = "needs servers: run `.ci/run servers`"]
fn a_worker_holds_just_the_game_it_plays_and_keeps_it_past_its_lease() {
    let cluster = Cluster::new();
    let director = cluster.direct(S3);
    let slow = cluster.stuck(cluster.worker(8));
    let first_lease = cluster.query("SELECT max(lease_until) FROM queue");
    let quick = Background::start(&mut cluster.worker(2));
    cluster.await_played(GAMES - 1);
    let is_past = format!("SELECT extract(epoch FROM now()) * 1000 > {first_lease} + 1000");
    wait_until("the first lease is over", || cluster.query(&is_past) == "t");

    cluster.open_gate();
    for machine in [director, slow, quick] {
        machine.finish().ok();
    }
    assert_eq!(cluster.query("SELECT attempt FROM games WHERE number = 1"), "1");
    cluster.assert_as_on_one_machine();
}

#[test]
#[ignore = "needs servers: run `.ci/run servers`"]
fn a_worker_that_is_stopped_gives_its_games_back_at_once() {
    let cluster = Cluster::new();
    let director = cluster.direct("");
    cluster.stuck(cluster.worker(3600)).stop(Signal::TERM).ok();
    help_to_the_end(&cluster, director);
    cluster.assert_as_on_one_machine();
}

#[test]
#[ignore = "needs servers: run `.ci/run servers`"]
fn a_worker_that_is_killed_loses_nothing() {
    let cluster = Cluster::new();
    let director = cluster.direct(S3);
    cluster.stuck(cluster.worker(2)).stop(Signal::KILL);
    help_to_the_end(&cluster, director);
    assert_ne!(cluster.query("SELECT attempt FROM games WHERE number = 1"), "1");
    cluster.assert_as_on_one_machine();
}

#[test]
#[ignore = "needs servers: run `.ci/run servers`"]
fn a_worker_that_stalls_past_its_lease_comes_back_and_counts_nothing_twice() {
    let cluster = Cluster::new();
    let director = cluster.direct(S3);
    let sleeper = cluster.stuck(cluster.worker(2));
    sleeper.signal(Signal::STOP);
    let has_lapsed =
        "SELECT lease_until < extract(epoch FROM now()) * 1000 FROM queue WHERE number = 1";
    wait_until("its lease has run out", || cluster.query(has_lapsed) == "t");
    let heir = cluster.stuck(cluster.worker(2));

    sleeper.signal(Signal::CONT);
    cluster.open_gate();
    sleeper.line("game 1 was given out again");
    for machine in [director, sleeper, heir] {
        machine.finish().ok();
    }
    cluster.assert_as_on_one_machine();
}

#[test]
#[ignore = "needs servers: run `.ci/run servers`"]
fn a_worker_serves_one_tournament_after_another_and_skips_what_it_cannot_play() {
    let cluster = Cluster::new();
    let stuck = cluster.direct("");
    cluster.query("UPDATE tournaments SET arbiter = '0.0.1'");
    let worker = cluster.start("worker");
    worker.line("cannot work on cup: it is run by arbiter 0.0.1, and this is");

    let short = "--seats 2 --rule round_limit=5 --seed 1 --json";
    let knockout = format!("tournament --format knockout --games 2 {short}");
    let alone = cluster.scratch.run(&knockout, &[]).json();
    assert_eq!(cluster.run(&format!("{knockout} --no-play")).json()["games"], alone["games"]);
    let compare =
        format!("compare house:raider house:random --max-games 16 --no-play {short} {S3}");
    assert_eq!(cluster.run(&compare).json()["games"], 16);
    worker.stop(Signal::TERM).ok();
    stuck.stop(Signal::INT).fails(1, "interrupted with 0 games");
}

#[test]
#[ignore = "needs servers: run `.ci/run servers`"]
fn a_worker_is_refused_with_the_reason_and_withdraws_nobody() {
    let cluster = Cluster::new();
    let script = format!("[ -z \"$BROKEN\" ] && exec {}", process_bot("raider"));
    cluster.scratch.write("mine/bot.toml", "run = 'sh run.sh'");
    cluster.scratch.write("mine/run.sh", &script);
    let director =
        cluster.start("tournament --name cup --no-play --bot mine --bot house:turtle --games 2");
    director.line("others can help");
    let refusal = |worker: &mut Command, words| Background::start(worker).finish().fails(1, words);

    cluster.scratch.write("mine/run.sh", "exit");
    refusal(&mut cluster.worker(2), "this machine's copy of mine differs from the tournament's");
    cluster.scratch.write("mine/run.sh", &script);

    let [here, away] = ["results/cup/replays", "away"].map(|path| cluster.scratch.path(path));
    std::fs::rename(&here, &away).unwrap();
    refusal(&mut cluster.worker(2), "which this machine does not share");
    std::fs::rename(&away, &here).unwrap();

    refusal(cluster.worker(2).env("BROKEN", "1"), "bot mine could not be started");
    help_to_the_end(&cluster, director);
    assert_eq!(cluster.query("SELECT count(*) FROM entries WHERE withdrawn <> ''"), "0");
}

#[test]
#[ignore = "needs servers: run `.ci/run servers`"]
fn a_bot_that_cannot_start_again_fails_its_worker_and_not_the_tournament() {
    let cluster = Cluster::new();
    let once = r#"[ -z "$FRAIL" ] || mkdir started"#;
    let frail = Rogue::new()
        .before_hello([Act::Shell(once.into())])
        .at(0, [Act::Shell(r#"[ -z "$FRAIL" ]"#.into())]);
    let words = "tournament --name cup --no-play --format knockout --games 4 --time none --bot house:raider --bot";
    let director = Background::start(cluster.command(words).arg(frail.bot("frail")));
    Background::start(cluster.worker(2).env("FRAIL", "1")).finish().fails(1, "frail cannot play");
    help_to_the_end(&cluster, director);
    assert_eq!(cluster.query("SELECT count(*) FROM games WHERE faulted <> ','"), "1");
}

#[test]
#[ignore = "needs servers: run `.ci/run servers`"]
fn a_worker_launches_bots_in_the_sandbox_if_the_tournament_asks() {
    for (flag, is_confined) in [("--sandbox", true), ("", false)] {
        let cluster = Cluster::new();
        let outside = cluster.scratch.path("written");
        let script = format!("touch '{}'; exec {}", outside.display(), process_bot("raider"));
        cluster.scratch.write("mine/bot.toml", "run = 'sh run.sh'");
        cluster.scratch.write("mine/run.sh", script);
        let cup = "--name cup --no-play --bot mine --bot house:turtle --games 2 --startup 100";
        help_to_the_end(&cluster, cluster.start(&format!("tournament {cup} --time none {flag}")));
        assert_eq!(cluster.query("SELECT count(*) FROM games WHERE faulted = ','"), "2");
        assert_eq!(outside.exists(), !is_confined);
    }
}

#[test]
#[ignore = "needs servers: run `.ci/run servers`"]
fn a_worker_takes_one_game_at_a_time_from_bots_that_offer_more() {
    let cluster = Cluster::new();
    let bot = format!("--bot={}", process_bot("raider"));
    let mut cup = cluster.command("tournament --name cup --games 2 --no-play");
    let director = Background::start(cup.args([&bot, &bot]));
    help_to_the_end(&cluster, director);
    let parallel = "SELECT settings::json->'launching'->>'parallel' FROM tournaments";
    assert_eq!(cluster.query(parallel), "1");
}

#[test]
#[ignore = "needs servers: run `.ci/run servers`"]
fn results_can_be_read_without_the_right_to_write() {
    let cluster = Cluster::new();
    Background::start(&mut cluster.cup("")).finish().ok();
    let name = cluster.query("SELECT current_database()");
    cluster.query(&format!("ALTER DATABASE {name} SET default_transaction_read_only = on"));
    assert_eq!(cluster.run("standings --json").json()["games"], GAMES);
}
