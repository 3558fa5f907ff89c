//! Who plays whom, where, and by which rules.

use std::collections::HashSet;

use arbiter::replay::Replay;
use serde_json::{Value, json};

use crate::support::results::{SHORT_GAMES, faults, house, lineup, row, rows};
use crate::support::{Scratch, process_bot};

fn house_bots(count: usize, kind: &str) -> Vec<String> {
    (0..count).map(|number| house(&format!("b{number}"), kind)).collect()
}

#[test]
fn a_round_robin_of_200_bots_at_six_seats_gives_each_every_seat() {
    let flags = "--seats 6 --games 200 --rule decision_limit=6 --replays none";
    let table = Scratch::new().tournament(flags, &house_bots(200, "random")).finish().json();
    assert_eq!(rows(&table).len(), 200);
    assert!(rows(&table).iter().all(|bot| bot["seat_games"] == json!([1, 1, 1, 1, 1, 1])));
}

#[test]
fn games_are_played_exactly_and_every_bot_meets_every_other() {
    let flags = format!("{SHORT_GAMES} --seats 3 --games 31 --replays none");
    let table = Scratch::new().tournament(&flags, &house_bots(7, "random")).finish().json();
    assert_eq!(table["games"], 31);
    for bot in rows(&table) {
        assert_eq!(bot["head_to_head"].as_array().unwrap().len(), 6);
        assert!(bot["seat_games"].as_array().unwrap().iter().all(|games| games == 4 || games == 5));
    }
}

#[test]
fn in_a_gauntlet_the_first_bot_has_one_seat_in_every_game() {
    let flags = format!("{SHORT_GAMES} --format gauntlet --seats 3 --games 24");
    let table = Scratch::new().tournament(&flags, &house_bots(5, "random")).finish().json();
    assert_eq!(row(&table, "b0")["seat_games"], json!([8, 8, 8]));
    assert!(["b1", "b2", "b3", "b4"].iter().all(|bot| row(&table, bot)["games"] == 12));
}

#[test]
fn a_knockout_is_seeded_from_earlier_standings_and_the_top_half_goes_on() {
    let scratch = Scratch::new();
    let bots = "bots = ['house:turtle', 'house:strategist', 'house:random', 'house:raider']";
    scratch
        .write("in/heats.toml", format!("{bots}\nseed = 1\nseats = 2\ngames = 48\nout = 'heats'"));
    let heats = scratch.run("tournament in/heats.toml --json", &[]).json();
    let seeds: Vec<&str> = rows(&heats).iter().map(|bot| bot["bot"].as_str().unwrap()).collect();

    let keys = "format = 'knockout'\nseeding = 'heats'\nseed = 1\nseats = 2\ngames = 10";
    scratch.write("in/finals.toml", format!("{bots}\n{keys}"));
    let finals = || scratch.run("tournament in/finals.toml --out cup --json", &[]).json();
    let table = finals();
    let games = scratch.games();
    let meetings = |games: &[Value], a: usize, b: usize| {
        let met = |game: &&Value| [a, b].iter().all(|&seed| lineup(game).contains(&seeds[seed]));
        games.iter().filter(met).count()
    };
    assert_eq!([meetings(&games[..20], 0, 3), meetings(&games[..20], 1, 2)], [10, 10]);
    assert_eq!(meetings(&games[20..], 0, 1), games.len() - 20);
    assert_eq!(table["knockout"][0], json!({ "bot": "strategist", "place": 1 }));
    assert_eq!(finals(), table, "a knockout that is over plays no more");
}

#[test]
fn a_knockout_in_which_every_game_is_shared_still_ends() {
    let flags =
        "--format knockout --seats 2 --games 2 --rule neutral=false --rule decision_limit=2";
    let table = Scratch::new().tournament(flags, &house_bots(4, "turtle")).finish().json();
    assert!(table["games"].as_u64().unwrap() > 6, "ties are played off");
    assert_eq!(table["knockout"][0]["bot"], "b0");
}

