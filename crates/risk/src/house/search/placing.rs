//! Placing the starting armies: each placement is rated by the board on which the first turn would
//! begin.

use super::choices;
use super::planner::{Planner, deploy};
use crate::house::strategist::{highest, setup};
use crate::risk::{Order, Seat, View};

impl Planner {
    /// The best order for our whole reserve, with its value, once the others have placed theirs.
    pub fn best_placing(&mut self, view: &View, breadth: usize) -> Option<(f32, Order)> {
        let mut placed = view.clone();
        placed.missions.clear();
        for rival in view.game.seats().filter(|&seat| seat != view.seat) {
            let on_map = view.board.armies_of(rival) as u32;
            placed.seat = rival;
            self.summary.update(&placed);
            let reserve = view.game.starting_armies().saturating_sub(on_map);
            let order = setup::place(&placed, reserve, &self.summary)?;
            deploy(&mut placed, &order);
        }
        let mut ours = view.clone();
        ours.board = placed.board;
        ours.feats.starting_territories = view.mine().count() as u32;

        self.summary.update(&ours);
        let mut orders = choices::deployments(
            &ours,
            &self.summary,
            &mut self.campaign_planner,
            view.reserve,
            breadth,
        );
        orders.extend(setup::place(&ours, view.reserve, &self.summary));
        highest(orders.into_iter().map(|order| {
            let mut after = ours.clone();
            deploy(&mut after, &order);
            let value = self.network().chance(&after, Seat(0));
            (value, (value, order))
        }))
    }
}
