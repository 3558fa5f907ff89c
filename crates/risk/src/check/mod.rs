//! The cases of `arbiter check`. Each is a game that house bots play up to some moment, at which the
//! bot takes a seat over.

mod cases;

use std::sync::Arc;
use std::time::Duration;

use arbiter_referee::{Entrant, GameKey, Seat, Table as _, TimeControl};

use cases::is_phase;
pub use cases::{CASES, Case};

use crate::bot::{Bot, GameEnd, GameStart, Prompt, Reply};
use crate::house::HouseBot;
use crate::mapgen;
use crate::referee::{Choice, Table};
use crate::risk::{Event, Game, Map, Order, Phase, Rules, Status};

/// The games searched for a rare moment. Every case comes up long before the last.
const GAMES_SEARCHED: u32 = 2000;
/// The same under other rules than a case's own, in which it may never come up.
const GAMES_SEARCHED_UNDER_OTHER_RULES: u32 = 40;
/// Other rules may let a whole game go on for far longer than a case's own do.
const MAX_TURNS: u32 = 20;
/// Other seats may say anything.
const AWKWARD_MESSAGE: &str = "Two lines,\n\"quoted\", with \\ and {braces}: ¿tregua? 停战 🕊";

/// A game in which house bots play every seat but the bot's.
pub struct CaseGame {
    table: Table,
    house: Vec<Box<dyn Bot + Send>>,
    seat: Seat,
    turns_left: u32,
    /// By seat: what its house bot was told, which a bot that takes the seat has yet to be sent.
    history: Vec<Vec<Event>>,
    bot_defends: bool,
    has_begun: bool,
}

fn keys(count: u32, nth: u32) -> impl Iterator<Item = GameKey> {
    (0..count).map(move |number| GameKey::derive(&[0; 32], number, nth))
}

impl CaseGame {
    /// The `nth` game of a case, at the moment when the bot takes over.
    pub fn of(case: &Case, nth: u32, time_control: Option<TimeControl>) -> Self {
        let mut rules = Rules::new(case.mode);
        for (key, value) in case.options {
            rules.set(key, value).expect("a case has sound options");
        }
        let map = case
            .map_size
            .map_or_else(Map::classic, |size| Arc::new(mapgen::generate(size, [1; 32])));
        let game = Arc::new(Game::new(map, rules, case.seats).expect("a case has a sound game"));
        let found =
            keys(GAMES_SEARCHED, nth).find_map(|key| Self::search(case, &game, key, time_control));
        found.expect("every case comes up")
    }

    /// The same on the map, and with the rules and seats, of `game`, if the case comes up there.
    pub fn within(
        game: &Arc<Game>,
        case: &Case,
        nth: u32,
        time_control: Option<TimeControl>,
    ) -> Option<Self> {
        if !(case.suits)(game.rules()) {
            return None;
        }
        let mut keys = keys(GAMES_SEARCHED_UNDER_OTHER_RULES, nth);
        let found = keys.find_map(|key| Self::search(case, game, key, time_control))?;
        Some(Self { turns_left: case.turns.min(MAX_TURNS), ..found })
    }

