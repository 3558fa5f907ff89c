//! What one game adds to a bot's analysis.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;

use super::MAX_ROUNDS;
use super::worst::{self, Suspect};
use crate::replay::review::{Review, ReviewedStep};
use crate::replay::{Action, Replay};
use crate::risk::{ContinentId, Order, Phase, Seat, State, Status};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Kind {
    Pick,
    Place,
    Trade,
    Deploy,
    Attack,
    EndAttacks,
    Defend,
    MoveIn,
    Fortify,
    Claim,
    Fault,
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub(crate) struct Holdings {
    pub armies: f64,
    pub territories: f64,
    pub income: f64,
    pub largest_stack: f64,
    pub continents: f64,
    pub win_chance: f64,
}

/// Sums over some seats.
#[derive(Default)]
pub(super) struct Totals {
    pub seats: u32,
    pub wins: f64,
    pub luck: f64,
    /// From round 1: how many seats were counted, and their holdings.
    pub rounds: Vec<(u32, Holdings)>,
    /// How many decisions, and the win chance that they lost.
    pub kinds: BTreeMap<Kind, (u32, f64)>,
}

#[derive(Default)]
pub(crate) struct GameAnalysis {
    pub(super) own: Totals,
    pub(super) opponents: Totals,
    pub(super) suspects: Vec<Suspect>,
}

impl Kind {
    fn of(phase: Option<Phase>, order: &Order) -> Self {
        match (order, phase) {
            (Order::Trade { .. }, _) => Self::Trade,
            (Order::Claim(_), _) => Self::Claim,
            (Order::Done, Some(Phase::Attack)) => Self::EndAttacks,
            (_, Some(Phase::Pick)) => Self::Pick,
            (_, Some(Phase::Place)) => Self::Place,
            (_, Some(Phase::Deploy)) => Self::Deploy,
            (_, Some(Phase::Attack)) => Self::Attack,
            (_, Some(Phase::Defend)) => Self::Defend,
            (_, Some(Phase::MoveIn)) => Self::MoveIn,
            (_, Some(Phase::Fortify)) => Self::Fortify,
            _ => Self::Claim,
        }
    }
}

impl Holdings {
    fn of(state: &State, seat: Seat, win_chance: f32) -> Self {
        let board = state.board();
        let map = state.game().map();
        let continents = ContinentId::first(map.continents().len());
        Self {
            armies: board.armies_of(seat) as f64,
            territories: board.held_by(seat).count() as f64,
            income: board.income(map, seat).into(),
            largest_stack: board.held_by(seat).map(|id| board.armies(id)).max().unwrap_or(0).into(),
            continents: continents.filter(|&id| board.holds_continent(map, seat, id)).count()
                as f64,
            win_chance: win_chance.into(),
        }
    }

    fn combine(self, other: Self, how: impl Fn(f64, f64) -> f64) -> Self {
        Self {
            armies: how(self.armies, other.armies),
            territories: how(self.territories, other.territories),
            income: how(self.income, other.income),
            largest_stack: how(self.largest_stack, other.largest_stack),
            continents: how(self.continents, other.continents),
            win_chance: how(self.win_chance, other.win_chance),
        }
    }

    pub(super) fn mean_of(self, seats: u32) -> Self {
        self.combine(self, |sum, _| sum / f64::from(seats))
    }
}

impl Totals {
    pub(super) fn add(&mut self, other: Self) {
        self.seats += other.seats;
        self.wins += other.wins;
        self.luck += other.luck;
        for (index, (seats, holdings)) in other.rounds.into_iter().enumerate() {
            self.add_holdings(index, seats, holdings);
        }
        for (kind, (count, loss)) in other.kinds {
            self.add_decisions(kind, count, loss);
        }
    }

    fn add_holdings(&mut self, index: usize, seats: u32, holdings: Holdings) {
        self.rounds.resize(self.rounds.len().max(index + 1), Default::default());
        let (count, sums) = &mut self.rounds[index];
        *count += seats;
        *sums = sums.combine(holdings, |sum, more| sum + more);
    }

    fn add_decisions(&mut self, kind: Kind, count: u32, loss: f64) {
        let sums = self.kinds.entry(kind).or_default();
        sums.0 += count;
        sums.1 += loss;
    }
}

impl GameAnalysis {
    /// Steps that were taken from another game were not this bot's, and are left out.
    pub(crate) fn of(replay: &Replay, bot: &str) -> Result<Self> {
        let seats = replay.game.seats();
        let is_own = |seat: Seat| replay.lineup[seat.index()].name == bot;
        let mut game = Self::default();
        let mut review = Review::new(replay)?;
        for _ in 0..replay.earlier_steps() {
            review.advance()?;
        }
        let mut luck =
            if replay.earlier_plays.is_empty() { review.deal } else { Default::default() };
        let mut round = 0;
        loop {
            let state = review.playback().state();
            let chances = review.chances();
            let playing = || seats.clone().filter(|&seat| state.status(seat) == Status::Playing);
            if state.round() as usize > round
                && playing().any(is_own)
                && state.round() as usize <= MAX_ROUNDS
            {
                round = state.round() as usize;
                for seat in playing() {
                    let holdings = Holdings::of(state, seat, chances[seat.index()]);
                    game.side(is_own(seat)).add_holdings(round - 1, 1, holdings);
                }
            }
            let Some(step) = review.advance()? else { break };
            for (seat, luck) in luck.iter_mut().enumerate() {
                *luck += step.dice[seat] + step.cards[seat];
            }
            game.add_step(replay, step, is_own);
        }
        for seat in seats {
            let side = game.side(is_own(seat));
            side.seats += 1;
            side.wins += f64::from(review.chances()[seat.index()]);
            side.luck += f64::from(luck[seat.index()]);
        }
        worst::keep_few_of_game(&mut game.suspects);
        Ok(game)
    }

    fn side(&mut self, is_own: bool) -> &mut Totals {
        if is_own { &mut self.own } else { &mut self.opponents }
    }

    fn add_step(&mut self, replay: &Replay, step: ReviewedStep, is_own: impl Fn(Seat) -> bool) {
        let (kind, seats) = match &step.step.action {
            Action::Forfeit(seats) => (Kind::Fault, seats.clone()),
            Action::Order(order) => (Kind::of(step.before.phase(), order), vec![step.step.seat]),
            Action::Fallback(_) if step.before.status(step.step.seat) == Status::Playing => {
                (Kind::Fault, vec![step.step.seat])
            }
            _ => return,
        };
        for seat in seats {
            let loss = -step.decision[seat.index()];
            self.side(is_own(seat)).add_decisions(kind, 1, loss.into());
            if is_own(seat) {
                self.suspects.extend(Suspect::new(replay, &step, seat, kind, loss));
            }
        }
    }
}
