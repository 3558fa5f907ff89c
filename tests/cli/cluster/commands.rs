//! Naming, resuming and reading tournaments in a shared database.

use super::servers::PASSWORD;
use super::*;
use crate::support::Signal;

#[test]
#[ignore = "needs servers: run `.ci/run servers`"]
fn a_second_director_is_refused_and_one_that_is_killed_is_replaced() {
    let cluster = Cluster::new();
    let first = cluster.start_without_playing(&format!("{S3} --lease 8"));
    let worker = cluster.start_until_gate(cluster.worker(3600));
    let second = Background::start(&mut cluster.tournament("--no-play --out elsewhere --lease 8"));
    second.finish().fails(1, "another arbiter is running cup");

    first.stop(Signal::KILL);
    let third = Background::start(&mut cluster.tournament("--lease 8"));
    cluster.await_played(GAMES - 1);
    cluster.open_gate();
    third.finish().ok();
    worker.finish().ok();
    assert_eq!(cluster.query("SELECT attempt FROM games WHERE number = 1"), "1");
    cluster.assert_as_on_one_machine();
}

#[test]
#[ignore = "needs servers: run `.ci/run servers`"]
fn a_director_that_stalls_is_shut_out_and_one_that_is_interrupted_pauses_the_workers() {
    let cluster = Cluster::new();
    let stalled = cluster.start_without_playing("--lease 2");
    stalled.signal(Signal::STOP);
    let successor = cluster.start_without_playing("--out elsewhere --lease 8");
    stalled.stop(Signal::CONT).fails(1, "another arbiter");

    let worker = cluster.start_until_gate(cluster.worker(30));
    successor.stop(Signal::INT).fails(1, "the same command");
    cluster.open_gate();
    worker.line("leaving cup");
    assert_eq!(cluster.query("SELECT state, played FROM tournaments"), "paused|1");
    cluster.start_without_playing("").finish().ok();
    worker.finish().ok();
    cluster.assert_as_on_one_machine();
}

#[test]
#[ignore = "needs servers: run `.ci/run servers`"]
fn a_database_holds_many_tournaments_by_name() {
    let cluster = Cluster::new();
    let bots = "bots = ['house:raider', 'house:turtle']";
    cluster
        .scratch
        .write("a.toml", format!("name = 'a'\ndatabase = '{}'\n{bots}", cluster.database));
    cluster.scratch.run("tournament a.toml --games 2", &[]).ok();
    cluster
        .run("tournament --bot house:raider --bot house:random --games 3 --out b --replays none")
        .ok();
    assert_eq!(cluster.run("tournament a.toml --games 4 --json").json()["games"], 4);
    cluster.run("tournament a.toml --seed 1").fails(2, "use another --name");

    cluster.run("standings").fails(2, "--tournament: a, b");
    cluster.run("games --tournament c").fails(2, "--tournament: a, b");
    assert_eq!(cluster.run("games --tournament a --json").json_lines().len(), 4);
    assert_eq!(cluster.run("standings b --json").json()["games"], 3);
    for without in ["standings b", "tournament --out b"] {
        cluster.scratch.run(without, &[]).fails(2, "give --database");
    }
    cluster
        .run("tournament --no-play --bot remote --bot house:raider")
        .fails(2, "cannot play on workers");
}

#[test]
#[ignore = "needs servers: run `.ci/run servers`"]
fn replays_go_to_s3_from_a_results_folder_too() {
    let cluster = Cluster::new();
    let run = |words: &str, secret| {
        let mut command = cluster.command(words);
        Background::start(
            command.env_remove("ARBITER_DATABASE").env("AWS_SECRET_ACCESS_KEY", secret),
        )
        .finish()
    };
    let play = format!("play house:raider house:turtle --out one --json {S3}");
    run(&play, "wrong").fails(1, "cannot write replays in s3://replays/cli/one-");
    assert!(run(&play, PASSWORD).json()["replay"].as_str().unwrap().starts_with("s3://replays/"));
    let said = run("replay verify one", PASSWORD).ok();
    assert!(said.starts_with("1 of 1 games verified\n"), "{said}");
}

#[test]
#[ignore = "needs servers: run `.ci/run servers`"]
fn bots_and_their_builds_see_no_password() {
    let cluster = Cluster::new();
    cluster.scratch.write("nosy/bot.toml", "build = 'sh -c \"env >../build\"'\nrun = 'sh run.sh'");
    cluster.scratch.write("nosy/run.sh", format!("env >../run; exec {}", process_bot("raider")));
    let mut command =
        cluster.command("tournament --bot nosy --bot house:turtle --games 1 --out cup");
    Background::start(command.env_remove("TEST_POSTGRES")).finish().ok();
    for file in ["build", "run", "cup/database.txt"] {
        let text = cluster.scratch.read(file);
        assert!(!text.is_empty(), "{file} is missing");
        assert!(!text.contains(PASSWORD), "{file} has the password");
    }
}

