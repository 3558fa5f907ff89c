//! Entrants, their versions, and the games that the ladder gives them.

use std::collections::BTreeSet;

use tonic::Code;

use super::*;
use crate::models::stand_in::StandIn;

/// Each rated version of a bot, with its games and faults.
fn versions(daemon: &Daemon, bot: &str) -> BTreeSet<(String, u64, u64)> {
    let standings = daemon.results("standings", "ladder").remove(0);
    let own = standings["standings"].as_array().unwrap().iter().filter(|row| row["bot"] == bot);
    let count = |value: &Value| value.as_u64().unwrap();
    own.map(|row| (text(&row["version"]).into(), count(&row["games"]), count(&row["faults"])))
        .collect()
}

/// Plays one game, and asks for no more.
fn play_one_game(mut stream: PlayStream, note: &str) {
    let prompt = stream.prompt();
    stream.send(pb::play_request::Kind::Leave(pb::Leave {}));
    stream.reply(plain_reply(&prompt));
    play_game(&mut stream, note);
    assert_eq!(final_status(stream).code(), Code::Ok);
}

#[test]
fn entrants_meet_each_other_but_never_their_owners_other_bots() {
    let daemon = Daemon::start(&format!("{SHORT_LADDER_GAMES} --seats 3"));
    let tokens = ["a1 --owner A", "a2 --owner A", "b"].map(|words| daemon.add(words));
    let _bots = tokens.map(|token| daemon.bot(&token));
    wait_until("all are there", || daemon.metric("arbiter_entrants_connected") == Some(3));
    let entrants_by_game = || -> BTreeSet<Vec<String>> {
        let entrants = |game: &Value| {
            let names = seats(game).iter().map(|seat| text(&seat["bot"]).to_owned());
            let mut names: Vec<_> = names.filter(|name| !name.starts_with("house:")).collect();
            names.sort();
            names
        };
        daemon.results("games", "ladder").iter().map(entrants).collect()
    };
    daemon.await_games("ladder", daemon.played("ladder") + 20);
    let met = |one: &str| entrants_by_game().contains(&vec![one.into(), "b".into()]);
    wait_until("b has met both", || met("a1") && met("a2"));
    for entrants in entrants_by_game() {
        let owned_by_a = entrants.iter().filter(|name| name.starts_with('a'));
        assert!(owned_by_a.count() <= 1, "{entrants:?}");
    }
    assert_eq!(daemon.faults("ladder"), [""; 0]);
    daemon.scratch.run("replay verify arbiter-data", &[]).ok();
}

#[test]
fn a_bot_that_leaves_between_games_owes_nothing_and_each_version_is_rated_apart() {
    let daemon = Daemon::start(&format!("{SHORT_LADDER_GAMES} --max-versions 2"));
    let token = daemon.add("alice");
    for version in ["v1", "v2", "v1"] {
        play_one_game(daemon.join(&token, version).unwrap().0, "");
    }
    daemon.await_games("ladder", 3);
    assert_eq!(versions(&daemon, "alice"), [("v1".into(), 2, 0), ("v2".into(), 1, 0)].into());
    assert!(daemon.scratch.run("standings arbiter-data", &[]).ok().contains("alice (v2)"));

    let refusal = daemon.join(&token, "v3").err().unwrap();
    assert_eq!(refusal.code(), Code::InvalidArgument);
    assert!(refusal.message().contains("--max-versions"), "{refusal}");
}

#[test]
fn a_new_version_cannot_take_over_a_game_or_its_loss() {
    let daemon = Daemon::start(&format!("{SHORT_LADDER_GAMES} --seats 2"));
    let token = daemon.add("alice");
    let (mut old, _) = daemon.join(&token, "old").unwrap();
    old.prompt();
    let (new, welcome) = daemon.join(&token, "new").unwrap();
    assert_eq!(welcome.resumed_games.len(), 0);
    assert_eq!(final_status(old).code(), Code::Aborted);
    play_one_game(new, "");
    daemon.await_games("ladder", 2);
    assert_eq!(versions(&daemon, "alice"), [("old".into(), 1, 1), ("new".into(), 1, 0)].into());
}

#[test]
fn a_bot_that_quits_in_mid_game_comes_last() {
    let daemon = Daemon::start("--rest 0.02 --time 1+0 --rule setup=auto --rule round_limit=3");
    let (mut stream, _) = daemon.join(&daemon.add("alice"), "").unwrap();
    stream.prompt();
    drop(stream);
    daemon.await_games("ladder", 1);
    let game = daemon.results("games", "ladder").remove(0);
    let seat = seats(&game).iter().find(|seat| seat["bot"] == "alice").unwrap();
    assert_eq!(seat["place"].as_u64(), Some(4));
    assert!(seat["fault"].is_string());
}

