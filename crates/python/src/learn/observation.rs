//! A view as numbers from 0 to 1. Each is rounded as numpy rounds it in `encoding.py`.

use arbiter_risk::risk::{Owner, Phase, Picture, Seat, Status, TerritoryId, View};

use super::decision::PartialOrder;
use super::layout::{
    COUNTERS, Column, Layout, MAX_SEATS, MISSION_FEATURES, PHASES, PICTURES, PILES, Version,
};

const PHASE_ORDER: [Phase; PHASES] = [
    Phase::Pick,
    Phase::Place,
    Phase::Deploy,
    Phase::Attack,
    Phase::Defend,
    Phase::MoveIn,
    Phase::Fortify,
    Phase::Claim,
];
const PICTURE_ORDER: [Picture; PICTURES] =
    [Picture::Infantry, Picture::Cavalry, Picture::Artillery, Picture::Wild];

fn ratio(part: impl Into<f64>, whole: impl Into<f64>) -> f32 {
    (part.into() / whole.into()) as f32
}

/// The counts that are common, which a division would be slow for.
static SQUASHED: [f32; 256] = {
    let mut table = [0.0; 256];
    let mut count = 0;
    while count < table.len() {
        table[count] = squash_armies(count as f32);
        count += 1;
    }
    table
};

fn squash(count: u32) -> f32 {
    SQUASHED.get(count as usize).copied().unwrap_or_else(|| ratio(count, f64::from(count) + 10.0))
}

/// It differs from `squash` only beyond the whole numbers that an `f32` has.
const fn squash_armies(armies: f32) -> f32 {
    armies / (armies + 10.0)
}

/// `observation` must be all zeros.
pub(super) fn write_observation(
    layout: &Layout,
    view: &View,
    partial: &PartialOrder,
    mut observation: &mut [f32],
) {
    let mut next_part =
        |length| observation.split_off_mut(..length).expect("the layout gave the size");
    write_territories(layout, view, partial, next_part(layout.territories() * layout.columns()));

    next_part(PHASES).copy_from_slice(&PHASE_ORDER.map(|phase| (view.phase == Some(phase)).into()));
    next_part(COUNTERS).copy_from_slice(&[
        ratio(view.round, view.game.rules().round_limit).min(1.0),
        squash(view.reserve - partial.placed()),
        squash(view.sets_traded),
        squash(view.so_far.conquests),
        view.so_far.claimed.into(),
    ]);
    let mut cards = [0; PICTURES];
    for &card in &view.hand {
        let picture = view.map()[card].picture;
        for (count, counted) in cards.iter_mut().zip(PICTURE_ORDER) {
            *count += u32::from(picture == counted);
        }
    }
    next_part(PICTURES).copy_from_slice(&cards.map(squash));
    next_part(layout.seat_slots)[view.seat.index()] = 1.0;
    write_seats(view, next_part(3 * layout.seat_slots));
    write_missions(layout, view, next_part(PILES * MISSION_FEATURES));
}

fn write_territories(layout: &Layout, view: &View, partial: &PartialOrder, rows: &mut [f32]) {
    let columns = layout.columns();
    let mut seat_columns = [0; MAX_SEATS];
    for (column, seat) in from_observer(view).enumerate() {
        seat_columns[seat.index()] = column;
    }
    let column = |column: Column| layout.seat_slots + column as usize;
    let board = view.board.owners.iter().zip(&view.board.armies);
    for (row, (&owner, &armies)) in rows.chunks_exact_mut(columns).zip(board) {
        let common = SQUASHED.get(armies as usize).copied();
        row[column(Column::Armies)] = common.unwrap_or_else(|| squash_armies(armies as f32));
        // One `match` would be an indirect jump for every territory.
        match owner.seat() {
            Some(seat) => row[seat_columns[seat.index()]] = 1.0,
            None => row[column(column_without_seat(owner))] = 1.0,
        }
    }

    let mut set = |territory: TerritoryId, feature: Column, value: f32| {
        rows[territory.index() * columns + column(feature)] = value;
    };
    for placement in &partial.placements {
        let armies = view.board.armies(placement.territory) as f32 + placement.armies as f32;
        set(placement.territory, Column::Armies, squash_armies(armies));
    }
    for territory in view.hand.iter().filter_map(|&card| view.map()[card].territory) {
        set(territory, Column::Card, 1.0);
    }
    if let Some(front) = view.front {
        set(front.source, Column::Source, 1.0);
        set(front.target, Column::Target, 1.0);
    } else if let Some(source) = partial.fortify_source {
        set(source, Column::Source, 1.0);
    }
    for progress in &view.missions {
        for &territory in &layout.missions[progress.mission.index()].territories {
            set(territory, Column::Mission, 1.0);
        }
    }
    if layout.version == Version::One {
        return;
    }
    for continent in view.map().continents() {
        let size = continent.territories.len() as u32;
        let held = continent.territories.iter().filter(|&&id| view.is_mine(id)).count() as u32;
        let features = [
            (Column::Bonus, squash(continent.bonus)),
            (Column::ContinentSize, squash(size)),
            (Column::ContinentHeld, ratio(held, size)),
        ];
        for &territory in &continent.territories {
            for (feature, value) in features {
                set(territory, feature, value);
            }
        }
    }
}

#[inline(never)]
fn column_without_seat(owner: Owner) -> Column {
    match owner {
        Owner::Unknown => Column::Hidden,
        Owner::Neutral => Column::Neutral,
        Owner::Nobody | Owner::Seat(_) => Column::Nobody,
    }
}

/// Every seat in the order of play, from the view's own.
fn from_observer(view: &View) -> impl Iterator<Item = Seat> {
    let seats = view.statuses.len() as u8;
    let first = view.seat.0;
    (first..first + seats).map(move |seat| Seat(seat.checked_sub(seats).unwrap_or(seat)))
}

fn write_seats(view: &View, part: &mut [f32]) {
    for (seat, features) in from_observer(view).zip(part.chunks_exact_mut(3)) {
        let claims = view.claimed.iter().filter(|&&(claimant, _)| claimant == seat).count();
        features.copy_from_slice(&[
            (view.statuses[seat.index()] == Status::Playing).into(),
            squash(view.hand_sizes[seat.index()]),
            ratio(claims as u32, PILES as u32),
        ]);
    }
}

fn write_missions(layout: &Layout, view: &View, part: &mut [f32]) {
    for progress in &view.missions {
        let mission = &layout.missions[progress.mission.index()];
        let features = &mut part[mission.pile * MISSION_FEATURES..];
        features[0] = 1.0;
        features[1] =
            if progress.is_complete() { 1.0 } else { ratio(progress.have, progress.need) };
        features[2] = squash(progress.need);
        features[3 + mission.goal_kind] = 1.0;
    }
}
