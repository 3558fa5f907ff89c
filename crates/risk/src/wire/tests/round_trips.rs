//! Every message of real games comes through its bytes unchanged.

use std::collections::HashSet;
use std::mem::discriminant;

use super::*;
use crate::risk::tests::scene::rules;
use crate::risk::{Map, Owner};

fn sent<M: Message + Default>(message: M) -> M {
    M::decode(&message.encode_to_vec()[..]).unwrap()
}

#[test]
fn starts_prompts_replies_and_ends() {
    for seed in 0..150 {
        let (game, referee) = play(seed, |referee, input| {
            let prompt = referee.prompt().unwrap();
            let game = &prompt.view.game;
            let seat = prompt.view.seat;
            assert_eq!(sent(pb::Prompt::write(7, prompt)).read(game).as_ref(), Ok(prompt));
            if let Input::Reply(reply, _) = input {
                let message = sent(pb::Reply::write(7, prompt.decision_id, reply.clone()));
                assert_eq!((message.game_id, message.decision_id), (7, prompt.decision_id));
                assert_eq!(message.read(), *reply);
            }
            if prompt.decision_id == 5 {
                let abandoned = referee.table().end(seat);
                assert_eq!(sent(pb::GameEnd::write(7, &abandoned)).read(game), Ok(abandoned));
            }
        });
        for seat in game.seats() {
            let start = referee.table().start(seat);
            let end = referee.table().end(seat);
            assert_eq!(sent(pb::GameStart::write(7, &start)).read(), Ok(start));
            assert_eq!(sent(pb::GameEnd::write(7, &end)).read(&game), Ok(end));
        }
    }
}

#[test]
fn steps_results_and_remarks() {
    let mut events = HashSet::new();
    let mut actions = HashSet::new();
    let mut faults = HashSet::new();
    for seed in 150..300 {
        let (game, mut referee) = play(seed, |_, _| {});
        for step in referee.take_steps() {
            events.extend(step.events.iter().map(discriminant));
            actions.insert(discriminant(&step.action));
            assert_eq!(
                Ids(&game).step(sent(step.to_message::<pb::Step>()), step.charged),
                Ok(step)
            );
        }
        let result = referee.table().result().unwrap();
        faults.extend(result.seats.iter().filter_map(|seat| Some(seat.fault.as_ref()?.kind)));
        assert_eq!(sent(pb::Outcome::from(&result)).read(), Ok(result));
        for remark in referee.into_remarks().concat() {
            assert_eq!(sent(pb::Remark::from(&remark)).read(), Ok(remark));
        }
    }
    // Missions are drawn before the first step, so that kind of event comes only in prompts.
    assert_eq!((events.len(), actions.len(), faults.len()), (16, 3, 4));
}

#[test]
fn the_usual_games() {
    for mode in ["domination", "mission", "secret-mission"] {
        let game = Game::new(Map::classic(), rules(mode), 4).unwrap();
        assert_eq!(sent(pb::risk::Game::from(&game)).read(), Ok(game));
    }
}

#[test]
fn owners_are_coded_as_the_protocol_says() {
    let owners = [Owner::Seat(Seat(5)), Owner::Nobody, Owner::Neutral, Owner::Unknown];
    assert_eq!(owners.map(crate::wire::owner_code), [5, -1, -2, -3]);
}
