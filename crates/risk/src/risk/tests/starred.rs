//! The rules that win over any edition of the board game, a test each.

use std::collections::HashSet;

use super::ledger::fixed_value;
use super::scene::*;
use crate::risk::Picture::{Artillery, Cavalry, Infantry, Wild};
use crate::risk::RejectionCode as Code;
use crate::risk::*;

fn four_easy_missions() -> Scene {
    Scene::with_goals(
        "mission",
        "0:5 1:1 1:1 1:1",
        &[hold(1, 1), hold(1, 2), hold(1, 3), hold(1, 4)],
    )
}

#[test]
fn a_seat_may_trade_a_set_at_the_start_of_its_turn() {
    let mut scene = Scene::new("", "0:1 1:1");
    scene.give(0, &INFANTRY);
    assert_eq!((scene.legal().trades.len(), scene.legal().deploy_armies), (1, 3));
    scene.order(deploy(&[(0, 3)])).refuse(trade(INFANTRY), Code::WrongPhase);

    scene.finish_turn().finish_turn().order(trade(INFANTRY));
    assert_eq!((scene.hand(0), scene.legal().deploy_armies), (vec![], 3 + 4));
}

#[test]
fn with_five_or_more_cards_a_seat_must_trade_until_it_has_fewer() {
    for (held, forced) in [(4, 0), (5, 1), (6, 1), (7, 1), (8, 2), (11, 3)] {
        let mut scene = Scene::new("", "0:1 1:1");
        scene.give(0, &Vec::from_iter(12..12 + held));
        for _ in 0..forced {
            assert_eq!(scene.legal().deploy_armies, 0, "{held} cards");
            scene.refuse(deploy(&[(0, scene.view().reserve)]), Code::MustTrade);
            scene.refuse(Order::Done, Code::WrongPhase);
            scene.order(scene.legal().trades[0].order());
        }
        scene.order(deploy(&[(0, scene.view().reserve)]));
    }
}

#[test]
fn a_seat_draws_exactly_one_card_if_it_conquered_however_many_and_otherwise_none() {
    for (conquests, cards) in [(0, 0), (1, 1), (3, 1)] {
        let mut scene = Scene::new("", "0:9 1:1 1:1 1:1 1:9");
        scene.skip_deploying().dice("111:6").order(once(0, 1));
        for source in 0..conquests {
            scene.take(source, source + 1);
        }
        assert_eq!(scene.hand(0).len(), 0, "the card comes at the end of the turn");
        assert_eq!(scene.finish_turn().hand(0).len(), cards);
        scene.finish_turn().finish_turn();
        assert_eq!((scene.hand(0).len(), scene.hand(1).len()), (cards, 0));
    }
}

#[test]
fn each_card_shows_infantry_cavalry_or_artillery_but_for_two_wilds() {
    for (map, spread) in [(Map::classic(), [14, 14, 14, 2]), (row(8), [3, 3, 2, 2])] {
        let count = |picture| map.cards().iter().filter(|card| card.picture == picture).count();
        assert_eq!([Infantry, Cavalry, Artillery, Wild].map(count), spread);
        assert!(map.cards().iter().all(|card| card.territory.is_none() == (card.picture == Wild)));
        assert!(map.cards().iter().filter_map(|card| card.territory).eq(map.territory_ids()));
    }
}

#[test]
fn a_set_is_three_of_one_picture_or_one_of_each_and_a_wild_stands_for_any() {
    let pictures = [Infantry, Cavalry, Artillery, Wild];
    for nth in 0..64 {
        let cards = [nth / 16, nth / 4 % 4, nth % 4].map(|index| pictures[index]);
        assert_eq!(SetValues::Fixed.worth(cards, 0), fixed_value(cards), "{cards:?}");
        assert_eq!(SetValues::Rising.worth(cards, 0), fixed_value(cards).and(Some(4)));
    }
    Scene::new("", "0:1 1:1").give(0, &[12, 15, 13]).refuse(trade([12, 15, 13]), Code::BadSet);
}

#[test]
fn global_domination_sets_are_counted_over_all_seats_and_worth_4_6_8_10_then_five_more_each() {
    let mut scene = Scene::new("domination", "0:1 1:1 2:1");
    let sets = [ONE_OF_EACH, ARTILLERY, INFANTRY, CAVALRY].into_iter().cycle();
    for (set, value) in sets.zip([4, 6, 8, 10, 15, 20, 25, 30, 35]) {
        assert_eq!(scene.trade_value(set), value);
        scene.finish_turn();
    }
}

