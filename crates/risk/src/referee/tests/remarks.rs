//! Notes, rejected orders and named numbers, and their limits.

use super::*;
use crate::referee::Reply;
use crate::risk::tests::scene::deploy;

fn send_with(referee: &mut Referee, extras: impl FnOnce(Reply) -> Reply) {
    referee.answer(extras(referee.open().legal.plainest().into()), Duration::ZERO);
}

#[test]
fn notes_and_rejected_orders_are_kept_for_their_own_seat() {
    let mut referee = untimed("", 3);
    referee.play_plainly(0);
    referee.answer(Reply::from(ILLEGAL).with_note("a try"), Duration::ZERO);
    referee.send(deploy(&[(0, 1); 65]), 0);
    send_with(&mut referee, |reply| reply.with_note("a plan"));

    let remarks = referee.into_remarks();
    assert!(remarks[0].is_empty() && remarks[2].is_empty());
    let kept =
        remarks[1].iter().map(|r| (r.decision, &*r.note, r.rejection.is_some(), r.order.clone()));
    assert!(kept.eq([
        (2, "a try", true, Some(ILLEGAL)),
        (2, "", true, None),
        (2, "a plan", false, None)
    ]));
}

#[test]
fn a_note_is_cut_at_1000_bytes_between_characters() {
    let mut referee = untimed("", 2);
    send_with(&mut referee, |reply| reply.with_note("€".repeat(400)));
    referee.answer(Reply::resign().with_note("€".repeat(400)), Duration::ZERO);
    assert_eq!(referee.table().end(Seat(1)).fault.unwrap().detail, "€".repeat(333));
    assert_eq!(referee.into_remarks()[0][0].note, "€".repeat(333));
}

#[test]
fn a_seats_notes_are_dropped_after_256_kib() {
    let mut referee = untimed("setup=auto", 2);
    while referee.prompt().is_some() {
        let note = "x".repeat(if referee.asked() == 0 { 1000 } else { 1 });
        send_with(&mut referee, |reply| reply.with_note(note));
    }
    let decisions = referee.table().result().unwrap().seats[1].decisions as usize;
    let remarks = referee.into_remarks();
    assert_eq!((remarks[0].len(), remarks[1].len()), ((256 * 1024usize).div_ceil(1000), decisions));
    assert!(decisions > remarks[0].len());
}

#[test]
fn metrics_add_up_within_16_short_names_and_stay_finite() {
    let mut referee = untimed("setup=auto", 2);
    let unfit = [("x".repeat(33), 1.0), ("nan".into(), f64::NAN), ("inf".into(), f64::INFINITY)];
    let fit = [("x".repeat(32), 0.5), ("huge".into(), f64::MAX)];
    let many = (0..30).map(|nth| (format!("m{nth:02}"), 2.0));
    let metrics: Vec<_> = unfit.into_iter().chain(fit).chain(many).collect();
    for _ in 0..2 {
        send_with(&mut referee, |reply| Reply { metrics: metrics.clone(), ..reply });
    }
    let seats = referee.play_out().seats;
    let expected = (0..14).map(|nth| (format!("m{nth:02}"), 4.0));
    let expected = expected.chain([("x".repeat(32), 1.0), ("huge".into(), f64::MAX)]);
    assert_eq!(seats[0].metrics, expected.collect());
    assert!(seats[1].metrics.is_empty());
}