    fn search(
        case: &Case,
        game: &Arc<Game>,
        key: GameKey,
        time_control: Option<TimeControl>,
    ) -> Option<Self> {
        let lineup = game
            .seats()
            .map(|seat| Entrant { chooses_defence: true, ..Entrant::new(format!("seat {seat}")) });
        let (table, _) = Table::new(game.clone(), key, lineup.collect(), time_control);
        // The random bot holds on to its cards and asks to move in, which the others never do.
        let kinds = if game.rules().talk {
            [HouseBot::Diplomat; 2]
        } else {
            [HouseBot::Raider, HouseBot::Random]
        };
        let kinds = kinds.into_iter().cycle();
        let house =
            game.seats().zip(kinds).map(|(seat, kind)| kind.new_bot(&table.start(seat))).collect();
        let history = vec![Vec::new(); game.seats().len()];
        let mut case_game = Self {
            table,
            house,
            seat: Seat(0),
            turns_left: case.turns,
            history,
            bot_defends: false,
            has_begun: false,
        };
        loop {
            case_game.table.ask_next();
            let prompt = case_game.table.prompt()?;
            let seat = prompt.view.seat;
            let is_the_moment = (case.from)(prompt);
            if !is_the_moment || case.after_rejection {
                case_game.history[seat.index()].extend_from_slice(&prompt.events);
            }
            if is_the_moment {
                case_game.seat = seat;
                if case.after_rejection {
                    let mut rejection = case_game.table.play_next(&Order::Done, &[]).err();
                    if let Some(rejection) = &mut rejection {
                        rejection.message += " (the check gave that order, not your bot)";
                    }
                    case_game.table.ask(seat, rejection);
                }
                return Some(case_game);
            }
            case_game.let_house_play();
        }
    }

    fn let_house_play(&mut self) {
        let Some(prompt) = self.table.prompt() else { return };
        let mut reply = self.house[prompt.view.seat.index()].decide(prompt);
        if !reply.talk.is_empty() {
            reply = reply.say(AWKWARD_MESSAGE);
        }
        let order = reply.order().cloned().unwrap_or_else(|| prompt.legal.plainest());
        self.table.play_next(&order, &reply.talk).expect("house bots give legal orders");
    }

    /// What the bot is told at the start.
    pub fn start(&self) -> GameStart {
        self.table.start(self.seat)
    }

    /// From now on the bot is asked for its defence dice.
    pub fn let_bot_defend(&mut self) {
        self.bot_defends = true;
    }

    /// The longest that its next reply may take.
    pub fn allowance(&self) -> Option<Duration> {
        self.table.scoresheet().allowance(self.seat)
    }

    /// The bot's next prompt, or `None` once the case is over.
    pub fn next_prompt(&mut self) -> Option<Prompt> {
        while self.table.state().status(self.seat) == Status::Playing {
            if self.table.prompt().is_none() {
                self.table.ask_next();
            }
            let prompt = self.table.prompt()?;
            let unsent = &mut self.history[self.seat.index()];
            if prompt.view.seat != self.seat {
                self.let_house_play();
            } else if self.has_begun && is_phase(prompt, Phase::Defend) && !self.bot_defends {
                unsent.extend_from_slice(&prompt.events);
                let most_dice = prompt.legal.plainest();
                self.table.play_next(&most_dice, &[]).ok()?;
            } else {
                let events = [&unsent[..], &prompt.events].concat();
                let is_own_turn = |event: &&Event| matches!(event, Event::TurnStarted { seat, .. } if *seat == self.seat);
                if self.has_begun {
                    let turns = events.iter().filter(is_own_turn).count() as u32;
                    self.turns_left = self.turns_left.saturating_sub(turns);
                }
                let mut prompt = prompt.clone();
                prompt.events = events;
                return (self.turns_left > 0).then_some(prompt);
            }
        }
        None
    }

    /// Carries the reply out, or says why that cannot be done.
    pub fn answer(&mut self, reply: Reply, elapsed: Duration) -> Result<(), String> {
        self.has_begun = true;
        self.history[self.seat.index()].clear();
        self.table.scoresheet_mut().charge(self.seat, elapsed);
        match reply.choice {
            Choice::Order(order) => {
                self.table.play_next(&order, &reply.talk).map_err(|rejection| rejection.message)
            }
            Choice::Malformed(rejection) => Err(rejection.message),
            Choice::Resign if reply.note.is_empty() => Err("it resigned".into()),
            Choice::Resign => Err(format!("it resigned: {}", reply.note)),
        }
    }

    /// What the bot is told at the end.
    pub fn end(&self) -> GameEnd {
        self.table.end(self.seat)
    }
}
