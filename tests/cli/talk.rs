//! Games with `--rule talk=true`.

use arbiter::replay::Replay;
use arbiter::risk::Event;
use serde_json::Value;

use crate::support::results::assert_contains;
use crate::support::{Scratch, process_bot};

const DIPLOMATS: &str = "tournament --bot a=house:diplomat --bot b=house:diplomat --bot c=house:diplomat \
                         --rule talk=true --games 30 --seed 1 --out cup";
const WORDS: &str = "We both have other borders to watch";

fn replays(scratch: &Scratch, folder: &str) -> Vec<Replay> {
    let read = |number| Replay::read(scratch.path(format!("{folder}/replays/{number:06}.replay")));
    (1..=30).map(|number| read(number).unwrap()).collect()
}

fn events(replay: &Replay) -> impl Iterator<Item = &Event> {
    replay.steps.iter().flat_map(|step| &step.events)
}

#[test]
fn the_standings_count_what_the_replays_show() {
    let scratch = Scratch::new();
    let standings = scratch
        .run(DIPLOMATS, &["--bot", &format!("d={}", process_bot("diplomat")), "--json"])
        .json();
    scratch.run("replay verify cup", &[]).ok();
    let replays = replays(&scratch, "cup");
    for row in standings["standings"].as_array().unwrap() {
        let mut counts = [0; 4];
        for replay in &replays {
            let is_own = |seat: arbiter::risk::Seat| {
                u64::from(replay.lineup[seat.index()].name == row["bot"])
            };
            for event in events(replay) {
                match event {
                    Event::TruceOffered(offer) => counts[0] += is_own(offer.seat),
                    Event::TruceMade(offer) => counts[1] += is_own(offer.seat) + is_own(offer.to),
                    Event::TruceBroken(end) => {
                        counts[2] += is_own(end.seat);
                        counts[3] += is_own(end.other);
                    }
                    _ => {}
                }
            }
        }
        let count = |key: &str| row["truces"][key].as_u64().unwrap();
        assert_eq!(["offered", "made", "broken", "suffered"].map(count), counts);
        assert!(count("kept") > 10 && count("kept") == counts[1] - counts[2] - counts[3], "{row}");
    }
    assert_contains(
        &scratch.run("standings cup", &[]).ok(),
        "truces  offered  made  kept  broken  suffered",
    );
    assert_contains(&scratch.run("standings cup --csv", &[]).ok(), "truces_kept");
}

#[test]
fn a_forged_truce_or_message_does_not_verify() {
    let scratch = Scratch::new();
    scratch.run(DIPLOMATS, &["--bot=house:diplomat"]).ok();
    let is_betrayal = |event: &Event| matches!(event, Event::TruceBroken(_));
    let replay =
        replays(&scratch, "cup").into_iter().find(|it| events(it).any(is_betrayal)).unwrap();
    let without = |is_hidden: fn(&Event) -> bool| {
        let mut forged = replay.clone();
        forged.steps.iter_mut().for_each(|step| step.events.retain(|event| !is_hidden(event)));
        forged.verify()
    };
    assert_contains(&without(is_betrayal).unwrap_err().to_string(), "breaks a truce");
    assert!(without(|event| matches!(event, Event::TruceOffered(_))).is_err());
    assert!(without(|event| matches!(event, Event::TruceMade(_))).is_err());

    let mut forged = replay.clone();
    let said = events(&replay).find(|event| matches!(event, Event::Said { .. })).unwrap();
    let Event::Said { seat, .. } = said else { unreachable!() };
    forged.steps.iter_mut().find(|step| step.seat != *seat).unwrap().events.insert(0, said.clone());
    assert!(forged.verify().is_err());

    let mut forged = replay.clone();
    forged.result.seats.iter_mut().for_each(|seat| seat.truces.broken = 0);
    assert_contains(&forged.verify().unwrap_err().to_string(), "truces");
    assert_contains(&replay.to_json(), "\"rules_revision\":2");
}

#[test]
fn what_was_said_is_shown_and_exported_to_those_who_may_know_it() {
    let scratch = Scratch::new();
    let bots = "play a=house:diplomat b=house:diplomat house:turtle house:turtle";
    scratch.run(bots, &["--rule=talk=true", "--rule=round_limit=8", "--seed=1", "--out=game"]).ok();
    let file = "game/replays/000001.replay";
    let shown = scratch.run("replay show", &[file]).ok();
    assert_contains(&shown, "accepts a truce of 3 rounds");
    assert_contains(&shown, ": \"Agreed.\"");
    assert!(!scratch.run("replay show --seat 2", &[file]).ok().contains("Agreed."));

    let rows = |flags: &str| {
        scratch.run(&format!("replay export {file} --to - {flags}"), &[]).json_lines()
    };
    let speaks =
        |row: &Value| row["say"][0]["text"].as_str().is_some_and(|text| text.contains(WORDS));
    assert!(rows("--seat 0").iter().any(|row| speaks(row) && row["offer_truce"][0]["rounds"] == 3));
    assert!(!Value::from(rows("--seat 2")).to_string().contains("Agreed."));
    assert!(!Value::from(rows("--seat 0 --no-talk")).to_string().contains(WORDS));
    scratch.run("replay export --no-talk --to quiet.replay", &[file]).ok();
    scratch.run("replay verify quiet.replay", &[]).ok();
    assert!(
        !scratch.has_text("quiet.replay", WORDS) && scratch.has_text("quiet.replay", "truce_made")
    );

    for (flags, has_words) in [("", false), ("--private-talk", true), ("--no-talk", false)] {
        scratch.run(&format!("publish game --to site {flags}"), &[]).ok();
        let packed = std::fs::read(scratch.path("site/api/v1/tournaments/1/games/1.bin")).unwrap();
        let json = miniz_oxide::inflate::decompress_to_vec_zlib(&packed).unwrap();
        assert_eq!(String::from_utf8(json).unwrap().contains(WORDS), has_words);
    }
}

#[test]
fn a_tournament_without_talk_says_nothing_of_it_and_cannot_take_it_up() {
    let scratch = Scratch::new();
    let words =
        "tournament --bot house:diplomat --bot house:raider --games 2 --map random:20 --out cup";
    assert!(!scratch.run(words, &[]).ok().contains("truces"));
    assert!(!scratch.run("standings cup --csv", &[]).ok().contains("truces"));
    assert!(scratch.has_text("cup/replays", "\"rules_revision\":1"));
    scratch.run(words, &["--rule=talk=true"]).fails(2, "--rule talk");
}
