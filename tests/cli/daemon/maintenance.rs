//! What keeps a daemon going for months: TLS, backups, and a limit on replays.

use super::*;

const HOUSE_GAMES: &str = "bots = ['house:random', 'house:turtle']";

/// Writes `NAME.pem` and `NAME.key`, for 127.0.0.1.
fn write_certificate(scratch: &Scratch, name: &str) {
    let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    scratch.write(&format!("{name}.pem"), made.cert.pem());
    scratch.write(&format!("{name}.key"), made.signing_key.serialize_pem());
}

#[test]
fn bots_and_the_admin_client_speak_tls_and_the_certificate_can_be_renewed() {
    let mut daemon = Daemon::new();
    ["first", "second"].into_iter().for_each(|name| write_certificate(&daemon.scratch, name));
    let serve = |files: &str| daemon.scratch.run(&format!("serve --listen 0 {files}"), &[]);
    serve("--tls-cert first.pem --tls-key second.key").fails(2, "does not go with first.pem");
    serve("--tls-cert first.key --tls-key first.key").fails(2, "first.key has no certificate");
    daemon.scratch.write("trusted.pem", daemon.scratch.read("first.pem"));
    daemon.serve(&format!("{SHORT_LADDER_GAMES} --tls-cert first.pem --tls-key first.key"));

    let start_with_ca = |authority: &str, words: &str, token: &str| {
        let mut command = daemon.scratch.command(words, &[]);
        command.env("ARBITER_ADDRESS", format!("https://{}", daemon.address));
        Background::start(command.env("ARBITER_CA", authority).env("ARBITER_TOKEN", token))
    };
    let admin = |authority: &str, words: &str| {
        start_with_ca(authority, &format!("admin {words}"), "").finish()
    };
    let token = admin("trusted.pem", "add alice").ok();
    let mut bot = start_with_ca("trusted.pem", "bot raider", token.trim());
    wait_until("it has played", || admin("trusted.pem", "list --json").json()["played"] != 0);
    admin("second.pem", "list").fails(1, "certificate");
    assert!(daemon.join(token.trim(), "").is_err(), "a token was taken in the clear");

    daemon.scratch.write("first.pem", daemon.scratch.read("second.pem"));
    admin("trusted.pem", "list").ok();
    // The key's modification time does not change, as when only its permissions are corrected.
    let key = std::fs::File::open(daemon.scratch.path("first.key")).unwrap();
    let written = key.metadata().unwrap().modified().unwrap();
    daemon.scratch.write("first.key", daemon.scratch.read("second.key"));
    key.set_modified(written).unwrap();
    admin("second.pem", "list").ok();
    assert!(bot.is_running());
}

#[test]
fn a_backup_taken_in_mid_tournament_can_be_served() {
    let daemon = Daemon::start("--no-ladder");
    let token = daemon.add("alice");
    daemon
        .create(
            "cup",
            &format!("{HOUSE_GAMES}\ngames = 1000000\nconcurrency = 1\nreplays = 'none'"),
        )
        .ok();
    daemon.await_games("cup", 1);
    let mut restored = Daemon::new();
    let copy = restored.scratch.path("arbiter-data");
    let back_up = || daemon.scratch.run("admin backup", &[copy.to_str().unwrap()]);
    back_up().ok();
    back_up().fails(2, "exists already");
    drop(daemon);

    let kept = restored.results("standings", "cup")[0]["games"].as_u64().unwrap();
    assert!(kept > 0);
    restored.serve("--no-ladder");
    restored.await_games("cup", kept + 1);
    assert_eq!(restored.join(&token, "").unwrap().1.name, "alice");
}

#[test]
fn long_games_side_by_side_leave_whole_replays() {
    let daemon = Daemon::start("--no-ladder");
    daemon.scratch.write(
        "long.toml",
        "bots = ['house:raider', 'house:random', 'house:strategist']\ngames = 12\nseed = 1",
    );
    daemon.admin("create long.toml").ok();
    daemon.await_finish("long");
    for game in daemon.results("games", "long") {
        let replay =
            arbiter::replay::Replay::read(daemon.scratch.path(text(&game["replay"]))).unwrap();
        assert!(replay.steps.len() > 200);
        replay.verify().unwrap();
    }
}

#[test]
fn the_oldest_replays_are_pruned_and_their_results_stay() {
    let daemon = Daemon::start("--no-ladder --replay-limit 30KB");
    for name in ["older", "newer"] {
        daemon.create(name, &format!("{HOUSE_GAMES}\ngames = 10")).ok();
        daemon.await_finish(name);
    }
    let files = || {
        let all = walkdir::WalkDir::new(daemon.scratch.path("arbiter-data/replays")).into_iter();
        all.flatten()
            .filter(|file| file.path().extension().is_some_and(|it| it == "replay"))
            .count()
    };
    let pruned =
        |name| daemon.results("games", name).iter().filter(|it| it["pruned"] == true).count();
    // Each takes one block of 4,096 bytes.
    wait_until("they are pruned", || files() == 7 && pruned("newer") == 3);
    assert_eq!(pruned("older"), 10);
    assert_eq!(daemon.played("older"), 10);
    wait_until("it is counted", || daemon.metric("arbiter_replay_bytes") == Some(7 * 4096));
    daemon.scratch.run("replay verify arbiter-data", &[]).ok();
}

#[test]
fn replays_that_cannot_be_removed_are_reported_and_do_not_stop_the_pruning() {
    let mut daemon = Daemon::start("--no-ladder");
    for name in ["stuck", "newer"] {
        daemon.create(name, &format!("{HOUSE_GAMES}\ngames = 4")).ok();
        daemon.await_finish(name);
    }
    daemon.stop(Signal::TERM).ok();
    let oldest = daemon.scratch.path(text(&daemon.results("games", "stuck")[0]["replay"]));
    std::fs::remove_file(&oldest).unwrap();
    std::fs::create_dir(&oldest).unwrap();
    let unfinished_backup = daemon.scratch.path("arbiter-data/.copying-1");
    std::fs::create_dir(&unfinished_backup).unwrap();

    daemon.serve("--no-ladder --replay-limit 5KB");
    wait_until("it is reported", || daemon.metric("arbiter_failures_total") > Some(0));
    assert_eq!(daemon.metric("arbiter_replay_bytes"), Some(4096));
    assert!(!unfinished_backup.exists());
}
