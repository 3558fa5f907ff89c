//! How far each seat is from completing its missions, as features for the judge.

use smallvec::SmallVec;

use super::features::{part, prospect};
use crate::house::strategist::aim::{is_feat, mission_aim};
use crate::house::strategist::campaign::Staff;
use crate::house::strategist::survey::Survey;
use crate::risk::{Map, Mode, Pile, Progress, Seat, View};

/// The last features, which are 0 for another seat.
pub(in crate::house) const SECRETS: usize = 14;
pub(super) const FEATURES: usize = 4 + SECRETS;

pub(in crate::house) struct Assessor {
    survey: Survey,
    staff: Staff,
}

/// What one mission would take in the seat's next turn.
#[derive(Clone, Copy)]
struct Outlook {
    chance: f32,
    price: f32,
    shortfall: f32,
}

impl Assessor {
    pub(in crate::house) fn new(map: &Map) -> Self {
        Self { survey: Survey::new(map), staff: Staff::default() }
    }

    /// Of any seat its claims are known, and of our own the way to each mission that is left,
    /// with the `fresh` armies of a turn.
    pub(super) fn assess(&mut self, view: &View, seat: Seat, fresh: f32) -> [f32; FEATURES] {
        let claims = view.claimed.iter().filter(|(by, _)| *by == seat);
        let weight = |pile: Pile| 1.0 + pile as u8 as f32;
        let earned: f32 = claims.clone().map(|&(_, id)| weight(view.game.mission(id).pile)).sum();
        let left = match view.game.rules().mode {
            Mode::Mission => 4 - claims.count(),
            Mode::SecretMission => 1,
            _ => return [0.0; FEATURES],
        };
        let mut features = [0.0; FEATURES];
        let (public, private) = features.split_at_mut(4);
        let last = f32::from(left == 1);
        public.copy_from_slice(&[
            (4 - left) as f32 / 2.0,
            last,
            f32::from(left == 2),
            earned / 5.0,
        ]);
        if seat != view.seat || view.missions.is_empty() {
            return features;
        }

        self.survey.update(view);
        let mut outlooks: SmallVec<[Outlook; 4]> =
            view.missions.iter().map(|progress| self.outlook(view, progress, fresh)).collect();
        outlooks.sort_by(|a, b| b.chance.total_cmp(&a.chance));
        let done = |feats: bool| {
            let complete = view.missions.iter().filter(|progress| progress.is_complete());
            complete.filter(|p| is_feat(&view.game.mission(p.mission).goal) == feats).count() as f32
        };
        let (nearest, furthest) = (outlooks[0], outlooks[outlooks.len() - 1]);
        let total: f32 = outlooks.iter().map(|outlook| outlook.price).sum();
        let holdings =
            view.missions.iter().filter(|p| !is_feat(&view.game.mission(p.mission).goal));
        let holdings_lacking = holdings.map(|p| p.need.saturating_sub(p.have)).max().unwrap_or(0);
        let me = self.survey.power(seat);
        let means = me.armies - me.territories as f32 + fresh;
        private.copy_from_slice(&[
            1.0,
            done(true),
            done(false),
            nearest.chance,
            outlooks.get(1).map_or(1.0, |second| second.chance),
            furthest.chance,
            last * nearest.chance,
            last * part(fresh, nearest.shortfall + 0.1),
            outlooks.iter().map(|outlook| part(outlook.price, 3.0 * fresh)).sum::<f32>() / 2.0,
            part(holdings_lacking as f32, 0.5 * me.territories as f32 + 1.0),
            part(fresh, nearest.shortfall + 0.1),
            part(fresh, furthest.shortfall + 0.1),
            part(means, furthest.price + 0.1),
            part(means + left as f32 * me.income, total + 0.1),
        ]);
        features
    }

    fn outlook(&mut self, view: &View, progress: &Progress, fresh: f32) -> Outlook {
        if progress.is_complete() {
            return Outlook { chance: 1.0, price: 0.0, shortfall: 0.0 };
        }
        let aim = mission_aim(view, &self.survey, progress);
        let Some(campaign) = aim.and_then(|aim| self.staff.draw_up(view, &self.survey, &aim, 0.0))
        else {
            return Outlook { chance: 0.0, price: 1e4, shortfall: 1e4 };
        };
        let (mut price, mut shortfall, mut surplus) = (0.0, 0.0, 0.0);
        for column in &campaign.columns {
            let lead = column.spare - column.price - column.price.min(1.0);
            price += column.price;
            shortfall += (-lead).max(0.0);
            surplus += lead.clamp(0.0, 0.5 * column.price);
        }
        Outlook { chance: prospect(price + surplus + fresh - shortfall, price), price, shortfall }
    }
}
