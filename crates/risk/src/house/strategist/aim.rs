//! The things worth fighting for, and what each is worth in armies.

use smallvec::SmallVec;

use super::summary::{BoardSummary, plays, price};
use crate::risk::{ContinentId, Goal, Owner, Progress, Seat, Status, TerritoryId, View};

/// Worth more than any army.
pub(super) const VICTORY: f32 = 1e6;

/// Something to bring about in one turn.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Aim {
    /// Hold all of these.
    HoldContinents(SmallVec<[ContinentId; 4]>),
    /// Have a territory in this one.
    BreakContinent(ContinentId),
    Eliminate(Seat),
    /// Bring the turn's conquests up to this many.
    ConquerTerritories(u32),
    /// Bring the continents on which the turn has conquered up to this many.
    ConquerOnContinents(u32),
    /// Hold this many territories with this many armies each.
    HoldTerritories {
        count: u32,
        armies: u32,
    },
}

impl Aim {
    /// Whether conquering a foreign `territory` would serve it.
    #[inline(always)]
    pub(super) fn wants(&self, view: &View, territory: TerritoryId) -> bool {
        let continent = || view.map()[territory].continent;
        match self {
            Self::HoldContinents(continents) => continents.contains(&continent()),
            Self::BreakContinent(broken) => *broken == continent(),
            Self::Eliminate(seat) => view.board.holds(*seat, territory),
            Self::ConquerOnContinents(_) => !view.so_far.continents().contains(&continent()),
            Self::ConquerTerritories(_) | Self::HoldTerritories { .. } => true,
        }
    }

    /// How many more conquests that serve it are needed.
    pub fn lacks(&self, view: &View, summary: &BoardSummary) -> u32 {
        let held = |continent| summary.continent(continent).my_territories;
        match *self {
            Self::HoldContinents(ref continents) => continents
                .iter()
                .map(|&id| view.map()[id].territories.len() as u32 - held(id))
                .sum(),
            Self::BreakContinent(continent) => u32::from(held(continent) == 0),
            Self::Eliminate(seat) => summary.seat(seat).territories,
            Self::ConquerTerritories(count) => count.saturating_sub(view.so_far.conquests),
            Self::ConquerOnContinents(count) => {
                count.saturating_sub(view.so_far.continents().len() as u32)
            }
            Self::HoldTerritories { count, .. } => {
                count.saturating_sub(summary.seat(view.seat).territories)
            }
        }
    }

    /// No way to it costs less than this.
    pub fn least_price(&self, view: &View, summary: &BoardSummary) -> f32 {
        match self {
            Self::HoldContinents(continents) => {
                continents.iter().map(|&id| summary.continent(id).price).sum()
            }
            _ => self.lacks(view, summary) as f32 * (price(1) + (self.garrison() - 1) as f32),
        }
    }

    /// Whether some of the territories that it wants will do, so that it can take the cheapest.
    pub(super) fn has_choice(&self) -> bool {
        !matches!(self, Self::HoldContinents(_) | Self::Eliminate(_))
    }

    /// The armies to leave on each territory.
    pub fn garrison(&self) -> u32 {
        if let Self::HoldTerritories { armies, .. } = *self { armies.max(1) } else { 1 }
    }
}

/// An aim, and the armies that it is worth.
#[derive(Clone)]
pub struct Objective {
    pub aim: Aim,
    pub worth: f32,
}

/// The few aims that deserve a closer look, given `pool` more armies.
pub fn objectives(view: &View, summary: &BoardSummary, pool: f32) -> SmallVec<[Objective; 12]> {
    let mut objectives: SmallVec<[Objective; 12]> = SmallVec::new();
    let mut add =
        |aim: Aim, worth: f32| match objectives.iter_mut().find(|objective| objective.aim == aim) {
            Some(objective) => objective.worth += worth,
            None => objectives.push(Objective { aim, worth }),
        };
    let map = view.map();
    let me = summary.seat(view.seat);
    let force = me.armies - me.territories as f32 + pool;

    for progress in view.missions.iter().filter(|progress| !progress.is_complete()) {
        if let Some(aim) = mission_aim(view, summary, progress) {
            add(aim, mission_worth(view));
        }
    }
    let open = summary.continents(map).filter(|&id| summary.continent(id).price > 0.0);
    for continent in best_two(open.map(|id| (appeal(view, summary, id), id))) {
        add(
            Aim::HoldContinents([continent].into_iter().collect()),
            continent_worth(view, summary, continent),
        );
    }
    let damage = |id: ContinentId| {
        let holder = summary.continent(id).holder?;
        Some((map[id].bonus as f32 * 1.6 * summary.seat(holder).rivalry, id))
            .filter(|_| holder != view.seat && plays(view, holder))
    };
    for continent in best_two(summary.continents(map).filter_map(damage)) {
        add(Aim::BreakContinent(continent), damage(continent).map_or(0.0, |(worth, _)| worth));
    }
    for seat in view.game.seats().filter(|&seat| seat != view.seat) {
        let victim = summary.seat(seat);
        if victim.territories > 0 && victim.price() < force {
            add(Aim::Eliminate(seat), elimination_worth(view, summary, seat));
        }
    }
    if view.so_far.conquests == 0 {
        add(Aim::ConquerTerritories(1), 0.0);
    }
    objectives
}