#[test]
#[ignore = "needs servers: run `.ci/run servers`"]
fn the_viewer_reads_the_database_and_the_object_store() {
    let cluster = Cluster::new();
    cluster.run(&format!("tournament --bot house:raider --bot house:turtle --games 2 {S3}")).ok();
    let viewer = cluster.start("watch --no-open");
    let api = viewer.line("http://") + "api/v1/tournaments";
    for path in ["standings", "history", "games?bot=0&fault=false", "games/2"] {
        let url = format!("{api}/1/{path}");
        let mut curl = Command::new("curl");
        let page = Background::start(curl.args(["-sf", "--noproxy", "*", &url])).finish().ok();
        assert!(path == "history" || page.contains("raider"), "{path}: {page}");
    }
}

#[test]
#[ignore = "needs servers: run `.ci/run servers`"]
fn the_daemon_keeps_its_tournaments_there_across_a_restart() {
    let cluster = Cluster::new();
    let serve = || {
        let daemon = cluster.start(&format!("serve --listen 127.0.0.1:0 {S3}"));
        daemon.line("Listening on");
        daemon
    };
    let daemon = serve();
    cluster.run("admin add alice").ok();
    cluster.scratch.write("cup.toml", "games = 4\nbots = ['house:raider', 'house:turtle']");
    cluster.run("admin create cup.toml --name cup").ok();
    let state = "SELECT state FROM tournaments WHERE name = 'cup'";
    wait_until("it is over", || cluster.query(state) == "finished");
    daemon.stop(Signal::TERM).ok();

    let daemon = serve();
    let games = cluster.run("games --tournament cup --json").json_lines();
    assert_eq!(games.len(), 4);
    assert!(games[0]["replay"].as_str().unwrap().starts_with("s3://"));
    assert_eq!(cluster.query("SELECT name FROM entrants"), "alice");
    let log = daemon.stop(Signal::TERM).stderr;
    assert!(!log.contains("ERROR"), "{log}");
    assert!(!log.contains(PASSWORD), "{log}");
}

#[test]
#[ignore = "needs servers: run `.ci/run servers`"]
fn a_worker_helps_the_daemon() {
    let cluster = Cluster::new();
    let mut serve = cluster.command(&format!("serve --listen 0 --allow-commands --no-ladder {S3}"));
    let daemon = Background::start(serve.env("GATE", cluster.scratch.path("gate")));
    daemon.line("Listening on");
    let bots: Vec<_> = tournament_bots().iter().map(|flag| flag.replace("--bot=", "")).collect();
    let file = format!("games = 200\ntime = '600+0'\nbots = {bots:?}\nrule.round_limit = 2");
    cluster.scratch.write("cup.toml", &file);
    cluster.run("admin create cup.toml --name cup").ok();
    wait_until("a game has begun", || cluster.scratch.path("gate.reached").exists());

    // The daemon's own copy of the first bot is stuck, so these games are the worker's.
    let worker = Background::start(&mut cluster.worker(2));
    wait_until("some are played", || cluster.query("SELECT played >= 20 FROM tournaments") == "t");
    cluster.open_gate();
    worker.finish().ok();
    assert_eq!(cluster.query("SELECT state, played = target FROM tournaments"), "finished|t");
    assert_eq!(cluster.run("games --tournament cup --faults --json").ok(), "");
    daemon.stop(Signal::TERM).ok();
}

#[test]
fn wrong_places_are_refused_without_showing_a_password() {
    let scratch = Scratch::new();
    // It accepts connections only to hang up.
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    std::thread::spawn(move || listener.incoming().for_each(drop));
    let url = format!("postgres://me:{PASSWORD}@{address}/db");
    scratch.write("unclosed.toml", format!("database = \"{url}"));
    let cases = [
        (format!("worker --database {url}"), 1, "cannot open postgres://me@127.0.0.1"),
        (
            format!("tournament --database {}", url.replace("postgres", "mysql")),
            2,
            "postgres://USER",
        ),
        (format!("standings {url}"), 2, "goes after --database"),
        ("tournament unclosed.toml".into(), 2, "unclosed.toml"),
        (format!("tournament --replays s3://key:{PASSWORD}@bucket"), 2, "s3://BUCKET/PREFIX"),
        ("tournament --replays gs://bucket".into(), 2, "s3://BUCKET/PREFIX"),
        ("tournament --no-play".into(), 2, "need --database"),
        ("worker".into(), 2, "needs --database"),
    ];
    for (words, status, expected) in cases {
        let ran = scratch.run(&words, &[]);
        ran.fails(status, expected);
        assert!(!ran.stderr.contains(PASSWORD), "{ran:#?}");
    }
}
