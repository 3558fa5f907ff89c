//! A damaged message gives an error, never a panic.

use pb::risk::event::Kind as EventKind;
use pb::risk::order::Kind as OrderKind;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::*;
use crate::referee::Choice;
use crate::risk::tests::scene::{game_with, hold, row, rules};
use crate::risk::{KeyedChance, Legal, RejectionCode, State};

/// A way to break a message, and a word of the error to expect.
type Case<M> = (fn(&mut M), &'static str);

fn small_game() -> (Arc<Game>, Referee) {
    let game = game_with(row(6), rules("secret-mission setup=auto"), 3, &[hold(6, 1)]);
    (game.clone(), start(&game, 1, lineup(3)))
}

#[track_caller]
fn assert_refused<M: Clone, T>(
    sound: M,
    read: impl Fn(M) -> crate::wire::Decoded<T>,
    cases: &[Case<M>],
) {
    assert!(read(sound.clone()).is_ok());
    for (nth, (damage, hint)) in cases.iter().enumerate() {
        let mut message = sound.clone();
        damage(&mut message);
        let Err(error) = read(message) else { panic!("case {nth} ({hint}) is accepted") };
        assert!(error.0.contains(hint), "case {nth}: {error}");
    }
}

#[test]
fn a_game_that_cannot_be_played_is_refused() {
    fn map(game: &mut pb::risk::Game) -> &mut pb::risk::Map {
        game.map.as_mut().unwrap()
    }
    let cases: &[Case<pb::risk::Game>] = &[
        (|game| game.map = None, "`map` is missing"),
        (|game| game.rules = None, "`rules` is missing"),
        (|game| game.seats = 0, "2 to 6 seats"),
        (|game| game.seats = u32::MAX, "2 to 6 seats"),
        (|game| game.seats = 4, "fewer cards than seats"),
        (|game| game.rules.as_mut().unwrap().mode = 0, "no known Mode"),
        (|game| game.rules.as_mut().unwrap().round_limit = u32::MAX, "round_limit"),
        (|game| game.missions[0].goal = None, "`goal` is missing"),
        (|game| game.missions[0].goal.as_mut().unwrap().count = 7, "7 territories"),
        (|game| map(game).territories.clear(), "this one has 0"),
        (|game| map(game).territories[0].neighbours.push(6), "does not have"),
        (|game| map(game).territories[0].neighbours.push(0), "borders itself"),
        (|game| map(game).territories[0].continent = 1, "on a continent"),
        (|game| map(game).territories[0].name = "T1".into(), "twice"),
        (
            |game| map(game).territories.iter_mut().for_each(|t| t.neighbours.clear()),
            "disconnected",
        ),
        (|game| map(game).continents[0].bonus = u32::MAX, "bonuses"),
        (|game| map(game).cards[0].territory = Some(6), "a card shows"),
        (|game| map(game).cards[0].picture = 9, "no known Picture"),
    ];
    assert_refused((&*small_game().0).into(), pb::risk::Game::read, cases);
}

#[test]
fn a_start_that_does_not_fit_its_game_is_refused() {
    let cases: &[Case<pb::GameStart>] = &[
        (|start| start.game = None, "`game` is missing"),
        (|start| start.seat = 3, "no seat 3"),
        (|start| start.seat = 256, "no seat 256"),
        (|start| start.key_hash.truncate(31), "32 bytes"),
        (|start| start.names.push("alone".into()), "`names`"),
    ];
    let start = pb::GameStart::write(0, &small_game().1.table().start(Seat(0)));
    assert_refused(start, pb::GameStart::read, cases);
}

#[test]
fn a_prompt_that_does_not_fit_its_game_is_refused() {
    fn view(prompt: &mut pb::Prompt) -> &mut pb::risk::View {
        prompt.view.as_mut().unwrap()
    }
    fn roll(prompt: &mut pb::Prompt, digits: u32) {
        let battle = pb::risk::Battle { rolls: vec![digits], ..Default::default() };
        prompt.events[0].kind = Some(EventKind::Battle(battle));
    }
    let cases: &[Case<pb::Prompt>] = &[
        (|prompt| prompt.view = None, "`view` is missing"),
        (|prompt| prompt.legal = None, "`legal` is missing"),
        (|prompt| view(prompt).armies.push(1), "does not fit"),
        (|prompt| view(prompt).statuses.clear(), "does not fit"),
        (|prompt| view(prompt).owners[0] = 3, "no seat"),
        (|prompt| view(prompt).owners[0] = -4, "no seat"),
        (|prompt| view(prompt).turn = 3, "no seat 3"),
        (|prompt| view(prompt).phase = 99, "no known Phase"),
        (|prompt| view(prompt).hand.push(8), "no card 8"),
        (|prompt| view(prompt).missions[0].mission = 3, "no mission 3"),
        (|prompt| prompt.legal.as_mut().unwrap().picks.push(6), "no territory 6"),
        (|prompt| prompt.legal.as_mut().unwrap().trades.push(Default::default()), "three cards"),
        (|prompt| roll(prompt, 0), "no roll"),
        (|prompt| roll(prompt, 70010), "no roll"),
        (|prompt| roll(prompt, 12010), "no roll"),
        (|prompt| roll(prompt, 60101), "no roll"),
        (|prompt| roll(prompt, 160010), "no roll"),
    ];
    let (game, referee) = small_game();
    assert_refused(pb::Prompt::write(0, referee.prompt().unwrap()), |m| m.read(&game), cases);
}

#[test]
fn an_end_or_a_step_that_does_not_fit_its_game_is_refused() {
    let (game, mut referee) = small_game();
    referee.crash(&[1, 2]);
    let cases: &[Case<pb::GameEnd>] = &[
        (|end| end.ending = 0, "no known Ending"),
        (|end| end.places.truncate(2), "`places`"),
        (|end| end.fault.as_mut().unwrap().kind = 9, "no known FaultKind"),
    ];
    assert_refused(pb::GameEnd::write(0, &referee.table().end(Seat(1))), |m| m.read(&game), cases);

    let cases: &[Case<pb::Step>] = &[
        (|step| step.forfeits.clear(), "either"),
        (|step| step.fallback = true, "either"),
        (|step| step.order = Some(crate::risk::Order::Done.to_message()), "either"),
        (|step| step.forfeits.push(3), "no seat 3"),
    ];
    let step = referee.take_steps().next().unwrap().to_message::<pb::Step>();
    assert_refused(step, |m| Ids(&game).step(m, Duration::ZERO), cases);
}

#[test]
fn an_event_of_a_later_version_is_skipped() {
    let unknown_field = [0xf8, 0x06, 1];
    let event = pb::risk::Event::decode(&unknown_field[..]).unwrap();
    assert_eq!(Ids(&small_game().0).events(vec![event]), Ok(vec![]));
}

#[test]
fn a_forgotten_field_is_named_and_never_taken_for_territory_0() {
    use pb::risk::{Attack, Deploy, Fortify, Placement};
    let placements =
        |count, territory| Deploy { placements: vec![Placement { territory, armies: 1 }; count] };
    for (kind, hint) in [
        (None, "no order"),
        (Some(OrderKind::Pick(Default::default())), "`pick.territory`"),
        (Some(OrderKind::Trade(Default::default())), "3 cards, not 0"),
        (Some(OrderKind::Deploy(placements(1, None))), "`placement.territory`"),
        (Some(OrderKind::Deploy(placements(8193, Some(0)))), "at most 8192"),
        (
            Some(OrderKind::Attack(Attack { source: Some(1), ..Default::default() })),
            "`attack.target`",
        ),
        (
            Some(OrderKind::Fortify(Fortify { target: Some(1), ..Default::default() })),
            "`fortify.source`",
        ),
        (Some(OrderKind::Claim(Default::default())), "`claim.mission`"),
    ] {
        let reply =
            pb::Reply { order: Some(pb::risk::Order { kind }), ..Default::default() }.read();
        let Choice::Malformed(rejection) = reply.choice else { panic!("{hint} is accepted") };
        assert!(rejection.code == RejectionCode::Malformed && rejection.message.contains(hint));
    }
}

/// Changes a few bytes, or cuts the message short.
fn garbled<M: Message + Default>(message: &M, rng: &mut TestRng) -> Option<M> {
    let mut bytes = message.encode_to_vec();
    for _ in 0..=rng.below(2) {
        let at = rng.below(bytes.len()) as usize;
        bytes[at] = if rng.one_in(2) { rng.below(256) as u8 } else { bytes[at] ^ 1 };
    }
    if rng.one_in(10) {
        bytes.truncate(rng.below(bytes.len()) as usize);
    }
    M::decode(&bytes[..]).ok()
}

/// Changes one number or list somewhere inside, and keeps the encoding sound.
fn stretched<M: Serialize + DeserializeOwned>(message: &M, rng: &mut TestRng) -> Option<M> {
    fn stretch(value: &mut Value, rng: &mut TestRng) {
        match value {
            Value::Object(fields) if !fields.is_empty() => {
                let nth = rng.below(fields.len()) as usize;
                stretch(fields.values_mut().nth(nth).unwrap(), rng);
            }
            Value::Array(items) if !items.is_empty() => {
                let nth = rng.below(items.len()) as usize;
                match rng.below(6) {
                    0 => items.truncate(nth),
                    1 => items.push(items[nth].clone()),
                    _ => stretch(&mut items[nth], rng),
                }
            }
            _ => *value = rng.among(&[0, 1, 6, 42, 44, 256, i32::MAX as u32, u32::MAX]).into(),
        }
    }
    let mut value = serde_json::to_value(message).unwrap();
    stretch(&mut value, rng);
    serde_json::from_value(value).ok()
}

fn damaged<M>(message: &M, rng: &mut TestRng) -> Vec<M>
where
    M: Message + Default + Serialize + DeserializeOwned,
{
    garbled(message, rng).into_iter().chain(stretched(message, rng)).collect()
}

#[test]
fn random_damage_is_refused_or_harmless() {
    let mut rng = TestRng::new(0);
    let mut verdicts = [0; 2];
    let mut count = |is_read: bool| verdicts[usize::from(is_read)] += 1;
    for seed in 0..70 {
        let (game, mut referee) = play(seed, |referee, input| {
            let (Some(prompt), true) = (referee.prompt(), rng.one_in(4)) else { return };
            for message in damaged(&pb::Prompt::write(1, prompt), &mut rng) {
                count(message.read(&prompt.view.game).map(|read| Legal::of(&read.view)).is_ok());
            }
            let Input::Reply(reply, _) = input else { return };
            for message in damaged(&pb::Reply::write(1, 1, reply.clone()), &mut rng) {
                let reply = message.read();
                let mut state = referee.table().state().clone();
                let mut apply = |order| state.apply(order, &mut rng.0, &mut Vec::new());
                count(reply.order().is_some_and(|order| apply(order).is_ok()));
            }
        });
        let steps: Vec<_> = referee.take_steps().collect();
        let table = referee.table();
        for step in steps.iter().take(20) {
            for message in damaged(&pb::GameStart::write(1, &table.start(Seat(1))), &mut rng) {
                let mut chance = KeyedChance::new(key(seed));
                let set_up = |game| State::new(game, &mut chance, &mut Vec::new()).view(Seat(0));
                count(message.read().map(|start| start.game).map(set_up).is_ok());
            }
            for message in damaged(&pb::GameEnd::write(1, &table.end(Seat(1))), &mut rng) {
                count(message.read(&game).is_ok());
            }
            for message in damaged(&pb::Outcome::from(&table.result().unwrap()), &mut rng) {
                count(message.read().is_ok());
            }
            for message in damaged(&step.to_message::<pb::Step>(), &mut rng) {
                count(Ids(&game).step(message, Duration::ZERO).is_ok());
            }
        }
    }
    assert!(verdicts.iter().all(|&count| count > 2000), "{verdicts:?}");
}
