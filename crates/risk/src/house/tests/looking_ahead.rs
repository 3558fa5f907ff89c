//! What a bot needs to search: sampled positions, supposed boards and battle odds.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::harness::{classic, key, play_watched};
use crate::house::HouseBot;
use crate::risk::{
    BattleOdds, Board, Game, KeyedChance, Mode, Owner, Phase, State, TerritoryId, View,
    conquest_chance,
};
use crate::sim::Simulation;

fn games() -> impl Iterator<Item = (u64, Arc<Game>)> {
    let modes = [Mode::Domination, Mode::Mission, Mode::SecretMission];
    (0..32).map(move |seed: u64| {
        let seats = 2 + seed as usize % 5;
        let fog = if seed % 4 < 2 { "false" } else { "true" };
        let setup = ["claim", "deal"][seed as usize / 8 % 2];
        let mode = modes[seed as usize % seats.min(3)];
        (seed, classic(mode, seats, &[("fog", fog), ("setup", setup)]))
    })
}

fn watch(game: &Arc<Game>, seed: u64, mut look: impl FnMut(&State)) {
    let look = |state: &State| {
        look(state);
        true
    };
    play_watched(game, &[HouseBot::Strategist; 6], seed, look);
}

#[test]
fn a_sample_looks_the_same_as_the_view_that_it_came_from() {
    for (seed, game) in games() {
        let mut chance = KeyedChance::of(key(!seed));
        watch(&game, seed, |state| {
            for seat in game.seats() {
                let view = state.view(seat);
                let sample = State::sample(&view, &mut chance);
                let expected = (state.deciding() == Some(seat)).then_some(view);
                assert_eq!(sample.map(|sample| sample.view(seat)), expected);
            }
        });
    }
}

#[test]
fn a_sample_deals_no_traded_card_until_the_deck_is_reshuffled() {
    let mut with_discards = 0;
    let mut dealt_again = 0;
    for (seed, game) in games() {
        let mut chance = KeyedChance::of(key(!seed));
        let mut ever_traded = BTreeSet::new();
        watch(&game, seed, |state| {
            let view = state.view(state.deciding().unwrap());
            let held = view.hand_sizes.iter().sum::<u32>() + view.deck_size;
            assert_eq!(held as usize + view.discards.len(), game.map().cards().len());
            ever_traded.extend(view.discards.iter().copied());
            with_discards += u32::from(!view.discards.is_empty());

            let sample = State::sample(&view, &mut chance).unwrap();
            for seat in game.seats().filter(|&seat| seat != view.seat) {
                let mut hands = state.hand(seat).iter().chain(sample.hand(seat));
                assert!(hands.all(|card| !view.discards.contains(card)));
                dealt_again +=
                    sample.hand(seat).iter().filter(|it| ever_traded.contains(*it)).count();
            }
        });
    }
    assert!(with_discards > 1000 && dealt_again > 0, "{with_discards}, {dealt_again}");
}

#[test]
fn strategists_play_samples_to_the_end_without_an_illegal_order() {
    let mut samples = 0;
    for (seed, game) in games() {
        watch(&game, seed, |state| {
            if u64::from(state.decisions()) % 97 != seed {
                return;
            }
            let view = state.view(state.deciding().unwrap());
            let mut sample = Simulation::sample(&view, samples).unwrap();
            let is_rejected = |sample: &Simulation| sample.prompt().unwrap().rejection.is_some();
            let result =
                sample.play_until(|start| HouseBot::Strategist.new_bot(start), is_rejected);
            assert!(result.is_some(), "{:?}", sample.prompt().unwrap().rejection);
            samples += 1;
        });
    }
    assert!(samples > 100, "{samples}");
}

#[test]
fn supposing_what_an_attack_did_gives_the_view_after_it() {
    let mut eliminations = 0;
    for (seed, game) in games().filter(|(_, game)| game.rules().mode == Mode::Mission) {
        let mut last: Option<State> = None;
        watch(&game, seed, |state| {
            let before = last.replace(state.clone()).filter(|before| {
                before.phase() == Some(Phase::Attack)
                    && before.turn() == state.turn()
                    && before.claimed() == state.claimed()
            });
            let Some(before) = before.filter(|_| !game.rules().fog) else { return };
            let mut supposed = before.view(state.turn());
            let real = state.view(state.turn());
            let ids = game.map().territory_ids();
            supposed.suppose(ids.map(|id| (id, real.board.owner(id), real.board.armies(id))));
            eliminations += u32::from(before.view(real.seat).statuses != real.statuses);
            supposed.phase = real.phase;
            supposed.front = real.front;
            supposed.hand.clone_from(&real.hand);
            assert_eq!(supposed, real);
        });
    }
    assert!(eliminations > 0);
}

fn first_turn(options: &[(&str, &str)]) -> View {
    let game = classic(Mode::Domination, 2, options);
    let state = State::new(game, &mut KeyedChance::of(key(1)), &mut Vec::new());
    state.view(state.turn())
}

#[test]
fn a_territory_with_no_army_cannot_be_sampled() {
    let mut view = first_turn(&[("setup", "auto")]);
    for (armies, is_possible) in [(1, true), (0, false)] {
        view.suppose([(TerritoryId(0), Owner::Neutral, armies)]);
        assert_eq!(State::sample(&view, &mut KeyedChance::of(key(2))).is_some(), is_possible);
    }
}

#[test]
fn some_of_what_fog_hides_is_guessed_to_be_the_neutrals() {
    let view = first_turn(&[("setup", "auto"), ("fog", "true")]);
    let neutral = |board: &Board| board.owned_by(Owner::Neutral).count();
    let sample = |seed| State::sample(&view, &mut KeyedChance::of(key(seed))).unwrap();
    assert!((0..8).map(sample).any(|guess| neutral(guess.board()) > neutral(&view.board)));
}

#[test]
fn the_table_of_odds_is_exact() {
    for (attackers, defenders) in [(0, 3), (3, 0), (1, 1), (2, 5), (10, 10), (128, 128), (90, 110)]
    {
        let exact = conquest_chance(attackers, defenders) as f32;
        assert!((BattleOdds::of(attackers, defenders).conquest - exact).abs() < 1e-6);
    }
    // Two dice beat one 125 times in 216, and one beats one 15 times in 36.
    let first = 125.0 / 216.0;
    let second = 91.0 / 216.0 * 15.0 / 36.0;
    let odds = BattleOdds::of(2, 1);
    assert!((odds.attackers_left - (2.0 * first + second)).abs() < 1e-6);
    assert!((odds.defenders_left - (1.0 - first - second)).abs() < 1e-6);
}

#[test]
fn battles_beyond_the_table_are_near_the_truth() {
    for (attackers, defenders) in [(200, 200), (200, 235), (200, 270), (1000, 1), (1, 1000)] {
        let exact = conquest_chance(attackers, defenders) as f32;
        assert!((BattleOdds::of(attackers, defenders).conquest - exact).abs() < 0.03);
    }
    assert!((BattleOdds::of(1000, 100).attackers_left - 915.0).abs() < 1.0);
    assert!((BattleOdds::of(0, 500).defenders_left - 500.0).abs() < 0.01);
    assert_eq!(BattleOdds::of(500, 0).attackers_left, 500.0);
    assert!(BattleOdds::of(u32::MAX, u32::MAX).conquest > 0.5);
}