#[test]
fn mission_risk_sets_are_always_worth_4_6_8_or_10_by_their_pictures() {
    let mut scene = four_easy_missions();
    let sets = [ONE_OF_EACH, ARTILLERY, INFANTRY, CAVALRY, [12, 15, WILDS[0]], [12, 30, 31]];
    for _ in 0..3 {
        assert_eq!(sets.map(|set| scene.trade_value(set)), [10, 8, 4, 6, 4, 10]);
    }
}

#[test]
fn global_domination_has_no_missions_and_the_last_seat_on_the_map_wins() {
    assert_eq!(Game::new(Map::classic(), rules("domination"), 4).unwrap().missions(), []);
    let mut scene = Scene::new("domination", "0:9 1:1 2:1");
    scene.refuse(Order::Claim(MissionId(0)), Code::BadClaim);
    assert_eq!(scene.skip_deploying().take(0, 1).result(), None);
    assert_eq!(scene.take(1, 2).result(), Some((Ending::Conquest, vec![1, 3, 2])));
}

#[test]
fn mission_risk_has_four_piles_each_shuffled_on_its_own() {
    let game = classic("mission", 3);
    let mut pairs = HashSet::new();
    for seed in 0..1000 {
        let state = State::new(game.clone(), &mut KeyedChance::new(key(seed)), &mut Vec::new());
        let drawn: Vec<_> = state.missions(Seat(0)).map(|progress| progress.mission).collect();
        pairs.extend(drawn.iter().flat_map(|&a| drawn.iter().map(move |&b| (a, b))));
    }
    // Each of the 28 cards came up with itself, and with each of the 21 in the other piles.
    assert_eq!(pairs.len(), 28 * (1 + 21));
}

#[test]
fn each_seat_draws_one_mission_from_each_pile_seen_by_that_seat_alone() {
    for seats in 2..=6 {
        let game = classic("mission", seats);
        let scene = Scene::before_setup(game.clone());
        let mut drawn = HashSet::new();
        for seat in game.seats() {
            let own: Vec<_> = scene.state.view(seat).missions.iter().map(|m| m.mission).collect();
            let piles: Vec<_> = own.iter().map(|&id| game.mission(id).pile).collect();
            assert_eq!(piles, [Pile::Captain, Pile::Major, Pile::Colonel, Pile::General]);
            let told = scene.seen_by(seat.0).into_iter().filter_map(|event| match event {
                Event::MissionDrawn { mission, .. } => mission,
                _ => None,
            });
            assert_eq!(told.collect::<Vec<_>>(), own);
            drawn.extend(own);
        }
        assert_eq!(drawn.len(), 4 * seats);
        let mut watched = scene.log.iter().filter_map(Record::seen_by_spectator);
        assert!(
            !watched.any(|event| matches!(event, Event::MissionDrawn { mission: Some(_), .. }))
        );
    }
}

#[test]
fn a_seat_may_claim_a_completed_mission_face_up_at_most_one_a_turn() {
    let mut scene = four_easy_missions();
    scene.finish_turn().finish_turn();
    assert_eq!((scene.legal().claims.len(), scene.state.claimed()), (4, &[][..]));

    let mission = scene.legal().claims[2];
    scene.order(Order::Claim(mission));
    assert_eq!(scene.seen_by(1), [Event::MissionClaimed { seat: Seat(0), mission }]);
    assert_eq!(scene.state.view(Seat(1)).claimed, [(Seat(0), mission)]);
    while scene.asked().0 == 0 {
        assert_eq!(scene.legal().claims, []);
        scene.refuse(scene.claim(0), Code::BadClaim);
        scene.order(scene.legal().plainest());
    }
    assert_eq!(scene.finish_turn().legal().claims.len(), 3);
}

#[test]
fn the_first_seat_to_claim_all_four_missions_wins() {
    let mut scene = four_easy_missions();
    for _ in 0..6 {
        assert_eq!(scene.order(scene.claim(0)).finish_turn().result(), None);
    }
    // Seat 0 lets its chance pass.
    scene.finish_turn();
    assert_eq!(scene.order(scene.claim(0)).result(), Some((Ending::Missions, vec![2, 1])));
}