#[test]
fn bots_of_one_owner_are_kept_apart() {
    let scratch = Scratch::new();
    let bot = |name: &str| {
        format!("[[bot]]\nrun = 'house:random'\nname = '{name}'\nowner = '{}'\n", &name[..1])
    };
    scratch.write("cup.toml", ["a1", "a2", "a3", "b1", "b2", "c1", "d1"].map(bot).concat());
    let words = format!("tournament cup.toml --out cup --seats 3 --games 60 --json {SHORT_GAMES}");
    let table = scratch.run(&words, &[]).json();
    assert!(rows(&table).iter().all(|bot| bot["games"] != 0));
    for game in scratch.games() {
        assert_eq!(lineup(&game).iter().map(|name| &name[..1]).collect::<HashSet<_>>().len(), 3);
    }
}

#[test]
fn maps_take_turns_with_every_seat_on_each_and_random_ones_differ() {
    let scratch = Scratch::new();
    let flags = format!("{SHORT_GAMES} --games 12 --map classic --map random:30");
    scratch.tournament(&flags, &house_bots(3, "raider")).finish().ok();
    scratch.assert_all_recorded(12);
    let mut seatings = HashSet::new();
    let mut generated = Vec::new();
    for game in scratch.games() {
        let map = game["map"].to_string();
        for (seat, bot) in lineup(&game).into_iter().enumerate() {
            seatings.insert((map.clone(), seat, bot.to_owned()));
        }
        let played = Replay::read(scratch.path(game["replay"].as_str().unwrap())).unwrap().game;
        if game["map"] == "random:30" {
            assert_eq!(played.map().territories().len(), 30);
            assert!(!generated.contains(&played));
            generated.push(played);
        }
    }
    assert_eq!(seatings.len(), 2 * 3 * 3);
    assert_eq!(generated.len(), 6);
}

#[test]
fn the_variants_are_played_by_processes_without_a_fault() {
    let bots = ["random", "raider", "strategist"].map(process_bot);
    for rules in ["secret-mission", "domination --rule fog=true", "mission --map random:60"] {
        let scratch = Scratch::new();
        scratch.tournament(&format!("--games 6 --seats 5 --rules {rules}"), &bots).finish().ok();
        scratch.assert_all_recorded(6);
        for game in scratch.games() {
            assert!(rules.starts_with(game["rules"].as_str().unwrap()));
            assert_eq!(faults(&game), ["-"; 5]);
        }
    }
}

#[test]
fn forty_bots_share_a_hundred_games_equally_and_an_extension_keeps_seats_balanced() {
    let scratch = Scratch::new();
    let play = |games: u32| {
        let flags = format!("--games {games} --rule decision_limit=4 --replays none");
        scratch.tournament(&flags, &house_bots(40, "random")).finish().json()
    };
    assert!(rows(&play(100)).iter().all(|bot| bot["games"] == 10));
    assert!(rows(&play(120)).iter().all(|bot| bot["seat_games"] == json!([3, 3, 3, 3])));
}

#[test]
fn a_bracket_has_each_stage_with_its_scores_byes_and_play_offs() {
    let scratch = Scratch::new();
    let flags = format!("{SHORT_GAMES} --format knockout --seats 2 --games 2 --seed 1");
    let table = scratch.tournament(&flags, &house_bots(7, "raider")).finish().json();
    let list = |value: &Value| value.as_array().unwrap().clone();
    let stages = list(&table["bracket"]);
    assert_eq!(stages[0]["byes"][0]["bot"], "b0");
    assert!(stages.iter().any(|stage| stage["play_off"] == 1));

    let mut games = scratch.games().into_iter().peekable();
    let mut results = Vec::new();
    for at_table in stages.iter().flat_map(|stage| list(&stage["tables"])) {
        assert_eq!(games.peek().unwrap()["id"], at_table["first_game"]);
        let own =
            Vec::from_iter(games.by_ref().take(at_table["played"].as_u64().unwrap() as usize));
        for bot in list(&at_table["bots"]) {
            let seats = own.iter().flat_map(|game| list(&game["seats"]));
            let wins = seats.filter(|seat| seat["bot"] == bot["bot"] && seat["place"] == 1);
            assert_eq!(bot["wins"], wins.count());
            results.push((bot["result"].clone(), bot["bot"].clone()));
        }
    }
    assert_eq!(games.count(), 0);
    assert_eq!(results.iter().filter(|(result, _)| result == "out").count(), 6);
    assert!(results.contains(&(json!("winner"), table["knockout"][0]["bot"].clone())));
    assert!(scratch.run("standings cup", &[]).ok().contains(", play-off 1\n"));
}
