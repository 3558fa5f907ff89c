//! `arbiter replay show`, `verify` and `export`.

use arbiter::replay::{Action, Replay};
use arbiter::risk::Order;
use serde_json::Value;

use crate::support::results::{SHORT_GAMES, assert_contains, house};
use crate::support::{BotAction, Scratch, ScriptedBot};

const FILE: &str = "cup/replays/000001.replay";

/// Seat 0 leaves notes and has an order refused.
fn game_with_secrets() -> (Scratch, Value) {
    let scratch = Scratch::new();
    let noter =
        ScriptedBot::new().at(0, [BotAction::Note(12)]).at(1, [BotAction::Illegal]).bot("scribe");
    let bots = [noter, house("bully", "raider"), house("planner", "strategist")];
    let flags = "--rules mission --rule setup=auto --rule round_limit=4 --seed 1";
    let game = scratch.play(flags, &bots).finish().json();
    (scratch, game)
}

#[test]
fn one_seats_account_has_nothing_that_the_seat_could_not_see() {
    let (scratch, _) = game_with_secrets();
    let show = |flags| scratch.run(&format!("replay show {FILE} {flags}"), &[]).ok();
    let whole = show("");
    let seen = show("--seat 1");
    let key = const_hex::encode(Replay::read(scratch.path(FILE)).unwrap().key.bytes());
    for secret in [&key, "scribe", "planner", "nnnnnnnnnnnn", "is refused"] {
        assert!(whole.contains(secret), "{secret}");
        assert!(!seen.contains(secret), "{secret}");
    }
    let draws = |text: &str, who: &str| -> Vec<String> {
        let draw = |line: &str| Some(line.split_once(&format!("{who} draws "))?.1.to_owned());
        text.lines().filter_map(draw).collect()
    };
    assert_eq!(draws(&seen, "bully"), draws(&whole, "bully"));
    let hidden = draws(&seen, "seat 2");
    let open = draws(&whole, "planner");
    assert!(hidden.len() > 4);
    assert_eq!(hidden.len(), open.len());
    assert!(hidden.iter().all(|what| what == "a card" || what == "a mission"), "{hidden:?}");
    assert_contains(&show("--seat 0"), "nnnnnnnnnnnn");
    scratch.run(&format!("replay show {FILE} --seat 3"), &[]).fails(2, "no seat 3");
}

#[test]
fn verify_names_an_altered_cut_off_missing_or_swapped_replay() {
    let scratch = Scratch::new();
    let bots = [house("a", "raider"), house("b", "raider")];
    scratch.tournament(&format!("{SHORT_GAMES} --games 3"), &bots).finish().ok();
    let original = Replay::read(scratch.path(FILE)).unwrap();
    let altered = |alter: fn(&mut Replay)| {
        let mut replay = original.clone();
        alter(&mut replay);
        replay.to_bytes()
    };
    let fails = |path: &str, words: &str| {
        let ran = scratch.run("replay verify", &[path]);
        ran.fails(1, "1 problem found");
        assert_contains(&ran.stdout, FILE);
        assert_contains(&ran.stdout, words);
    };
    for (bytes, words) in [
        (altered(|replay| replay.steps[0].action = Action::Order(Order::Done)), "decision 1"),
        (altered(|replay| replay.steps[0].events.clear()), "decision 1"),
        (altered(|replay| replay.result.seats[0].place += 1), "place"),
        (original.to_bytes()[..200].to_vec(), "cut"),
    ] {
        scratch.write(FILE, bytes);
        ["cup", "cup/replays", FILE].into_iter().for_each(|path| fails(path, words));
    }

    // These replays verify, but they are not the game that the database has.
    let third = std::fs::read(scratch.path("cup/replays/000003.replay")).unwrap();
    for bytes in [third, altered(|replay| replay.lineup[0].name = "impostor".into())] {
        scratch.write(FILE, bytes);
        scratch.run("replay verify", &[FILE]).ok();
        fails("cup", "the database has another result for game 1");
    }
    std::fs::remove_file(scratch.path(FILE)).unwrap();
    fails("cup", "No such file");
}

#[test]
fn an_export_leaves_out_what_is_private_unless_asked() {
    let (scratch, _) = game_with_secrets();
    let export = |flags: &str| scratch.run(&format!("replay export {FILE} {flags}"), &[]);
    export("--to game.json").ok();
    let game: Value = serde_json::from_str(&scratch.read("game.json")).unwrap();
    assert_eq!(game, export("--to -").json());
    assert!(game.to_string().contains("planner"));
    assert!(!game.to_string().contains("nnnnnnnnnnnn"));
    assert_contains(&export("--to - --private").ok(), "nnnnnnnnnnnn");

    export("--to shared.replay").ok();
    scratch.run("replay verify shared.replay", &[]).ok();
    assert!(Replay::read(scratch.path("shared.replay")).unwrap().remarks.concat().is_empty());
    export(&format!("--to ./{FILE}")).fails(2, "the replay itself");
    export("--to game.txt").fails(2, ".json");
}

#[test]
fn rows_for_training_are_one_seats_decisions_as_it_saw_them() {
    let (scratch, game) = game_with_secrets();
    scratch.run(&format!("replay export {FILE} --to rows.jsonl --seat 2"), &[]).ok();
    let text = scratch.read("rows.jsonl");
    let rows: Vec<Value> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(game["seats"][2]["decisions"], rows.len());
    assert!(rows[0]["game"].is_object());
    assert!(!text.contains("bully"));
    for row in &rows {
        assert_eq!(row["view"]["seat"], 2);
        assert!(row["legal"].is_object());
        assert!(row["order"].is_object());
        assert_eq!(row["outcome"]["place"], game["seats"][2]["place"]);
    }
}

#[test]
fn a_results_folder_is_exported_as_rows_or_not_at_all() {
    let scratch = Scratch::new();
    let bots = "--bot house:strategist --bot house:raider";
    scratch.run(&format!("tournament {bots} --games 4 --seed 1 --out cup"), &[]).ok();
    let games = scratch.run("games cup --json", &[]).json_lines();
    let seats = games.iter().flat_map(|game| game["seats"].as_array().unwrap());
    let raiders = seats.filter(|seat| seat["bot"] == "raider");
    let decisions: u64 = raiders.map(|seat| seat["decisions"].as_u64().unwrap()).sum();

    let export = |words: &str| scratch.run(&format!("replay export cup {words}"), &[]);
    export("--to rows.jsonl --bot raider").ok();
    let rows = scratch.read("rows.jsonl");
    assert_eq!(rows.lines().count() as u64, decisions);
    assert_eq!(export("--to - --bot raider").ok(), rows);

    export("--to rows.jsonl --bot raidr").fails(2, "no bot named \"raidr\"");
    export("--to cup.html").fails(2, ".jsonl");
    scratch.write("cup/replays/000003.replay", "damaged");
    export("--to rows.jsonl").fails(2, "000003.replay");
    assert_eq!(scratch.read("rows.jsonl"), rows);
}
