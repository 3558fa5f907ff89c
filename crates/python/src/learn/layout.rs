//! Where each number of an observation is, and what each action's number means, for one game.
//!
//! `arbiter_bot/learn/encoding.py` has the same layouts for the pure wheel, and a test holds the
//! two together. docs/learning.md has the tables.

use std::sync::Arc;

use arbiter_risk::risk::{Game, TerritoryId};
use arbiter_risk::wire::pb;

pub(super) const MAX_SEATS: usize = 6;
pub(super) const PHASES: usize = 8;
pub(super) const COUNTERS: usize = 5;
pub(super) const PICTURES: usize = 4;
pub(super) const PILES: usize = 4;
/// Whether there is one, its progress, its need, and its kind of goal.
pub(super) const MISSION_FEATURES: usize = 3 + 7;
/// A generated map is planar, so it has fewer borders than this, counting each direction.
const BORDERS_PER_TERRITORY: usize = 6;
/// The first actions, in the order of their numbers.
const UNTARGETED: [Action; 6] = [
    Action::Done,
    Action::Claim,
    Action::Trade,
    Action::MoveLeast,
    Action::MoveHalf,
    Action::MoveMost,
];
/// Then each of these, for every territory.
const ON_TERRITORY: [fn(TerritoryId) -> Action; 6] = [
    Action::Pick,
    Action::DeployAll,
    Action::DeployHalf,
    Action::FortifyFrom,
    Action::FortifyAll,
    Action::FortifyHalf,
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Version {
    One,
    /// It has one shape for any number of seats, and for all maps of one size.
    Two,
}

/// A territory's features after those that say which seat owns it.
#[derive(Clone, Copy)]
pub(super) enum Column {
    Hidden,
    Neutral,
    Nobody,
    Armies,
    Card,
    Source,
    Target,
    Mission,
    Bonus,
    ContinentSize,
    ContinentHeld,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Action {
    Done,
    Claim,
    Trade,
    MoveLeast,
    MoveHalf,
    MoveMost,
    Pick(TerritoryId),
    DeployAll(TerritoryId),
    DeployHalf(TerritoryId),
    FortifyFrom(TerritoryId),
    FortifyAll(TerritoryId),
    FortifyHalf(TerritoryId),
    /// With the border's number.
    Attack(usize),
    Roll(usize),
}

/// What an observation says of one mission card.
pub(super) struct MissionLayout {
    pub pile: usize,
    pub goal_kind: usize,
    pub territories: Vec<TerritoryId>,
}

pub(super) struct Layout {
    pub game: Arc<Game>,
    pub version: Version,
    /// How many seats an observation has room for.
    pub seat_slots: usize,
    /// Each is a source and a target, sorted.
    pub borders: Vec<(TerritoryId, TerritoryId)>,
    /// How many borders the actions have room for.
    pub border_slots: usize,
    /// By mission id.
    pub missions: Vec<MissionLayout>,
    /// By territory: the number of its first border.
    first_borders: Vec<usize>,
}

impl Layout {
    pub(super) fn new(game: Arc<Game>, version: Version) -> Self {
        let map = game.map();
        let mut borders = Vec::new();
        let mut first_borders = Vec::new();
        for source in map.territory_ids() {
            first_borders.push(borders.len());
            borders.extend(map.neighbours(source).iter().map(|&target| (source, target)));
        }
        borders.sort_unstable();
        let mission_layout = |mission| {
            let pb::risk::Mission { pile, goal, .. } = pb::risk::Mission::from(mission);
            let goal = goal.unwrap_or_default();
            let continents = goal.continents.iter().map(|&id| &map.continents()[id as usize]);
            MissionLayout {
                pile: (pile as usize - 1) % PILES,
                goal_kind: goal.kind as usize - 1,
                territories: continents.flat_map(|each| each.territories.clone()).collect(),
            }
        };
        let missions = game.missions().iter().map(mission_layout).collect();
        let (seat_slots, border_slots) = match version {
            Version::One => (game.seats().len(), borders.len()),
            Version::Two => {
                (MAX_SEATS, borders.len().max(BORDERS_PER_TERRITORY * map.territories().len()))
            }
        };
        Self { game, version, seat_slots, borders, border_slots, missions, first_borders }
    }

    pub(super) fn territories(&self) -> usize {
        self.first_borders.len()
    }

    pub(super) fn columns(&self) -> usize {
        let last = match self.version {
            Version::One => Column::Mission,
            Version::Two => Column::ContinentHeld,
        };
        self.seat_slots + last as usize + 1
    }

    pub(super) fn observation_size(&self) -> usize {
        let of_seats = 4 * self.seat_slots;
        let of_observer = PHASES + COUNTERS + PICTURES + PILES * MISSION_FEATURES;
        self.territories() * self.columns() + of_seats + of_observer
    }

    pub(super) fn action_count(&self) -> usize {
        self.first_attack() + 2 * self.border_slots
    }

    fn first_attack(&self) -> usize {
        UNTARGETED.len() + ON_TERRITORY.len() * self.territories()
    }

    #[inline]
    pub(super) fn border_number(&self, source: TerritoryId, target: TerritoryId) -> usize {
        let earlier = self.game.map().neighbours(source).iter().filter(|&&other| other < target);
        self.first_borders[source.index()] + earlier.count()
    }

    /// The reverse of [`Layout::number_of`].
    pub(super) fn action_with(&self, number: usize) -> Action {
        if let Some(slot) = number.checked_sub(self.first_attack()) {
            slot.checked_sub(self.border_slots).map_or(Action::Attack(slot), Action::Roll)
        } else if let Some(slot) = number.checked_sub(UNTARGETED.len()) {
            let territory = TerritoryId((slot % self.territories()) as u32);
            ON_TERRITORY[slot / self.territories()](territory)
        } else {
            UNTARGETED[number]
        }
    }

    #[inline(always)]
    pub(super) fn number_of(&self, action: Action) -> usize {
        let on_territory = |kind: usize, territory: TerritoryId| {
            UNTARGETED.len() + kind * self.territories() + territory.index()
        };
        match action {
            Action::Done => 0,
            Action::Claim => 1,
            Action::Trade => 2,
            Action::MoveLeast => 3,
            Action::MoveHalf => 4,
            Action::MoveMost => 5,
            Action::Pick(territory) => on_territory(0, territory),
            Action::DeployAll(territory) => on_territory(1, territory),
            Action::DeployHalf(territory) => on_territory(2, territory),
            Action::FortifyFrom(territory) => on_territory(3, territory),
            Action::FortifyAll(territory) => on_territory(4, territory),
            Action::FortifyHalf(territory) => on_territory(5, territory),
            Action::Attack(border) => self.first_attack() + border,
            Action::Roll(border) => self.first_attack() + self.border_slots + border,
        }
    }
}
