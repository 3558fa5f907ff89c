//! Plans whole turns, judges where each would leave it, and plays the best plans on against
//! strategists in positions that it samples from its view.

mod choices;
mod claims;
pub(super) mod features;
pub(super) mod judge;
pub(super) mod lore;
pub(super) mod missions;
pub(super) mod opening;
mod placing;
pub(super) mod planner;
mod playout;
mod raid;

use std::cmp::Reverse;
use std::iter::repeat_n;
use std::ops::RangeInclusive;
use std::sync::Arc;

use lore::Lore;
use planner::{Plan, Planner};
use raid::Raid;

use super::strategist::{Strategist, best_set};
use crate::bot::{Bot, GameStart, Prompt, Reply};
use crate::risk::{KeyedChance, Legal, Order, Phase, State, TerritoryId, View};

pub(super) const EFFORTS: RangeInclusive<u32> = 1..=1000;
pub(super) const USUAL_EFFORT: u32 = 10;
const ARMIES_A_PLACING: usize = 4;

pub struct Search {
    effort: u32,
    chance: KeyedChance,
    planner: Planner,
    strategist: Strategist,
    /// Where the next starting armies go, the last first.
    posts: Vec<TerritoryId>,
    /// The deployment that goes with the set just traded.
    deployment: Option<Order>,
    raid: Option<Raid>,
    /// Whether the raid was planned after the last dice.
    is_fresh: bool,
}

impl Bot for Search {
    fn decide(&mut self, Prompt { view, legal, .. }: &Prompt) -> Reply {
        let order = claims::order(view, legal).or_else(|| self.order(view, legal));
        order.unwrap_or_else(|| self.strategist.order(view, legal)).into()
    }
}

impl Search {
    pub(super) fn new(start: &GameStart, effort: u32) -> Self {
        Self::with_lore(start, effort, Lore::of(start.game.rules().mode))
    }

    pub fn with_lore(start: &GameStart, effort: u32, lore: Arc<Lore>) -> Self {
        Self {
            effort,
            chance: super::random::chance_of(start),
            planner: Planner::new(start.game.map(), lore),
            strategist: Strategist::new(start.game.map()),
            posts: Vec::new(),
            deployment: None,
            raid: None,
            is_fresh: false,
        }
    }

    fn order(&mut self, view: &View, legal: &Legal) -> Option<Order> {
        let is_fresh = std::mem::take(&mut self.is_fresh);
        match view.phase? {
            Phase::Pick => self.planner.lore.opening.pick(view, legal, &self.planner.survey),
            Phase::Place => self.place(view, legal),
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
                let plans = self.planner.marches(&clear, 6, self.finalists());
                self.choose(view, plans)?.opening.into_iter().next()
            }
            _ => None,
        }
    }

    /// Plans for the whole reserve, and again whenever the others have placed a few more.
    fn place(&mut self, view: &View, legal: &Legal) -> Option<Order> {
        if self.posts.is_empty() {
            let (_, order) = self.planner.best_placing(view, 2 + self.width())?;
            let Order::Deploy(mut placements) = order else { return None };
            if legal.deploy_armies == view.reserve {
                return Some(Order::Deploy(placements));
            }
            placements.sort_by_key(|placement| Reverse(placement.armies));
            let posts = placements.iter().flat_map(|p| repeat_n(p.territory, p.armies as usize));
            self.posts = posts.take(ARMIES_A_PLACING).collect();
        }
        Some(Order::deploy_all(self.posts.pop()?, legal.deploy_armies))
    }

    /// How many lines the planner follows.
    fn width(&self) -> usize {
        self.effort.isqrt() as usize
    }

    /// How many plans are played out.
    fn finalists(&self) -> usize {
        (self.width() + 2).min(self.effort as usize)
    }

    /// Plans that begin in mid-attack are many and differ little, so the judge decides alone.
    fn choose(&mut self, view: &View, plans: Vec<Plan>) -> Option<Plan> {
        let is_major = matches!(view.phase, Some(Phase::Deploy | Phase::Fortify));
        let playouts = if is_major { self.effort } else { 0 };
        self.planner.choose(view, plans, playouts, &mut self.chance)
    }

    /// Takes up the best plan, and returns the first order of its opening.
    fn replan(&mut self, view: &View, legal: &Legal) -> Option<Order> {
        let clear = self.without_fog(view);
        let plans = self.planner.plan(&clear, legal, self.width(), self.finalists());
        let plan = self.choose(view, plans)?;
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
