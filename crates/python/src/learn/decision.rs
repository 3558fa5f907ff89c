//! Answering one prompt with numbered actions. A split deployment or a fortification takes several.

use arbiter_risk::bot::Prompt;
use arbiter_risk::risk::{Attack, Legal, Order, Placement, TerritoryId};

use super::layout::{Action, Layout};

/// What the actions so far have settled of an order.
#[derive(Default)]
pub(super) struct PartialOrder {
    pub placements: Vec<Placement>,
    pub fortify_source: Option<TerritoryId>,
}

impl PartialOrder {
    pub(super) fn placed(&self) -> u32 {
        self.placements.iter().map(|placement| placement.armies).sum()
    }

    /// Appends the numbers of the actions that are legal now.
    pub(super) fn list_actions(&self, layout: &Layout, legal: &Legal, numbers: &mut Vec<u32>) {
        let number = |action| layout.number_of(action) as u32;
        if let Some(source) = self.fortify_source {
            let ranges = legal.fortifies.iter().filter(|range| range.sources.contains(&source));
            for &target in ranges.flat_map(|range| &range.targets).filter(|&&id| id != source) {
                numbers
                    .extend([Action::FortifyAll(target), Action::FortifyHalf(target)].map(number));
            }
            return;
        }
        numbers.extend(legal.deploy_territories.iter().map(|&id| number(Action::DeployAll(id))));
        numbers.extend(legal.deploy_territories.iter().map(|&id| number(Action::DeployHalf(id))));
        if !self.placements.is_empty() {
            return;
        }
        numbers.extend(legal.picks.iter().map(|&id| number(Action::Pick(id))));
        for range in &legal.fortifies {
            let sources = range.sources.iter().filter(|&&source| range.targets != [source]);
            numbers.extend(sources.map(|&source| number(Action::FortifyFrom(source))));
        }
        for attack in &legal.attacks {
            let border = layout.border_number(attack.source, attack.target);
            numbers.extend([number(Action::Attack(border)), number(Action::Roll(border))]);
        }
        if legal.move_in.is_some() {
            numbers.extend([Action::MoveLeast, Action::MoveHalf, Action::MoveMost].map(number));
        }
        numbers.extend(legal.done.then(|| number(Action::Done)));
        numbers.extend(legal.claims.first().map(|_| number(Action::Claim)));
        numbers.extend(legal.trades.first().map(|_| number(Action::Trade)));
    }

    /// Takes a legal action. Returns the order, or `None` if it needs more actions.
    pub(super) fn take(
        &mut self,
        layout: &Layout,
        prompt: &Prompt,
        action: Action,
    ) -> Option<Order> {
        let Prompt { view, legal, .. } = prompt;
        let armies_left = legal.deploy_armies - self.placed();
        let fortify = |target, armies_of: fn(u32) -> u32| {
            let source = self.fortify_source?;
            Some(Order::Fortify { source, target, armies: armies_of(view.board.armies(source)) })
        };
        match action {
            Action::Done => Some(Order::Done),
            Action::Claim => Some(Order::Claim(legal.claims[0])),
            Action::Trade => Some(legal.trades[0].order()),
            Action::MoveLeast => legal.move_in.map(|range| Order::MoveIn(range.least)),
            Action::MoveHalf => {
                legal.move_in.map(|range| Order::MoveIn(range.least.max(range.most.div_ceil(2))))
            }
            Action::MoveMost => legal.move_in.map(|range| Order::MoveIn(range.most)),
            Action::Pick(territory) => Some(Order::Pick(territory)),
            Action::DeployAll(territory) => self.place(territory, armies_left, armies_left),
            Action::DeployHalf(territory) => {
                self.place(territory, armies_left.div_ceil(2), armies_left)
            }
            Action::FortifyFrom(source) => {
                self.fortify_source = Some(source);
                None
            }
            Action::FortifyAll(target) => fortify(target, |armies| armies - 1),
            Action::FortifyHalf(target) => fortify(target, |armies| armies / 2),
            Action::Attack(border) => {
                let (source, target) = layout.borders[border];
                Some(Attack::down_to(source, target, 1).into())
            }
            Action::Roll(border) => {
                let (source, target) = layout.borders[border];
                Some(Attack::once(source, target).into())
            }
        }
    }

    fn place(&mut self, territory: TerritoryId, armies: u32, armies_left: u32) -> Option<Order> {
        match self.placements.iter_mut().find(|earlier| earlier.territory == territory) {
            Some(earlier) => earlier.armies += armies,
            None => self.placements.push(Placement { territory, armies }),
        }
        (armies == armies_left).then(|| Order::Deploy(std::mem::take(&mut self.placements)))
    }
}
