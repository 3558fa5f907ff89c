//! Deploying and fortifying, and the order of a turn.

use super::scene::*;
use crate::risk::*;

#[test]
fn income_is_a_third_of_the_territories_but_at_least_three() {
    for (territories, income) in [(1, 3), (11, 3), (12, 4), (14, 4), (15, 5), (29, 9)] {
        let scene = Scene::new("", &format!("{} 1:1", "0:1 ".repeat(territories)));
        assert_eq!(scene.legal().deploy_armies, income);
    }
}

#[test]
fn a_whole_continent_pays_its_bonus() {
    let game = classic("", 2);
    for (continents, but, income) in [
        (&["Australia"][..], "", 3 + 2),
        (&["Australia"], "Indonesia", 3),
        (&["Asia", "Africa"], "", 6 + 7 + 3),
        (&["North America", "South America", "Europe"], "Iceland", 6 + 5 + 2),
    ] {
        let map = game.map();
        let holds = |t: &Territory| continents.contains(&&*map[t.continent].name) && t.name != but;
        let board = map.territories().iter().map(|t| if holds(t) { "0:1 " } else { "1:1 " });
        assert_eq!(
            Scene::on(game.clone(), &board.collect::<String>()).legal().deploy_armies,
            income
        );
    }
}

#[test]
fn one_order_places_all_the_armies_and_may_name_a_territory_twice() {
    let mut scene = Scene::new("", "0:1 0:1 1:1");
    assert_eq!(scene.order(deploy(&[(1, 1), (0, 1), (1, 1)])).board(), "0:2 0:3 1:1");
}

#[test]
fn a_fortifying_move_follows_the_seats_own_borders_in_their_direction() {
    for (options, source, targets) in [
        ("fortify=chain", 0, &[1, 2, 3, 4][..]),
        ("fortify=chain", 2, &[0, 1, 3, 4]),
        ("fortify=chain", 3, &[4]),
        ("fortify=chain", 6, &[]),
        ("fortify=adjacent", 0, &[1]),
        ("fortify=adjacent", 2, &[1, 3]),
        ("fortify=adjacent", 3, &[4]),
    ] {
        let mut scene = Scene::new(options, "0:3 0:1 0:3 > 0:3 0:1 1:1 0:3");
        scene.skip_deploying().order(Order::Done);
        let accepted = (0..7).filter(|&target| {
            let order = fortify(source, target, 2);
            scene.state.clone().apply(&order, &mut ScriptedDice::default(), &mut Vec::new()).is_ok()
        });
        assert_eq!(accepted.collect::<Vec<_>>(), targets, "{options} from {source}");
    }
}

#[test]
fn fortifying_ends_the_turn() {
    let mut scene = Scene::new("", "0:3 0:1 0:2 1:1");
    scene.skip_deploying().order(Order::Done).order(fortify(0, 2, 2));
    assert_eq!((scene.board().as_str(), scene.asked()), ("0:1 0:1 0:4 1:1", (1, Phase::Deploy)));
}

#[test]
fn a_phase_with_no_move_on_the_board_is_skipped() {
    for (board, next) in [
        ("0:1 1:1", (0, Phase::Attack)),
        ("0:1 0:1 1:1", (0, Phase::Fortify)),
        ("1:1 > 0:1", (1, Phase::Deploy)),
    ] {
        let mut scene = Scene::new("", board);
        assert_eq!(scene.order(scene.legal().plainest()).asked(), next);
    }
}
