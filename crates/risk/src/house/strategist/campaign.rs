//! From an aim to the attacks that reach it: a tree of conquests from each army that takes part.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use smallvec::SmallVec;

use super::aim::Aim;
use super::survey::{Survey, defenders, price};
use crate::risk::{ContinentId, TerritoryId, View};

/// One conquest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Thrust {
    pub source: TerritoryId,
    pub target: TerritoryId,
    /// The price of the later conquests that set out from the target,
    pub ahead: f32,
    /// and of those that set out from the source.
    pub behind: f32,
}

/// An army that takes part.
#[derive(Clone, Copy, Debug)]
pub struct Column {
    pub base: TerritoryId,
    /// The armies that it can spare, which may be fewer than none.
    pub spare: f32,
    /// The price of all its conquests.
    pub price: f32,
}

impl Column {
    /// The armies that it lacks to be `margin` standard deviations on the safe side.
    pub fn shortfall(&self, margin: f32) -> u32 {
        (self.price + margin * self.price.sqrt() - self.spare).ceil().max(0.0) as u32
    }
}

#[derive(Clone, Debug, Default)]
pub struct Campaign {
    /// The last comes first.
    pub thrusts: SmallVec<[Thrust; 8]>,
    pub columns: SmallVec<[Column; 4]>,
}

