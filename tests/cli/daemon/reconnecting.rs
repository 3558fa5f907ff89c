//! Bots whose connections are cut, or go dead, in mid-game.

use super::proxy::Proxy;
use super::*;

/// Each game's result, without its times.
fn outcomes(daemon: &Daemon, tournament: &str) -> Vec<Value> {
    let outcome = |game: Value| {
        let seat =
            |seat: &Value| serde_json::json!([seat["place"], seat["fault"], seat["decisions"]]);
        serde_json::json!([game["decisions"], seats(&game).iter().map(seat).collect::<Vec<_>>()])
    };
    daemon.results("games", tournament).into_iter().map(outcome).collect()
}

#[test]
fn a_bot_that_comes_back_misses_no_event_and_gives_no_order_twice() {
    let daemon = Daemon::start("--no-ladder");
    let token = daemon.add("alice");
    let proxy = Proxy::to(&daemon.address, usize::MAX);
    let file = "bots = ['alice=remote', 'house:raider']\ngames = 1\nseed = 7";
    let join = || PlayStream::join(&proxy.address, &token, 1).unwrap();
    let [unbroken, interrupted] = ["unbroken", "interrupted"].map(|name| {
        let (mut stream, _) = join();
        daemon.create(name, file).ok();
        let mut received = Vec::new();
        loop {
            let mut prompt = match stream.update().unwrap().unwrap() {
                Update::Start(_) => continue,
                Update::Prompt(prompt) => *prompt,
                Update::End(end) => break (received, end.events, end.view),
            };
            let reply = plain_reply(&prompt);
            if name == "interrupted" {
                if prompt.decision_id % 2 == 0 {
                    proxy.cut()
                } else {
                    proxy.stall()
                }
                stream.reply(reply.clone());
                let (again, welcome) = join();
                assert_eq!(welcome.resumed_games, [prompt.game_id]);
                stream = again;
                prompt = stream.prompt();
                // A bot cannot know whether its reply arrived, so it may send it once too often.
                stream.reply(reply.clone());
            }
            stream.reply(reply);
            received.push((prompt.decision_id, prompt.events, prompt.view));
        }
    });
    assert!(unbroken.0.len() >= 6);
    assert!(proxy.connections() > unbroken.0.len());
    assert_eq!(unbroken, interrupted);
    daemon.await_finish("interrupted");
    assert_eq!(outcomes(&daemon, "unbroken"), outcomes(&daemon, "interrupted"));
}

#[test]
fn the_rust_library_plays_on_through_cuts_in_mid_message() {
    let daemon = Daemon::start("--no-ladder");
    let token = daemon.add("alice");
    let proxy = Proxy::to(&daemon.address, 9000);
    let file = "bots = ['alice=remote', 'house:raider']\ngames = 4\nseed = 7";
    for (name, address) in [("unbroken", &daemon.address), ("interrupted", &proxy.address)] {
        let bot = daemon.start_with_token(address, &token, "bot turtle");
        wait_until("it is there", || daemon.metric("arbiter_entrants_connected") == Some(1));
        daemon.create(name, file).ok();
        daemon.await_finish(name);
        drop(bot);
    }
    assert!(proxy.connections() > 2, "{} connections", proxy.connections());
    assert_eq!(outcomes(&daemon, "unbroken"), outcomes(&daemon, "interrupted"));
}

#[test]
fn the_rust_library_notices_a_dead_connection_by_itself() {
    let daemon = Daemon::start("--no-ladder");
    let token = daemon.add("alice");
    let proxy = Proxy::to(&daemon.address, usize::MAX);
    let (mut bob, _) = daemon.join(&daemon.add("bob"), "").unwrap();
    // The library sends no pings to a loopback address. It does not recognise this spelling.
    let _alice = daemon.start_with_token(
        &proxy.address.replace("127.0.0.1", "LOCALHOST"),
        &token,
        "bot turtle",
    );
    daemon.create("cup", "bots = ['alice=remote', 'bob=remote']\ngames = 1").ok();
    let prompt = bob.prompt();
    proxy.stall();
    bob.reply(plain_reply(&prompt));
    play_game(&mut bob, "");
    daemon.await_finish("cup");
    assert_eq!(proxy.connections(), 2);
    assert_eq!(daemon.faults("cup"), [""; 0]);
}

#[test]
fn a_bot_that_lets_its_clock_run_out_in_silence_is_told_to_dial_again() {
    let daemon = Daemon::start("--no-ladder");
    let (stream, _) = daemon.join(&daemon.add("alice"), "").unwrap();
    // Its other games wait for it meanwhile, and must not keep the stream open.
    let file = "bots = ['alice=remote', 'house:random']\ngames = 100000\ntime = '0.1'";
    daemon.scratch.write("cup.toml", file);
    daemon.admin("create cup.toml").ok();
    assert!(final_status(stream).message().contains("nothing has come"));
    assert_eq!(daemon.faults("cup")[0], "alice timeout");
}
