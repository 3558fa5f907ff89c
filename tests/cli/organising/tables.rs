//! `arbiter standings` and `arbiter games`.

use serde_json::{Value, json};

use crate::support::results::{SHORT_GAMES, assert_contains, house, lineup, row, rows, seats};
use crate::support::{BotAction, Scratch, ScriptedBot};

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

fn csv_rows(text: &str) -> Vec<csv::StringRecord> {
    csv::Reader::from_reader(text.as_bytes()).records().map(Result::unwrap).collect()
}

#[test]
fn the_standings_add_up_to_the_games_and_surviving_lifts_nobody() {
    let scratch = Scratch::new();
    let bots = [house("hider", "turtle"), house("a", "raider"), house("b", "raider")];
    let table = scratch.tournament("--games 60 --seed 1", &bots).finish().json();
    assert_eq!(table, scratch.run("standings cup --json", &[]).json());
    let games = scratch.games();
    for game in &games {
        assert!(["conquest", "adjudicated"].contains(&game["end"].as_str().unwrap()));
        assert!(number(&game["decisions"]) > number(&game["rounds"]));
        assert_eq!(game["rules"], "domination");
    }
    let placed = |bot: &Value, place: u32| {
        let seats = games.iter().flat_map(seats);
        seats.filter(|seat| seat["bot"] == bot["bot"] && seat["place"] == place).count()
    };
    for bot in rows(&table) {
        assert_eq!(bot["games"], 60);
        assert_eq!(bot["wins"], placed(bot, 1));
        assert_eq!(bot["faults"], 0);
        assert!(number(&bot["low"]) <= number(&bot["elo"]));
        assert!(number(&bot["elo"]) <= number(&bot["high"]));
    }
    let last = &rows(&table)[2];
    assert_eq!(last["bot"], "hider", "{last}");
    assert!(placed(last, 2) > 10, "{last}");
    assert!(number(&last["high"]) < 1400.0, "{last}");

    let text = scratch.run("standings cup", &[]).ok();
    for heading in ["stronger than next", "dice luck", "seat 2", "wins-losses against", "Endings"] {
        assert_contains(&text, heading);
    }
}

#[test]
fn ratings_stay_finite_at_fifty_to_nil_and_when_equal_seats_share_every_game() {
    let bots = [house("a", "strategist"), house("b", "turtle")];
    let one_sided = Scratch::new().tournament("--games 50 --seed 1", &bots).finish().json();
    assert_eq!(row(&one_sided, "a")["wins"], 50);
    assert_eq!(row(&one_sided, "b")["upper_bound"], true);
    let flags = "--games 50 --rule neutral=false --rule decision_limit=2";
    let shared = Scratch::new().tournament(flags, &bots).finish().json();
    assert!(rows(&shared).iter().all(|bot| bot["wins"] == 25 && bot["elo"] == 1500.0));
    for bot in rows(&one_sided).iter().chain(rows(&shared)) {
        assert!(["elo", "low", "high"].iter().all(|key| bot[key].is_f64()), "{bot}");
    }
}

#[test]
fn excluding_a_bot_leaves_out_its_games_and_flags_the_groups_that_it_joined() {
    let scratch = Scratch::new();
    let mut bots: Vec<_> = (1..8).map(|number| house(&format!("b{number}"), "raider")).collect();
    bots.insert(0, house("champion", "strategist"));
    let flags = "--format knockout --seats 2 --games 12 --seed 1";
    let all = scratch.tournament(flags, &bots).finish().json();
    assert_eq!(all["groups"], 1);
    assert_eq!(all["knockout"][0]["bot"], "champion");

    let rest = scratch.run("standings cup --json --exclude champion", &[]).json();
    let without = scratch.games().iter().filter(|game| !lineup(game).contains(&"champion")).count();
    assert_eq!(rest["games"], without);
    assert_eq!(rest["groups"], 2);
    assert_eq!(rows(&rest).len(), 7);
    assert_contains(
        &scratch.run("standings cup --exclude champion", &[]).ok(),
        "no chain of games",
    );
    scratch.run("standings cup --exclude chamipon", &[]).fails(2, "the nearest is \"champion\"");
    let pinned = scratch.run("standings cup --json --anchor b3=1000", &[]).json();
    assert_eq!(row(&pinned, "b3")["elo"], 1000.0);
}

#[test]
fn a_name_stays_text_in_csv() {
    let scratch = Scratch::new();
    let names = ["=HYPERLINK(\"x\")", "@a, b", "-1"];
    let bots = names.map(|name| format!("[[bot]]\nrun = 'house:raider'\nname = '{name}'\n"));
    scratch.write("cup.toml", bots.concat());
    scratch.run(&format!("tournament cup.toml --out cup --games 3 {SHORT_GAMES}"), &[]).ok();
    for (command, cells) in [("standings", 1), ("games", 3)] {
        let records = csv_rows(&scratch.run(command, &["cup", "--csv"]).ok());
        assert_eq!(records.len(), 3);
        for name in names {
            let count = |text: &str| records.iter().flatten().filter(|cell| *cell == text).count();
            assert_eq!(count(&format!("'{name}")), cells);
        }
    }
}

#[test]
fn games_can_be_narrowed_to_a_bot_or_to_faults() {
    let scratch = Scratch::new();
    let once = BotAction::Shell("mkdir crashed 2> /dev/null && kill -9 $PPID; true".into());
    let bots =
        [ScriptedBot::new().at(0, [once]).bot("frail"), house("a", "raider"), house("b", "raider")];
    scratch
        .tournament(&format!("{SHORT_GAMES} --games 6 --seats 2 --replays none"), &bots)
        .finish()
        .ok();
    let listed = |flags| scratch.run(&format!("games cup --json {flags}"), &[]).json_lines();
    assert_eq!([listed("--bot frail").len(), listed("--bot frail --faults").len()], [4, 1]);
    let faulty = listed("--faults");
    assert_eq!(
        json!([faulty.len(), faulty[0]["end"], faulty[0]["replay"]]),
        json!([1, "forfeit", null])
    );
    assert_contains(&scratch.run("games cup --faults", &[]).ok(), "signal 9");
    scratch.run("games cup --bot c", &[]).fails(2, "no bot \"c\"");
}
