//! The turn's last move: idle armies go where they guard or threaten something.

use std::collections::VecDeque;

use super::aim::{appeal, garrison};
use super::highest;
use super::summary::BoardSummary;
use crate::risk::{Legal, Order, Reach, TerritoryId, View};

/// How useful one more army is on a territory of ours: 0 behind the front.
pub fn usefulness(view: &View, summary: &BoardSummary, territory: TerritoryId) -> f32 {
    let armies = view.board.armies(territory) as f32;
    let lack = summary.guard(view, territory) + 1.0 - armies;
    let target_worth =
        |id: TerritoryId| 1.0 + appeal(view, summary, view.map()[id].continent).min(2.0);
    let offence = view.targets_from(territory).map(target_worth).fold(0.0, f32::max);
    // Armies that stand together are worth more than the same armies apart.
    offence * (1.0 + 0.6 * armies / (armies + 5.0))
        + if lack >= 1.0 { 2.6 + 0.3 * lack } else { 0.0 }
}

pub fn fortify(view: &View, legal: &Legal, summary: &BoardSummary) -> Option<Order> {
    let garrison = garrison(view);
    let steps = (view.game.rules().fortify == Reach::Adjacent).then(|| steps_to_front(view));
    let usefulness = |id: TerritoryId| {
        let remoteness = steps.as_ref().map_or(0, |steps| steps[id.index()]);
        usefulness(view, summary, id) - 0.5 * remoteness as f32
    };
    let moves = legal.fortifies.iter().filter_map(|range| {
        let target = highest(range.targets.iter().map(|&id| (usefulness(id), id)))?;
        let there = usefulness(target);
        Some(range.sources.iter().filter_map(move |&source| {
            let kept = garrison.max(1 + summary.guard(view, source).ceil() as u32);
            let armies = view.board.armies(source).checked_sub(kept)?;
            let gain = armies as f32 * (there - usefulness(source));
            (gain > 0.0).then_some((gain, Order::Fortify { source, target, armies }))
        }))
    });
    highest(moves.flatten())
}

/// By territory: how many moves its armies are from one that can attack.
fn steps_to_front(view: &View) -> Vec<u32> {
    let nowhere = view.map().territories().len() as u32;
    let mut steps = vec![nowhere; nowhere as usize];
    let mut open: VecDeque<TerritoryId> =
        view.mine().filter(|&id| view.targets_from(id).next().is_some()).collect();
    open.iter().for_each(|id| steps[id.index()] = 0);
    while let Some(territory) = open.pop_front() {
        for &behind in view.map().approaches(territory) {
            if view.is_mine(behind) && steps[behind.index()] == nowhere {
                steps[behind.index()] = steps[territory.index()] + 1;
                open.push_back(behind);
            }
        }
    }
    steps
}
