//! The cases of the check, each a moment in a real game.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};

use crate::client::{Bot, GameEnd, GameStart, Prompt, Reply, TimeControl};
use crate::house::Kind;
use crate::mapgen;
use crate::referee::{Choice, Entrant, GameKey, Table};
use crate::risk::{Event, Game, Map, Mode, Order, Phase, Picture, Rules, Seat, Status};

/// The games searched for a rare moment. Every case comes up long before the last.
const GAMES_SEARCHED: u32 = 2000;

pub(super) struct Case {
    pub name: &'static str,
    mode: Mode,
    seats: usize,
    options: &'static [(&'static str, &'static str)],
    /// The territories of a generated map, or `None` for the classic one.
    map_size: Option<usize>,
    /// The bot takes the seat of the first prompt that this accepts.
    from: fn(&Prompt) -> bool,
    /// It plays until this many more of its turns have begun, or the game is over.
    turns: u32,
    /// Whether its first prompt follows an illegal order.
    after_rejection: bool,
}

const fn moment(name: &'static str, from: fn(&Prompt) -> bool) -> Case {
    Case {
        name,
        mode: Mode::Domination,
        seats: 4,
        options: &[],
        map_size: None,
        from,
        turns: 1,
        after_rejection: false,
    }
}

/// From the first prompt of the last seat.
const fn opening(name: &'static str, seats: usize) -> Case {
    let from = |prompt: &Prompt| {
        prompt.view.game.seats().last() == Some(prompt.view.seat) && !is(prompt, Phase::Defend)
    };
    Case { seats, turns: 4, ..moment(name, from) }
}

fn is(prompt: &Prompt, phase: Phase) -> bool {
    prompt.view.phase == Some(phase)
}

fn must_trade(prompt: &Prompt) -> bool {
    is(prompt, Phase::Deploy) && prompt.legal.deploy_armies == 0
}

fn cannot_attack(Prompt { view, .. }: &Prompt) -> bool {
    view.mine().all(|id| view.board.armies(id) == 1 || view.targets_from(id).next().is_none())
}

pub(super) const CASES: [Case; 25] = [
    Case { turns: 1, ..opening("picking territories and placing armies", 4) },
    Case {
        options: &[("setup", "deal")],
        turns: 1,
        ..opening("placing all armies after a deal", 4)
    },
    moment("deploying", |p| is(p, Phase::Deploy)),
    moment("a set that may be traded", |p| !p.legal.trades.is_empty() && !must_trade(p)),
    moment("a forced trade", |p| must_trade(p) && !p.view.so_far.deployed),
    moment("a trade after an elimination", |p| must_trade(p) && p.view.so_far.deployed),
    moment("a wild card", |p| {
        must_trade(p) && p.view.hand.iter().any(|&card| p.view.map()[card].picture == Picture::Wild)
    }),
    moment("attacking", |p| is(p, Phase::Attack) && p.view.round > 2),
    moment("moving in", |p| is(p, Phase::MoveIn)),
    moment("choosing defence dice", |p| is(p, Phase::Defend)),
    moment("no legal attack", |p| is(p, Phase::Fortify) && cannot_attack(p)),
    Case {
        options: &[("fortify", "adjacent")],
        ..moment("fortifying over one border", |p| is(p, Phase::Fortify))
    },
    moment("a last territory", |p| is(p, Phase::Deploy) && p.view.mine().count() == 1),
    Case {
        after_rejection: true,
        ..moment("a prompt after a rejection", |p| is(p, Phase::Deploy))
    },
    Case { mode: Mode::Mission, ..moment("a mission to claim", |p| !p.legal.claims.is_empty()) },
    Case {
        mode: Mode::Mission,
        ..moment("a turn's end with nothing to claim", |p| {
            is(p, Phase::Claim) && p.legal.claims.is_empty()
        })
    },
    opening("two seats and a neutral", 2),
    opening("six seats", 6),
    Case {
        mode: Mode::Mission,
        map_size: Some(90),
        options: &[("setup", "auto")],
        ..opening("a larger map", 5)
    },
    Case { map_size: Some(9), ..opening("a tiny map", 3) },
    Case { options: &[("fog", "true"), ("setup", "auto")], ..opening("fog", 4) },
    Case {
        mode: Mode::SecretMission,
        options: &[("setup", "auto")],
        ..opening("a secret mission", 4)
    },
    Case {
        options: &[("round_limit", "20")],
        turns: u32::MAX,
        ..opening("a whole game of Global Domination", 3)
    },
    Case {
        mode: Mode::Mission,
        options: &[("round_limit", "20")],
        turns: u32::MAX,
        ..opening("a whole game of Mission Risk", 3)
    },
    Case { options: &[("setup", "auto")], ..opening("several games, at once if it offers", 4) },
];

/// A game in which house bots play every seat but the bot's.
pub(super) struct Scene {
    table: Table,
    house: Vec<Box<dyn Bot + Send>>,
    seat: Seat,
    turns_left: u32,
    /// By seat: what its house bot was told, which a bot that takes the seat has yet to hear.
    history: Vec<Vec<Event>>,
    bot_defends: bool,
    has_begun: bool,
}

