//! The direct writer and reader agree with the generated code.

use std::collections::HashSet;
use std::mem::discriminant;

use super::*;
use crate::risk::Event;
use crate::wire::direct::read_usual_prompt;
use crate::wire::{
    EVENT_CODEC, ProtoWriter, game_id_of, read_prompt, read_request, read_usual_replies,
};

fn bytes_of(item: &impl Encode) -> Vec<u8> {
    let mut bytes = Vec::new();
    item.encode(&mut ProtoWriter(&mut bytes));
    bytes
}

#[track_caller]
fn assert_written_as<M>(item: &impl Encode, expected: M)
where
    M: Message + Default + PartialEq + std::fmt::Debug,
{
    // The first comparison says which field differs, and the second that the bytes are the same.
    assert_eq!(item.to_message::<M>(), expected);
    assert_eq!(bytes_of(item), expected.encode_to_vec());
}

#[test]
fn what_is_written_is_what_the_generated_code_would_write() {
    let mut kinds_of_event = HashSet::new();
    let mut kinds_of_order = HashSet::new();
    for seed in 0..100 {
        let game_id = seed as u32 * 1000;
        let (_, mut referee) = play(seed, |referee, input| {
            let prompt = referee.prompt().unwrap();
            assert_written_as(&(game_id, prompt), expected::prompt(game_id, prompt));
            kinds_of_event.extend(prompt.events.iter().map(discriminant));
            if let Input::Reply(reply, _) = input {
                let expected = expected::reply(game_id, u32::MAX, reply);
                assert_written_as(&(game_id, u32::MAX, reply), expected);
                kinds_of_order.extend(reply.order().map(discriminant));
            }
        });
        for step in referee.take_steps() {
            assert_written_as(&step, expected::step(&step));
        }
    }
    assert_eq!((kinds_of_event.len(), kinds_of_order.len()), (17, 9));
}

#[test]
fn a_seat_is_sent_the_same_bytes_if_its_events_are_encoded_as_they_happen() {
    for seed in 0..100 {
        let mut twin = None;
        let mut decisions = 0;
        let (game, referee) = play(seed, |referee, input| {
            let twin = twin.get_or_insert_with(|| referee.clone());
            let seats = referee.table().state().game().seats();
            // One by one, so that some have events of both forms.
            if let Some(seat) = seats.clone().nth(decisions / 3) {
                twin.table_mut().encode_events(seat, &EVENT_CODEC);
            }
            let [sent, due] = [&*twin, referee].map(|it| bytes_of(&(0, it.prompt().unwrap())));
            assert!(sent == due, "seed {seed}, decision {decisions}");
            if decisions % 50 == 0 {
                seats
                    .for_each(|seat| assert_eq!(twin.table().end(seat), referee.table().end(seat)));
            }
            input.clone().feed(twin);
            decisions += 1;
        });
        let twin = twin.unwrap();
        game.seats().for_each(|seat| assert_eq!(twin.table().end(seat), referee.table().end(seat)));
    }
}

#[test]
fn a_length_takes_as_many_bytes_as_it_needs() {
    for size in [0, 1, 124, 125, 126, 127, 128, 16_380, 16_381, 16_384, 1 << 21] {
        let start = pb::GameStart { key_hash: vec![7; size], ..Default::default() };
        let mut bytes = Vec::new();
        ProtoWriter(&mut bytes).nested(1, |writer| writer.generated(&start));
        let updates = pb::Updates { starts: vec![start], ..Default::default() };
        assert!(bytes == updates.encode_to_vec(), "{size}");
    }
}

#[test]
fn a_usual_prompt_is_read_directly_whatever_was_read_before() {
    let mut last = None;
    let mut direct = 0;
    for seed in 0..100 {
        play(seed, |referee, _| {
            let prompt = referee.prompt().unwrap();
            let bytes = bytes_of(&(seed as u32, prompt));
            let game = &prompt.view.game;
            let read = last.get_or_insert_with(|| Prompt::blank(game.clone(), Seat(0)));
            let is_rare = |event: &Event| {
                use Event::{Eliminated, Forfeited, MissionClaimed, MissionDrawn};
                matches!(
                    event,
                    Eliminated { .. } | MissionDrawn { .. } | MissionClaimed { .. } | Forfeited(_)
                )
            };
            let is_plain = prompt.rejection.is_none() && prompt.diplomacy.is_none();
            let is_usual = is_plain && !prompt.events.iter().any(is_rare);
            assert_eq!(read_usual_prompt(&bytes, game, read).is_some(), is_usual);
            direct += u32::from(is_usual);
            read_prompt(&bytes, game, read).unwrap();
            assert_eq!((game_id_of(&bytes), &*read), (Ok(seed as u32), prompt));
        });
    }
    assert!(direct > 5000, "{direct}");
}

