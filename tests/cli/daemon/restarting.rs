//! The daemon dies, or is told to stop, and starts again.

use tonic::Code;

use super::*;

#[test]
fn everything_goes_on_after_a_kill_and_nobody_loses_by_it() {
    let mut host = Host::serving(QUICK);
    let tokens = ["alice", "bob", "carol"].map(|name| host.add(name));
    let mut alice = host.bot(&tokens[0]);
    wait_until("alice has played", || host.played("ladder") > 0);
    host.create("cup", "bots = ['bob=remote', 'house:random']\ngames = 6").ok();
    wait_until("bob is off the ladder", || host.status("cup")["note"] == "waiting for bob");
    let [mut bob, mut carol] = [1, 2].map(|at| host.join(&tokens[at], "").unwrap().0);
    play_game(&mut bob, "");
    host.await_games("cup", 1);
    // Each is in mid-game: one in the tournament, and one on the ladder.
    bob.prompt();
    carol.prompt();
    host.create(
        "later",
        "bots = ['house:random', 'house:raider']\ngames = 1000000\nconcurrency = 1",
    )
    .ok();
    host.admin("pause later").ok();
    host.stop(Signal::KILL);

    host.serve(QUICK);
    let _bob = host.bot(&tokens[1]);
    host.await_finish("cup");
    let alices_games = || host.mine(&tokens[0], "games --json --last 100000").json_lines().len();
    let before = alices_games();
    wait_until("alice has come back by herself", || alices_games() > before);
    assert!(alice.is_running());

    assert_eq!(host.results("games", "cup").len(), 6);
    assert_eq!([host.faults("cup"), host.faults("ladder")], [[""; 0]; 2]);
    assert_eq!(host.mine(&tokens[2], "games --json").json_lines().len(), 0);
    assert_eq!(host.status("later")["state"], "paused");
}

#[test]
fn sigterm_ends_it_whatever_its_callers_do_and_tells_bots_to_dial_again() {
    let mut host = Host::serving(&format!("{QUICK} --hello-limit 86400"));
    let token = host.add("alice");
    let (mut playing, _) = host.join(&token, "").unwrap();
    playing.prompt();
    let _mute = (Wire::dial(&host.address, &token), TcpStream::connect(&host.address));
    host.stop(Signal::TERM).ok();
    assert_eq!(last_words(playing).code(), Code::Unavailable);
    assert_eq!(host.results("games", "ladder").len(), 0);

    host.serve(QUICK);
    assert_eq!(host.join(&token, "").unwrap().1.resumed_games.len(), 0);
    host.scratch.run("serve --listen 0", &[]).fails(1, "another arbiter is using");
}

#[test]
fn a_database_of_the_first_release_goes_on_with_its_tokens_ladder_and_tournament() {
    let mut host = Host::new();
    std::fs::create_dir(host.scratch.path("arbiter-data")).unwrap();
    let database = include_bytes!("../../data/frozen/daemon/results.db");
    host.scratch.write("arbiter-data/results.db", database);
    host.serve("--rest 0.02 --seats 3 --rule setup=auto --rule round_limit=3");
    assert_eq!((host.played("ladder"), &host.status("cup")["state"]), (4, &"paused".into()));
    let _alice = host.bot(include_str!("../../data/frozen/daemon/alice-token").trim());
    host.await_games("ladder", 5);
    host.admin("resume cup").ok();
    host.await_finish("cup");
    assert_eq!(host.faults("cup"), [""; 0]);
}
