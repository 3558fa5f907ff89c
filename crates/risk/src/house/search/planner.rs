//! A beam search over the rest of a turn. Each line supposes that its raids succeed, and weighs
//! in what each failure would leave.

use std::sync::Arc;

use smallvec::{SmallVec, smallvec};

use super::choices::{self, best};
use super::claims;
use super::judge::Judge;
use super::lore::Lore;
use super::raid::{Changes, Raid};
use crate::house::strategist::best_set;
use crate::house::strategist::campaign::Staff;
use crate::house::strategist::survey::{Survey, next_set, plays};
use crate::risk::{Legal, Map, Mode, MoveInRange, Order, Owner, TerritoryId, TurnSoFar, View};

/// The most raids in one plan.
const DEPTH: usize = 6;
/// A raid that is surer than this is not worth judging its failure.
const SURE: f32 = 0.97;
/// Such a failure is taken to leave this share of the chance to win.
const AFTER_A_SURPRISE: f32 = 0.85;
/// A line is followed further while it has this share of the best one's value.
const PROMISING: f32 = 0.93;

/// One way to play the rest of the turn.
#[derive(Clone)]
pub(super) struct Plan {
    /// The orders before any attack: a trade and a deployment, a move in, or the turn's last.
    pub opening: SmallVec<[Order; 2]>,
    pub raids: Vec<Raid>,
    /// The chance to win the game.
    pub value: f32,
}

#[derive(Clone)]
struct Line {
    /// Which of the openings it comes from.
    root: usize,
    raids: Vec<Raid>,
    view: View,
    /// The chance to get this far, and the value of all the ways not to.
    chance: f32,
    mishaps: f32,
    /// The value of `view` if the turn ends there.
    standing: f32,
}

impl Line {
    fn value(&self) -> f32 {
        self.mishaps + self.chance * self.standing
    }
}

pub struct Planner {
    pub lore: Arc<Lore>,
    pub survey: Survey,
    pub(super) staff: Staff,
}

impl Planner {
    pub fn new(map: &Map, lore: Arc<Lore>) -> Self {
        Self { lore, survey: Survey::new(map), staff: Staff::default() }
    }

    pub(super) fn judge(&self) -> &Judge {
        &self.lore.judge
    }

    /// The best plan for each of the `count` best openings, best first. `view` must be clear of fog.
    pub(super) fn plan(
        &mut self,
        view: &View,
        legal: &Legal,
        width: usize,
        count: usize,
    ) -> Vec<Plan> {
        let openings = self.openings(view, legal, width);
        let mut beam: Vec<Line> = Vec::new();
        for (root, (_, view)) in openings.iter().enumerate() {
            let (view, standing) = (view.clone(), self.standing(view));
            beam.push(Line { root, raids: Vec::new(), view, chance: 1.0, mishaps: 0.0, standing });
        }
        let mut bests = beam.clone();
        for _ in 0..DEPTH {
            let mut longer = Vec::new();
            beam.iter().for_each(|line| self.extend(line, 4 + width, &mut longer));
            longer.sort_by(|a, b| b.value().total_cmp(&a.value()));
            longer.dedup_by(|a, b| a.standing == b.standing);
            let bar = bests.iter().map(Line::value).fold(0.0, f32::max);
            for line in &longer {
                if line.value() > bests[line.root].value() {
                    bests[line.root] = line.clone();
                }
            }
            longer.truncate(width);
            longer.retain(|line| line.standing < 1.0 && line.value() > PROMISING * bar);
            beam = longer;
        }
        let finalists: Vec<Line> =
            best(count, bests.into_iter().map(|line| (line.value(), line))).collect();
        let is_contest = finalists.len() > 1;
        let plans = finalists.into_iter().map(|mut line| {
            if is_contest {
                line.standing = self.marches(&line.view, 2, 1)[0].value;
            }
            let (opening, value) = (openings[line.root].0.clone(), line.value());
            (value, Plan { opening, raids: line.raids, value })
        });
        best(count, plans).collect()
    }

    fn openings(
        &mut self,
        view: &View,
        legal: &Legal,
        width: usize,
    ) -> Vec<(SmallVec<[Order; 2]>, View)> {
        let mut openings = Vec::new();
        if let Some(MoveInRange { source, target, least, most, .. }) = legal.move_in {
            let mut choices =
                vec![most, (2 * most).div_ceil(3).max(least), (most / 3).max(least), least];
            choices.dedup();
            for armies in choices {
                let mut after = view.clone();
                shift(&mut after, source, target, armies);
                settle(&mut after, target);
                openings.push(([Order::MoveIn(armies)].into_iter().collect(), after));
            }
        } else if legal.deploy_armies > 0 {
            for set in [None].into_iter().chain(best_set(view, legal).map(Some)) {
                let mut traded = view.clone();
                if let Some(set) = set {
                    traded.hand_sizes[view.seat.index()] -= 3;
                    traded.sets_traded += 1;
                    let bonus = set.bonus_territories.first();
                    traded.suppose(bonus.map(|&id| reinforced(view, id, 2)));
                }
                let pool = legal.deploy_armies + set.map_or(0, |set| set.armies);
                self.survey.update(&traded);
                for order in
                    choices::deployments(&traded, &self.survey, &mut self.staff, pool, 1 + width)
                {
                    let mut after = traded.clone();
                    deploy(&mut after, &order);
                    claims::suppose_urgent(&mut after);
                    openings.push((
                        set.map(|set| set.order()).into_iter().chain([order]).collect(),
                        after,
                    ));
                }
            }
        } else {
            openings.push((SmallVec::new(), view.clone()));
        }
        openings
    }

