//! A tournament from the command line to its table and replays.

use serde_json::Value;

use crate::support::{Scratch, process_bot};

const KINDS: [&str; 4] = ["random", "turtle", "raider", "strategist"];

#[test]
fn house_bots_play_as_processes_and_are_ranked() {
    for rules in ["domination", "mission"] {
        let scratch = Scratch::new();
        let bots = KINDS.map(|kind| format!("--bot={kind}={}", crate::support::process_bot(kind)));
        let words = format!("tournament --games 48 --seed 1 --out cup --rules {rules}");
        let table = scratch.run(&words, &bots.each_ref().map(String::as_str)).ok();
        assert!(table.contains("   1  strategist"), "{table}");
        assert!(table.contains("arbiter watch cup"), "{table}");

        let games = scratch.run("games cup --json", &[]).json_lines();
        assert!(games.iter().map(|game| game["id"].as_u64().unwrap()).eq(1..=48));
        for kind in KINDS {
            for seat in 0..4 {
                let seated = games.iter().filter(|game| game["seats"][seat]["bot"] == kind);
                assert_eq!(seated.count(), 12);
            }
        }
        for game in &games {
            assert_eq!(game["rules"], rules);
            assert!(scratch.path(game["replay"].as_str().unwrap()).is_file());
            assert!(game["seats"].as_array().unwrap().iter().all(|seat| seat["fault"].is_null()));
        }
        let said = scratch.run("replay verify cup", &[]).ok();
        assert!(said.starts_with("48 of 48 games verified\n"), "{said}");
    }
}

#[test]
fn every_bot_in_the_default_field_wins_some_games() {
    let result = Scratch::new().run("tournament --json --replays none", &[]).json();
    let rows = result["standings"].as_array().unwrap();
    assert!(rows.len() == 4 && rows.iter().all(|row| row["upper_bound"] == false), "{result}");
}

#[test]
fn a_bot_has_time_to_save_after_its_last_game_and_is_not_killed_in_silence() {
    let scratch = Scratch::new();
    for (name, seconds) in [("quick", 2), ("slow", 600)] {
        let script = format!("{}\nsleep {seconds}\ntouch {name}.saved", process_bot("raider"));
        scratch.write(&format!("{name}.sh"), script);
    }
    let ran = scratch.run("play", &["quick=sh quick.sh", "slow=sh slow.sh"]);
    assert!(ran.stderr.contains("slow is killed") && !ran.stderr.contains("quick is"), "{ran:?}");
    assert!(scratch.path("quick.saved").exists());
}

#[test]
fn a_seed_gives_the_same_games_inside_or_as_processes_at_any_concurrency() {
    let outcome = |bot: fn(&str) -> String, flags: &str| {
        let scratch = Scratch::new();
        let bots = KINDS.map(|kind| format!("--bot={kind}={}", bot(kind)));
        let words = format!("tournament --games 24 --rules mission --out cup --json {flags}");
        let standings = scratch.run(&words, &bots.each_ref().map(String::as_str)).json();
        let rating =
            |bot: &Value| ["bot", "elo", "low", "high", "wins"].map(|key| bot[key].clone());
        let ratings: Vec<_> =
            standings["standings"].as_array().unwrap().iter().map(rating).collect();
        let steps = |number: u32| {
            let path = scratch.path(format!("cup/replays/{number:06}.replay"));
            let replay = arbiter::replay::Replay::read(path).unwrap();
            replay.steps.into_iter().map(|step| (step.action, step.events)).collect::<Vec<_>>()
        };
        (ratings, (1..=24).map(steps).collect::<Vec<_>>())
    };
    let inside = outcome(|kind| format!("house:{kind}"), "--seed 5 --concurrency 1");
    assert!(inside == outcome(process_bot, "--seed 5"));
    assert!(inside == outcome(process_bot, "--seed 5 --parallel 1 --processes 2"));
    assert!(inside != outcome(|kind| format!("house:{kind}"), "--seed 6"));
}

#[test]
fn wrong_usage_gets_one_sentence_before_any_game() {
    let scratch = Scratch::new();
    let cases = [
        ("play house:raider ./missing", "there is no file ./missing"),
        ("play house:raider house:nobody", "no house bot"),
        ("play house:raider", "2 to 6 bots"),
        ("tournament --rule round_limt=5", "the nearest is `round_limit`"),
        ("tournament --rules chess", "domination, mission"),
        ("tournament --time soon", "BANK+INCREMENT"),
        ("tournament --seats 7", "2 to 6 seats"),
        ("tournament --games 0", "games must be"),
        ("tournament --map random:1", "random:N takes"),
        ("standings nowhere", "not a results folder"),
    ];
    for (words, sentence) in cases {
        let ran = scratch.run(words, &[]);
        ran.fails(2, sentence);
        assert_eq!(ran.stderr.lines().count(), 1, "{ran:?}");
    }
    assert!(!scratch.path("results").exists());
}
