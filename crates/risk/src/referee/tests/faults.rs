use super::*;
use crate::referee::{Choice, Reply};
use crate::risk::{Ending, Event, Phase, RejectionCode, Status, View};

#[test]
fn an_illegal_order_brings_the_same_decision_again_with_the_reason() {
    let mut referee = untimed("setup=auto", 3);
    let first = referee.open().clone();
    let state = referee.table().state().clone();
    referee.send(ILLEGAL, 0);
    let again = referee.open().clone();
    assert_eq!(again.rejection.unwrap().code, RejectionCode::WrongPhase);
    assert_eq!((again.view, again.legal), (first.view, first.legal));
    assert_eq!((first.decision_id, again.decision_id), (0, 1));
    assert!(*referee.table().state() == state && referee.new_steps().is_empty());
    referee.play_plainly(0);
    assert_eq!(referee.open().rejection, None);
}

#[test]
fn only_a_third_illegal_order_at_one_decision_forfeits() {
    let mut referee = untimed("setup=auto", 3);
    for _ in 0..2 {
        referee.send(ILLEGAL, 0);
        referee.send(ILLEGAL, 0);
        referee.play_plainly(0);
    }
    for _ in 0..3 {
        assert_eq!((referee.asked(), referee.fault(0)), (0, None));
        let unreadable = Choice::Malformed(RejectionCode::Malformed.because("no order"));
        referee.answer(unreadable.into(), Duration::ZERO);
    }
    let seat = &referee.play_out().seats[0];
    assert_eq!((seat.place, seat.decisions, seat.fault_decision), (3, 2, 3));
    let fault = seat.fault.as_ref().unwrap();
    assert!(fault.kind == FaultKind::Illegal && fault.detail.contains("no order"), "{fault:?}");
}

#[test]
fn with_the_fallback_rule_illegal_orders_cost_just_that_decision() {
    let mut referee = untimed("setup=auto on_fault=fallback", 3);
    for _ in 0..2 {
        let plainest = referee.open().legal.plainest();
        (0..3).for_each(|_| referee.send(ILLEGAL, 0));
        assert_eq!(referee.new_actions(), [Action::Fallback(plainest)]);
        assert_eq!((referee.asked(), referee.fault(0)), (0, None));
    }
}

#[test]
fn a_seat_can_resign_and_say_why() {
    let mut referee = untimed("on_fault=fallback", 2);
    referee.answer(Reply::resign().with_note("no hope"), Duration::ZERO);
    let result = referee.table().result().unwrap();
    assert_eq!((result.ending, result.places()), (Ending::Forfeit, vec![2, 1]));
    assert_eq!(result.seats[0].fault, Some(Fault::new(FaultKind::Resigned, "no hope")));
    assert_eq!((referee.prompt(), referee.fault(1)), (None, None));
}

#[test]
fn the_arbiter_finishes_the_set_up_of_a_seat_that_forfeits() {
    for (options, fallbacks) in [("setup=claim", 35), ("setup=deal", 1)] {
        let mut referee = untimed(options, 3);
        referee.crash(&[1]);
        referee.play_until(|prompt| prompt.view.round == 1 || prompt.view.seat == Seat(1));
        assert_eq!((referee.asked(), referee.open().view.board.armies_of(Seat(1))), (0, 35));
        let steps = referee.new_steps();
        let is_fallback = |step: &&Step| matches!(step.action, Action::Fallback(_));
        assert!(steps.iter().all(|step| is_fallback(&step) == (step.seat == Seat(1))));
        assert_eq!(steps.iter().filter(is_fallback).count(), fallbacks);
    }
}

#[test]
fn the_arbiter_finishes_the_turn_of_a_seat_that_forfeits_and_never_attacks_for_it() {
    for phase in [Phase::Deploy, Phase::Attack, Phase::MoveIn, Phase::Fortify] {
        let mut referee = untimed("setup=auto", 4);
        referee.play_until(|prompt| prompt.view.phase == Some(phase));
        let View { seat, so_far, hand, .. } = referee.open().view.clone();
        referee.new_steps();
        referee.crash(&[seat.0]);

        let steps = referee.new_steps();
        assert_eq!(steps[0].action, Action::Forfeit(vec![seat]));
        assert!(
            steps.len() > 1 && steps[1..].iter().all(|s| matches!(s.action, Action::Fallback(_)))
        );
        assert!(!steps.iter().flat_map(|s| &s.events).any(|e| matches!(e, Event::Battle(_))));
        let view = &referee.open().view;
        assert_eq!((view.seat.0, view.statuses[seat.index()]), (seat.0 + 1, Status::Forfeited));
        assert_eq!(view.hand_sizes[seat.index()], hand.len() as u32 + so_far.conquests.min(1));

        referee.play_until(|prompt| prompt.view.seat == seat);
        assert_eq!(referee.table().result().unwrap().seats[seat.index()].place, 4);
    }
}

