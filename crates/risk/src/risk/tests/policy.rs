//! A fixed way to play that ends games. The golden playthroughs depend on every choice in it.

use crate::risk::{Attack, Legal, Order, TerritoryId, View};

pub(crate) fn aggressive_order(view: &View, legal: &Legal) -> Order {
    let armies = |id: TerritoryId| view.board.armies(id);
    let at_front = |id: TerritoryId| view.targets_from(id).next().is_some();
    let strongest = |id: &TerritoryId| (at_front(*id), armies(*id), *id);

    if let Some(&mission) = legal.claims.iter().min() {
        return Order::Claim(mission);
    }
    if let Some(set) = legal.trades.iter().max_by_key(|set| (set.armies, set.cards)) {
        return set.order();
    }
    if let Some(&territory) = legal.picks.iter().min_by_key(|id| (id.0 * 11 % 43, **id)) {
        return Order::Pick(territory);
    }
    if let Some(territory) = legal.deploy_territories.iter().copied().max_by_key(strongest) {
        return Order::deploy_all(territory, legal.deploy_armies);
    }
    if let Some(range) = legal.move_in {
        return Order::MoveIn(range.most);
    }
    let fights = legal.attacks.iter().map(|option| (option.source, option.target));
    let winnable = fights.filter(|&(source, target)| armies(source) > armies(target) + 1);
    if let Some((source, target)) = winnable.max_by_key(|&(s, t)| (armies(s) - armies(t), s, t)) {
        return Attack::down_to(source, target, 1).into();
    }
    let moves = legal.fortifies.iter().filter_map(|range| {
        let source =
            range.sources.iter().copied().filter(|&id| !at_front(id)).max_by_key(strongest);
        Some((source?, range.targets.iter().copied().max_by_key(strongest)?))
    });
    match moves.filter(|(source, target)| source != target).max() {
        Some((source, target)) => Order::Fortify { source, target, armies: armies(source) - 1 },
        None => legal.plainest(),
    }
}
