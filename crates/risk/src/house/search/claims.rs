//! Which mission to claim, and when. There is one claim a turn, so it waits for the turn's end,
//! in case a harder mission is completed by then.

use crate::house::strategist::aim::is_feat;
use crate::risk::{Goal, Legal, MissionId, Order, Phase, View};

/// Of the completed missions, the hardest that could be lost again, or else the hardest of all.
fn choice(view: &View) -> Option<MissionId> {
    let completed = view.missions.iter().filter(|progress| progress.is_complete());
    let urgency = |&id: &MissionId| {
        let mission = view.game.mission(id);
        (!is_feat(&mission.goal), mission.pile as u8)
    };
    completed.map(|progress| progress.mission).max_by_key(urgency).filter(|_| !view.so_far.claimed)
}

/// Whether a claim cannot wait: it wins the game, or attacking would thin out the armies that the
/// mission counts.
fn is_urgent(view: &View, mission: MissionId) -> bool {
    view.missions.len() == 1
        || matches!(view.game.mission(mission).goal, Goal::HoldTerritories { armies: 2.., .. })
}

pub(super) fn order(view: &View, legal: &Legal) -> Option<Order> {
    let mission = choice(view).filter(|mission| legal.claims.contains(mission))?;
    (view.phase == Some(Phase::Claim) || is_urgent(view, mission)).then_some(Order::Claim(mission))
}

/// Changes a what-if view as if an urgent claim had been made, if there is one.
pub(super) fn suppose_urgent(view: &mut View) {
    suppose(view, choice(view).filter(|&mission| is_urgent(view, mission)));
}

/// Changes a what-if view as if the claim at the turn's end had been made, if there is one.
pub(super) fn suppose_last(view: &mut View) {
    suppose(view, choice(view));
}

fn suppose(view: &mut View, mission: Option<MissionId>) {
    let Some(mission) = mission else { return };
    view.missions.retain(|progress| progress.mission != mission);
    view.claimed.push((view.seat, mission));
    view.so_far.claimed = true;
}