impl Campaign {
    pub fn shortfall(&self, margin: f32) -> u32 {
        self.columns.iter().map(|column| column.shortfall(margin)).sum()
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Reached {
    #[default]
    No,
    /// There is a way to it, in case something beyond it is wanted.
    Scouted,
    Ours,
}

#[derive(Clone, Copy, Default)]
struct Place {
    reached: Reached,
    from: TerritoryId,
    base: TerritoryId,
    /// The price of the scouted territories up to and with this one.
    detour: f32,
    /// On a base: what it can spare, and what it has spent.
    spare: f32,
    spent: f32,
    /// The price of the conquests that set out from here.
    load: f32,
}

/// What a territory means for the aim in hand.
#[derive(Clone, Copy)]
struct Site {
    toll: f32,
    /// The part of the toll that another way might save.
    waste: f32,
    /// An army that splits is weaker, so corners come first.
    openness: f32,
}

/// A border to cross: its rank, then its source and target in 16 bits each. One number compares
/// faster than three.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Crossing(u64);

impl Crossing {
    fn new(rank: u32, source: TerritoryId, target: TerritoryId) -> Reverse<Self> {
        Reverse(Self(u64::from(rank) << 32 | u64::from(source.0 << 16 | target.0)))
    }

    fn parts(self) -> (u32, TerritoryId, TerritoryId) {
        (
            (self.0 >> 32) as u32,
            TerritoryId(self.0 as u32 >> 16),
            TerritoryId(self.0 as u32 & 0xffff),
        )
    }
}

/// Draws up campaigns, and keeps its memory from one to the next.
#[derive(Clone, Default)]
pub struct Staff {
    places: Vec<Place>,
    sites: Vec<Site>,
    /// What it costs to set out twice from one territory, which a free choice avoids.
    fork: f32,
    open: BinaryHeap<Reverse<Crossing>>,
}

impl Staff {
    /// A cheap way to `aim`, or `None` if no borders lead there. Entrances keep `caution` times
    /// their guard.
    pub fn draw_up(
        &mut self,
        view: &View,
        survey: &Survey,
        aim: &Aim,
        caution: f32,
    ) -> Option<Campaign> {
        let mut campaign = Campaign::default();
        let mut lacking = aim.lacks(view, survey);
        if lacking > 0 {
            self.muster(view, survey, aim, caution);
        }
        let mut toured: SmallVec<[ContinentId; 8]> = SmallVec::new();
        while lacking > 0 {
            let (rank, source, target) = self.open.pop()?.0.parts();
            if self.places[target.index()].reached != Reached::No {
                continue;
            }
            // Its army may have been spent since. It waits once more only, to keep this linear.
            let fresh = self.rank(source, target);
            if rank & 1 == 0 && fresh > rank + STALE {
                self.open.push(Crossing::new(fresh | 1, source, target));
                continue;
            }
            let Place { base, detour, .. } = self.places[source.index()];
            let detour = detour + self.sites[target.index()].toll;
            self.places[target.index()] =
                Place { reached: Reached::Scouted, from: source, base, detour, ..Place::default() };

            let continent = view.map()[target].continent;
            if aim.wants(view, target) && !toured.contains(&continent) {
                toured.extend(matches!(aim, Aim::Tour(_)).then_some(continent));
                lacking -= 1;
                self.commit(view, target, &mut campaign, lacking > 0);
            } else {
                self.look_from(view, target);
            }
        }
        self.add_up(&mut campaign);
        if let Aim::Settle { count, armies: armies @ 2.. } = *aim {
            top_up(view, count, armies, &mut campaign);
        }
        Some(campaign)
    }

    fn muster(&mut self, view: &View, survey: &Survey, aim: &Aim, caution: f32) {
        self.open.clear();
        self.places.clear();
        self.places.resize(view.map().territories().len(), Place::default());
        let (extra, has_choice) = ((aim.garrison() - 1) as f32, aim.has_choice());
        self.fork = if has_choice { 1.2 } else { 0.1 };
        self.sites.clear();
        self.sites.extend(view.map().territory_ids().map(|id| {
            let toll = price(defenders(view, id)) + extra;
            let waste = if !has_choice && aim.wants(view, id) { 0.0 } else { toll };
            Site { toll, waste, openness: 0.03 * view.map().neighbours(id).len() as f32 }
        }));
        for base in view.mine() {
            self.places[base.index()] = Place { reached: Reached::Ours, base, ..Place::default() };
        }
        for base in view.mine() {
            let armies = view.board.armies(base);
            // A guard may march out by the only way in.
            let guard = match view.targets_from(base).take(2).count() {
                0 => continue,
                2 if armies > 1 && caution > 0.0 => caution * survey.guard(view, base),
                _ => 0.0,
            };
            let free = armies as f32 - aim.garrison() as f32;
            self.places[base.index()].spare = free - guard.min(free).max(0.0);
            self.look_from(view, base);
        }
    }

    fn look_from(&mut self, view: &View, source: TerritoryId) {
        for &target in view.map().neighbours(source) {
            if self.places[target.index()].reached == Reached::No {
                let rank = self.rank(source, target);
                self.open.push(Crossing::new(rank, source, target));
            }
        }
    }

    /// What crossing a border wastes, as an even number: the detour, and the armies to find.
    #[inline(always)]
    fn rank(&self, source: TerritoryId, target: TerritoryId) -> u32 {
        let from = &self.places[source.index()];
        let base = &self.places[from.base.index()];
        let Site { toll, waste, openness } = self.sites[target.index()];
        let waste = from.detour + waste;
        let left = base.spare - base.spent - from.detour - toll - 1.0;
        // A new column needs a margin of its own, and a large army runs the least risk.
        let risk = if base.spent > 0.0 { 0.0 } else { 1.0 } + 2.0 / (2.0 + left.max(0.0));
        let lacking = (-left).clamp(0.0, from.detour + toll + 1.0);
        let fork = from.load * self.fork;
        ((waste + 0.7 * lacking + risk + openness + fork) * RANKS_AN_ARMY) as u32 & !1
    }

    /// Adds the way to a scouted territory to the campaign.
    fn commit(&mut self, view: &View, end: TerritoryId, campaign: &mut Campaign, goes_on: bool) {
        let (first, base) = (campaign.thrusts.len(), self.places[end.index()].base);
        if self.places[base.index()].spent == 0.0 {
            campaign.columns.push(Column { base, spare: 0.0, price: 0.0 });
        }
        let mut target = end;
        while self.places[target.index()].reached == Reached::Scouted {
            let place = &mut self.places[target.index()];
            (place.reached, place.detour) = (Reached::Ours, 0.0);
            let source = place.from;
            self.places[source.index()].load = 1.0;
            self.places[base.index()].spent += self.sites[target.index()].toll;
            campaign.thrusts.push(Thrust { source, target, ahead: 0.0, behind: 0.0 });
            target = source;
        }
        campaign.thrusts[first..].reverse();
        for thrust in campaign.thrusts[first..].iter().filter(|_| goes_on) {
            self.look_from(view, thrust.target);
        }
    }

    fn add_up(&mut self, campaign: &mut Campaign) {
        campaign.thrusts.reverse();
        campaign.thrusts.iter().for_each(|thrust| self.places[thrust.source.index()].load = 0.0);
        for thrust in &mut campaign.thrusts {
            thrust.ahead = self.places[thrust.target.index()].load;
            let load = &mut self.places[thrust.source.index()].load;
            thrust.behind = *load;
            *load += thrust.ahead + self.sites[thrust.target.index()].toll;
        }
        for column in &mut campaign.columns {
            let base = &self.places[column.base.index()];
            (column.spare, column.price) = (base.spare, base.spent);
        }
    }
}

const RANKS_AN_ARMY: f32 = 256.0;
const STALE: u32 = RANKS_AN_ARMY as u32 / 2;

/// Adds the territories that need only more armies, as columns with nothing to conquer.
fn top_up(view: &View, count: u32, armies: u32, campaign: &mut Campaign) {
    let mut held: Vec<TerritoryId> = view.mine().collect();
    held.sort_by_key(|&id| Reverse(view.board.armies(id)));
    held.truncate(count as usize);
    let marching = campaign.columns.len();
    for base in held.into_iter().filter(|&id| view.board.armies(id) < armies) {
        if campaign.columns[..marching].iter().all(|column| column.base != base) {
            let spare = view.board.armies(base) as f32 - armies as f32;
            campaign.columns.push(Column { base, spare, price: 0.0 });
        }
    }
}
