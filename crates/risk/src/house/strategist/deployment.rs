//! Sharing out the armies of one deploy order.

use super::campaign::Campaign;
use super::summary::BoardSummary;
use crate::risk::{Order, Placement, TerritoryId, View};

#[derive(Clone)]
pub struct DeploymentBuilder {
    placements: Vec<Placement>,
    left: u32,
}

impl DeploymentBuilder {
    pub fn new(armies: u32) -> Self {
        Self { placements: Vec::new(), left: armies }
    }

    /// Gives as many of `armies` as are left.
    fn give(&mut self, territory: TerritoryId, armies: u32) {
        let armies = armies.min(self.left);
        self.left -= armies;
        self.placements.extend((armies > 0).then_some(Placement { territory, armies }));
    }

    /// Brings each stack up to `margin`, while the armies last.
    pub fn supply(&mut self, campaign: &mut Campaign, margin: f32) {
        for stack in &mut campaign.stacks {
            let armies = stack.shortfall(margin).min(self.left);
            stack.spare += armies as f32;
            self.give(stack.base, armies);
        }
    }

    /// Brings the entrances up to `caution` times their guard, sharing what there is.
    pub fn guard_entrances(&mut self, view: &View, summary: &BoardSummary, caution: f32) {
        if self.left == 0 {
            return;
        }
        let lack = |id| caution * summary.guard(view, id) + 1.0 - view.board.armies(id) as f32;
        let mut weak: Vec<(f32, TerritoryId)> =
            view.mine().map(|id| (lack(id), id)).filter(|&(lack, _)| lack >= 1.0).collect();
        weak.sort_by(|a, b| b.0.total_cmp(&a.0));
        let part = (self.left as f32 / weak.iter().map(|&(lack, _)| lack).sum::<f32>()).min(1.0);
        for (lack, territory) in weak {
            self.give(territory, (lack * part).ceil() as u32);
        }
    }

    pub fn with_the_rest_on(mut self, territory: TerritoryId) -> Order {
        self.give(territory, self.left);
        self.placements.sort_by_key(|placement| placement.territory);
        self.placements.dedup_by(|later, first| {
            let same = later.territory == first.territory;
            first.armies += if same { later.armies } else { 0 };
            same
        });
        Order::Deploy(self.placements)
    }
}
