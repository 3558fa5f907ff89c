//! `house:diplomat`.

use super::harness::{classic, game_on, generated, key, play};
use crate::bot::{Bot, Prompt, Reply};
use crate::house::HouseBot::{self, Diplomat, Strategist};
use crate::referee::TruceCounts;
use crate::risk::{Mode, Seat};
use crate::sim::Simulation;

const TALK: [(&str, &str); 1] = [("talk", "true")];

/// Two of `bot` against two strategists, in every order of seats: their share of the wins, and all their truces.
fn two_against_two(
    bot: HouseBot,
    mode: Mode,
    options: &[(&str, &str)],
    games: u64,
) -> (f64, TruceCounts) {
    let game = classic(mode, 4, options);
    let mut wins = 0;
    let mut all = TruceCounts::default();
    for seed in 0..games {
        let seats = [[0, 1], [0, 2], [0, 3], [1, 2], [1, 3], [2, 3]][seed as usize % 6];
        let kind = |seat: Seat| if seats.contains(&seat.index()) { bot } else { Strategist };
        let result = Simulation::with_key(game.clone(), key(seed))
            .play(|start| kind(start.seat).new_bot(start));
        for seat in seats.map(|seat| &result.seats[seat]) {
            wins += u32::from(seat.has_won());
            all.offered += seat.truces.offered;
            all.made += seat.truces.made;
            all.broken += seat.truces.broken;
            all.suffered += seat.truces.suffered;
        }
    }
    (f64::from(wins) / games as f64, all)
}

#[test]
fn with_no_talk_or_nobody_who_answers_it_plays_as_the_strategist() {
    for (options, bots) in
        [(&[][..], [Diplomat; 4]), (&TALK, [Strategist, Diplomat, Strategist, Strategist])]
    {
        let game = classic(Mode::Domination, 4, options);
        (0..5).for_each(|seed| {
            assert_eq!(play(&game, &bots, seed), play(&game, &[Strategist; 4], seed))
        });
    }
}

#[test]
fn two_make_truces_keep_most_and_gain_by_them() {
    let (wins, truces) = two_against_two(Diplomat, Mode::Domination, &TALK, 600);
    assert!(wins > 0.54, "{wins}");
    assert!(
        truces.made > 600 && truces.broken > 0 && truces.kept() > 4 * truces.broken,
        "{truces:?}"
    );
}

#[test]
fn its_orders_and_its_talk_are_accepted_under_any_rules() {
    for seed in 0..60 {
        let mode = [Mode::Domination, Mode::Mission][seed as usize % 2];
        let fog = if seed % 3 == 0 { "true" } else { "false" };
        let game = game_on(
            generated(20 + seed as usize, seed),
            mode,
            2 + seed as usize % 5,
            &[TALK[0], ("fog", fog)],
        );
        let watch = |sim: &Simulation| {
            let prompt = sim.prompt().unwrap();
            assert_eq!(
                (&prompt.rejection, &prompt.diplomacy.as_ref().unwrap().dropped[..]),
                (&None, &[][..]),
                "seed {seed}"
            );
            false
        };
        Simulation::with_key(game, key(seed)).play_until(|start| Diplomat.new_bot(start), watch);
    }
}

/// Offers everyone a truce in each turn, accepts every offer, and keeps none.
struct Traitor(Box<dyn Bot + Send>);

impl Bot for Traitor {
    fn decide(&mut self, prompt: &Prompt) -> Reply {
        let seats = prompt.view.game.seats();
        seats.fold(self.0.decide(prompt), |reply, seat| {
            reply.offer_truce(seat, 5).accept_truce(seat)
        })
    }
}

#[test]
fn it_neither_accepts_nor_makes_an_offer_once_a_seat_has_broken_a_truce() {
    let game = classic(Mode::Domination, 4, &TALK);
    let mut refusals = 0;
    for seed in 0..20 {
        let mut sim = Simulation::with_key(game.clone(), key(seed));
        let mut bots: Vec<Box<dyn Bot>> =
            vec![Box::new(Traitor(Strategist.new_bot(&sim.start(Seat(0)))))];
        bots.extend(
            game.seats().skip(1).map(|seat| Diplomat.new_bot(&sim.start(seat)) as Box<dyn Bot>),
        );
        while let Some(prompt) = sim.prompt() {
            let reply = bots[prompt.view.seat.index()].decide(prompt);
            let betrayals = &prompt.diplomacy.as_ref().unwrap().betrayals;
            if prompt.view.seat != Seat(0) && betrayals.iter().any(|it| it.seat == Seat(0)) {
                let sent = crate::wire::pb::Reply::of_talk(&reply.talk);
                assert!(
                    !sent.accept_truce.contains(&0)
                        && sent.offer_truce.iter().all(|it| it.to != Some(0))
                );
                refusals += 1;
            }
            sim.answer(reply);
        }
    }
    assert!(refusals > 100, "{refusals}");
}

#[test]
#[ignore = "a measurement for docs/performance.md"]
fn measure_the_diplomat() {
    for mode in [Mode::Domination, Mode::Mission] {
        for options in [&TALK[..], &[]] {
            println!("{mode} {options:?}: {:.3?}", two_against_two(Diplomat, mode, options, 6000));
        }
    }
}
