//! Playing on from a position with house bots, so that two orders meet the same dice.

use super::adviser::Adviser;
use crate::bot::{GameStart, Prompt};
use crate::house::{HouseBot, STRATEGIST_LEVEL};
use crate::luck::{Estimator, forecast};
use crate::replay::Replay;
use crate::risk::{Chance, Order, Record, Seat, State, Status, Stream};

/// The house bots that play on in one game.
pub(super) struct Playouts {
    /// By seat.
    stand_ins: Vec<HouseBot>,
    prompt: Prompt,
    log: Vec<Record>,
}

/// What the playouts that are compared with each other have in common.
#[derive(Clone, Copy)]
pub(super) struct Trial {
    pub seat: Seat,
    /// They stop as the seat's turn in this round begins. The estimator errs in another way in each
    /// phase, so it must be asked at the same point of each.
    pub last_round: u32,
    pub seed: u64,
}

impl Playouts {
    pub(super) fn new(replay: &Replay) -> Self {
        let stand_ins = replay.lineup.iter().map(|entrant| stand_in(&entrant.house_bot)).collect();
        Self { stand_ins, prompt: Prompt::blank(replay.game.clone(), Seat(0)), log: Vec::new() }
    }

    /// The seat's win chance where the trial stops, if it gives the order `first` and then follows
    /// the adviser.
    pub(super) fn chance(
        &mut self,
        trial: Trial,
        from: &State,
        mut first: Option<&Order>,
        mut adviser: Adviser,
    ) -> f32 {
        let mut state = from.clone();
        let game = from.game();
        let mut dice = CommonDice::new(trial.seed, game.map().territories().len());
        state.shuffle_deck(&mut dice);
        let mut bots = Vec::from_iter(game.seats().map(|_| None));
        while let Some(seat) = state.deciding()
            && state.status(trial.seat) == Status::Playing
            && (state.round(), state.turn()) < (trial.last_round, trial.seat)
        {
            let Prompt { view, legal, .. } = &mut self.prompt;
            state.observe(seat, view);
            legal.refill(view, state.holdings(seat));
            let order = if let Some(order) = first.take() {
                order.clone()
            } else if seat == trial.seat {
                adviser.order(view, legal)
            } else if state.status(seat) != Status::Playing {
                legal.plainest()
            } else {
                let bot = bots[seat.index()].get_or_insert_with(|| {
                    let seed = mix(trial.seed, seat.index() as u64) as u32;
                    let start = GameStart { seed, ..GameStart::blank(game.clone(), seat) };
                    self.stand_ins[seat.index()].new_bot(&start)
                });
                bot.decide(&self.prompt).order().expect("house bots never resign").clone()
            };
            dice.prepare(&state, &order);
            self.log.clear();
            state.apply(&order, &mut dice, &mut self.log).expect("the order is legal");
        }
        let estimated = Estimator::of(game.rules().mode).chances(&state);
        forecast(&state, estimated, None)[trial.seat.index()]
    }
}

/// A quick house bot plays for itself, and the strategist for any other bot.
fn stand_in(house_bot: &str) -> HouseBot {
    match house_bot.parse() {
        Ok(bot) if HouseBot::QUICK.contains(&bot) => bot,
        Ok(bot @ HouseBot::Blend(_)) if !bot.is_slow() => bot,
        Ok(HouseBot::Level(level)) if level < STRATEGIST_LEVEL => HouseBot::Level(level),
        _ => HouseBot::Strategist,
    }
}

/// Each territory has its own dice in each turn. So a battle that two playouts both have goes the
/// same way in them, whatever else was fought before it.
struct CommonDice {
    seed: u64,
    turn: u64,
    /// The territory that is being attacked.
    target: usize,
    /// By territory: how many dice this turn has rolled for it.
    rolled: Vec<u32>,
    shuffled: u64,
}

impl CommonDice {
    fn new(seed: u64, territories: usize) -> Self {
        Self { seed, turn: 0, target: 0, rolled: vec![0; territories], shuffled: 0 }
    }

    fn prepare(&mut self, state: &State, order: &Order) {
        let Order::Attack(attack) = order else { return };
        let turn = u64::from(state.round()) << 8 | state.turn().index() as u64;
        if turn != self.turn {
            self.turn = turn;
            self.rolled.fill(0);
        }
        self.target = attack.target.index();
    }
}

impl Chance for CommonDice {
    fn below(&mut self, stream: Stream, bound: u32) -> u32 {
        let index = if stream == Stream::Dice {
            self.rolled[self.target] += 1;
            self.turn << 40 | (self.target as u64) << 24 | u64::from(self.rolled[self.target])
        } else {
            self.shuffled += 1;
            !self.shuffled
        };
        (((mix(self.seed, index) >> 32) * u64::from(bound)) >> 32) as u32
    }
}

/// The number at `index` in the SplitMix64 sequence of `seed`.
pub(super) fn mix(seed: u64, index: u64) -> u64 {
    let mut bits = seed.wrapping_add(index.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}
