//! Orders at the edges of what is legal, and beyond them.

use super::variety::TestRng;
use crate::risk::*;

/// Whether `order` is within the ranges, read as the protocol describes them.
pub(crate) fn is_offered(view: &View, legal: &Legal, order: &Order) -> bool {
    let spare = |source: TerritoryId| 1..view.board.armies(source);
    match *order {
        Order::Pick(territory) => legal.picks.contains(&territory),
        Order::Trade { cards, bonus_territory } => legal.trades.iter().any(|set| {
            set.cards.iter().all(|card| cards.contains(card))
                && bonus_territory.is_none_or(|id| set.bonus_territories.contains(&id))
        }),
        Order::Deploy(ref all) => {
            let total: u64 = all.iter().map(|put| u64::from(put.armies)).sum();
            let fits =
                |p: &Placement| p.armies > 0 && legal.deploy_territories.contains(&p.territory);
            total > 0 && total == u64::from(legal.deploy_armies) && all.iter().all(fits)
        }
        Order::Attack(Attack { source, target, dice, floor, move_in }) => {
            legal.attacks.iter().any(|option| {
                (option.source, option.target) == (source, target)
                    && dice.is_none_or(|dice| (1..=option.dice).contains(&dice))
                    && [floor, move_in].iter().flatten().all(|n| spare(source).contains(n))
            })
        }
        Order::Defend(dice) => (1..=legal.defend_dice).contains(&dice),
        Order::MoveIn(armies) => {
            legal.move_in.is_some_and(|r| (r.least..=r.most).contains(&armies))
        }
        Order::Fortify { source, target, armies } => legal.fortifies.iter().any(|range| {
            range.sources.contains(&source)
                && range.targets.contains(&target)
                && source != target
                && spare(source).contains(&armies)
        }),
        Order::Claim(mission) => legal.claims.contains(&mission),
        Order::Done => legal.done,
    }
}

/// Every choice that `legal` lists, with its least and its greatest numbers.
pub(super) fn every_offer(view: &View, legal: &Legal) -> Vec<Order> {
    let spare = |source: TerritoryId| view.board.armies(source) - 1;
    let mut orders: Vec<Order> = legal.picks.iter().copied().map(Order::Pick).collect();
    for set in &legal.trades {
        let bonuses = set.bonus_territories.iter().copied().map(Some).chain([None]);
        orders.extend(bonuses.map(|id| Order::Trade { cards: set.cards, bonus_territory: id }));
    }
    let deploys = legal.deploy_territories.iter();
    orders.extend(deploys.map(|&id| Order::deploy_all(id, legal.deploy_armies)));
    for &AttackOption { source, target, dice } in &legal.attacks {
        for (dice, armies) in [(1, 1), (dice, spare(source))] {
            let attack = Attack::down_to(source, target, armies).moving_in(armies);
            orders.push(Attack { dice: Some(dice), ..attack }.into());
        }
    }
    orders.extend((1..=legal.defend_dice).map(Order::Defend));
    orders.extend(legal.move_in.iter().flat_map(|r| [r.least, r.most]).map(Order::MoveIn));
    for range in &legal.fortifies {
        for &source in &range.sources {
            for &target in range.targets.iter().filter(|&&target| target != source) {
                let amounts = [1, spare(source)];
                orders.extend(amounts.map(|armies| Order::Fortify { source, target, armies }));
            }
        }
    }
    orders.extend(legal.claims.iter().copied().map(Order::Claim));
    orders.extend(legal.done.then_some(Order::Done));
    orders
}

impl TestRng {
    /// An order that is often nearly legal.
    pub(crate) fn probe(&mut self, view: &View, legal: &Legal) -> Order {
        let fitting: &[u32] = match view.phase {
            Some(Phase::Pick) => &[0],
            Some(Phase::Place) => &[2],
            Some(Phase::Deploy) => &[1, 1, 2, 7],
            Some(Phase::Attack) => &[3, 3, 3, 7],
            Some(Phase::Defend) => &[4],
            Some(Phase::MoveIn) => &[5],
            Some(Phase::Fortify) => &[6, 6, 6, 7],
            _ => &[7],
        };
        let kind = if self.one_in(4) { self.below(9) } else { self.among(fitting) };
        let map = view.map();
        let mine: Vec<u32> = view.mine().map(|id| id.0).collect();
        let mut territory = |likely: &[u32]| TerritoryId(self.id(likely, map.territories().len()));
        let source = territory(&mine);
        let other = territory(&mine);
        let known = source.index() < map.territories().len();
        let near: Vec<u32> =
            if known { map.touching(source).map(|id| id.0).collect() } else { vec![] };
        let target = territory(&near);
        let armies = if known { view.board.armies(source) } else { 1 };
        match kind {
            0 => Order::Pick(target),
            1 => {
                let hand: Vec<u32> = view.hand.iter().map(|card| card.0).collect();
                let mut cards = [(); 3].map(|()| CardId(self.id(&hand, map.cards().len())));
                if !legal.trades.is_empty() && self.one_in(2) {
                    cards = self.among(&legal.trades).cards;
                    cards.reverse();
                }
                let shown = TerritoryId(self.among(&cards).0);
                Order::Trade { cards, bonus_territory: self.one_in(2).then_some(shown) }
            }
            2 => {
                // The second number makes up the sum, by overflowing if it must.
                let first = self.number(view.reserve);
                let parts = [(source, first), (other, view.reserve.wrapping_sub(first))];
                let parts = parts.into_iter().take(self.among(&[0, 1, 1, 2, 2]));
                Order::Deploy(
                    parts.map(|(territory, armies)| Placement { territory, armies }).collect(),
                )
            }
            3 => {
                let [dice, floor, move_in] =
                    [3, armies, armies].map(|edge| self.one_in(3).then(|| self.number(edge)));
                Attack { source, target, dice, floor, move_in }.into()
            }
            4 => Order::Defend(self.number(2)),
            5 => Order::MoveIn(self.number(legal.move_in.map_or(1, |range| range.most))),
            6 => {
                let target = self.among(&[target, other]);
                Order::Fortify { source, target, armies: self.number(armies) }
            }
            7 => {
                let own: Vec<u32> = view.missions.iter().map(|m| m.mission.0).collect();
                Order::Claim(MissionId(self.id(&own, view.game.missions().len())))
            }
            _ => Order::Done,
        }
    }

    pub(crate) fn illegal_order(&mut self, view: &View, legal: &Legal) -> Order {
        let mut probes = std::iter::repeat_with(|| self.probe(view, legal));
        probes.find(|order| !is_offered(view, legal, order)).unwrap()
    }

    fn id(&mut self, likely: &[u32], count: usize) -> u32 {
        match self.below(12) {
            0 => self.among(&[count as u32, u32::MAX]),
            4.. if !likely.is_empty() => self.among(likely),
            _ => self.below(count + 1),
        }
    }

    fn number(&mut self, edge: u32) -> u32 {
        self.among(&[0, 1, 1, 2, 3, edge.saturating_sub(1), edge, edge + 1, u32::MAX])
    }
}
