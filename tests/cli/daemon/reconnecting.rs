//! Bots whose connections are cut, or go dead, in mid-game.

use super::proxy::Proxy;
use super::*;

/// What a game's result has, but for the time taken.
fn outcomes(host: &Host, tournament: &str) -> Vec<Value> {
    let outcome = |game: Value| {
        let seat =
            |seat: &Value| serde_json::json!([seat["place"], seat["fault"], seat["decisions"]]);
        serde_json::json!([game["decisions"], seats(&game).iter().map(seat).collect::<Vec<_>>()])
    };
    host.results("games", tournament).into_iter().map(outcome).collect()
}

#[test]
fn a_bot_that_comes_back_misses_no_event_and_gives_no_order_twice() {
    let host = Host::serving("--no-ladder");
    let (token, proxy) = (host.add("alice"), Proxy::to(&host.address, usize::MAX));
    let file = "bots = ['alice=remote', 'house:raider']\ngames = 1\nseed = 7";
    let join = || Wire::join(&proxy.address, &token, 1).unwrap();
    let [calm, rough] = ["calm", "rough"].map(|name| {
        let (mut wire, _) = join();
        host.create(name, file).ok();
        let mut told = Vec::new();
        loop {
            let mut prompt = match wire.update().unwrap().unwrap() {
                Update::Start(_) => continue,
                Update::Prompt(prompt) => *prompt,
                Update::End(end) => break (told, end.events, end.view),
            };
            let reply = plain_reply(&prompt);
            if name == "rough" {
                if prompt.decision_id % 2 == 0 {
                    proxy.cut()
                } else {
                    proxy.stall()
                }
                wire.reply(reply.clone());
                let (again, welcome) = join();
                assert_eq!(welcome.resumed_games, [prompt.game_id]);
                wire = again;
                prompt = wire.prompt();
                // A bot cannot know whether its reply arrived, so it may send it once too often.
                wire.reply(reply.clone());
            }
            wire.reply(reply);
            told.push((prompt.decision_id, prompt.events, prompt.view));
        }
    });
    assert!(calm.0.len() >= 6 && proxy.connections() > calm.0.len());
    assert_eq!(calm, rough);
    host.await_finish("rough");
    assert_eq!(outcomes(&host, "calm"), outcomes(&host, "rough"));
}

#[test]
fn the_rust_library_plays_on_through_cuts_in_mid_message() {
    let host = Host::serving("--no-ladder");
    let (token, proxy) = (host.add("alice"), Proxy::to(&host.address, 9000));
    let file = "bots = ['alice=remote', 'house:raider']\ngames = 4\nseed = 7";
    for (name, address) in [("calm", &host.address), ("rough", &proxy.address)] {
        let bot = host.dialling(address, &token, "bot turtle");
        wait_until("it is there", || host.metric("arbiter_entrants_connected") == Some(1));
        host.create(name, file).ok();
        host.await_finish(name);
        drop(bot);
    }
    assert!(proxy.connections() > 2, "{} connections", proxy.connections());
    assert_eq!(outcomes(&host, "calm"), outcomes(&host, "rough"));
}

#[test]
fn the_rust_library_notices_a_dead_connection_by_itself() {
    let host = Host::serving("--no-ladder");
    let (token, proxy) = (host.add("alice"), Proxy::to(&host.address, usize::MAX));
    let (mut bob, _) = host.join(&host.add("bob"), "").unwrap();
    // The library sends no pings to an address that it knows for this machine's.
    let _alice =
        host.dialling(&proxy.address.replace("127.0.0.1", "LOCALHOST"), &token, "bot turtle");
    host.create("cup", "bots = ['alice=remote', 'bob=remote']\ngames = 1").ok();
    let prompt = bob.prompt();
    proxy.stall();
    bob.reply(plain_reply(&prompt));
    play_game(&mut bob, "");
    host.await_finish("cup");
    assert_eq!((proxy.connections(), host.faults("cup")), (2, vec![]));
}

#[test]
fn a_bot_that_lets_its_clock_run_out_in_silence_is_told_to_dial_again() {
    let host = Host::serving("--no-ladder");
    let (wire, _) = host.join(&host.add("alice"), "").unwrap();
    // Each game ends in another timeout, which must not put that off.
    let file = "bots = ['alice=remote', 'house:random']\ngames = 100000\ntime = '0.1'";
    host.scratch.write("cup.toml", file);
    host.admin("create cup.toml").ok();
    assert!(last_words(wire).message().contains("nothing has come"));
    assert_eq!(host.faults("cup")[..2], ["alice timeout"; 2]);
}
