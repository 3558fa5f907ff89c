//! The largest prompts that the limits allow fit into one message.

use super::*;
use crate::risk::tests::scene::{deploy, draft, game_with, occupy, once, rules, set_reserve};
use crate::risk::{Attack, Map, MapError, Order, Phase};
use crate::wire::MAX_MESSAGE_BYTES;

/// Territories in a row. The first `one_way` borders lead only onward, so that each territory
/// before them needs a fortifying range of its own.
fn one_way_row(territories: u32, one_way: u32) -> Result<Map, MapError> {
    let back = (one_way + 1..territories).map(|id| (id, id - 1));
    let borders: Vec<_> = (1..territories).map(|id| (id - 1, id)).chain(back).collect();
    Map::new(draft(&vec![0; territories as usize], &borders))
}

/// Seat 0 is to deploy, and holds all but the last territory.
fn nearly_won(map: Map, armies: u32) -> Referee {
    let game = game_with(Arc::new(map), rules("setup=auto neutral=false"), 2, &[]);
    let mut referee = start(&game, 1, lineup(2));
    occupy(referee.state_mut(), armies);
    referee
}

fn send(referee: &mut Referee, order: impl Into<Order>) {
    referee.answer(order.into().into(), Duration::ZERO);
}

#[test]
fn a_full_mailbox_and_the_longest_legal_moves_fit_together() {
    for (territories, one_way) in [(4096, 200), (1000, 999)] {
        let mut referee = nearly_won(one_way_row(territories, one_way).unwrap(), 300_000);
        let front = territories - 2;
        let last = territories - 1;
        set_reserve(referee.state_mut(), 1);
        send(&mut referee, deploy(&[(0, 1)]));
        send(&mut referee, Order::Done);
        let fortifying = pb::Prompt::write(u32::MAX, referee.prompt().unwrap());
        assert_eq!(referee.prompt().unwrap().view.phase, Some(Phase::Fortify));
        assert!(fortifying.encoded_len() > 900_000);

        // Battles of nearly a thousand rolls are the most bytes for their weight in a mailbox.
        send(&mut referee, Order::Done);
        while referee.prompt().unwrap().view.seat == Seat(1) {
            let plainest = referee.prompt().unwrap().legal.plainest();
            send(&mut referee, plainest);
        }
        set_reserve(referee.state_mut(), 1);
        send(&mut referee, deploy(&[(0, 1)]));
        let mut fullest = 0;
        while referee.table().end(Seat(1)).events_skipped == 0 {
            fullest = pb::GameEnd::write(0, &referee.table().end(Seat(1))).encoded_len();
            (0..20).for_each(|_| {
                occupy(referee.state_mut(), 300_000);
                send(&mut referee, Attack { floor: Some(299_300), ..once(front, last) });
            });
        }
        assert!(fullest > 800_000);
        // The mailbox was last measured up to 20 battles before it was full.
        let total = fortifying.encoded_len() + fullest + 20 * 3100;
        assert!(total < MAX_MESSAGE_BYTES, "{total} bytes on {territories} territories");
    }
}

#[test]
fn a_map_whose_fortifying_moves_might_not_fit_is_refused() {
    for (territories, one_way) in [(4096, 4095), (1001, 201)] {
        let Err(error) = one_way_row(territories, one_way) else {
            panic!("{one_way} are accepted")
        };
        assert!(error.to_string().contains("at most 200 one-way borders"), "{error}");
    }
}
