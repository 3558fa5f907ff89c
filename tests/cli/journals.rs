//! Journaled games go on from their last decision, however the arbiter was stopped.

use std::collections::HashSet;
use std::os::unix::fs::PermissionsExt;

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use crate::models::stand_in::StandIn;
use crate::support::protocol::{Update, plain_reply};
use crate::support::results::{SHORT_GAMES, assert_contains, faults, house};
use crate::support::{
    ARBITER, Background, BotAction, PlayStream, Scratch, ScriptedBot, Signal, process_bot,
    wait_until,
};

const KILLS: usize = 100;

/// Two games at once, among a model, a process, and house bots that have state of their own.
fn start_tournament(scratch: &Scratch, server: &StandIn) -> Background {
    let bots = [
        format!("llm:m url={}", server.url),
        process_bot("raider"),
        house("a", "random"),
        house("b", "strategist"),
    ];
    scratch.tournament("--games 24 --concurrency 2 --seed 5 --rule round_limit=12", &bots)
}

fn questions(server: &StandIn) -> Vec<String> {
    server.requests().iter().map(|request| request.question().to_owned()).collect()
}

#[test]
fn a_hundred_kills_change_no_order_or_roll_and_only_requests_in_flight_are_made_again() {
    let (unbroken, unbroken_server) = (Scratch::new(), StandIn::sound());
    start_tournament(&unbroken, &unbroken_server).finish().ok();

    let (scratch, server) = (Scratch::new(), StandIn::sound());
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for kill in 0..KILLS {
        let mut running = start_tournament(&scratch, &server);
        let due = server.count() + rng.random_range(0..4);
        // With no request to wait for, the kill falls somewhere in starting and resuming.
        let mut polls_left = rng.random_range(0..4);
        wait_until("it is time to kill", || {
            polls_left -= 1;
            (server.count() >= due && polls_left < 0) || !running.is_running()
        });
        assert!(running.is_running(), "kill {kill}: {}", running.output());
        running.stop(Signal::KILL);
    }
    start_tournament(&scratch, &server).finish().ok();

    assert!(scratch.orders_and_dice() == unbroken.orders_and_dice());
    scratch.assert_all_recorded(24);
    let needed = questions(&unbroken_server);
    let asked = questions(&server);
    assert_eq!(HashSet::<&String>::from_iter(&asked), HashSet::from_iter(&needed));
    assert!(asked.len() <= needed.len() + 2 * KILLS);
    let rows = scratch.run("replay export cup --to - --transcripts", &[]).json_lines();
    assert_eq!(rows.len(), needed.len());
}

#[test]
fn a_bot_finds_its_seat_its_clock_and_every_roll_that_it_has_seen_after_each_kill() {
    let scratch = Scratch::new();
    let bots = ["me=remote".into(), house("a", "raider"), house("b", "raider")];
    let start =
        || scratch.play("--journal --time 500+1 --rule setup=auto --rule round_limit=4", &bots);
    let mut running = start();
    let [credentials] = running.remote_credentials();
    let mut seen = Vec::new();
    let mut stream = PlayStream::join(&credentials.0, &credentials.1, 1).unwrap().0;
    let mut prompt = stream.prompt();
    let mut kills = 0;
    loop {
        seen.extend(prompt.events.clone());
        running.stop(Signal::KILL);
        kills += 1;
        let journal = std::fs::metadata(scratch.path("cup/journals/1/1-1.journal")).unwrap();
        assert_eq!(journal.permissions().mode() & 0o077, 0);

        running = start();
        // Another test may have taken the port meanwhile.
        let [(address, token)] = running.remote_credentials();
        assert_eq!(token, credentials.1);
        stream = PlayStream::join(&address, &token, 1).unwrap().0;
        let again = stream.prompt();
        assert_eq!(again.events, seen);
        assert_eq!(
            (again.decision_id, again.time_left_ms, &again.view),
            (prompt.decision_id, prompt.time_left_ms, &prompt.view)
        );
        stream.reply(plain_reply(&again));
        match stream.update().unwrap() {
            Some(Update::Prompt(next)) => prompt = *next,
            _ => break,
        }
    }
    drop(stream);
    assert!(kills > 2);
    assert_eq!(faults(&running.finish().json()), ["-"; 3]);
    scratch.assert_all_recorded(1);
    assert!(scratch.path("cup/replays/000001.replay").exists());
    assert!(!scratch.path("cup/journals").exists());
}

#[test]
fn a_full_disk_stops_a_game_where_it_is() {
    // Its notes make the journal outgrow the database.
    let talker = ScriptedBot::new().from(0, [BotAction::Note(1000)]).bot("talker");
    let play = |scratch: &Scratch, blocks: &str| {
        let words = "play --out cup --journal --seed 1 --time 200+1 --rule round_limit=300 house:turtle \"$1\"";
        let mut command =
            scratch.command_with_limit(&format!("ulimit -f {blocks}"), ARBITER, words);
        Background::start(command.arg(&talker)).finish()
    };
    let [unbroken, scratch] = [Scratch::new(), Scratch::new()];
    play(&unbroken, "unlimited").ok();
    play(&scratch, "1000").fails(1, "1-1.journal");
    let ran = play(&scratch, "unlimited");
    assert_contains(&ran.stderr, "going on with 1 game from the last decision");
    ran.ok();
    assert!(scratch.orders_and_dice() == unbroken.orders_and_dice());
}

#[test]
fn ctrl_c_says_what_becomes_of_the_games_under_way() {
    for (flag, words) in [
        ("", "plays 1 unfinished game again from the start"),
        ("--journal", "takes 1 unfinished game up"),
    ] {
        let scratch = Scratch::new();
        let running = scratch
            .play(&format!("{SHORT_GAMES} {flag}"), &["remote".into(), house("a", "raider")]);
        let [(address, token)] = running.remote_credentials();
        let mut stream = PlayStream::join(&address, &token, 1).unwrap().0;
        stream.prompt();
        running.stop(Signal::INT).fails(1, words);
    }
}
