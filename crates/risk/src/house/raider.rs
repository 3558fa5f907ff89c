//! Takes the easiest fights, and thinks of nothing else.

use crate::bot::{Bot, Prompt, Reply};
use crate::risk::{Attack, Legal, Order, TerritoryId, View};

pub(super) struct Raider;

impl Bot for Raider {
    fn decide(&mut self, Prompt { view, legal, .. }: &Prompt) -> Reply {
        let claim = || legal.claims.first().copied().map(Order::Claim);
        claim()
            .or_else(|| legal.trades.first().map(|set| set.order()))
            .or_else(|| pick(view, legal))
            .or_else(|| deploy(view, legal))
            .or_else(|| attack(view, legal))
            .or_else(|| fortify(view, legal))
            .unwrap_or_else(|| legal.plainest())
            .into()
    }
}

/// By how many armies `source` outnumbers `target`.
fn edge(view: &View, source: TerritoryId, target: TerritoryId) -> i64 {
    i64::from(view.board.armies(source)) - i64::from(view.board.armies(target))
}

/// The edge in the easiest fight from `source`, or `None` away from the front.
fn best_edge(view: &View, source: TerritoryId) -> Option<i64> {
    view.targets_from(source).map(|target| edge(view, source, target)).max()
}

fn pick(view: &View, legal: &Legal) -> Option<Order> {
    let own_neighbours =
        |id: TerritoryId| view.map().neighbours(id).iter().filter(|&&n| view.is_mine(n)).count();
    legal.picks.iter().copied().max_by_key(|&id| own_neighbours(id)).map(Order::Pick)
}

fn deploy(view: &View, legal: &Legal) -> Option<Order> {
    let territory =
        legal.deploy_territories.iter().copied().max_by_key(|&id| best_edge(view, id))?;
    Some(Order::deploy_all(territory, legal.deploy_armies))
}

fn attack(view: &View, legal: &Legal) -> Option<Order> {
    let winnable =
        legal.attacks.iter().filter(|option| edge(view, option.source, option.target) >= 2);
    let easiest = winnable.max_by_key(|option| edge(view, option.source, option.target))?;
    let all = view.board.armies(easiest.source) - 1;
    Some(Attack::down_to(easiest.source, easiest.target, 2).moving_in(all).into())
}

/// Brings the largest idle army to the front.
fn fortify(view: &View, legal: &Legal) -> Option<Order> {
    let sources =
        legal.fortifies.iter().flat_map(|range| range.sources.iter().map(move |&id| (id, range)));
    let idle = sources.filter(|&(id, _)| view.targets_from(id).next().is_none());
    let (source, range) = idle.max_by_key(|&(id, _)| view.board.armies(id))?;
    let (_, target) =
        range.targets.iter().filter_map(|&id| Some((best_edge(view, id)?, id))).max()?;
    Some(Order::Fortify { source, target, armies: view.board.armies(source) - 1 })
}
