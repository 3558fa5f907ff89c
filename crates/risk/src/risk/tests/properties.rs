//! What holds at every moment of thousands of games, of every mode, seat count and option.

use std::collections::{BTreeSet, HashSet};

use super::disguise::in_sight;
use super::ledger::Ledger;
use super::probe::{every_offer, is_offered};
use super::scene::{ScriptedDice, key};
use super::variety::TestRng;
use crate::risk::*;

/// Names the game in which a test fails.
struct Seed(u64);

impl Drop for Seed {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("in the game of seed {}", self.0);
        }
    }
}

/// Plays to the end, and calls `check` after the set-up and after each order and forfeit.
fn play(seed: u64, mut check: impl FnMut(&State, &[Record], &Ledger, &mut TestRng)) -> State {
    let _seed = Seed(seed);
    let mut rng = TestRng::new(seed);
    let game = rng.game(seed);
    let mut chance = KeyedChance::new(key(seed));
    let mut log = Vec::new();
    let mut state = State::new(game.clone(), &mut chance, &mut log);
    game.seats().filter(|_| rng.one_in(3)).for_each(|seat| state.ask_for_defence(seat));
    let mut ledger = Ledger::new(game.clone());
    let has_forfeits = rng.one_in(3);
    loop {
        log.iter().for_each(|record| ledger.enter(record.event()));
        check(&state, &log, &ledger, &mut rng);
        log.clear();
        let Some(seat) = state.deciding() else { return state };
        assert!(state.decisions() < game.rules().decision_limit, "the game does not end");
        if has_forfeits && rng.one_in(80) {
            let seats: Vec<Seat> = game.seats().filter(|_| rng.one_in(3)).collect();
            state.forfeit(&seats, &mut log);
            continue;
        }
        let view = state.view(seat);
        let legal = Legal::of(&view);
        let plays = state.status(seat) == Status::Playing;
        let order = if plays { rng.order(&view, &legal) } else { legal.plainest() };
        state.apply(&order, &mut chance, &mut log).unwrap();
    }
}

#[test]
fn every_game_ends_with_every_army_and_card_accounted_for() {
    let mut endings = HashSet::new();
    let mut phases = HashSet::new();
    let mut mid_turn_trades = 0;
    for seed in 0..3000 {
        let state = play(seed, |state, _, ledger, _| {
            ledger.assert_agrees_with(state);
            phases.extend(state.phase());
            mid_turn_trades +=
                u32::from(state.so_far.deployed && state.phase() == Some(Phase::Deploy));
        });
        assert_sound_outcome(&state);
        endings.insert((
            state.game.rules().mode,
            state.seats.len(),
            state.outcome().unwrap().ending,
        ));
    }
    // Every ending of every mode at every seat count: Global Domination has no missions.
    assert_eq!(endings.len(), (3 + 4 + 4) * 5);
    assert!(phases.len() == 8 && mid_turn_trades > 100);
}

fn assert_sound_outcome(state: &State) {
    let Outcome { ending, places } = state.outcome().unwrap();
    for &place in places {
        assert_eq!(place as usize, 1 + places.iter().filter(|&&other| other < place).count());
    }
    let with = |status| state.game.seats().filter(move |&seat| state.status(seat) == status);
    let worst_playing = with(Status::Playing).map(|seat| places[seat.index()]).max();
    let mut out = with(Status::Eliminated).chain(with(Status::Forfeited));
    assert!(out.all(|seat| Some(places[seat.index()]) > worst_playing));

    let playing = with(Status::Playing).count();
    let forfeited = with(Status::Forfeited).count();
    let rules = state.game.rules();
    assert!(match ending {
        Ending::Conquest => (playing, forfeited) == (1, 0),
        Ending::Forfeit => playing < 2 && forfeited > 0,
        Ending::Missions => {
            let claims = state.claimed.iter().filter(|(seat, _)| *seat == state.turn).count();
            let needed = if rules.mode == Mode::Mission { 4 } else { 1 };
            claims == needed && places[state.turn.index()] == 1
        }
        Ending::Adjudicated => {
            let at_limit =
                state.round == rules.round_limit || state.decisions() == rules.decision_limit;
            playing > 1 && at_limit
        }
        _ => false,
    });
}

