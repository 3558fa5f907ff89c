//! Never attacks: it picks territories close together, and reinforces its weakest border.

use crate::bot::{Bot, Prompt, Reply};
use crate::risk::{Order, TerritoryId};

pub(super) struct Turtle;

impl Bot for Turtle {
    fn decide(&mut self, Prompt { view, legal, .. }: &Prompt) -> Reply {
        let foreign_neighbours = |id: TerritoryId| {
            view.map().approaches(id).iter().filter(|&&n| !view.is_mine(n)).count()
        };
        let weakness = |id: TerritoryId| (foreign_neighbours(id) == 0, view.board.armies(id));
        if let Some(&mission) = legal.claims.first() {
            Order::Claim(mission)
        } else if let Some(&territory) =
            legal.picks.iter().min_by_key(|&&id| foreign_neighbours(id))
        {
            Order::Pick(territory)
        } else if let Some(&territory) =
            legal.deploy_territories.iter().min_by_key(|&&id| weakness(id))
        {
            Order::deploy_all(territory, legal.deploy_armies)
        } else {
            legal.plainest()
        }
        .into()
    }
}
