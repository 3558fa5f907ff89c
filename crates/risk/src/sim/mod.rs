//! Games that run in your own thread, with no arbiter: for testing a bot, looking ahead and
//! training.
//!
//! A [`Simulation`] is run by the arbiter's own referee, without clocks. [`Simulation::play`] has
//! bots play it, and [`Simulation::apply`] plays it one order at a time.
//!
//! ```
//! use arbiter_risk::risk::{Game, Map, Rules};
//! use arbiter_risk::sim::Simulation;
//!
//! let game = Game::new(Map::classic(), Rules::default(), 3)?;
//! let mut sim = Simulation::new(game, 1);
//! while let Some(prompt) = sim.prompt() {
//!     let order = prompt.legal.plainest();
//!     sim.apply(order)?;
//! }
//! assert!(sim.result().is_some());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod setup;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

pub use crate::house::{HouseBot, ParseHouseBotError};
pub use crate::referee::{GameResult, SeatResult, TruceCounts};
pub use setup::{SetupError, game_with_missions, generate_map, read_map};

use crate::bot::{Bot, GameEnd, GameStart, Prompt, Reply};
use crate::luck::Estimator;
use crate::referee::{Entrant, GameKey, Referee, Table};
#[cfg(feature = "replay")]
use crate::replay::{Branch, Mismatch, Replay};
use crate::risk::{Game, KeyedChance, Order, Rejection, Seat, State, View};

/// A game in progress, with its own dice.
///
/// A clone has the same dice to come, so the same orders give it the same game. Use
/// [`Simulation::reseed`] to give it others.
///
/// The methods that take a [`Seat`] panic if the game has no such seat.
#[derive(Clone)]
pub struct Simulation {
    referee: Referee,
}

impl Simulation {
    /// Sets a game up. The same bots make the same game of it as in `arbiter play --seed SEED`.
    pub fn new(game: impl Into<Arc<Game>>, seed: u64) -> Self {
        Self::with_key(game.into(), key_of(seed))
    }

    /// Sets up the game that this key gives.
    pub fn with_key(game: Arc<Game>, key: GameKey) -> Self {
        let lineup = lineup(&game);
        let (referee, _opening) = Referee::new(game, key, lineup, None);
        Self::with_referee(referee)
    }

    fn with_referee(mut referee: Referee) -> Self {
        referee.spare_steps();
        Self { referee }
    }

    /// A game that goes on from `view`. What the view's seat cannot know is drawn at random, as
    /// [`State::sample`] does it. `None` if the view is not of a decision to make.
    ///
    /// Decisions, luck and events are counted from here.
    pub fn sample(view: &View, seed: u64) -> Option<Self> {
        let key = key_of(seed);
        let mut chance = KeyedChance::of(key);
        let state = State::sample(view, &mut chance)?;
        let table = Table::resume(state, key, chance, lineup(&view.game), None);
        Some(Self::with_referee(Referee::resume(table)))
    }

    /// A recorded game, just before the decision with this number, from 1. The recorded orders
    /// give the recorded game again. `None` if it has no such decision.
    #[cfg(feature = "replay")]
    pub fn from_replay(replay: &Replay, decision: u32) -> Result<Option<Self>, Mismatch> {
        let branch = Branch::new(replay, decision)?;
        Ok(branch.map(|branch| Self::with_referee(branch.into_referee())))
    }

    /// Takes the dice, the shuffles to come and the bots' seeds from another seed. The cards that
    /// are in the deck now stay in their order.
    pub fn reseed(&mut self, seed: u64) {
        self.referee.table_mut().replace_key(key_of(seed));
    }

    /// From now on, `seat` is asked for its defence dice. Otherwise it rolls the most.
    pub fn ask_for_defence(&mut self, seat: Seat) {
        self.referee.table_mut().ask_for_defence(seat);
    }

    /// From now on, the prompts of `seat` have no events. That is quicker, for a bot that reads
    /// none, as no house bot does.
    pub fn spare_events(&mut self, seat: Seat) {
        self.referee.table_mut().spare_events(seat);
    }

    /// From now on, no prompt has events, and the result's luck may be left uncounted. That is
    /// quicker still.
    pub fn spare_events_and_luck(&mut self) {
        self.referee.table_mut().spare_records();
    }

    /// By seat: its chance to win, as a network estimates it from the whole position. A later version
    /// may estimate it better.
    pub fn win_chances(&self) -> Vec<f32> {
        let game = self.state().game();
        let chances = Estimator::of(game.rules().mode).chances(self.state());
        chances[..game.seats().len()].to_vec()
    }

    /// The whole position, with every seat's secrets.
    pub fn state(&self) -> &State {
        self.referee.table().state()
    }

    /// What the bot in `seat` is told at the start.
    pub fn start(&self, seat: Seat) -> GameStart {
        self.referee.table().start(seat)
    }

    /// The decision to make, as its seat sees it, or `None` once the game is over.
    pub fn prompt(&self) -> Option<&Prompt> {
        self.referee.prompt()
    }

    /// What the bot in `seat` is told at the end, once the game is over.
    pub fn end(&self, seat: Seat) -> Option<GameEnd> {
        self.state().outcome().map(|_| self.referee.table().end(seat))
    }

    /// How the game came out, once it is over.
    pub fn result(&self) -> Option<GameResult> {
        self.referee.table().result()
    }

    /// Carries out an order for the seat that is to decide. An illegal order changes nothing, and
    /// does not count against the seat.
    pub fn apply(&mut self, order: impl Into<Order>) -> Result<(), Rejection> {
        self.referee.apply(order.into())
    }

    /// Takes a bot's reply to the prompt, as the arbiter would. After an illegal order the seat is
    /// prompted again, with the reason, and the third at one decision is a fault. A reply after
    /// the end of the game is ignored.
    pub fn answer(&mut self, reply: Reply) {
        self.referee.answer(reply, Duration::ZERO);
    }

    /// Plays to the end, with a bot from `new_bot` in each seat.
    ///
    /// A bot's panic is not caught, so that it fails a test.
    pub fn play<'a>(&mut self, new_bot: impl FnMut(&GameStart) -> Box<dyn Bot + 'a>) -> GameResult {
        self.play_until(new_bot, |_| false).expect("only the end of the game stops it")
    }

    /// As [`Simulation::play`], but asks `stop` before each decision, and returns `None` if it
    /// says true. Each call makes new bots.
    pub fn play_until<'a>(
        &mut self,
        mut new_bot: impl FnMut(&GameStart) -> Box<dyn Bot + 'a>,
        mut stop: impl FnMut(&Self) -> bool,
    ) -> Option<GameResult> {
        let seats = self.state().game().seats();
        let mut bots: Vec<_> = seats.clone().map(|seat| new_bot(&self.start(seat))).collect();
        while let Some(prompt) = self.prompt() {
            if stop(self) {
                return None;
            }
            let reply = bots[prompt.view.seat.index()].decide(prompt);
            self.answer(reply);
        }
        for (seat, bot) in seats.zip(&mut bots) {
            bot.game_over(&self.referee.table().end(seat));
        }
        self.result()
    }
}

impl fmt::Debug for Simulation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Simulation").field("state", self.state()).finish_non_exhaustive()
    }
}

/// The key of the one game of `arbiter play --seed SEED`.
fn key_of(seed: u64) -> GameKey {
    GameKey::derive(&GameKey::secret_from_seed(seed), 1, 0)
}

fn lineup(game: &Game) -> Vec<Entrant> {
    game.seats().map(|seat| Entrant::new(format!("seat {seat}"))).collect()
}