#[test]
fn a_connection_that_has_gone_dead_loses_one_game_and_is_told_to_dial_again() {
    let daemon = Daemon::start("--rest 0.02 --time 0.1+0 --seats 2");
    let (stream, _) = daemon.join(&daemon.add("alice"), "").unwrap();
    assert_eq!(final_status(stream).code(), Code::Unavailable);
    daemon.await_games("ladder", 1);
    assert_eq!(daemon.faults("ladder"), ["alice timeout"]);
    assert_eq!(daemon.metric("arbiter_faults_total{kind=\"timeout\"}"), Some(1));
}

#[test]
fn revoking_a_token_closes_its_streams_and_a_new_token_works() {
    let daemon = Daemon::start(&format!("{SHORT_LADDER_GAMES} --hello-limit 200"));
    let token = daemon.add("alice");
    let (mut playing, _) = daemon.join(&token, "").unwrap();
    playing.prompt();
    let waiting = PlayStream::dial(&daemon.address, &token).unwrap();
    daemon.admin("revoke alice").ok();
    waiting.send(pb::play_request::Kind::Hello(pb::Hello {
        protocol_version: 1,
        ..Default::default()
    }));
    assert_eq!(
        [playing, waiting].map(|stream| final_status(stream).code()),
        [Code::Unauthenticated; 2]
    );
    assert_eq!(daemon.admin("entrants --json").json()["revoked"], true);

    daemon.admin("add alice").fails(2, "there is an entrant \"alice\" already");
    daemon.admin("add house:raider").fails(2, "a bot's name is 1 to 64");
    daemon.admin("token bob").fails(2, "there is no entrant \"bob\"");
    let new_token = daemon.admin("token alice").ok();
    assert_eq!(daemon.join(&token, "").err().unwrap().code(), Code::Unauthenticated);
    play_one_game(daemon.join(new_token.trim(), "").unwrap().0, "");
    daemon.await_games("ladder", 2);
    assert_eq!(daemon.faults("ladder"), ["alice crash"]);
}

#[test]
fn a_paused_ladder_drops_its_games_and_goes_on_when_resumed() {
    let daemon = Daemon::start(SHORT_LADDER_GAMES);
    let (mut stream, _) = daemon.join(&daemon.add("alice"), "").unwrap();
    stream.prompt();
    daemon.admin("cancel ladder").fails(2, "paused, but not cancelled");
    daemon.admin("pause ladder").ok();
    assert_eq!(play_game(&mut stream, "").ending(), pb::Ending::Abandoned);
    daemon.admin("resume ladder").ok();
    play_one_game(stream, "");
    daemon.await_games("ladder", 1);
    assert_eq!(versions(&daemon, "alice"), [(String::new(), 1, 0)].into());
}

#[test]
fn a_ladder_keeps_its_rules() {
    let mut daemon = Daemon::start("");
    daemon.stop(Signal::TERM).ok();
    let serve = |flags: &str| daemon.scratch.run(&format!("serve --listen 0 {flags}"), &[]);
    serve("--rules mission").fails(2, "start a new one with --ladder NAME");
    serve("--time none").fails(2, "a ladder needs a clock");
    serve("--seed 1").fails(2, "takes no --seed");
    daemon.serve("--rules mission --ladder spring");
    let states = ["ladder", "spring"].map(|name| daemon.status(name)["state"].clone());
    assert_eq!(states, ["finished", "running"]);
}

#[test]
fn a_rust_bot_that_leaves_in_mid_game_finishes_it_first() {
    use arbiter::client::{Bot, Client, Prompt, Reply};

    struct Leaver(Client);

    impl Bot for Leaver {
        fn decide(&mut self, prompt: &Prompt) -> Reply {
            self.0.leave();
            prompt.legal.plainest().into()
        }
    }

    let daemon = Daemon::start(SHORT_LADDER_GAMES);
    let client = Client::new(&daemon.address, &daemon.add("alice")).unwrap();
    client.run(|_| Leaver(client.clone())).unwrap();
    daemon.await_games("ladder", 1);
    assert_eq!(daemon.played("ladder"), 1);
    assert_eq!(daemon.faults("ladder"), [""; 0]);
}

#[test]
fn a_connected_model_leaves_once_its_budget_is_spent() {
    let daemon = Daemon::start(SHORT_LADDER_GAMES);
    for (name, flag, requests) in [("a", "", 3), ("b", "--budget=1", 1)] {
        let server = StandIn::sound();
        let two_dollars_each =
            format!("llm:m url={} input_price=1000 output_price=10000", server.url);
        let mut command = daemon.scratch.command(&format!("connect {flag}"), &[&two_dollars_each]);
        command.env("ARBITER_ADDRESS", &daemon.address).env("ARBITER_TOKEN", daemon.add(name));
        let ran = Background::start(&mut command).finish();
        ran.fails(1, "error: the budget of");
        assert_eq!(server.count(), requests);
        assert_eq!(ran.stderr.matches("resigns a game").count(), 1, "{ran:?}");
    }
}