fn best_two(scored: impl Iterator<Item = (f32, ContinentId)>) -> impl Iterator<Item = ContinentId> {
    let mut best = [(0.0, None); 2];
    for (score, id) in scored {
        if score > best[0].0 {
            best = [(score, Some(id)), best[0]];
        } else if score > best[1].0 {
            best[1] = (score, Some(id));
        }
    }
    best.into_iter().filter_map(|(_, id)| id)
}

/// Its bonus for a few turns. The more entrances there are to hold, the fewer turns count.
pub(super) fn continent_worth(view: &View, summary: &BoardSummary, continent: ContinentId) -> f32 {
    let names_it = |progress: &&Progress| {
        matches!(&view.game.mission(progress.mission).goal,
            Goal::HoldContinents { named, others } if named.contains(&continent) || *others > 1)
    };
    let for_missions = 5.0 * view.missions.iter().filter(names_it).count() as f32;
    let bonus = view.map()[continent].bonus as f32;
    bonus * 8.0 / (1.2 + summary.continent(continent).entrances as f32).min(10.0) + for_missions
}

/// A continent's worth, divided by the price of the rest of it.
pub fn appeal(view: &View, summary: &BoardSummary, continent: ContinentId) -> f32 {
    let totals = summary.continent(continent);
    let at_hand = totals.my_armies - totals.my_territories as f32;
    let foothold = if totals.my_territories > 0 { 1.0 } else { 0.8 };
    let cost = 1.6 + totals.price - (0.5 * at_hand).min(0.7 * totals.price);
    foothold * continent_worth(view, summary, continent) / cost
}

fn elimination_worth(view: &View, summary: &BoardSummary, victim: Seat) -> f32 {
    let cards = view.hand_sizes[victim.index()];
    let trades_at_once = view.game.rules().mid_turn_trade && cards as usize + view.hand.len() >= 6;
    let cards_worth = cards as f32 * summary.card * if trades_at_once { 1.8 } else { 1.2 };
    if !plays(view, victim) {
        cards_worth
    } else if may_hide_more(view, victim) {
        0.3 * cards_worth
    } else if summary.rivals == 1 {
        VICTORY
    } else {
        cards_worth + 5.0
    }
}

/// Whether a seat's lands run on into the fog.
fn may_hide_more(view: &View, seat: Seat) -> bool {
    let is_unseen = |&id: &TerritoryId| view.board.owner(id) == Owner::Unknown;
    view.game.rules().fog
        && view.board.held_by(seat).any(|id| view.map().neighbours(id).iter().any(is_unseen))
}

/// Each mission is worth more than the one before, and the last wins.
fn mission_worth(view: &View) -> f32 {
    let scale = (view.game.starting_armies() as f32 / 30.0).max(0.5);
    match view.missions.iter().filter(|progress| !progress.is_complete()).count() {
        1 if view.missions.len() == 1 && !view.so_far.claimed => VICTORY,
        1 => 40.0 * scale,
        2 => 36.0 * scale,
        _ => 7.0 * scale,
    }
}

/// The armies that our missions ask for on each territory.
pub fn garrison(view: &View) -> u32 {
    let asked =
        view.missions.iter().map(|progress| match view.game.mission(progress.mission).goal {
            Goal::HoldTerritories { armies, .. } => armies,
            _ => 1,
        });
    asked.fold(1, u32::max)
}

/// Whether a goal stays completed, so that its claim can wait.
pub fn is_feat(goal: &Goal) -> bool {
    matches!(
        goal,
        Goal::ConquerTerritories(_) | Goal::ConquerOnContinents(_) | Goal::EliminateAny(_)
    )
}

/// The likeliest way to complete a mission, if there is one in this turn.
pub fn mission_aim(view: &View, summary: &BoardSummary, progress: &Progress) -> Option<Aim> {
    let goal = &view.game.mission(progress.mission).goal;
    if view.so_far.claimed && !is_feat(goal) {
        return None;
    }
    Some(match *goal {
        Goal::HoldContinents { ref named, others } => {
            let mut continents: SmallVec<[ContinentId; 4]> = named.iter().copied().collect();
            if others > 0 {
                let unnamed = summary.continents(view.map()).filter(|id| !named.contains(id));
                let mut rest: SmallVec<[ContinentId; 16]> = unnamed.collect();
                rest.sort_by(|&a, &b| {
                    summary.continent(a).price.total_cmp(&summary.continent(b).price)
                });
                continents.extend(rest.into_iter().take(others as usize));
            }
            Aim::HoldContinents(continents)
        }
        Goal::HoldTerritories { count, armies } => Aim::HoldTerritories { count, armies },
        Goal::GainTerritories(count) => {
            Aim::HoldTerritories { count: view.feats.starting_territories + count, armies: 1 }
        }
        Goal::ConquerTerritories(count) => Aim::ConquerTerritories(count),
        Goal::ConquerOnContinents(count) => Aim::ConquerOnContinents(count),
        Goal::EliminateSeat { seat, otherwise } => {
            if seat == view.seat || view.statuses[seat.index()] == Status::Eliminated {
                Aim::HoldTerritories { count: otherwise, armies: 1 }
            } else {
                Aim::Eliminate(seat)
            }
        }
        Goal::EliminateAny(_) => {
            let size = |seat| summary.seat(seat).armies + summary.seat(seat).territories as f32;
            let others = view.game.seats().filter(|&seat| seat != view.seat && size(seat) > 0.0);
            Aim::Eliminate(others.min_by(|&a, &b| size(a).total_cmp(&size(b)))?)
        }
    })
}
