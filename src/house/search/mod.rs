//! Plans whole turns, judges where each would leave it, and plays the best plans on against
//! strategists in positions that it samples from its view.

mod choices;
pub(super) mod features;
pub(super) mod judge;
pub(super) mod missions;
mod opening;
mod planner;
mod playout;
mod raid;

use std::ops::RangeInclusive;
use std::sync::Arc;

use judge::Judge;
use planner::Planner;
use raid::Raid;

use super::strategist::{Strategist, best_set, claim, highest};
use crate::client::{Bot, GameStart, Prompt, Reply};
use crate::risk::{KeyedChance, Legal, Order, Phase, State, View};

pub(super) const EFFORTS: RangeInclusive<u32> = 1..=1000;
pub(super) const USUAL_EFFORT: u32 = 10;

pub(super) struct Search {
    effort: u32,
    chance: KeyedChance,
    planner: Planner,
    strategist: Strategist,
    /// The deployment that goes with the set just traded.
    deployment: Option<Order>,
    raid: Option<Raid>,
    /// Whether the raid was planned after the last dice.
    is_fresh: bool,
}

impl Bot for Search {
    fn decide(&mut self, Prompt { view, legal, .. }: &Prompt) -> Reply {
        let order = claim(view, legal).or_else(|| self.order(view, legal));
        order.unwrap_or_else(|| self.strategist.order(view, legal)).into()
    }
}

impl Search {
    pub(super) fn new(start: &GameStart, effort: u32) -> Self {
        Self::with_judge(start, effort, Judge::trained())
    }

    pub(super) fn with_judge(start: &GameStart, effort: u32, judge: Arc<Judge>) -> Self {
        Self {
            effort,
            chance: super::random::chance_of(start),
            planner: Planner::new(start.game.map(), judge),
            strategist: Strategist::new(start.game.map()),
            deployment: None,
            raid: None,
            is_fresh: false,
        }
    }

    fn order(&mut self, view: &View, legal: &Legal) -> Option<Order> {
        let is_fresh = std::mem::take(&mut self.is_fresh);
        let width = self.width();
        match view.phase? {
            Phase::Pick => self.planner.pick(view, legal, width, &mut self.chance),
            Phase::Place => self.planner.place(view, legal, width),
            Phase::Deploy if legal.deploy_armies == 0 => Some(best_set(view, legal)?.order()),
            Phase::Deploy => {
                self.is_fresh = true;
                self.deployment.take().or_else(|| self.replan(view, legal))
            }
            Phase::Attack => {
                let goes_on = is_fresh || self.raid.as_mut().is_some_and(|r| r.is_on_course(view));
                if !goes_on {
                    self.replan(view, legal);
                }
                Some(self.raid.as_ref().and_then(|raid| raid.attack(view)).unwrap_or(Order::Done))
            }
            Phase::MoveIn => match &self.raid {
                Some(raid) if !raid.army_is_free() => Some(raid.move_in(legal.move_in?)),
                _ => {
                    self.is_fresh = true;
                    self.replan(view, legal)
                }
            },
            Phase::Fortify => {
                let clear = self.without_fog(view);
                self.planner.march(&clear, 6).1.or(Some(Order::Done))
            }
            _ => None,
        }
    }

    /// How many lines the planner follows, and how many plans are played out.
    fn width(&self) -> usize {
        1 + (self.effort as usize - 1).isqrt()
    }

    /// Takes up the best plan, and returns the first order of its opening.
    fn replan(&mut self, view: &View, legal: &Legal) -> Option<Order> {
        let clear = self.without_fog(view);
        let mut plans = self.planner.plan(&clear, legal, self.width());
        if plans.len() > 1 && view.phase == Some(Phase::Deploy) {
            self.planner.play_out(view, &mut plans, self.effort, &mut self.chance);
        }
        let plan = highest(plans.into_iter().map(|plan| (plan.value, plan)))?;
        self.raid = plan.raids.into_iter().next();
        let mut opening = plan.opening.into_iter();
        let first = opening.next();
        self.deployment = opening.next();
        first
    }

    /// The view with a guess at what fog hides.
    fn without_fog(&mut self, view: &View) -> View {
        let mut clear = view.clone();
        if let Some(guess) =
            view.game.rules().fog.then(|| State::sample(view, &mut self.chance)).flatten()
        {
            clear.board = guess.board().clone();
        }
        clear
    }
}
