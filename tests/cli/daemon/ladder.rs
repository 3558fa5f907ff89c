//! Entrants, their versions, and the games that the ladder gives them.

use std::collections::BTreeSet;

use tonic::Code;

use super::*;

/// Each rated version of a bot, with its games and faults.
fn versions(host: &Host, bot: &str) -> BTreeSet<(String, u64, u64)> {
    let standings = host.results("standings", "ladder").remove(0);
    let own = standings["standings"].as_array().unwrap().iter().filter(|row| row["bot"] == bot);
    let count = |value: &Value| value.as_u64().unwrap();
    own.map(|row| (text(&row["version"]).into(), count(&row["games"]), count(&row["faults"])))
        .collect()
}

/// Plays one game, and asks for no more.
fn one_game(mut wire: Wire, note: &str) {
    let prompt = wire.prompt();
    wire.send(pb::play_request::Kind::Leave(pb::Leave {}));
    wire.reply(plain_reply(&prompt));
    play_game(&mut wire, note);
    assert_eq!(last_words(wire).code(), Code::Ok);
}

#[test]
fn entrants_meet_each_other_but_never_their_owners_other_bots() {
    let host = Host::serving(&format!("{QUICK} --seats 3"));
    let tokens = ["a1 --owner A", "a2 --owner A", "b"].map(|words| host.add(words));
    let _bots = tokens.map(|token| host.bot(&token));
    wait_until("all are there", || host.metric("arbiter_entrants_connected") == Some(3));
    let company = || -> BTreeSet<Vec<String>> {
        let entrants = |game: &Value| {
            let names = seats(game).iter().map(|seat| text(&seat["bot"]).to_owned());
            let mut names: Vec<_> = names.filter(|name| !name.starts_with("house:")).collect();
            names.sort();
            names
        };
        host.results("games", "ladder").iter().map(entrants).collect()
    };
    host.await_games("ladder", host.played("ladder") + 20);
    let met = |one: &str| company().contains(&vec![one.into(), "b".into()]);
    wait_until("b has met both", || met("a1") && met("a2"));
    for table in company() {
        assert_eq!(
            table.iter().filter(|name| name.starts_with('a')).count().max(1),
            1,
            "{table:?}"
        );
    }
    assert_eq!(host.faults("ladder"), [""; 0]);
    host.scratch.run("replay verify arbiter-data", &[]).ok();
}

#[test]
fn a_bot_that_leaves_between_games_owes_nothing_and_each_version_is_rated_apart() {
    let host = Host::serving(&format!("{QUICK} --max-versions 2"));
    let token = host.add("alice");
    for version in ["v1", "v2", "v1"] {
        one_game(host.join(&token, version).unwrap().0, "");
    }
    host.await_games("ladder", 3);
    assert_eq!(versions(&host, "alice"), [("v1".into(), 2, 0), ("v2".into(), 1, 0)].into());
    assert!(host.scratch.run("standings arbiter-data", &[]).ok().contains("alice (v2)"));

    let refusal = host.join(&token, "v3").err().unwrap();
    assert_eq!(refusal.code(), Code::InvalidArgument);
    assert!(refusal.message().contains("--max-versions"), "{refusal}");
}

#[test]
fn a_new_version_cannot_take_over_a_game_or_its_loss() {
    let host = Host::serving(&format!("{QUICK} --seats 2"));
    let token = host.add("alice");
    let (mut old, _) = host.join(&token, "old").unwrap();
    old.prompt();
    let (new, welcome) = host.join(&token, "new").unwrap();
    assert_eq!((welcome.resumed_games.len(), last_words(old).code()), (0, Code::Aborted));
    one_game(new, "");
    host.await_games("ladder", 2);
    assert_eq!(versions(&host, "alice"), [("old".into(), 1, 1), ("new".into(), 1, 0)].into());
}

