mod damage;
mod direct;
mod expected;
mod round_trips;
mod secrecy;
mod sizes;
mod talk;

use std::sync::Arc;
use std::time::Duration;

use prost::Message;

use super::{Encode, Ids, pb};
use crate::referee::tests::lineup;
use crate::referee::{Entrant, GameKey, Prompt, Referee, Reply, TimeControl};
use crate::risk::tests::scene::key;
use crate::risk::tests::variety::TestRng;
use crate::risk::{Game, Seat};

/// Something that happens to a referee.
#[derive(Clone, Debug)]
enum Input {
    Reply(Reply, Duration),
    Crash(u8),
}

impl Input {
    /// Mostly a legal order, with every kind of fault now and then.
    fn at(Prompt { view, legal, rejection, .. }: &Prompt, rng: &mut TestRng) -> Self {
        let reply: Reply = match rng.below(2000) {
            0..3 => return Self::Crash(rng.below(view.statuses.len()) as u8),
            3 => return Self::Reply(legal.plainest().into(), Duration::from_secs(9999)),
            4 => Reply::resign().with_note("enough"),
            5..200 => rng.illegal_order(view, legal).into(),
            200..250 if rejection.is_some() => rng.illegal_order(view, legal).into(),
            250..300 => Reply::from(legal.plainest()).with_note("so").with_metric("cost", 0.25),
            _ => rng.order(view, legal).into(),
        };
        let reply = if view.game.rules().talk {
            with_some_talk(reply, view.statuses.len(), rng)
        } else {
            reply
        };
        Self::Reply(reply, Duration::from_millis(rng.below(20).into()))
    }

    fn feed(self, referee: &mut Referee) {
        match self {
            Self::Reply(reply, elapsed) => referee.answer(reply, elapsed),
            Self::Crash(seat) => referee.crash(&[seat]),
        }
    }
}

/// Some of it is for seats that cannot hear it, or over a limit.
fn with_some_talk(reply: Reply, seats: usize, rng: &mut TestRng) -> Reply {
    let seat = Seat(rng.below(seats + 1) as u8);
    match rng.below(12) {
        0 => reply.say("é\n".repeat(rng.below(260) as usize)),
        1 => reply.say_to(seat, "for you"),
        2 | 3 => reply.offer_truce(seat, rng.below(12)),
        4..8 => reply.accept_truce(seat),
        _ => reply,
    }
}

fn some_lineup(game: &Game, rng: &mut TestRng) -> Vec<Entrant> {
    let vary =
        |entrant| Entrant { chooses_defence: rng.one_in(3), untimed: rng.one_in(4), ..entrant };
    lineup(game.seats().len()).into_iter().map(vary).collect()
}

fn start(game: &Arc<Game>, seed: u64, lineup: Vec<Entrant>) -> Referee {
    Referee::new(game.clone(), GameKey(key(seed)), lineup, TimeControl::parse("60+1").unwrap()).0
}

/// Plays the game of a seed, and shows `watch` each input before the referee gets it.
fn play(seed: u64, mut watch: impl FnMut(&Referee, &Input)) -> (Arc<Game>, Referee) {
    let mut rng = TestRng::new(seed);
    let game = rng.game(seed);
    let mut referee = start(&game, seed, some_lineup(&game, &mut rng));
    while let Some(prompt) = referee.prompt() {
        let input = Input::at(prompt, &mut rng);
        watch(&referee, &input);
        input.feed(&mut referee);
    }
    (game, referee)
}
