use super::*;
use arbiter_referee::Table;

fn timed(options: &str, time: &str) -> Referee {
    start(classic(options, 3), lineup(3), time)
}

fn millis_left(referee: &Referee) -> u128 {
    referee.open().time_left.unwrap().as_millis()
}

#[test]
fn a_time_control_is_a_bank_and_an_increment_in_seconds() {
    for (text, millis) in [("20+1", (20_000, 1000)), ("0.25", (250, 0)), ("1 + 0.001", (1000, 1))] {
        let time = TimeControl::parse(text).unwrap().unwrap();
        assert_eq!((time.bank.as_millis(), time.increment.as_millis()), millis);
        assert_eq!(TimeControl::parse(&time.to_string()), Ok(Some(time)));
    }
    assert_eq!(TimeControl::parse("none"), Ok(None));
    for text in ["", "0", "0.0001", "-1", "5+", "+5", "1+-1", "1+1+1", "NaN", "inf", "86401", "2s"]
    {
        assert!(TimeControl::parse(text).unwrap_err().contains("BANK+INCREMENT"), "{text}");
    }
}

#[test]
fn the_set_up_draws_on_each_seats_own_bank_and_earns_no_increment() {
    let mut referee = timed("", "10+1");
    for (left, taken) in [(10_000, 300), (10_000, 50), (10_000, 0), (9700, 1), (9950, 1)] {
        assert_eq!(millis_left(&referee), left);
        referee.play_plainly(taken);
    }
}

#[test]
fn the_increment_comes_once_a_turn() {
    let mut referee = timed("setup=auto", "10+1");
    let mut replies = [0; 3];
    while referee.open().view.round < 4 {
        let seat = usize::from(referee.asked());
        let round = u128::from(referee.open().view.round);
        assert_eq!(millis_left(&referee), 10_000 + 1000 * round - 7 * replies[seat]);
        referee.play_plainly(7);
        replies[seat] += 1;
    }
    assert!(replies.iter().all(|&count| count >= 6));
}

#[test]
fn the_margin_is_an_overdraft_and_not_a_grace_for_each_reply() {
    for (replies, fault) in [
        (&[1100][..], None),
        (&[1101], Some(FaultKind::Timeout)),
        (&[1040, 60, 0], None),
        (&[1040, 61], Some(FaultKind::Timeout)),
    ] {
        let mut referee = timed("", "1");
        for (nth, &millis) in replies.iter().enumerate() {
            referee.play_until(|prompt| prompt.view.seat == Seat(0));
            assert_eq!(millis_left(&referee), if nth == 0 { 1000 } else { 0 });
            referee.play_plainly(millis);
        }
        assert_eq!(referee.fault(0), fault, "{replies:?}");
    }
}

#[test]
fn an_overdraft_is_paid_back_from_the_increment() {
    let mut referee = timed("setup=auto", "1+1");
    referee.play_plainly(2060);
    referee.play_until(|prompt| prompt.view.round == 2);
    assert_eq!((referee.asked(), millis_left(&referee)), (0, 940));
}

#[test]
fn a_late_order_is_not_carried_out() {
    let mut referee = timed("", "1");
    let late = Order::Pick(crate::risk::TerritoryId(9));
    referee.send(late, 5000);
    let plainest = Order::Pick(crate::risk::TerritoryId(0));
    assert_eq!(referee.new_actions(), [Action::Forfeit(vec![Seat(0)]), Action::Fallback(plainest)]);
}

#[test]
fn silence_forfeits_under_either_fault_rule() {
    for options in ["on_fault=forfeit", "on_fault=fallback"] {
        let mut referee = timed(options, "1");
        referee.time_out(Duration::from_millis(1100));
        assert_eq!((referee.fault(0), referee.asked()), (Some(FaultKind::Timeout), 1));
    }
}

#[test]
fn rejected_tries_are_charged_to_the_clock_and_to_their_step() {
    let mut referee = timed("", "10");
    referee.send(ILLEGAL, 200);
    assert_eq!(millis_left(&referee), 9800);
    referee.answer(referee.open().legal.plainest().into(), Duration::from_nanos(30_001_999));
    referee.play_plainly(5);
    let charged: Vec<_> = referee.take_steps().map(|step| step.charged.as_nanos()).collect();
    assert_eq!(charged, [230_001_000, 5_000_000]);
    assert_eq!(referee.play_out().seats[0].time.as_micros(), 230_001);
}

#[test]
fn a_defender_thinks_on_its_own_clock() {
    let mut entrants = lineup(3);
    entrants[1].chooses_defence = true;
    let mut referee = start(classic("setup=auto", 3), entrants, "10");
    referee.play_until(|prompt| prompt.legal.defend_dice > 0);
    referee.play_plainly(400);
    let left = |seat| referee.table().scoresheet().time_left(Seat(seat)).unwrap().as_millis();
    assert_eq!([0, 1, 2].map(left), [10_000, 9600, 10_000]);
}

#[test]
fn a_seat_without_a_clock_takes_as_long_as_it_likes() {
    let mut entrants = lineup(3);
    entrants[0].untimed = true;
    let mut referee = start(classic("", 3), entrants, "1");
    assert_eq!(
        (referee.open().time_left, referee.table().start(Seat(0)).time_control),
        (None, None)
    );
    referee.play_plainly(86_400_000);
    assert_eq!((referee.fault(0), millis_left(&referee)), (None, 1000));
}
