//! Battles and conquests.

use super::scene::*;
use crate::risk::*;

fn attacking(board: &str) -> Scene {
    let mut scene = Scene::new("", board);
    scene.skip_deploying();
    scene
}

#[test]
fn highest_dice_are_compared_and_the_defender_wins_ties() {
    for (before, most, dice, after) in [
        ("0:2 1:1", None, "4:4", "0:1 1:1"),
        ("0:2 1:3", None, "5:14", "0:2 1:2"),
        ("0:3 1:1", None, "12:2", "0:2 1:1"),
        ("0:3 1:3", None, "36:52", "0:3 1:1"),
        ("0:4 1:3", None, "163:35", "0:3 1:2"),
        ("0:9 1:9", None, "555:55", "0:7 1:9"),
        ("0:9 1:9", Some(1), "6:55", "0:9 1:8"),
        ("0:9 1:9", Some(2), "16:55", "0:8 1:8"),
        ("0:9 n:9 1:1", None, "666:55", "0:9 n:7 1:1"),
    ] {
        let mut scene = attacking(before);
        assert_eq!(scene.dice(dice).order(Attack { dice: most, ..once(0, 1) }).board(), after);
        assert!(scene.chance.dice.is_empty(), "{before} rolled too few of {dice}");
    }
}

#[test]
fn attacks_go_along_borders_from_territories_with_two_armies() {
    let scene = attacking("1:1 0:1 1:1 0:2 0:9 1:1 > 0:3 1:1 0:4 > 1:1");
    let offered: Vec<_> =
        scene.legal().attacks.iter().map(|a| (a.source.0, a.target.0, a.dice)).collect();
    assert_eq!(offered, [(3, 2, 1), (4, 5, 3), (6, 7, 2), (8, 7, 3), (8, 9, 3)]);
}

#[test]
fn an_attack_rolls_on_until_the_target_falls_or_the_source_is_at_its_floor() {
    for (floor, dice, after) in [
        (5, "111:66", "0:4 1:4 1:1"),
        (4, "611:55 111:56", "0:3 1:3 1:1"),
        (1, "111:66 111:66 1:66", "0:1 1:4 1:1"),
        (1, "666:11 661:16 666:1", "0:5 0:0 1:1"),
    ] {
        let mut scene = attacking("0:6 1:4 1:1");
        assert_eq!(
            scene.dice(dice).order(Attack { floor: Some(floor), ..once(0, 1) }).board(),
            after
        );
        let Event::Battle(battle) = &scene.seen_by(1)[0] else { panic!("no battle") };
        assert_eq!(battle.rolls().len(), dice.split(' ').count());
    }
}

#[test]
fn the_attacker_moves_in_at_least_its_last_dice_and_leaves_one_behind() {
    for (dice, rolled) in [(1, "6:1"), (2, "66:1"), (3, "666:1")] {
        let mut scene = attacking("0:6 1:1 1:1");
        scene.dice(rolled).order(Attack { dice: Some(dice), ..once(0, 1) });
        assert_eq!(scene.legal().move_in.map(|range| (range.least, range.most)), Some((dice, 5)));
        for armies in [dice - 1, 6] {
            scene.refuse(Order::MoveIn(armies), RejectionCode::BadArmies);
        }
        assert_eq!(scene.order(Order::MoveIn(5)).board(), "0:1 0:5 1:1");
    }
}

#[test]
fn a_move_named_beforehand_becomes_the_nearest_allowed_and_a_forced_one_is_not_asked() {
    for (move_in, dice, after) in [
        (Some(4), "666:1", "0:3 0:4 1:1"),
        (Some(1), "666:1", "0:4 0:3 1:1"),
        (Some(6), "111:6 666:1", "0:1 0:5 1:1"),
        (None, "111:6 111:6 111:6 111:6 66:1", "0:1 0:2 1:1"),
    ] {
        let mut scene = attacking("0:7 1:1 1:1");
        scene.dice(dice).order(Attack { floor: Some(1), move_in, ..once(0, 1) });
        assert_eq!((scene.board().as_str(), scene.asked()), (after, (0, Phase::Attack)));
    }
}

#[test]
fn a_defender_that_chooses_is_asked_before_each_roll_while_it_has_two_armies() {
    let mut scene = attacking("0:9 1:4 1:1");
    scene.state.ask_for_defence(Seat(1));
    scene.order(Attack { floor: Some(1), ..once(0, 1) });
    assert_eq!((scene.asked(), scene.legal().defend_dice), ((1, Phase::Defend), 2));
    let front = Front { source: TerritoryId(0), target: TerritoryId(1), dice: 3 };
    assert_eq!((scene.view().front, scene.view().turn), (Some(front), Seat(0)));
    for dice in [0, 3] {
        scene.refuse(Order::Defend(dice), RejectionCode::BadDice);
    }
    assert_eq!(scene.dice("666:1").order(Order::Defend(1)).board(), "0:9 1:3 1:1");
    assert_eq!(scene.dice("666:11 666:1").order(Order::Defend(2)).asked(), (0, Phase::MoveIn));
}

#[test]
fn cards_taken_over_are_shown_to_the_two_seats_alone() {
    let mut scene = attacking("0:9 1:1 2:1");
    scene.give(1, &[12, 13]).take(0, 1);
    let held = vec![CardId(12), CardId(13)];
    for (viewer, cards) in [(0, held.clone()), (1, held), (2, vec![])] {
        let event = Event::Eliminated { seat: Seat(1), by: Seat(0), card_count: 2, cards };
        assert!(scene.seen_by(viewer).contains(&event));
    }
    assert_eq!(scene.finish_turn().asked(), (2, Phase::Deploy));
}

#[test]
fn a_seat_gets_no_dice_of_a_battle_with_over_a_thousand_rolls() {
    for (rolls, shown) in [(1000, 1000), (1001, 0)] {
        let mut scene = attacking(&format!("0:{} 1:1", rolls + 1));
        let attack = Attack { dice: Some(1), floor: Some(1), ..once(0, 1) };
        scene.dice(&"1:6".repeat(rolls)).order(attack);
        let (Event::Battle(seen), Event::Battle(kept)) =
            (&scene.seen_by(1)[0], scene.log[0].event())
        else {
            panic!("no battle");
        };
        assert_eq!((seen.rolls().len(), kept.rolls().len()), (shown, rolls));
    }
}
