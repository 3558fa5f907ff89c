//! Messages, offers and truces.

use super::*;
use crate::referee::{Diplomacy, Reply, Truce, TruceCounts};
use crate::risk::{Attack, Event, Phase, TruceEnd};

const TALK: &str = "domination talk=true setup=auto";

impl Referee {
    /// Sends the plainest order with this talk, and returns the talk's events.
    fn talk(&mut self, add: impl FnOnce(Reply) -> Reply) -> Vec<Event> {
        self.new_steps();
        self.answer(add(self.open().legal.plainest().into()), Duration::ZERO);
        self.talk_events()
    }

    fn talk_events(&mut self) -> Vec<Event> {
        self.take_steps().flat_map(|step| step.events).filter(Event::is_talk).collect()
    }

    fn pass_until(&mut self, round: u32, seat: u8) {
        while (self.open().view.round, self.asked()) != (round, seat) {
            self.play_plainly(0);
        }
    }

    fn diplomacy(&self) -> &Diplomacy {
        self.open().diplomacy.as_ref().unwrap()
    }

    fn attack_on(&self, seat: u8) -> Order {
        let Prompt { view, legal, .. } = self.open();
        let option =
            legal.attacks.iter().find(|it| view.board.holds(Seat(seat), it.target)).unwrap();
        Attack::once(option.source, option.target).into()
    }
}

/// Seat 0 has offered seat 1 a truce in round 1, and seat 1 has accepted it with its deployment.
fn with_truce(options: &str, rounds: u32) -> Referee {
    let mut referee = untimed(options, 4);
    referee.talk(|reply| reply.offer_truce(Seat(1), rounds));
    referee.pass_until(1, 1);
    assert!(matches!(referee.talk(|reply| reply.accept_truce(Seat(0)))[..], [Event::TruceMade(_)]));
    referee
}

#[test]
fn a_message_reaches_its_seat_or_all() {
    let mut referee = untimed(TALK, 3);
    referee.talk(|reply| reply.say_to(Seat(2), "secret").say("hello"));
    for (seat, heard) in [(1, vec!["hello"]), (2, vec!["secret", "hello"])] {
        referee.pass_until(1, seat);
        let text = |event: &Event| match event {
            Event::Said { seat: Seat(0), text, .. } => Some(text.to_string()),
            _ => None,
        };
        assert_eq!(referee.open().events.iter().filter_map(text).collect::<Vec<_>>(), heard);
    }
}

#[test]
fn what_is_over_a_limit_is_dropped_and_the_sender_is_told() {
    let mut referee = untimed(TALK, 4);
    referee.crash(&[3]);
    let longest = "🙂".repeat(500);
    let said = referee.talk(|reply| {
        let reply = reply.say(&longest).say(format!("{longest}!")).say("").say_to(Seat(3), "gone");
        let reply = reply.say_to(Seat(0), "me").say_to(Seat(9), "nobody").accept_truce(Seat(1));
        reply.offer_truce(Seat(1), 11).offer_truce(Seat(1), 0).offer_truce(Seat(3), 1)
    });
    assert_eq!((said.len(), referee.diplomacy().messages_left), (1, 9));
    let dropped = referee.diplomacy().dropped.join("\n");
    for cause in [
        "500 characters",
        "message is for seat 3, which is out",
        "itself",
        "not exist",
        "no open offer",
        "1 to 10 rounds",
    ] {
        assert!(dropped.contains(cause), "{dropped}");
    }
    let said = referee.talk(|reply| (0..1000).fold(reply, |reply, _| reply.say("again")));
    assert_eq!((said.len(), referee.diplomacy().messages_left), (9, 0));
    assert!(referee.diplomacy().dropped.join("\n").contains("10 messages a turn"));

    referee.pass_until(2, 0);
    assert_eq!((referee.diplomacy().messages_left, referee.diplomacy().dropped.len()), (10, 0));
    assert_eq!(referee.fault(0), None);
    assert!(referee.into_remarks()[0][0].note.contains("dropped some talk"));
}

#[test]
fn talk_counts_only_with_an_accepted_order_in_the_seats_own_turn() {
    let mut referee = untimed(TALK, 3);
    referee.table_mut().ask_for_defence(Seat(1));
    referee.answer(Reply::from(ILLEGAL).say("lost"), Duration::ZERO);
    assert_eq!(referee.talk_events(), []);
    referee.play_until(|prompt| prompt.view.phase == Some(Phase::Defend));
    assert_eq!(referee.diplomacy().messages_left, 0);
    assert_eq!(referee.talk(|reply| reply.say("out of turn")), []);

    let mut referee = untimed("domination setup=auto", 3);
    assert_eq!(referee.talk(|reply| reply.say("hello").offer_truce(Seat(1), 1)), []);
    assert_eq!(referee.open().diplomacy, None);
}