    fn extend(&mut self, line: &Line, breadth: usize, longer: &mut Vec<Line>) {
        self.survey.update(&line.view);
        for raid in choices::raids(&line.view, &self.survey, &mut self.staff, breadth) {
            let (chance, success, failure) = raid.foresee(&line.view);
            if chance < 0.1 {
                continue;
            }
            let view = after(&line.view, success);
            let standing = self.standing(&view);
            if chance * standing + (1.0 - chance) * line.standing < 0.85 * line.standing {
                continue;
            }
            let setback = if chance > SURE {
                AFTER_A_SURPRISE * line.standing
            } else {
                self.standing(&after(&line.view, failure))
            };
            longer.push(Line {
                root: line.root,
                raids: line.raids.iter().cloned().chain([raid]).collect(),
                view,
                chance: line.chance * chance,
                mishaps: line.mishaps + line.chance * (1.0 - chance) * setback,
                standing,
            });
        }
    }

    /// The best `count` ways to end the turn, with a fortifying move or without.
    pub(super) fn marches(&mut self, view: &View, breadth: usize, count: usize) -> Vec<Plan> {
        self.survey.update(view);
        let moves = choices::marches(view, &self.survey, breadth).into_iter().map(
            |(source, target, armies)| {
                let mut after = view.clone();
                shift(&mut after, source, target, armies);
                (self.standing(&after), Order::Fortify { source, target, armies })
            },
        );
        let ends = [(self.standing(view), Order::Done)].into_iter().chain(moves);
        let plan =
            |(value, order)| (value, Plan { opening: smallvec![order], raids: Vec::new(), value });
        best(count, ends.map(plan)).collect()
    }

    /// The chance to win if the turn ends with this board.
    fn standing(&self, view: &View) -> f32 {
        let seats = view.statuses.len();
        let mut others = view.game.seats().cycle().skip(view.seat.index() + 1).take(seats - 1);
        let Some(next) = others.find(|&seat| plays(view, seat)) else { return 1.0 };
        let mut view = view.clone();
        claims::suppose_last(&mut view);
        if view.game.rules().mode != Mode::Domination && view.missions.is_empty() {
            return 1.0;
        }
        view.hand_sizes[view.seat.index()] += u32::from(view.so_far.conquests > 0);
        view.so_far = TurnSoFar::default();
        // Short of a win, so that one in hand is always preferred.
        0.999 * self.judge().chance(&view, next)
    }
}

/// The order must name each territory once.
pub(super) fn deploy(view: &mut View, order: &Order) {
    let Order::Deploy(placements) = order else { return };
    let changes: Changes =
        placements.iter().map(|p| reinforced(view, p.territory, p.armies)).collect();
    view.suppose(changes);
}

fn reinforced(view: &View, territory: TerritoryId, armies: u32) -> (TerritoryId, Owner, u32) {
    (territory, view.board.owner(territory), view.board.armies(territory) + armies)
}

fn shift(view: &mut View, source: TerritoryId, target: TerritoryId, armies: u32) {
    let left = (source, Owner::Seat(view.seat), view.board.armies(source) - armies);
    view.suppose([left, reinforced(view, target, armies)]);
}

fn after(view: &View, changes: Changes) -> View {
    let mut after = view.clone();
    if let Some(&(last, ..)) = changes.last() {
        after.suppose(changes);
        settle(&mut after, last);
    }
    after
}

/// Makes the claim and the trades that follow a conquest. New armies join the largest at the front.
fn settle(view: &mut View, conquered: TerritoryId) {
    claims::suppose_urgent(view);
    let own = view.seat.index();
    if view.game.rules().mid_turn_trade && view.hand_sizes[own] >= 6 {
        let mut armies = 0;
        while view.hand_sizes[own] > 4 {
            armies += (0.9 * next_set(view)) as u32;
            view.hand_sizes[own] -= 3;
            view.sets_traded += 1;
        }
        let front = view.mine().filter(|&id| view.targets_from(id).next().is_some());
        let base = front.max_by_key(|&id| view.board.armies(id)).unwrap_or(conquered);
        view.suppose([reinforced(view, base, armies)]);
    }
}
