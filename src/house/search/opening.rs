//! The set-up: each choice is judged by the board on which the first turn would begin.

use super::choices::{self, best};
use super::planner::{Planner, deploy};
use crate::house::strategist::{highest, setup};
use crate::risk::{Chance, Legal, Order, Phase, Seat, State, View};

/// With more territories left than this, playing the picks out costs more than it tells.
const MAX_PICKS_AHEAD: usize = 64;

impl Planner {
    /// Plays out the picks after the best of each of a few continents, as strategists would.
    pub(super) fn pick(
        &mut self,
        view: &View,
        legal: &Legal,
        width: usize,
        chance: &mut impl Chance,
    ) -> Option<Order> {
        if legal.picks.len() > MAX_PICKS_AHEAD {
            return None;
        }
        self.survey.update(view);
        let mut picks: Vec<_> =
            best(usize::MAX, setup::scored_picks(view, legal, &self.survey)).collect();
        let mut continents = Vec::new();
        picks.retain(|&id| {
            continents.push(view.map()[id].continent);
            !continents[..continents.len() - 1].contains(&view.map()[id].continent)
        });
        picks.truncate(2 + width);

        let samples: Vec<State> =
            (0..width.div_ceil(2)).map(|_| State::sample(view, chance)).collect::<Option<_>>()?;
        let valued = picks.into_iter().map(|pick| {
            let values = samples.iter().filter_map(|sample| {
                self.after_picks(sample.clone(), Order::Pick(pick), view.seat, chance)
            });
            (values.sum(), Order::Pick(pick))
        });
        highest(valued)
    }

    fn after_picks(
        &mut self,
        mut state: State,
        mut order: Order,
        me: Seat,
        chance: &mut impl Chance,
    ) -> Option<f32> {
        let mut log = Vec::new();
        loop {
            state.apply(&order, chance, &mut log).ok()?;
            if state.phase() != Some(Phase::Pick) {
                let view = state.view(me);
                return self.best_placing(&view, 1).map(|(value, _)| value);
            }
            let view = state.view(state.turn());
            self.survey.update(&view);
            order = setup::pick(&view, &Legal::of(&view), &self.survey)?;
        }
    }

    /// Places the armies that are due where most of the reserve should go.
    pub(super) fn place(&mut self, view: &View, legal: &Legal, width: usize) -> Option<Order> {
        let (_, Order::Deploy(placements)) = self.best_placing(view, 2 + width)? else {
            return None;
        };
        if legal.deploy_armies == view.reserve {
            return Some(Order::Deploy(placements));
        }
        let most = placements.iter().max_by_key(|placement| placement.armies)?;
        Some(Order::deploy_all(most.territory, legal.deploy_armies))
    }

    /// The best order for our whole reserve, with its value, once the others have placed theirs.
    fn best_placing(&mut self, view: &View, breadth: usize) -> Option<(f32, Order)> {
        let mut placed = view.clone();
        placed.missions.clear();
        for rival in view.game.seats().filter(|&seat| seat != view.seat) {
            let on_map = view.board.armies_of(rival) as u32;
            placed.seat = rival;
            self.survey.update(&placed);
            let reserve = view.game.starting_armies().saturating_sub(on_map);
            let order = setup::place(&placed, reserve, &self.survey)?;
            deploy(&mut placed, &order);
        }
        let mut ours = view.clone();
        ours.board = placed.board;
        ours.feats.starting_territories = view.mine().count() as u32;

        self.survey.update(&ours);
        let mut orders =
            choices::deployments(&ours, &self.survey, &mut self.staff, view.reserve, breadth);
        orders.extend(setup::place(&ours, view.reserve, &self.survey));
        highest(orders.into_iter().map(|order| {
            let mut after = ours.clone();
            deploy(&mut after, &order);
            let value = self.chance(&after, Seat(0));
            (value, (value, order))
        }))
    }
}
