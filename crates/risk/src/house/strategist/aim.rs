//! The things worth fighting for, and what each is worth in armies.

use smallvec::SmallVec;

use super::survey::{Survey, plays, price};
use crate::risk::{ContinentId, Goal, Owner, Progress, Seat, Status, TerritoryId, View};

/// Worth more than any army.
pub(super) const VICTORY: f32 = 1e6;

/// Something to bring about in one turn.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Aim {
    /// Hold all of these.
    Hold(SmallVec<[ContinentId; 4]>),
    /// Have a territory in this one.
    Break(ContinentId),
    Eliminate(Seat),
    /// Bring the turn's conquests up to this many.
    Conquests(u32),
    /// Bring the continents on which the turn has conquered up to this many.
    Tour(u32),
    /// Hold this many territories with this many armies each.
    Settle {
        count: u32,
        armies: u32,
    },
}

impl Aim {
    /// Whether conquering a foreign `territory` would serve it.
    #[inline]
    pub(super) fn wants(&self, view: &View, territory: TerritoryId) -> bool {
        let continent = || view.map()[territory].continent;
        match self {
            Self::Hold(continents) => continents.contains(&continent()),
            Self::Break(broken) => *broken == continent(),
            Self::Eliminate(seat) => view.board.holds(*seat, territory),
            Self::Tour(_) => !view.so_far.continents().contains(&continent()),
            Self::Conquests(_) | Self::Settle { .. } => true,
        }
    }

    /// How many more conquests that serve it are needed.
    pub fn lacks(&self, view: &View, survey: &Survey) -> u32 {
        let held = |continent| survey.stake(continent).my_territories;
        match *self {
            Self::Hold(ref continents) => continents
                .iter()
                .map(|&id| view.map()[id].territories.len() as u32 - held(id))
                .sum(),
            Self::Break(continent) => u32::from(held(continent) == 0),
            Self::Eliminate(seat) => survey.power(seat).territories,
            Self::Conquests(count) => count.saturating_sub(view.so_far.conquests),
            Self::Tour(count) => count.saturating_sub(view.so_far.continents().len() as u32),
            Self::Settle { count, .. } => count.saturating_sub(survey.power(view.seat).territories),
        }
    }

    /// No way to it costs less than this.
    pub fn least_price(&self, view: &View, survey: &Survey) -> f32 {
        match self {
            Self::Hold(continents) => continents.iter().map(|&id| survey.stake(id).price).sum(),
            _ => self.lacks(view, survey) as f32 * (price(1) + (self.garrison() - 1) as f32),
        }
    }

    /// Whether it is free to choose the cheapest of the territories that it wants.
    pub(super) fn has_choice(&self) -> bool {
        !matches!(self, Self::Hold(_) | Self::Eliminate(_))
    }

    /// The armies to leave on each territory.
    pub fn garrison(&self) -> u32 {
        if let Self::Settle { armies, .. } = *self { armies.max(1) } else { 1 }
    }
}

/// An aim, and the armies that it is worth.
#[derive(Clone)]
pub struct Prize {
    pub aim: Aim,
    pub worth: f32,
}

