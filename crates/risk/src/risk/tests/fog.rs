//! What fog hides, and what it does not.

use super::scene::*;
use crate::risk::*;

#[test]
fn a_seat_sees_its_territories_and_those_with_a_border_to_or_from_them() {
    let scene = Scene::new("fog=true", "1:1 1:2 > 0:3 > 2:4 2:5");
    let seen = |seat| written(&scene.state.view(Seat(seat)).board);
    assert_eq!(seen(0), "?:0 1:2 0:3 2:4 ?:0");
    assert_eq!(seen(1), "1:1 1:2 0:3 ?:0 ?:0");
    assert_eq!(seen(2), "?:0 ?:0 0:3 2:4 2:5");
}

#[test]
fn the_fog_falls_when_the_set_up_is_over() {
    let mut scene = Scene::before_setup(game_with(row(6), rules("fog=true"), 3, &[]));
    while scene.state.round() == 0 {
        assert_eq!(scene.view().board, scene.state.board);
        scene.order(scene.legal().plainest());
        assert!(matches!(scene.seen_by(2)[0], Event::Placed { .. }));
    }
    assert_eq!(written(&scene.view().board), "0:4 1:4 2:4 0:1 1:1 ?:0");
}

#[test]
fn a_battle_seen_from_one_side_tells_nothing_of_the_other() {
    let watched = |board, dice| {
        let mut scene = Scene::new("fog=true", board);
        scene.skip_deploying().dice(dice).order(Attack { floor: Some(8), ..once(1, 2) });
        scene.seen_by(2)
    };
    let from_source = watched("2:1 0:9 1:5 3:1", "611:55");
    assert_eq!(from_source, watched("2:1 0:9 3:7 1:1", "666:11 443:43"));
    let [Event::Battle(battle)] = &from_source[..] else { panic!("{from_source:?}") };
    assert_eq!((battle.source, battle.attacker_lost), (Some(TerritoryId(1)), 1));

    let from_target = watched("1:1 0:9 1:5 2:1", "611:55");
    assert_eq!(from_target, watched("1:1 0:12 1:5 2:1", "111:66 611:55 111:66"));
    assert_eq!(watched("1:1 0:9 1:5 1:1 2:1", "611:55"), []);
}

#[test]
fn the_loser_of_a_territory_sees_it_fall_but_not_what_moves_in() {
    let mut scene = Scene::new("fog=true", "0:9 1:1 2:1 1:1");
    let seen = scene.skip_deploying().take(0, 1).seen_by(1);
    assert!(matches!(seen[..], [Event::Battle(_), Event::Conquered { .. }]), "{seen:?}");
}

#[test]
fn hand_sizes_trades_claims_and_eliminations_stay_public() {
    let goals = [hold(1, 1), hold(1, 1), hold(1, 1), hold(1, 1)];
    let mut scene = Scene::with_goals("mission fog=true", "0:9 1:1 n:1 n:1 2:1", &goals);
    assert_eq!(scene.seen_by(2), [Event::TurnStarted { seat: Seat(0), round: 1, income: None }]);
    scene.trade_value([0, 1, 2]);
    assert!(matches!(scene.seen_by(2)[..], [Event::Traded { armies: 10, .. }]));
    assert!(matches!(scene.order(scene.claim(0)).seen_by(2)[..], [Event::MissionClaimed { .. }]));
    assert!(matches!(scene.skip_deploying().take(0, 1).seen_by(2)[..], [Event::Eliminated { .. }]));
    assert_eq!(scene.finish_turn().view().hand_sizes, [1, 0, 0]);
}
