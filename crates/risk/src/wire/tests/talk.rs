//! What two seats say or agree in private changes no byte that is sent to anyone else.

use super::secrecy::bytes_for;
use super::*;
use crate::risk::tests::scene::classic;
use crate::risk::{Event, Order};
use crate::wire::write_events;

/// What a live spectator gets of the steps since the last call.
fn public_bytes(referee: &mut Referee) -> Vec<Vec<u8>> {
    let encode = |events: Vec<Event>| {
        let public: Vec<Event> = events.into_iter().filter_map(Event::in_public).collect();
        write_events(&public).iter().flat_map(Message::encode_to_vec).collect()
    };
    referee.take_steps().map(|step| encode(step.events)).collect()
}

/// In one of two games with the same orders, seats 0 and 1 also talk to each other all that they may
/// and more. Both games have the same public talk. Returns how many truces the two made.
fn play_twins(seed: u64, options: &str) -> u32 {
    let mut rng = TestRng::new(seed);
    let game = classic(options, 4);
    let entrants = some_lineup(&game, &mut rng);
    let [mut talking, mut silent] = [(); 2].map(|()| start(&game, seed, entrants.clone()));
    while let Some(Prompt { view, legal, diplomacy, .. }) = talking.prompt().cloned() {
        let partner = [Seat(1), Seat(0)].get(view.seat.index()).copied();
        let order = match rng.order(&view, &legal) {
            // A broken truce would be public.
            Order::Attack(attack)
                if view.board.owner(attack.target).seat() == partner && partner.is_some() =>
            {
                Order::Done
            }
            order => order,
        };
        let public = match diplomacy.unwrap().messages_left {
            10 => Reply::from(order).say("to all"),
            _ => order.into(),
        };
        let private = partner.map_or(public.clone(), |partner| {
            let reply = public.clone().say_to(partner, "x".repeat(rng.below(520) as usize));
            reply.accept_truce(partner).offer_truce(partner, rng.below(4))
        });
        talking.answer(private, Duration::from_millis(2));
        silent.answer(public, Duration::from_millis(2));
        if rng.one_in(600) {
            let seat = rng.below(4) as u8;
            talking.crash(&[seat]);
            silent.crash(&[seat]);
        }
        for third in [Seat(2), Seat(3)] {
            assert!(bytes_for(third, &talking) == bytes_for(third, &silent), "seed {seed}");
        }
        assert!(public_bytes(&mut talking) == public_bytes(&mut silent), "seed {seed}");
    }
    talking.table().result().unwrap().seats[0].truces.made
}

#[test]
fn private_talk_changes_nothing_for_a_third_seat_or_a_spectator() {
    for fog in [false, true] {
        let options = format!("domination talk=true fog={fog} round_limit=12");
        let truces: u32 = (0..25).map(|seed| play_twins(seed, &options)).sum();
        assert!(truces > 200, "{truces}");
    }
}
