//! An illegal order gets a code and a sentence, and changes nothing.

use super::scene::*;
use crate::risk::RejectionCode::*;
use crate::risk::*;

const HUGE: u32 = u32::MAX;

fn scene() -> Scene {
    let mut scene = Scene::new("", &format!("0:3 1:2 0:1 0:3 {} 1:1", "0:1 ".repeat(12)));
    scene.give(0, &[0, 1, 2, 3]).give(1, &[4]);
    scene
}

#[track_caller]
fn refuses(scene: &mut Scene, cases: &[(Order, RejectionCode, &str)]) {
    for (order, code, hint) in cases {
        let message = scene.refuse(order.clone(), *code);
        assert!(message.contains(hint), "{order:?}: {message}");
    }
}

#[test]
fn while_deploying() {
    let bonus_on =
        |id| Order::Trade { cards: [0, 1, 2].map(CardId), bonus_territory: Some(TerritoryId(id)) };
    let cases = [
        (deploy(&[(0, HUGE), (2, 6)]), BadArmies, "from 1 to 5, not 4294967295"),
        (deploy(&[(0, 0), (2, 5)]), BadArmies, "from 1 to 5, not 0"),
        (deploy(&[(0, 4)]), BadArmies, "must add up to 5"),
        (deploy(&[(0, 3), (0, 3)]), BadArmies, "must add up to 5"),
        (deploy(&[]), BadArmies, "must add up to 5"),
        (deploy(&[(0, 4), (1, 1)]), WrongOwner, "T1 (1)"),
        (deploy(&[(17, 5)]), UnknownTerritory, "from 0 to 16"),
        (trade([0, 4, 2]), CardNotHeld, "which has: 0, 1, 2, 3"),
        (trade([0, 1, HUGE]), CardNotHeld, "4294967295"),
        (trade([0, 3, 0]), BadSet, "different cards"),
        (trade([0, 1, 3]), BadSet, "infantry, cavalry, infantry is no set"),
        (bonus_on(1), BadSet, "it can on: 0, 2"),
        (bonus_on(3), BadSet, "it can on: 0, 2"),
        (bonus_on(HUGE), BadSet, "it can on: 0, 2"),
        (once(0, 1).into(), WrongPhase, "`deploy` or `trade`"),
        (Order::Pick(TerritoryId(0)), WrongPhase, "`pick` does not answer"),
        (Order::Done, WrongPhase, "`done` does not answer"),
    ];
    refuses(&mut scene(), &cases);
}

#[test]
fn while_attacking() {
    let with = |dice, floor, move_in| Order::from(Attack { dice, floor, move_in, ..once(0, 1) });
    let cases = [
        (once(HUGE, 1).into(), UnknownTerritory, "4294967295"),
        (once(0, 17).into(), UnknownTerritory, "17"),
        (once(1, 0).into(), WrongOwner, "you do not hold"),
        (once(3, 2).into(), WrongOwner, "is your own"),
        (once(2, 1).into(), BadArmies, "needs two"),
        (once(3, 1).into(), NotConnected, "its neighbours are 2, 4"),
        (once(0, 0).into(), NotConnected, "no border"),
        (with(Some(0), None, None), BadDice, "from 1 to 2"),
        (with(Some(3), None, None), BadDice, "from 1 to 2"),
        (with(None, Some(0), None), BadArmies, "floor"),
        (with(None, Some(3), None), BadArmies, "floor"),
        (with(None, None, Some(HUGE)), BadArmies, "move_in"),
        (Order::MoveIn(1), WrongPhase, "`attack`"),
        (Order::Defend(1), WrongPhase, "`attack`"),
        (fortify(3, 2, 1), WrongPhase, "`done`"),
    ];
    refuses(scene().skip_deploying(), &cases);
}

#[test]
fn while_fortifying() {
    let cases = [
        (fortify(3, 2, 3), BadArmies, "from 1 to 2, not 3"),
        (fortify(3, 2, 0), BadArmies, "from 1 to 2, not 0"),
        (fortify(3, 2, HUGE), BadArmies, "from 1 to 2"),
        (fortify(2, 3, 1), BadArmies, "needs two"),
        (fortify(3, 3, 1), NotConnected, "differ"),
        (fortify(0, 2, 1), NotConnected, "no chain"),
        (fortify(0, 1, 1), WrongOwner, "T1"),
        (fortify(0, HUGE, 1), UnknownTerritory, "4294967295"),
        (once(0, 1).into(), WrongPhase, "`fortify`"),
    ];
    refuses(scene().skip_deploying().order(Order::Done), &cases);
}

#[test]
fn after_the_game() {
    refuses(scene().forfeit(&[1]), &[(deploy(&[(0, 5)]), WrongPhase, "the game is over")]);
}
