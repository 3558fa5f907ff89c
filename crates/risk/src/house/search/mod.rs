//! Plans whole turns, rates the position that each would leave, and plays the best plans out
//! against strategists in positions that it samples from its view.

mod choices;
mod claims;
pub(crate) mod features;
pub(crate) mod missions;
pub(crate) mod network;
pub(super) mod picking;
mod placing;
pub(super) mod planner;
mod playout;
mod sequence;
pub(super) mod weights;

use std::cmp::Reverse;
use std::iter::repeat_n;
use std::ops::RangeInclusive;
use std::sync::Arc;

use planner::{Planner, TurnPlan};
use sequence::AttackSequence;
use weights::Weights;

use super::strategist::{Strategist, best_set};
use crate::bot::{Bot, GameStart, Prompt, Reply};
use crate::risk::{KeyedChance, Legal, Order, Phase, State, TerritoryId, View};

pub(super) const EFFORTS: RangeInclusive<u32> = 1..=1000;
pub(super) const USUAL_EFFORT: u32 = 10;
const ARMIES_PER_PLACEMENT_PLAN: usize = 4;

/// `house:search`.
pub struct Search {
    effort: u32,
    chance: KeyedChance,
    planner: Planner,
    strategist: Strategist,
    /// Where the next starting armies go, in reverse order.
    next_placements: Vec<TerritoryId>,
    /// The deployment that goes with the set just traded.
    deployment: Option<Order>,
    sequence: Option<AttackSequence>,
    /// Whether no dice have been rolled since the sequence was planned.
    is_plan_current: bool,
}

impl Bot for Search {
    fn decide(&mut self, Prompt { view, legal, .. }: &Prompt) -> Reply {
        let order = claims::order(view, legal).or_else(|| self.order(view, legal));
        order.unwrap_or_else(|| self.strategist.order(view, legal)).into()
    }
}

impl Search {
    pub(super) fn new(start: &GameStart, effort: u32) -> Self {
        Self::with_weights(start, effort, Weights::of(start.game.rules().mode))
    }

    /// Plays by these weights in place of the built-in ones.
    pub fn with_weights(start: &GameStart, effort: u32, weights: Arc<Weights>) -> Self {
        Self {
            effort,
            chance: super::random::seeded_chance(start),
            planner: Planner::new(start.game.map(), weights),
            strategist: Strategist::new(start.game.map()),
            next_placements: Vec::new(),
            deployment: None,
            sequence: None,
            is_plan_current: false,
        }
    }

    fn order(&mut self, view: &View, legal: &Legal) -> Option<Order> {
        let is_plan_current = std::mem::take(&mut self.is_plan_current);
        match view.phase? {
            Phase::Pick => self.planner.weights.picks.pick(view, legal, &self.planner.summary),
            Phase::Place => self.place(view, legal),
            Phase::Deploy if legal.deploy_armies == 0 => Some(best_set(view, legal)?.order()),
            Phase::Deploy => {
                self.is_plan_current = true;
                self.deployment.take().or_else(|| self.replan(view, legal))
            }
            Phase::Attack => {
                let goes_on =
                    is_plan_current || self.sequence.as_mut().is_some_and(|r| r.is_on_course(view));
                if !goes_on {
                    self.replan(view, legal);
                }
                Some(
                    self.sequence
                        .as_ref()
                        .and_then(|sequence| sequence.attack(view))
                        .unwrap_or(Order::Done),
                )
            }
            Phase::MoveIn => match &self.sequence {
                Some(sequence) if !sequence.frees_its_stack() => {
                    Some(sequence.move_in(legal.move_in?))
                }
                _ => {
                    self.is_plan_current = true;
                    self.replan(view, legal)
                }
            },
            Phase::Fortify => {
                let clear = self.without_fog(view);
                let plans = self.planner.fortifications(&clear, 6, self.finalists());
                self.choose(view, plans)?.first_orders.into_iter().next()
            }
            _ => None,
        }
    }

    /// Plans for the whole reserve, and again whenever the others have placed a few more.
    fn place(&mut self, view: &View, legal: &Legal) -> Option<Order> {
        if self.next_placements.is_empty() {
            let (_, order) = self.planner.best_placing(view, 2 + self.width())?;
            let Order::Deploy(mut placements) = order else { return None };
            if legal.deploy_armies == view.reserve {
                return Some(Order::Deploy(placements));
            }
            placements.sort_by_key(|placement| Reverse(placement.armies));
            let next_placements =
                placements.iter().flat_map(|p| repeat_n(p.territory, p.armies as usize));
            self.next_placements = next_placements.take(ARMIES_PER_PLACEMENT_PLAN).collect();
        }
        Some(Order::deploy_all(self.next_placements.pop()?, legal.deploy_armies))
    }

    /// How many variations the planner follows.
    fn width(&self) -> usize {
        self.effort.isqrt() as usize
    }

    /// How many plans are played out.
    fn finalists(&self) -> usize {
        (self.width() + 2).min(self.effort as usize)
    }

    /// Plans that begin in mid-attack are many and differ little, so the network decides alone.
    fn choose(&mut self, view: &View, plans: Vec<TurnPlan>) -> Option<TurnPlan> {
        let is_major = matches!(view.phase, Some(Phase::Deploy | Phase::Fortify));
        let playouts = if is_major { self.effort } else { 0 };
        self.planner.choose(view, plans, playouts, &mut self.chance)
    }

    /// Adopts the best plan, and returns its first order, unless it begins with an attack.
    fn replan(&mut self, view: &View, legal: &Legal) -> Option<Order> {
        let clear = self.without_fog(view);
        let plans = self.planner.plan(&clear, legal, self.width(), self.finalists());
        let plan = self.choose(view, plans)?;
        self.sequence = plan.sequences.into_iter().next();
        let mut first_orders = plan.first_orders.into_iter();
        let first = first_orders.next();
        self.deployment = first_orders.next();
        first
    }

    /// The view with a guess at what fog hides.
    fn without_fog(&mut self, view: &View) -> View {
        let mut clear = view.clone();
        if let Some(guess) = view
            .game
            .rules()
            .fog
            .then(|| State::sample_forgetting_trades(view, &mut self.chance))
            .flatten()
        {
            clear.board = guess.board().clone();
        }
        clear
    }
}
