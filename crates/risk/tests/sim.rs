//! `sim`, through its public interface alone.

use std::cell::RefCell;
use std::sync::Arc;

use arbiter_risk::bot::{Bot, FaultKind, GameEnd, GameStart, Prompt, Reply};
use arbiter_risk::risk::{Game, Map, Mode, Order, Phase, RejectionCode, Rules, Seat, Setup};
use arbiter_risk::sim::{self, HouseBot, Simulation};

/// No phase accepts it.
const ILLEGAL: Order = Order::Defend(0);

fn classic(mode: Mode, fog: bool) -> Arc<Game> {
    let mut rules = Rules::new(mode);
    rules.fog = fog;
    rules.setup = Setup::Auto;
    Arc::new(Game::new(Map::classic(), rules, 3).unwrap())
}

fn raider(start: &GameStart) -> Box<dyn Bot> {
    HouseBot::Raider.new_bot(start)
}

fn at_round(round: u32, game: Arc<Game>) -> Simulation {
    let mut sim = Simulation::new(game, 1);
    assert_eq!(sim.play_until(raider, |sim| sim.state().round() == round), None);
    sim
}

#[test]
fn a_clone_has_the_same_dice_until_it_is_reseeded() {
    let midgame = at_round(3, classic(Mode::Domination, false));
    let unbroken = Simulation::new(classic(Mode::Domination, false), 1).play(raider);
    assert_eq!(midgame.clone().play(raider), unbroken);
    assert_eq!(midgame.state().round(), 3);

    let reseeded = |seed| {
        let mut copy = midgame.clone();
        copy.reseed(seed);
        assert_eq!(copy.prompt(), midgame.prompt());
        copy.play(raider)
    };
    assert_eq!(reseeded(2), reseeded(2));
    assert_ne!(reseeded(2), reseeded(3));
}

#[test]
fn applying_orders_gives_the_same_game_as_answering_with_them() {
    let mut answered = Simulation::new(classic(Mode::Mission, true), 1);
    let mut applied = answered.clone();
    let mut bot = raider(&answered.start(Seat(0)));
    while let Some(prompt) = answered.prompt() {
        assert_eq!(applied.prompt(), Some(prompt));
        assert_eq!(applied.end(Seat(0)), None);
        let reply = bot.decide(prompt);
        applied.apply(reply.order().unwrap().clone()).unwrap();
        answered.answer(reply);
    }
    assert_eq!(applied.result().unwrap(), answered.result().unwrap());
    assert_eq!(applied.end(Seat(0)).unwrap(), answered.end(Seat(0)).unwrap());
    assert!(applied.apply(Order::Done).is_err());
}

#[test]
fn an_illegal_order_is_free_to_apply_but_three_in_replies_forfeit() {
    let mut sim = at_round(2, classic(Mode::Domination, false));
    let before = sim.clone();
    for _ in 0..5 {
        assert_eq!(sim.apply(ILLEGAL).unwrap_err().code, RejectionCode::WrongPhase);
    }
    assert_eq!(sim.prompt(), before.prompt());
    assert_eq!(sim.state(), before.state());

    let seat = sim.prompt().unwrap().view.seat;
    for _ in 0..2 {
        sim.answer(ILLEGAL.into());
        assert!(sim.prompt().unwrap().rejection.is_some());
    }
    sim.answer(ILLEGAL.into());
    let fault = sim.play(raider).seats[seat.index()].fault.clone();
    assert_eq!(fault.unwrap().kind, FaultKind::Illegal);
}

#[test]
fn any_house_bot_plays_a_sample_on_from_any_decision() {
    let bots = ["random", "turtle", "raider", "strategist", "search:1"];
    let bots = bots.map(|name| name.parse::<HouseBot>().unwrap());
    let mut sim = Simulation::new(classic(Mode::Mission, true), 1);
    sim.ask_for_defence(Seat(1));
    let mut phases = Vec::new();
    let sample_each_new_phase = |sim: &Simulation| {
        let prompt = sim.prompt().unwrap();
        if sim.state().round() < 2 || phases.contains(&prompt.view.phase) {
            return false;
        }
        phases.push(prompt.view.phase);
        for (seed, bot) in (0..).zip(bots) {
            let mut sample = Simulation::sample(&prompt.view, seed).unwrap();
            assert_eq!(sample.prompt().unwrap().view, prompt.view);
            assert_eq!(sample.prompt().unwrap().legal, prompt.legal);
            let is_far_enough = |sample: &Simulation| {
                assert_eq!(sample.prompt().unwrap().rejection, None, "{bot}");
                sample.state().round() == prompt.view.round + 2
            };
            sample.play_until(|start| bot.new_bot(start), is_far_enough);
        }
        false
    };
    sim.play_until(|start| HouseBot::Strategist.new_bot(start), sample_each_new_phase);
    for phase in [Phase::Deploy, Phase::Attack, Phase::Defend, Phase::MoveIn, Phase::Fortify] {
        assert!(phases.contains(&Some(phase)), "{phase}");
    }
    assert!(Simulation::sample(&sim.state().view(Seat(0)), 0).is_none());
}

#[test]
fn every_bot_hears_the_end() {
    struct Listener<'a>(&'a RefCell<Vec<GameEnd>>);
    impl Bot for Listener<'_> {
        fn decide(&mut self, _: &Prompt) -> Reply {
            Reply::resign()
        }

        fn game_over(&mut self, end: &GameEnd) {
            self.0.borrow_mut().push(end.clone());
        }
    }
    let ends = RefCell::new(Vec::new());
    let mut sim = Simulation::new(classic(Mode::Domination, false), 1);
    sim.play(|_| Box::new(Listener(&ends)));
    let expected: Vec<_> = Seat::first(3).map(|seat| sim.end(seat).unwrap()).collect();
    assert_eq!(ends.into_inner(), expected);
}

#[test]
fn an_effort_out_of_range_counts_as_the_nearest() {
    let play = |effort| {
        let mut sim = at_round(2, classic(Mode::Domination, false));
        let search =
            |start: &GameStart| -> Box<dyn Bot> { HouseBot::Search(effort).new_bot(start) };
        sim.play_until(search, |sim| sim.state().round() == 4);
        sim.state().clone()
    };
    assert_eq!(play(0), play(1));
}

#[test]
fn a_bad_map_or_mission_file_is_an_error_that_names_the_cause() {
    let error = sim::generate_map(5, 1).unwrap_err();
    assert_eq!(error.to_string(), "a generated map has 6 to 4096 territories, not 5");
    let error = sim::read_map("absent.map").unwrap_err();
    assert_eq!(error.to_string(), "absent.map: there is no such file");

    let with_missions = |mode, seats| {
        let file = "data/missions.example.toml";
        sim::game_with_missions(Map::classic(), Rules::new(mode), seats, file)
    };
    assert!(with_missions(Mode::Mission, 4).is_ok());
    let error = with_missions(Mode::Mission, 7).unwrap_err();
    assert_eq!(error.to_string(), "a game has 2 to 6 seats, not 7");
    let error = with_missions(Mode::Domination, 4).unwrap_err();
    assert!(error.to_string().contains("domination has no missions"), "{error}");
}