#[test]
fn a_bot_that_quits_in_mid_game_comes_last() {
    let host = Host::serving("--rest 0.02 --time 1+0 --rule setup=auto --rule round_limit=3");
    let (mut wire, _) = host.join(&host.add("alice"), "").unwrap();
    wire.prompt();
    drop(wire);
    host.await_games("ladder", 1);
    let game = host.results("games", "ladder").remove(0);
    let seat = seats(&game).iter().find(|seat| seat["bot"] == "alice").unwrap();
    assert_eq!((seat["place"].as_u64(), seat["fault"].is_string()), (Some(4), true));
}

#[test]
fn a_connection_that_has_gone_dead_loses_one_game_and_is_told_to_dial_again() {
    let host = Host::serving("--rest 0.02 --time 0.1+0 --seats 2");
    let (wire, _) = host.join(&host.add("alice"), "").unwrap();
    assert_eq!(last_words(wire).code(), Code::Unavailable);
    host.await_games("ladder", 1);
    assert_eq!(host.faults("ladder"), ["alice timeout"]);
    assert_eq!(host.metric("arbiter_faults_total{kind=\"timeout\"}"), Some(1));
}

#[test]
fn revoking_a_token_closes_its_streams_and_a_new_token_works() {
    let host = Host::serving(&format!("{QUICK} --hello-limit 200"));
    let token = host.add("alice");
    let (mut playing, _) = host.join(&token, "").unwrap();
    playing.prompt();
    let waiting = Wire::dial(&host.address, &token).unwrap();
    host.admin("revoke alice").ok();
    waiting.send(pb::play_request::Kind::Hello(pb::Hello {
        protocol_version: 1,
        ..Default::default()
    }));
    assert_eq!([playing, waiting].map(|wire| last_words(wire).code()), [Code::Unauthenticated; 2]);
    assert_eq!(host.admin("entrants --json").json()["revoked"], true);

    host.admin("add alice").fails(2, "there is an entrant \"alice\" already");
    host.admin("add house:raider").fails(2, "a bot's name is 1 to 64");
    host.admin("token bob").fails(2, "there is no entrant \"bob\"");
    let new_token = host.admin("token alice").ok();
    assert_eq!(host.join(&token, "").err().unwrap().code(), Code::Unauthenticated);
    one_game(host.join(new_token.trim(), "").unwrap().0, "");
    host.await_games("ladder", 2);
    assert_eq!(host.faults("ladder"), ["alice crash"]);
}

#[test]
fn a_paused_ladder_drops_its_games_and_goes_on_when_resumed() {
    let host = Host::serving(QUICK);
    let (mut wire, _) = host.join(&host.add("alice"), "").unwrap();
    wire.prompt();
    host.admin("cancel ladder").fails(2, "paused, but not cancelled");
    host.admin("pause ladder").ok();
    assert_eq!(play_game(&mut wire, "").ending(), pb::Ending::Abandoned);
    host.admin("resume ladder").ok();
    one_game(wire, "");
    host.await_games("ladder", 1);
    assert_eq!(versions(&host, "alice"), [(String::new(), 1, 0)].into());
}

#[test]
fn a_ladder_keeps_its_rules() {
    let mut host = Host::serving("");
    host.stop(Signal::TERM).ok();
    let serve = |flags: &str| host.scratch.run(&format!("serve --listen 0 {flags}"), &[]);
    serve("--rules mission").fails(2, "start a new one with --ladder NAME");
    serve("--time none").fails(2, "a ladder needs a clock");
    serve("--seed 1").fails(2, "takes no --seed");
    host.serve("--rules mission --ladder spring");
    let states = ["ladder", "spring"].map(|name| host.status(name)["state"].clone());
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

    let host = Host::serving(QUICK);
    let client = Client::new(&host.address, &host.add("alice")).unwrap();
    client.run(|_| Leaver(client.clone())).unwrap();
    host.await_games("ladder", 1);
    assert_eq!((host.played("ladder"), host.faults("ladder")), (1, vec![]));
}
