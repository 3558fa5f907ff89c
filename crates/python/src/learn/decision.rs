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

    pub(super) fn for_each_legal_action(
        &self,
        layout: &Layout,
        legal: &Legal,
        mut visit: impl FnMut(Action),
    ) {
        if let Some(source) = self.fortify_source {
            let ranges = legal.fortifies.iter().filter(|range| range.sources.contains(&source));
            for &target in ranges.flat_map(|range| &range.targets).filter(|&&id| id != source) {
                visit(Action::FortifyAll(target));
                visit(Action::FortifyHalf(target));
            }
            return;
        }
        for &territory in &legal.deploy_territories {
            visit(Action::DeployAll(territory));
            visit(Action::DeployHalf(territory));
        }
        if !self.placements.is_empty() {
            return;
        }
        for &territory in &legal.picks {
            visit(Action::Pick(territory));
        }
        for range in &legal.fortifies {
            for &source in range.sources.iter().filter(|&&source| range.targets != [source]) {
                visit(Action::FortifyFrom(source));
            }
        }
        for attack in &legal.attacks {
            let border = layout.border_number(attack.source, attack.target);
            visit(Action::Attack(border));
            visit(Action::Roll(border));
        }
        let can_move_in = legal.move_in.is_some();
        let untargeted = [
            (Action::Done, legal.done),
            (Action::Claim, !legal.claims.is_empty()),
            (Action::Trade, !legal.trades.is_empty()),
            (Action::MoveLeast, can_move_in),
            (Action::MoveHalf, can_move_in),
            (Action::MoveMost, can_move_in),
        ];
        for (action, is_legal) in untargeted {
            if is_legal {
                visit(action);
            }
        }
    }

    /// The action with this number, if it is legal.
    pub(super) fn find_action(
        &self,
        layout: &Layout,
        legal: &Legal,
        number: i64,
    ) -> Option<Action> {
        let number = usize::try_from(number).ok()?;
        let mut found = None;
        self.for_each_legal_action(layout, legal, |action| {
            if layout.number_of(action) == number {
                found = Some(action);
            }
        });
        found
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
