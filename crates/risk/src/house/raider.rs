//! Takes the easiest fights, and thinks of nothing else.

use std::hint::select_unpredictable;

use crate::bot::{Bot, Prompt, Reply};
use crate::risk::{Attack, Legal, Order, TerritoryId, View};

/// Less than any edge.
const NO_FIGHT: i64 = i64::MIN;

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

/// The edge in the easiest fight from `source`, or `NO_FIGHT` away from the front.
#[inline(always)]
fn best_edge(view: &View, source: TerritoryId) -> i64 {
    let edges = view.map().neighbours(source).iter().map(|&target| {
        select_unpredictable(view.is_mine(target), NO_FIGHT, edge(view, source, target))
    });
    edges.fold(NO_FIGHT, i64::max)
}

/// The last item with the highest score, and that score. `max_by_key` would mispredict a branch.
#[inline]
fn last_best<T>(items: &[T], score: impl Fn(&T) -> i64) -> Option<(&T, i64)> {
    let mut best = items.first()?;
    let mut highest = i64::MIN;
    for item in items {
        let score = score(item);
        best = select_unpredictable(score >= highest, item, best);
        highest = highest.max(score);
    }
    Some((best, highest))
}

fn pick(view: &View, legal: &Legal) -> Option<Order> {
    let own_neighbours =
        |id: TerritoryId| view.map().neighbours(id).iter().filter(|&&n| view.is_mine(n)).count();
    let (territory, _) = last_best(&legal.picks, |&id| own_neighbours(id) as i64)?;
    Some(Order::Pick(*territory))
}

fn deploy(view: &View, legal: &Legal) -> Option<Order> {
    let (territory, _) = last_best(&legal.deploy_territories, |&id| best_edge(view, id))?;
    Some(Order::deploy_all(*territory, legal.deploy_armies))
}

fn attack(view: &View, legal: &Legal) -> Option<Order> {
    let (easiest, edge) =
        last_best(&legal.attacks, |option| edge(view, option.source, option.target))?;
    let all = view.board.armies(easiest.source) - 1;
    (edge >= 2).then(|| Attack::down_to(easiest.source, easiest.target, 2).moving_in(all).into())
}

/// Brings the largest idle army to the front.
fn fortify(view: &View, legal: &Legal) -> Option<Order> {
    let sources =
        legal.fortifies.iter().flat_map(|range| range.sources.iter().map(move |&id| (id, range)));
    let idle = sources.filter(|&(id, _)| view.targets_from(id).next().is_none());
    let (source, range) = idle.max_by_key(|&(id, _)| view.board.armies(id))?;
    let edges = range.targets.iter().map(|&id| (best_edge(view, id), id));
    let (_, target) = edges.max().filter(|&(edge, _)| edge != NO_FIGHT)?;
    Some(Order::Fortify { source, target, armies: view.board.armies(source) - 1 })
}