/// The few aims that deserve a closer look, given `pool` more armies.
pub fn prizes(view: &View, survey: &Survey, pool: f32) -> SmallVec<[Prize; 12]> {
    let mut prizes: SmallVec<[Prize; 12]> = SmallVec::new();
    let mut add = |aim: Aim, worth: f32| match prizes.iter_mut().find(|prize| prize.aim == aim) {
        Some(prize) => prize.worth += worth,
        None => prizes.push(Prize { aim, worth }),
    };
    let map = view.map();
    let me = survey.power(view.seat);
    let force = me.armies - me.territories as f32 + pool;

    for progress in view.missions.iter().filter(|progress| !progress.is_complete()) {
        if let Some(aim) = mission_aim(view, survey, progress) {
            add(aim, mission_worth(view));
        }
    }
    let open = survey.continents(map).filter(|&id| survey.stake(id).price > 0.0);
    for continent in best_two(open.map(|id| (appeal(view, survey, id), id))) {
        add(Aim::Hold([continent].into_iter().collect()), continent_worth(view, survey, continent));
    }
    let damage = |id: ContinentId| {
        let holder = survey.stake(id).holder?;
        Some((map[id].bonus as f32 * 1.6 * survey.power(holder).rivalry, id))
            .filter(|_| holder != view.seat && plays(view, holder))
    };
    for continent in best_two(survey.continents(map).filter_map(damage)) {
        add(Aim::Break(continent), damage(continent).map_or(0.0, |(worth, _)| worth));
    }
    for seat in view.game.seats().filter(|&seat| seat != view.seat) {
        let prey = survey.power(seat);
        if prey.territories > 0 && 0.86 * prey.armies + 0.7 * (prey.territories as f32) < force {
            add(Aim::Eliminate(seat), bounty(view, survey, seat));
        }
    }
    if view.so_far.conquests == 0 {
        add(Aim::Conquests(1), 0.0);
    }
    prizes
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

/// A few turns of its bonus, the fewer the more entrances there are to hold.
pub(super) fn continent_worth(view: &View, survey: &Survey, continent: ContinentId) -> f32 {
    let names_it = |progress: &&Progress| {
        matches!(&view.game.mission(progress.mission).goal,
            Goal::HoldContinents { named, others } if named.contains(&continent) || *others > 1)
    };
    let for_missions = 5.0 * view.missions.iter().filter(names_it).count() as f32;
    let bonus = view.map()[continent].bonus as f32;
    bonus * 8.0 / (1.2 + survey.stake(continent).entrances as f32).min(10.0) + for_missions
}

/// A continent's worth for what remains to be paid.
pub fn appeal(view: &View, survey: &Survey, continent: ContinentId) -> f32 {
    let stake = survey.stake(continent);
    let at_hand = stake.my_armies - stake.my_territories as f32;
    let foothold = if stake.my_territories > 0 { 1.0 } else { 0.8 };
    let outlay = 1.6 + stake.price - (0.5 * at_hand).min(0.7 * stake.price);
    foothold * continent_worth(view, survey, continent) / outlay
}

fn bounty(view: &View, survey: &Survey, prey: Seat) -> f32 {
    let cards = view.hand_sizes[prey.index()];
    let trades_at_once = view.game.rules().mid_turn_trade && cards as usize + view.hand.len() >= 6;
    let loot = cards as f32 * survey.card * if trades_at_once { 1.8 } else { 1.2 };
    if !plays(view, prey) {
        loot
    } else if may_hide_more(view, prey) {
        0.3 * loot
    } else if survey.rivals == 1 {
        VICTORY
    } else {
        loot + 5.0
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
pub fn mission_aim(view: &View, survey: &Survey, progress: &Progress) -> Option<Aim> {
    let goal = &view.game.mission(progress.mission).goal;
    if view.so_far.claimed && !is_feat(goal) {
        return None;
    }
    Some(match *goal {
        Goal::HoldContinents { ref named, others } => {
            let mut continents: SmallVec<[ContinentId; 4]> = named.iter().copied().collect();
            if others > 0 {
                let unnamed = survey.continents(view.map()).filter(|id| !named.contains(id));
                let mut rest: SmallVec<[ContinentId; 16]> = unnamed.collect();
                rest.sort_by(|&a, &b| survey.stake(a).price.total_cmp(&survey.stake(b).price));
                continents.extend(rest.into_iter().take(others as usize));
            }
            Aim::Hold(continents)
        }
        Goal::HoldTerritories { count, armies } => Aim::Settle { count, armies },
        Goal::GainTerritories(count) => {
            Aim::Settle { count: view.feats.starting_territories + count, armies: 1 }
        }
        Goal::ConquerTerritories(count) => Aim::Conquests(count),
        Goal::ConquerOnContinents(count) => Aim::Tour(count),
        Goal::EliminateSeat { seat, otherwise } => {
            if seat == view.seat || view.statuses[seat.index()] == Status::Eliminated {
                Aim::Settle { count: otherwise, armies: 1 }
            } else {
                Aim::Eliminate(seat)
            }
        }
        Goal::EliminateAny(_) => {
            let size = |seat| survey.power(seat).armies + survey.power(seat).territories as f32;
            let others = view.game.seats().filter(|&seat| seat != view.seat && size(seat) > 0.0);
            Aim::Eliminate(others.min_by(|&a, &b| size(a).total_cmp(&size(b)))?)
        }
    })
}
