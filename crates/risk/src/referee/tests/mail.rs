//! The events that go with prompts and ends.

use super::*;
use crate::risk::tests::scene::deploy;
use crate::risk::{Event, Status};

#[test]
fn a_seat_gets_each_event_once_and_in_order_until_it_leaves_the_game() {
    let mut referee = untimed("mission setup=auto fog=true", 5);
    // Steps would take the records away.
    referee.spare_steps();
    let (mut due, mut sent): ([Vec<Event>; 5], [Vec<Event>; 5]) = Default::default();
    let mut playing = Vec::from_iter(Seat::first(5));
    let mut prompts = [0; 5];
    loop {
        for &seat in &playing {
            due[seat.index()]
                .extend(referee.table().records().iter().filter_map(|r| r.seen_by(seat)));
        }
        playing.retain(|&seat| referee.table().state().status(seat) == Status::Playing);
        let Some(prompt) = referee.prompt() else { break };
        let seat = prompt.view.seat.index();
        assert_eq!((prompt.decision_id, prompt.events_skipped), (prompts[seat], 0));
        prompts[seat] += 1;
        sent[seat].extend_from_slice(&prompt.events);
        referee.send(aggressive_order(&prompt.view, &prompt.legal), 0);
    }
    for seat in Seat::first(5) {
        sent[seat.index()].extend(referee.table().end(seat).events);
    }
    assert_eq!(sent, due);
}

#[test]
fn the_events_of_a_prompt_that_was_never_answered_come_again_with_the_end() {
    let mut referee = untimed("setup=auto", 3);
    let mut unanswered = referee.open().events.clone();
    referee.crash(&[1]);
    unanswered.push(Event::Forfeited(Seat(1)));
    let abandoned = referee.table().end(Seat(0));
    assert_eq!((abandoned.outcome, &abandoned.events), (None, &unanswered));

    referee.crash(&[0]);
    unanswered.push(Event::Forfeited(Seat(0)));
    assert_eq!(referee.table().end(Seat(0)).events, unanswered);
}

#[test]
fn an_answered_prompts_events_do_not_come_again() {
    let mut referee = untimed("setup=auto", 3);
    referee.send(ILLEGAL, 0);
    assert_eq!(referee.open().events, []);
    referee.answer(crate::referee::Reply::resign(), Duration::ZERO);
    assert_eq!(referee.table().end(Seat(0)).events, [Event::Forfeited(Seat(0))]);
}

#[test]
fn a_flood_of_events_loses_the_oldest_and_counts_them() {
    const FLOOD: u32 = 100_000;
    let mut referee = untimed("setup=auto", 3);
    let opening = referee.open().events.len() as u32;
    crate::risk::tests::scene::set_reserve(referee.state_mut(), FLOOD);
    let own = referee.open().legal.deploy_territories[0].0;
    referee.send(deploy(&vec![(own, 1); FLOOD as usize]), 0);
    while referee.asked() == 0 {
        referee.play_plainly(0);
    }
    let Prompt { events, events_skipped, .. } = referee.open().clone();
    assert!(events_skipped > 0);
    assert_eq!(events_skipped + events.len() as u32, opening + FLOOD + 1);
    assert!(matches!(events.last(), Some(Event::TurnStarted { seat: Seat(1), .. })));

    assert_eq!(referee.table().end(Seat(1)).events_skipped, events_skipped);
    referee.crash(&[1]);
    let end = referee.table().end(Seat(1));
    assert_eq!(end.events_skipped + end.events.len() as u32, opening + FLOOD + 2);
}