#[test]
fn an_offer_lapses_after_the_other_seats_next_turn() {
    let mut referee = untimed(TALK, 3);
    referee.pass_until(1, 2);
    referee.talk(|reply| reply.offer_truce(Seat(1), 5).offer_truce(Seat(1), 2));
    referee.pass_until(2, 0);
    assert_eq!(referee.diplomacy().offers, []);
    referee.pass_until(2, 1);
    assert_eq!(
        referee.diplomacy().offers.iter().map(|offer| offer.rounds).collect::<Vec<_>>(),
        [2]
    );
    referee.pass_until(3, 1);
    assert_eq!(referee.talk(|reply| reply.accept_truce(Seat(2))), []);
}

#[test]
fn a_truce_covers_as_many_turns_of_each_seat_as_it_has_rounds() {
    let mut referee = with_truce(TALK, 2);
    assert_eq!(referee.diplomacy().truces, [Truce { seat: Seat(0), last_round: 2 }]);
    referee.pass_until(3, 0);
    assert_eq!(referee.diplomacy().truces, [Truce { seat: Seat(1), last_round: 3 }]);
    referee.pass_until(3, 1);
    assert_eq!(
        referee.talk_events(),
        [Event::TruceEnded(TruceEnd { seat: Seat(0), other: Seat(1) })]
    );
    referee.play_plainly(0);
    referee.send(referee.attack_on(0), 0);
    assert_eq!(referee.talk_events(), []);
    let counts = referee.play_out().seats[0].truces;
    assert_eq!((counts.offered, counts.made, counts.kept()), (1, 1, 1));
}

#[test]
fn a_new_truce_replaces_the_old() {
    let mut referee = with_truce(TALK, 9);
    referee.talk(|reply| reply.offer_truce(Seat(0), 1));
    referee.pass_until(2, 0);
    referee.talk(|reply| reply.accept_truce(Seat(1)));
    assert_eq!(referee.diplomacy().truces, [Truce { seat: Seat(1), last_round: 2 }]);
}

#[test]
fn an_attack_breaks_a_truce_and_everyone_is_told_even_in_fog() {
    let mut referee = with_truce(&format!("{TALK} fog=true"), 5);
    referee.send(referee.attack_on(0), 0);
    let betrayal = TruceEnd { seat: Seat(1), other: Seat(0) };
    assert_eq!(referee.talk_events(), [Event::TruceBroken(betrayal)]);
    assert_eq!(referee.diplomacy().truces, []);
    referee.pass_until(1, 3);
    assert!(referee.open().events.contains(&Event::TruceBroken(betrayal)));
    assert_eq!(referee.diplomacy().betrayals, [betrayal]);
    let seats = referee.play_out().seats;
    assert_eq!(seats[0].truces, TruceCounts { offered: 1, made: 1, broken: 0, suffered: 1 });
    assert_eq!(seats[1].truces, TruceCounts { offered: 0, made: 1, broken: 1, suffered: 0 });
}

#[test]
fn a_truce_ends_when_one_of_its_seats_leaves_the_game() {
    let mut referee = with_truce(TALK, 5);
    referee.crash(&[0]);
    referee.send(referee.attack_on(0), 0);
    assert!(matches!(referee.talk_events()[..], [Event::TruceEnded(_)]));
}

#[test]
fn a_seats_talk_in_a_long_game_is_bounded() {
    let mut referee = untimed(&format!("{TALK} round_limit=400"), 3);
    let longest = "🙂".repeat(500);
    let mut bytes = 0;
    let mut last_round = 0;
    while let Some(prompt) = referee.prompt() {
        let round = prompt.view.round;
        let count = if prompt.view.seat == Seat(0) {
            prompt.diplomacy.as_ref().unwrap().messages_left
        } else {
            0
        };
        let said = referee.talk(|reply| (0..count).fold(reply, |reply, _| reply.say(&longest)));
        bytes += said.len() * longest.len();
        last_round = if said.is_empty() { last_round } else { round };
    }
    assert!(
        bytes <= 5 << 20 && (201..400).contains(&last_round),
        "{bytes} bytes by round {last_round}"
    );
}