#[test]
fn a_battle_goes_on_when_either_side_forfeits_at_a_defence_prompt() {
    let mut entrants = lineup(3);
    entrants[1].chooses_defence = true;
    let at_defence = || {
        let mut referee = start(classic("setup=auto", 3), entrants.clone(), "none");
        referee.play_until(|prompt| prompt.legal.defend_dice > 0);
        referee.new_steps();
        referee
    };
    let mut referee = at_defence();
    let attacker = referee.open().view.turn.0;
    referee.crash(&[1]);
    assert_eq!(referee.new_actions()[1..], [Action::Fallback(Order::Defend(2))]);
    assert_eq!(referee.asked(), attacker);

    let mut referee = at_defence();
    let prompt = referee.open().clone();
    referee.crash(&[attacker]);
    assert_eq!(*referee.open(), prompt);
    referee.play_until(|prompt| prompt.legal.defend_dice == 0);
    assert_eq!(
        (referee.asked(), referee.open().view.phase),
        ((attacker + 1) % 3, Some(Phase::Deploy))
    );
}

#[test]
fn a_bystanders_forfeit_leaves_the_open_prompt_and_its_strikes_alone() {
    let mut referee = untimed("setup=auto", 4);
    (0..2).for_each(|_| referee.send(ILLEGAL, 0));
    let prompt = referee.open().clone();
    referee.crash(&[2]);
    assert_eq!(*referee.open(), prompt);
    referee.send(ILLEGAL, 0);
    assert_eq!((referee.fault(0), referee.asked()), (Some(FaultKind::Illegal), 1));
}

#[test]
fn when_the_two_leaders_crash_the_third_wins() {
    for together in [true, false] {
        let mut referee = untimed("setup=auto", 3);
        referee.play_until(|prompt| prompt.view.round == 3);
        let mut seats = [0, 1, 2];
        seats.sort_by_key(|&seat| referee.open().view.board.held_by(Seat(seat)).count());
        for crashed in seats[1..].chunks(if together { 2 } else { 1 }) {
            referee.crash(crashed);
        }
        let result = referee.table().result().unwrap();
        let places = seats.map(|seat| result.seats[usize::from(seat)].place);
        assert_eq!(
            (result.ending, places),
            (Ending::Forfeit, [1, if together { 2 } else { 3 }, 2])
        );
    }
}

#[test]
fn a_seat_that_is_out_or_whose_game_is_over_loses_nothing_by_a_crash() {
    let mut referee = untimed("setup=auto", 5);
    referee.crash(&[4, 4]);
    referee.play_until(|prompt| prompt.view.statuses[..4].contains(&Status::Eliminated));
    let out = referee.open().view.statuses.iter().position(|&s| s == Status::Eliminated).unwrap();
    referee.new_steps();
    referee.crash(&[out as u8, 4]);
    assert_eq!((referee.new_steps(), referee.fault(out as u8)), (vec![], None));

    let result = referee.play_out();
    referee.crash(&[0, 1, 2, 3]);
    referee.time_out(Duration::from_secs(1));
    referee.answer(Reply::resign(), Duration::from_secs(1));
    assert_eq!(referee.table().result(), Some(result));
}

#[test]
fn equal_seats_at_the_round_limit_share_the_place() {
    let mut referee = untimed("setup=auto round_limit=3", 6);
    while referee.prompt().is_some() {
        referee.play_plainly(0);
    }
    let result = referee.table().result().unwrap();
    assert_eq!(
        (result.ending, result.rounds, result.places()),
        (Ending::Adjudicated, 3, vec![1; 6])
    );
}

#[test]
fn one_seats_luck_is_anothers_misfortune() {
    let seats = untimed("setup=auto neutral=false", 2).play_out().seats;
    assert!(seats[0].luck != 0.0 && seats[0].luck == -seats[1].luck);
    assert!(seats[0].luck_variance > 1.0 && seats[0].luck_variance == seats[1].luck_variance);
}