#[test]
fn damaged_bytes_are_read_as_the_generated_code_reads_them() {
    let mut rng = TestRng::new(0);
    let mut verdicts = [0; 2];
    for seed in 0..100 {
        play(seed, |referee, _| {
            let prompt = referee.prompt().unwrap();
            let mut bytes = bytes_of(&(1, prompt));
            let game = &prompt.view.game;
            let at = rng.below(bytes.len()) as usize;
            match rng.below(4) {
                0 => bytes.truncate(at),
                1 => bytes[at] = rng.below(256) as u8,
                _ => bytes[at] ^= 1 << rng.below(8),
            }
            let mut read = prompt.clone();
            let read = read_prompt(&bytes, game, &mut read).ok().map(|()| read);
            let expected = pb::Prompt::decode(&bytes[..]).ok().and_then(|m| m.read(game).ok());
            assert_eq!(read, expected);
            verdicts[usize::from(read.is_some())] += 1;
        });
    }
    assert!(verdicts.iter().all(|&count| count > 2000), "{verdicts:?}");
}

#[test]
fn a_field_of_a_later_version_is_skipped() {
    play(1, |referee, _| {
        let prompt = referee.prompt().unwrap();
        let bytes = [&[0xf8, 0x06, 1], &bytes_of(&(9, prompt))[..]].concat();
        let mut read = Prompt::blank(prompt.view.game.clone(), Seat(0));
        read_prompt(&bytes, &prompt.view.game, &mut read).unwrap();
        assert_eq!((game_id_of(&bytes), &read), (Ok(9), prompt));
    });
}

fn request_of(replies: &[&Reply]) -> Vec<u8> {
    let replies = replies.iter().map(|reply| expected::reply(300, 7, reply)).collect();
    let kind = pb::play_request::Kind::Replies(pb::Replies { replies });
    pb::PlayRequest { kind: Some(kind) }.encode_to_vec()
}

fn read_directly(bytes: &[u8]) -> Option<Vec<(u32, u32, Reply)>> {
    read_usual_replies(bytes, |game_id, decision_id, order| (game_id, decision_id, order.into()))
}

#[test]
fn replies_are_read_directly_if_they_have_only_orders() {
    let mut kinds_of_order = HashSet::new();
    for seed in 0..100 {
        play(seed, |_, input| {
            let Input::Reply(reply, _) = input else { return };
            let Some(order) = reply.order() else { return };
            let bare = Reply::from(order.clone());
            let expected = vec![(300, 7, bare.clone()); 2];
            let read = read_directly(&request_of(&[&bare, reply]));
            assert_eq!(read, (*reply == bare).then_some(expected));
            kinds_of_order.extend(read.map(|_| discriminant(order)));
        });
    }
    assert_eq!(kinds_of_order.len(), 9);
}

#[test]
fn damaged_replies_are_read_as_the_generated_code_reads_them_or_left_to_it() {
    let mut rng = TestRng::new(0);
    let mut verdicts = [0; 2];
    for seed in 0..100 {
        play(seed, |_, input| {
            let Input::Reply(reply, _) = input else { return };
            let mut bytes = request_of(&[reply, reply]);
            let at = rng.below(bytes.len()) as usize;
            bytes[at] ^= 1 << rng.below(8);
            let read = read_directly(&bytes);
            verdicts[usize::from(read.is_some())] += 1;
            let Some(read) = read else { return };
            let Some(pb::play_request::Kind::Replies(list)) = read_request(&bytes).unwrap().kind
            else {
                panic!("{bytes:?} are no replies")
            };
            let expected =
                list.replies.into_iter().map(|it| (it.game_id, it.decision_id, it.read()));
            assert_eq!(read, Vec::from_iter(expected));
        });
    }
    assert!(verdicts.iter().all(|&count| count > 2000), "{verdicts:?}");
}

#[test]
fn too_many_replies_are_left_to_the_generated_code() {
    let done = Reply::from(crate::risk::Order::Done);
    assert!(read_directly(&request_of(&[&done; 16_384])).is_some());
    assert!(read_directly(&request_of(&[&done; 16_385])).is_none());
}
