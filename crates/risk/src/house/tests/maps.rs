//! Every house bot plays legally on every kind of map, and the mission piles fit each.

use std::sync::Arc;

use super::harness::{game_on, generated, key, play};
use crate::house::HouseBot;
use crate::input::tests::collections::{community_folder, own_folder, read_indexed};
use crate::risk::{
    Chance, ContinentId, Game, Goal, KeyedChance, Map, MapDraft, Mode, Pile, State, Stream,
    Territory, TerritoryId,
};

/// One way round a ring, with as many chords at random. Continents may be empty or split.
fn irregular_map(territories: u32, seed: u64) -> Arc<Map> {
    let mut chance = KeyedChance::of(key(seed));
    let mut below = |bound| chance.below(Stream::Setup, bound);
    let continents: Vec<_> =
        (0..=below(territories + 2)).map(|id| (id.to_string(), below(4))).collect();
    // With this border missing, some territory may be out of everyone's reach.
    let gap = below(2 * territories);
    let territories = (0..territories).map(|id| {
        let mut neighbours = vec![below(territories)];
        neighbours.extend((id != gap).then_some((id + 1) % territories));
        neighbours.dedup();
        neighbours.retain(|&other| other != id);
        Territory {
            name: id.to_string(),
            continent: ContinentId(below(continents.len() as u32)),
            neighbours: neighbours.into_iter().map(TerritoryId).collect(),
            position: None,
        }
    });
    let territories = territories.collect();
    let name = format!("irregular {seed}");
    Arc::new(Map::new(MapDraft { name, continents, territories, cards: None }).unwrap())
}

fn all_sorts() -> impl Iterator<Item = Arc<Map>> {
    let irregular = (0..60).map(|seed| irregular_map(2 + seed as u32 / 2, seed));
    let generated = [6, 9, 15, 30, 60, 150].map(|territories| generated(territories, 0));
    irregular.chain(generated).chain(vec![Map::classic(); 20]).chain(read_indexed(&own_folder()))
}

#[test]
fn every_bot_plays_legally_with_any_map_and_options() {
    check_legal_play(all_sorts());
}

#[test]
fn no_mission_holds_straight_after_a_deal() {
    check_missions_after_deal(all_sorts());
}

#[test]
fn a_pile_has_seven_cards_which_differ_unless_the_map_is_small() {
    check_piles(all_sorts());
}

#[test]
#[ignore = "needs a folder of maps in COMMUNITY_MAPS"]
fn the_same_holds_on_community_maps() {
    let maps = read_indexed(&community_folder());
    check_legal_play(maps.iter().cloned());
    check_missions_after_deal(maps.iter().cloned());
    check_piles(maps.into_iter());
}

fn check_legal_play(maps: impl Iterator<Item = Arc<Map>>) {
    for (seed, map) in (0..).zip(maps) {
        let mut chance = KeyedChance::of(key(!seed));
        let mut below = |bound: usize| chance.below(Stream::Setup, bound as u32) as usize;
        let seats = 2 + below(map.territories().len().min(6) - 1);
        let modes = [Mode::Domination, Mode::Mission, Mode::SecretMission];
        let mode = modes[below(if map.is_classic() && seats > 2 { 3 } else { 2 })];
        let switch = &["true", "false"][..];
        let options = [
            ("setup", &["claim", "deal", "auto"][..]),
            ("neutral", switch),
            ("mid_turn_trade", switch),
            ("fortify", &["chain", "adjacent"]),
            ("territory_bonus", switch),
            ("sets", &["rising", "fixed", "classic"]),
            ("fog", switch),
            ("round_limit", &["25"]),
        ];
        let options = options.map(|(name, values)| (name, values[below(values.len())]));
        let game = game_on(map, mode, seats, &options);
        let mut bots: Vec<HouseBot> = (0..seats).map(|_| HouseBot::QUICK[below(4)]).collect();
        bots[..2].copy_from_slice(&[HouseBot::Strategist, HouseBot::Search(1 + below(3) as u32)]);
        bots.rotate_left(below(seats));
        play(&game, &bots, seed);
    }
}

#[test]
fn every_bot_plays_legally_on_the_largest_map() {
    let options = [("setup", "deal"), ("decision_limit", "300")];
    let game = game_on(generated(Map::MAX_TERRITORIES, 0), Mode::Mission, 4, &options);
    let end = play(
        &game,
        &[HouseBot::Search(1), HouseBot::Strategist, HouseBot::Raider, HouseBot::Random],
        0,
    );
    assert!(end.round() > 0);
}

fn mission_games(maps: impl Iterator<Item = Arc<Map>>) -> impl Iterator<Item = Arc<Game>> {
    maps.zip(["true", "false"].into_iter().cycle()).flat_map(|(map, neutral)| {
        let options = [("setup", "auto"), ("neutral", neutral)];
        let seats = 2..=map.territories().len().min(6);
        seats.map(move |seats| game_on(map.clone(), Mode::Mission, seats, &options))
    })
}

fn check_missions_after_deal(maps: impl Iterator<Item = Arc<Map>>) {
    for (seed, game) in (0..).zip(mission_games(maps)) {
        let state = State::new(game.clone(), &mut KeyedChance::of(key(seed)), &mut Vec::new());
        for seat in game.seats() {
            assert!(!state.missions(seat).any(|progress| progress.is_complete()), "{game:?}");
        }
        for mission in game.missions() {
            if let Goal::HoldTerritories { count, .. } = mission.goal {
                assert!(count as usize > game.largest_share(), "{mission:?}");
            }
        }
    }
}

fn check_piles(maps: impl Iterator<Item = Arc<Map>>) {
    for game in mission_games(maps) {
        for pile in Pile::RANKS {
            let mut texts: Vec<&str> = game.pile(pile).map(|id| &*game.mission(id).text).collect();
            assert_eq!(texts.len(), 7);
            texts.sort_unstable();
            texts.dedup();
            assert!(texts.len() == 7 || game.map().territories().len() < 40, "{texts:?}");
        }
    }
}
