//! Change what a seat may not know, and every byte sent to it stays the same.

use std::collections::HashMap;

use super::*;
use crate::referee::{Action, Step, Talk};
use crate::risk::tests::disguise::Disguise;
use crate::risk::tests::scene::classic;
use crate::risk::{Order, State};

/// The open prompt if it is the viewer's, and the end that it would get now.
pub(super) fn bytes_for(viewer: Seat, referee: &Referee) -> (Option<Vec<u8>>, Vec<u8>) {
    let prompt = referee.prompt().filter(|prompt| prompt.view.seat == viewer);
    let end = pb::GameEnd::write(0, &referee.table().end(viewer));
    (prompt.map(|prompt| pb::Prompt::write(0, prompt).encode_to_vec()), end.encode_to_vec())
}

/// How often the twin differed from the real game when each kind of message was compared.
#[derive(Debug, Default)]
struct Coverage {
    prompts: u32,
    rejections: u32,
    ends: u32,
    hands: u32,
    missions: u32,
    boards: u32,
}

impl Coverage {
    fn note(&mut self, viewer: Seat, real: &Referee, twin: &State) {
        let state = real.table().state();
        if state == twin {
            return;
        }
        self.ends += u32::from(state.outcome().is_some());
        let Some(prompt) = real.prompt().filter(|prompt| prompt.view.seat == viewer) else {
            return;
        };
        let missions =
            |state: &State, seat| state.missions(seat).map(|m| m.mission).collect::<Vec<_>>();
        let mut seats = state.game().seats();
        self.prompts += 1;
        self.rejections += u32::from(prompt.rejection.is_some());
        self.hands += u32::from(seats.clone().any(|seat| state.hand(seat) != twin.hand(seat)));
        self.missions += u32::from(seats.any(|seat| missions(state, seat) != missions(twin, seat)));
        self.boards += u32::from(state.board() != twin.board());
    }
}

/// Two referees get the same orders. Before each, the twin's secrets are drawn anew, and the
/// other seats there use other time and notes, and make other mistakes.
fn play_twins(seed: u64, coverage: &mut Coverage) {
    let mut rng = TestRng::new(seed);
    let game = rng.game(seed);
    let viewer = Seat(rng.below(game.seats().len()) as u8);
    let entrants = some_lineup(&game, &mut rng);
    let [mut real, mut twin] = [(); 2].map(|()| start(&game, seed, entrants.clone()));

    while let Some(prompt) = real.prompt().cloned() {
        let input = Input::at(&prompt, &mut rng);
        let before = real.table().state().clone();
        input.clone().feed(&mut real);
        let steps: Vec<_> = real.take_steps().collect();
        let events: Vec<_> = steps.iter().flat_map(|step| step.events.clone()).collect();
        let actions = steps.iter().map(|step| &step.action);
        let disguise = Disguise {
            viewer,
            before: &before,
            after: real.table().state(),
            order: actions.clone().find_map(Action::order),
            events: &events,
            keeps_movers_hand: actions
                .clone()
                .any(|a| matches!(a, Action::Fallback(Order::Trade { .. }))),
        };
        *twin.state_mut() = disguise.make(&mut rng);

        match input {
            Input::Reply(..) if prompt.view.seat != viewer => match steps.first() {
                // What another seat got wrong never happened in the twin.
                None => continue,
                Some(step) => repeat_otherwise(step, &mut twin, &mut rng),
            },
            input => input.feed(&mut twin),
        }
        coverage.note(viewer, &real, twin.table().state());
        let is_due = real.prompt().is_none_or(|prompt| prompt.view.seat == viewer);
        if is_due || twin.table().state().deciding() == Some(viewer) || rng.one_in(8) {
            let is_same = bytes_for(viewer, &real) == bytes_for(viewer, &twin);
            assert!(is_same, "seed {seed}, decision {}", before.decisions());
        }
    }
}

/// Has the twin's seat take the same step, with all that is its own business changed.
fn repeat_otherwise(Step { action, events, .. }: &Step, twin: &mut Referee, rng: &mut TestRng) {
    let mistakes = match action {
        Action::Order(_) => rng.among(&[0, 0, 0, 1, 2]),
        Action::Fallback(_) => 3,
        Action::Forfeit(seats) => return twin.crash(&[seats[0].0]),
    };
    for _ in 0..mistakes {
        twin.answer(Order::Defend(0).into(), Duration::from_millis(3));
    }
    if let Action::Order(order) = action {
        let reply = Reply::from(order.clone()).with_note("hidden").with_metric("tokens", 5.0);
        let reply = Talk::of_events(events).into_iter().fold(reply, Reply::with_talk);
        twin.answer(reply, Duration::from_millis(1));
    }
}

#[test]
fn prompts_rejections_and_ends_do_not_depend_on_what_a_seat_may_not_know() {
    let mut coverage = Coverage::default();
    (0..900).for_each(|seed| play_twins(seed, &mut coverage));
    let Coverage { prompts, rejections, ends, hands, missions, boards } = coverage;
    let often = [prompts, rejections, hands, missions, boards].iter().all(|&count| count > 2000);
    assert!(often && ends > 500, "{coverage:?}");
}

#[test]
fn a_start_and_a_first_prompt_do_not_depend_on_the_key_or_on_who_plays() {
    for (mode, keys) in [("domination", 20), ("secret-mission", 200), ("mission", 1500)] {
        let game = classic(mode, 3);
        let mut by_own_missions = HashMap::new();
        let mut rng = TestRng::new(0);
        for seed in 0..keys {
            let mut entrants = some_lineup(&game, &mut rng);
            entrants.iter_mut().for_each(|entrant| entrant.name = format!("bot {seed}"));
            entrants[0].untimed = false;
            let referee = start(&game, seed, entrants);

            // The hash and the seat's seed are one-way values of the key.
            let start = pb::GameStart::write(0, &referee.table().start(Seat(0)));
            let start = pb::GameStart { key_hash: Vec::new(), seed: 0, ..start }.encode_to_vec();
            let bytes = (start, bytes_for(Seat(0), &referee));
            let own: Vec<_> =
                referee.table().state().missions(Seat(0)).map(|m| m.mission).collect();
            assert!(*by_own_missions.entry(own).or_insert(bytes.clone()) == bytes, "{mode} {seed}");
        }
        assert!(by_own_missions.len() < keys as usize * 9 / 10);
    }
}