impl Scene {
    /// The `nth` scene of a case, at the moment when the bot takes over.
    pub(super) fn of(case: &Case, nth: u32, time_control: Option<TimeControl>) -> Result<Self> {
        let mut rules = Rules::new(case.mode);
        case.options.iter().try_for_each(|(key, value)| rules.set(key, value))?;
        let map = case
            .map_size
            .map_or_else(Map::classic, |size| Arc::new(mapgen::generate(size, [1; 32])));
        let game = Arc::new(Game::new(map, rules, case.seats)?);
        let keys = (0..GAMES_SEARCHED).map(|number| GameKey::derive(&[0; 32], number, nth));
        let mut found = keys.filter_map(|key| Self::search(case, &game, key, time_control));
        found.next().with_context(|| format!("no position was found for {}", case.name))
    }

    fn search(
        case: &Case,
        game: &Arc<Game>,
        key: GameKey,
        time_control: Option<TimeControl>,
    ) -> Option<Self> {
        let entrant = |seat| {
            let mut entrant = Entrant::new(format!("seat {seat}"));
            entrant.chooses_defence = true;
            entrant
        };
        let (table, _) =
            Table::new(game.clone(), key, game.seats().map(entrant).collect(), time_control);
        // The random bot holds on to its cards and asks to move in, which the others never do.
        let kinds = [Kind::Raider, Kind::Random].into_iter().cycle();
        let house =
            game.seats().zip(kinds).map(|(seat, kind)| kind.new_bot(&table.start(seat))).collect();
        let history = vec![Vec::new(); case.seats];
        let mut scene = Self {
            table,
            house,
            seat: Seat(0),
            turns_left: case.turns,
            history,
            bot_defends: false,
            has_begun: false,
        };
        loop {
            scene.table.ask(None);
            let prompt = scene.table.prompt()?;
            let (seat, is_the_moment) = (prompt.view.seat, (case.from)(prompt));
            if !is_the_moment || case.after_rejection {
                scene.history[seat.index()].extend_from_slice(&prompt.events);
            }
            if is_the_moment {
                scene.seat = seat;
                if case.after_rejection {
                    let rejection = scene.table.carry_out(&Order::Done, false).err();
                    scene.table.ask(rejection);
                }
                return Some(scene);
            }
            scene.let_house_play();
        }
    }

    fn let_house_play(&mut self) {
        let Some(prompt) = self.table.prompt() else { return };
        let reply = self.house[prompt.view.seat.index()].decide(prompt);
        let order = reply.order().cloned().unwrap_or_else(|| prompt.legal.plainest());
        self.table.carry_out(&order, false).expect("house bots give legal orders");
    }

    pub(super) fn start(&self) -> GameStart {
        self.table.start(self.seat)
    }

    pub(super) fn let_bot_defend(&mut self) {
        self.bot_defends = true;
    }

    pub(super) fn allowance(&self) -> Option<Duration> {
        self.table.allowance(self.seat)
    }

    /// The bot's next prompt, or `None` once the case is over.
    pub(super) fn next_prompt(&mut self) -> Option<Prompt> {
        while self.table.state().status(self.seat) == Status::Playing {
            if self.table.prompt().is_none() {
                self.table.ask(None);
            }
            let prompt = self.table.prompt()?;
            let heard = &mut self.history[self.seat.index()];
            if prompt.view.seat != self.seat {
                self.let_house_play();
            } else if self.has_begun && is(prompt, Phase::Defend) && !self.bot_defends {
                heard.extend_from_slice(&prompt.events);
                let most = prompt.legal.plainest();
                self.table.carry_out(&most, false).ok()?;
            } else {
                let events = [&heard[..], &prompt.events].concat();
                let is_own_turn = |event: &&Event| matches!(event, Event::TurnStarted { seat, .. } if *seat == self.seat);
                if self.has_begun {
                    self.turns_left = self
                        .turns_left
                        .saturating_sub(events.iter().filter(is_own_turn).count() as u32);
                }
                let mut prompt = prompt.clone();
                prompt.events = events;
                return (self.turns_left > 0).then_some(prompt);
            }
        }
        None
    }

    /// Carries the reply out, or says why that cannot be done.
    pub(super) fn answer(&mut self, reply: Reply, elapsed: Duration) -> Result<(), String> {
        self.has_begun = true;
        self.history[self.seat.index()].clear();
        self.table.charge(self.seat, elapsed);
        match reply.choice {
            Choice::Order(order) => {
                self.table.carry_out(&order, false).map(drop).map_err(|rejection| rejection.message)
            }
            Choice::Malformed(rejection) => Err(rejection.message),
            Choice::Resign if reply.note.is_empty() => Err("it resigned".into()),
            Choice::Resign => Err(format!("it resigned: {}", reply.note)),
        }
    }

    pub(super) fn end(&self) -> GameEnd {
        self.table.end(self.seat)
    }
}
