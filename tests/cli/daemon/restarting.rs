//! The daemon dies, or is told to stop, and starts again.

use tonic::Code;

use super::*;

#[test]
fn everything_goes_on_after_a_kill_and_nobody_loses_by_it() {
    let mut daemon = Daemon::start(SHORT_LADDER_GAMES);
    let tokens = ["alice", "bob", "carol"].map(|name| daemon.add(name));
    let mut alice = daemon.bot(&tokens[0]);
    wait_until("alice has played", || daemon.played("ladder") > 0);
    daemon.create("cup", "bots = ['bob=remote', 'house:random']\ngames = 6").ok();
    wait_until("bob is off the ladder", || daemon.status("cup")["note"] == "waiting for bob");
    let [mut bob, mut carol] = [1, 2].map(|at| daemon.join(&tokens[at], "").unwrap().0);
    play_game(&mut bob, "");
    daemon.await_games("cup", 1);
    // Each is in mid-game: one in the tournament, and one on the ladder.
    bob.prompt();
    carol.prompt();
    daemon
        .create(
            "later",
            "bots = ['house:random', 'house:raider']\ngames = 1000000\nconcurrency = 1",
        )
        .ok();
    daemon.admin("pause later").ok();
    daemon.stop(Signal::KILL);

    daemon.serve(SHORT_LADDER_GAMES);
    let _bob = daemon.bot(&tokens[1]);
    daemon.await_finish("cup");
    let alices_games = || daemon.mine(&tokens[0], "games --json --last 100000").json_lines().len();
    let before = alices_games();
    wait_until("alice has come back by herself", || alices_games() > before);
    assert!(alice.is_running());

    assert_eq!(daemon.results("games", "cup").len(), 6);
    assert_eq!([daemon.faults("cup"), daemon.faults("ladder")], [[""; 0]; 2]);
    assert_eq!(daemon.mine(&tokens[2], "games --json").json_lines().len(), 0);
    assert_eq!(daemon.status("later")["state"], "paused");
}

#[test]
fn sigterm_ends_it_whatever_its_callers_do_and_tells_bots_to_dial_again() {
    let mut daemon = Daemon::start(&format!("{SHORT_LADDER_GAMES} --hello-limit 86400"));
    let token = daemon.add("alice");
    let (mut playing, _) = daemon.join(&token, "").unwrap();
    playing.prompt();
    let _stream_without_hello = PlayStream::dial(&daemon.address, &token).unwrap();
    let _silent_socket = TcpStream::connect(&daemon.address).unwrap();
    daemon.stop(Signal::TERM).ok();
    assert_eq!(final_status(playing).code(), Code::Unavailable);
    assert_eq!(daemon.results("games", "ladder").len(), 0);

    daemon.serve(SHORT_LADDER_GAMES);
    assert_eq!(daemon.join(&token, "").unwrap().1.resumed_games.len(), 0);
    daemon.scratch.run("serve --listen 0", &[]).fails(1, "another arbiter is using");
}

#[test]
fn a_database_of_the_first_release_goes_on_with_its_tokens_ladder_and_tournament() {
    let mut daemon = Daemon::new();
    std::fs::create_dir(daemon.scratch.path("arbiter-data")).unwrap();
    let database = include_bytes!("../../data/frozen/daemon/results.db");
    daemon.scratch.write("arbiter-data/results.db", database);
    daemon.serve("--rest 0.02 --seats 3 --rule setup=auto --rule round_limit=3");
    assert_eq!(daemon.played("ladder"), 4);
    assert_eq!(daemon.status("cup")["state"], "paused");
    let _alice = daemon.bot(include_str!("../../data/frozen/daemon/alice-token").trim());
    daemon.await_games("ladder", 5);
    daemon.admin("resume cup").ok();
    daemon.await_finish("cup");
    assert_eq!(daemon.faults("cup"), [""; 0]);
}

#[test]
fn with_journals_the_ladders_and_a_tournaments_games_go_on_after_a_kill() {
    let flags = format!("{SHORT_LADDER_GAMES} --journal --house turtle");
    let mut daemon = Daemon::start(&flags);
    let tokens = ["alice", "bob"].map(|name| daemon.add(name));
    daemon.create("cup", "bots = ['bob=remote', 'house:turtle']\ngames = 1").ok();
    wait_until("bob is off the ladder", || daemon.status("cup")["note"] == "waiting for bob");
    let open = tokens.each_ref().map(|token| {
        let (mut stream, _) = daemon.join(token, "v1").unwrap();
        let first = stream.prompt();
        stream.reply(plain_reply(&first));
        (stream.prompt(), stream)
    });
    daemon.stop(Signal::KILL);

    daemon.serve(&flags);
    for (token, (before, _)) in tokens.iter().zip(open) {
        let (mut stream, _) = daemon.join(token, "v1").unwrap();
        let again = stream.prompt();
        assert_eq!((again.decision_id, &again.view), (1, &before.view));
        stream.reply(plain_reply(&again));
        stream.send(pb::play_request::Kind::Leave(pb::Leave {}));
        stream.play_to_end().unwrap();
    }
    daemon.await_finish("cup");
    daemon.await_games("ladder", 1);
    assert_eq!(daemon.results("games", "ladder")[0]["id"], 1);
    assert_eq!([daemon.faults("cup"), daemon.faults("ladder")], [[""; 0]; 2]);
}