#[test]
fn whatever_the_legal_moves_offer_is_accepted() {
    let mut chance = KeyedChance::new(key(0));
    for seed in 3000..4000 {
        play(seed, |state, _, ledger, rng| {
            let Some(seat) = state.deciding().filter(|_| rng.one_in(6)) else { return };
            let view = state.view(seat);
            let legal = Legal::of(&view);
            let offers = every_offer(&view, &legal);
            assert!(offers.contains(&legal.plainest()));
            for order in &offers {
                state.clone().apply(order, &mut chance, &mut Vec::new()).unwrap();
            }
            if state.phase() == Some(Phase::Fortify) {
                for source in view.mine().filter(|&id| view.board.armies(id) > 1) {
                    let ranges = legal.fortifies.iter().filter(|r| r.sources.contains(&source));
                    let targets = ranges.flat_map(|range| range.targets.clone()).chain([source]);
                    assert_eq!(targets.collect::<BTreeSet<_>>(), ledger.reach(source));
                }
            }
        });
    }
}

#[test]
fn anything_else_is_rejected_with_a_reason_and_changes_nothing() {
    let mut codes = HashSet::new();
    let mut chance = KeyedChance::new(key(0));
    for seed in 4000..5000 {
        play(seed, |state, _, _, rng| {
            let view = state.view(state.deciding().unwrap_or_default());
            let legal = Legal::of(&view);
            let mut copy = state.clone();
            let mut log = Vec::new();
            let mut no_dice = ScriptedDice::default();
            for _ in 0..3 {
                let order = rng.probe(&view, &legal);
                if is_offered(&view, &legal, &order) {
                    state.clone().apply(&order, &mut chance, &mut Vec::new()).unwrap();
                } else {
                    let Err(rejection) = copy.apply(&order, &mut no_dice, &mut log) else {
                        panic!("{order:?} is accepted, but is not in {legal:?}");
                    };
                    assert!(rejection.message.len() > 10);
                    codes.insert(rejection.code);
                }
            }
            assert!(copy == *state && log.is_empty() && no_dice.deck_swaps == 0);
        });
    }
    // All but `Malformed`, which is for what is no order at all.
    assert_eq!(codes.len(), 10);
}

#[test]
fn a_seat_sees_all_that_is_in_its_sight_and_nothing_else() {
    for seed in 5000..5600 {
        let mut before: Option<Vec<Vec<bool>>> = None;
        play(seed, |state, log, _, _| {
            let sights: Vec<_> = state.game.seats().map(|seat| in_sight(state, seat)).collect();
            for (seat, now) in state.game.seats().zip(&sights) {
                let view = state.view(seat);
                for id in state.game.map().territory_ids() {
                    let truth = (state.board.owner(id), state.board.armies(id));
                    let expected = if now[id.index()] { truth } else { (Owner::Unknown, 0) };
                    assert_eq!((view.board.owner(id), view.board.armies(id)), expected);
                }
                let Some(earlier) = before.as_ref().map(|all| &all[seat.index()]) else { continue };
                for record in log {
                    // Only a move into a conquered territory comes after the change of hands.
                    let sight =
                        if matches!(record.event(), Event::MovedIn(_)) { now } else { earlier };
                    let expected = allowed(record.event(), seat, sight, state.game.rules().fog);
                    assert_eq!(record.seen_by(seat), expected);
                }
            }
            before = Some(sights);
        });
    }
}

/// What the rules let `viewer` know of an event.
fn allowed(event: &Event, viewer: Seat, sight: &[bool], fog: bool) -> Option<Event> {
    let hide = |end: &mut Option<TerritoryId>| *end = end.filter(|id| sight[id.index()]);
    let mut event = event.clone();
    match &mut event {
        Event::TurnStarted { seat, income, .. } if fog && *seat != viewer => *income = None,
        Event::CardDrawn { seat, card } if *seat != viewer => *card = None,
        Event::Eliminated { seat, by, cards, .. } if ![*seat, *by].contains(&viewer) => {
            cards.clear()
        }
        Event::Placed { territory, .. } | Event::Conquered { territory, .. } => {
            sight[territory.index()].then_some(())?;
        }
        Event::MovedIn(Move { source, target, .. })
        | Event::Fortified(Move { source, target, .. }) => {
            hide(source);
            hide(target);
            source.or(*target)?;
        }
        Event::Battle(battle) => {
            hide(&mut battle.source);
            hide(&mut battle.target);
            match (battle.source, battle.target) {
                (None, None) => return None,
                (None, _) => (battle.attacker, battle.attacker_lost) = (Owner::Unknown, 0),
                (_, None) => (battle.defender, battle.defender_lost) = (Owner::Unknown, 0),
                _ => return Some(event),
            }
            battle.rolls.clear();
        }
        _ => {}
    }
    Some(event)
}
