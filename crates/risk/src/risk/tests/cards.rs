//! Trades, their bonus, and the deck.

use super::scene::*;
use crate::risk::RejectionCode as Code;
use crate::risk::*;

#[test]
fn the_sets_option_chooses_the_values() {
    for (option, values) in [
        ("sets=rising", [4, 6, 8, 10, 15, 20, 25, 30]),
        ("sets=classic", [4, 6, 8, 10, 12, 15, 20, 25]),
        ("sets=fixed", [8; 8]),
    ] {
        let mut scene = Scene::new(option, "0:1 1:1");
        assert_eq!([ARTILLERY; 8].map(|set| scene.trade_value(set)), values);
    }
}

#[test]
fn sets_are_offered_most_valuable_first() {
    let mut scene = Scene::new("sets=fixed", "0:1 1:1");
    let values: Vec<_> =
        scene.give(0, &[12, 15, 13, 30]).legal().trades.iter().map(|s| s.armies).collect();
    assert_eq!(values, [10, 10, 4]);
}

#[test]
fn a_traded_card_of_an_own_territory_puts_two_armies_there() {
    for (options, cards, chosen, after) in [
        ("", [0, 13, 14], None, "0:3 0:1 1:1 0:1"),
        ("", [12, 13, 2], None, "0:1 0:1 1:1 0:1"),
        ("", [3, 1, 2], None, "0:1 0:3 1:1 0:1"),
        ("", [3, 1, 2], Some(3), "0:1 0:1 1:1 0:3"),
        ("territory_bonus=false", [0, 1, 2], None, "0:1 0:1 1:1 0:1"),
    ] {
        let mut scene = Scene::new(options, "0:1 0:1 1:1 0:1");
        let order =
            Order::Trade { cards: cards.map(CardId), bonus_territory: chosen.map(TerritoryId) };
        assert_eq!(scene.give(0, &cards).order(order).board(), after);
        assert_eq!(scene.view().reserve, 3 + 4);
    }
}

#[test]
fn the_territory_bonus_comes_once_a_turn() {
    let mut scene = Scene::new("", "0:1 0:1 0:1 1:1");
    for set in [INFANTRY, [1, 13, 16], [2, 14, 17]] {
        scene.trade_value(set);
    }
    assert_eq!(scene.board(), "0:1 0:3 0:1 1:1");
    scene.finish_turn().finish_turn().trade_value([2, 14, 17]);
    assert_eq!(scene.state.board.armies(TerritoryId(2)), 3);
}

fn after_taking_over(options: &str, own: u32, taken: u32) -> Scene {
    let mut scene = Scene::new(options, "0:9 1:1 2:1");
    scene.give(0, &Vec::from_iter(12..12 + own)).give(1, &Vec::from_iter(18..18 + taken));
    scene.skip_deploying().dice("666:1").order(once(0, 1));
    assert_eq!((scene.hand(0).len() as u32, scene.hand(1).len()), (own + taken, 0));
    assert_eq!((scene.asked(), scene.legal().trades), ((0, Phase::MoveIn), vec![]));
    scene.order(Order::MoveIn(5));
    scene
}

#[test]
fn with_six_cards_after_an_elimination_a_seat_trades_down_to_four_then_deploys_and_attacks_on() {
    for (own, taken, trades, armies) in [(3, 3, 1, 4), (3, 4, 1, 4), (4, 4, 2, 10), (3, 9, 3, 18)] {
        let mut scene = after_taking_over("", own, taken);
        for _ in 0..trades {
            scene.refuse(once(1, 2), Code::WrongPhase);
            scene.refuse(deploy(&[(1, 4)]), Code::MustTrade);
            scene.order(scene.legal().trades[0].order());
        }
        assert_eq!((scene.legal().trades, scene.legal().deploy_armies), (vec![], armies));
        assert_eq!(scene.order(deploy(&[(1, armies)])).asked(), (0, Phase::Attack));
    }
}

#[test]
fn in_mid_turn_trading_stops_at_four_cards_even_with_a_set_left() {
    let mut scene = after_taking_over("", 3, 3);
    scene.order(trade([12, 13, 14])).refuse(trade([18, 19, 20]), Code::WrongPhase);
}

#[test]
fn with_five_cards_or_without_the_option_the_trade_waits_for_the_next_turn() {
    for (options, own, taken) in [("", 2, 3), ("mid_turn_trade=false", 4, 4)] {
        let mut scene = after_taking_over(options, own, taken);
        assert_eq!(scene.asked(), (0, Phase::Attack));
        scene.refuse(trade([18, 19, 20]), Code::WrongPhase);
        scene.finish_turn().finish_turn();
        assert_eq!((scene.hand(0).len() as u32, scene.legal().deploy_armies), (own + taken + 1, 0));
    }
}

#[test]
fn traded_cards_are_shuffled_into_a_new_deck_only_when_it_runs_out() {
    for (deck, swaps, drawn, left) in [(vec![CardId(5)], 0, 5, 0), (vec![], 2, 18, 2)] {
        let mut scene = Scene::new("", "0:9 1:1 1:1");
        scene.trade_value(INFANTRY);
        scene.state.deck = deck;
        scene.chance.deck_swaps = 0;
        assert_eq!(scene.skip_deploying().take(0, 1).finish_turn().hand(0), [drawn]);
        assert_eq!((scene.chance.deck_swaps, scene.view().deck_size), (swaps, left));
    }
}

#[test]
fn with_no_deck_and_no_traded_cards_nobody_draws() {
    let mut scene = Scene::new("", "0:9 1:1 1:1");
    scene.state.deck.clear();
    assert_eq!(scene.skip_deploying().take(0, 1).finish_turn().hand(0), [0; 0]);
    assert!(matches!(scene.seen_by(0)[..], [Event::TurnStarted { seat: Seat(1), .. }]));
}
