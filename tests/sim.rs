//! A seeded `Simulation` is the same game as `arbiter play --seed`.

#![cfg(feature = "server")]

use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use arbiter::replay::{Playback, Replay};
use arbiter::risk::{Game, Map, Mode, Rules};
use arbiter::sim::{self, HouseBot, Simulation};

const SEED: u64 = 7;
const MAP_FILE: &str = "tests/data/maps/isles-conquest.map";
const MISSION_FILE: &str = "data/missions.example.toml";

fn play_in_arbiter(flags: &[&str], bots: &[HouseBot]) -> Replay {
    let out = tempfile::tempdir().unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_arbiter"))
        .args(["play", "--seed", &SEED.to_string(), "--out"])
        .arg(out.path())
        .args(flags)
        .args(bots.iter().map(|bot| format!("house:{bot}")))
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    Replay::read(out.path().join("replays/000001.replay")).unwrap()
}

fn assert_same_game(flags: &[&str], game: Game, bots: &[HouseBot]) {
    let mut replay = play_in_arbiter(flags, bots);
    let game = Arc::new(game);
    assert_eq!(game, replay.game);

    let mut playback = Playback::new(&replay).unwrap();
    let compare_step = |sim: &Simulation| {
        assert_eq!(sim.state(), playback.state());
        assert_eq!(sim.prompt(), playback.prompt());
        playback.advance().unwrap();
        false
    };
    let mut sim = Simulation::new(game, SEED);
    let result = sim.play_until(|start| bots[start.seat.index()].new_bot(start), compare_step);

    assert!(replay.result.decisions > 20);
    for seat in &mut replay.result.seats {
        seat.time = Duration::ZERO;
    }
    assert_eq!(result, Some(replay.result));
}

#[test]
fn on_the_classic_map() {
    use HouseBot::{Raider, Random, Search, Strategist, Turtle};
    let game = Game::new(Map::classic(), Rules::default(), 5).unwrap();
    assert_same_game(&[], game, &[Random, Turtle, Raider, Strategist, Search(1)]);
}

#[test]
fn on_a_generated_map_with_fog() {
    let mut rules = Rules::new(Mode::Mission);
    rules.fog = true;
    let game = Game::new(sim::generate_map(30, SEED).unwrap(), rules, 3).unwrap();
    let flags = ["--map", "random:30", "--rules", "mission", "--rule", "fog=true"];
    assert_same_game(&flags, game, &[HouseBot::Strategist, HouseBot::Random, HouseBot::Raider]);
}

#[test]
fn on_a_map_from_a_file() {
    let game = Game::new(sim::read_map(MAP_FILE).unwrap(), Rules::default(), 2).unwrap();
    assert_same_game(&["--map", MAP_FILE], game, &[HouseBot::Random, HouseBot::Turtle]);
}

#[test]
fn with_missions_from_a_file() {
    let rules = Rules::new(Mode::Mission);
    let game = sim::game_with_missions(Map::classic(), rules, 3, MISSION_FILE).unwrap();
    let flags = ["--rules", "mission", "--missions", MISSION_FILE];
    assert_same_game(&flags, game, &[HouseBot::Raider, HouseBot::Strategist, HouseBot::Random]);
}
