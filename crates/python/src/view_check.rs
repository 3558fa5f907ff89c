//! Refusing a view that no game could have sent. Python can edit one, and the rules trust theirs.

use arbiter_risk::risk::{Front, Owner, Phase, Seat, Status, View};

/// Far more than a game reaches, and little enough that sums of them do not overflow.
const MAX_COUNT: u64 = 1 << 30;

/// Names the part that is impossible. The view is of a decision, in `phase`.
pub(crate) fn impossible_part(view: &View, phase: Phase) -> Option<&'static str> {
    let is_setup = matches!(phase, Phase::Pick | Phase::Place);
    let parts = [
        ("counts", has_sound_counts(view)),
        ("round", is_setup == (view.round == 0)),
        ("turn", (view.turn != view.seat) == (phase == Phase::Defend)),
        ("statuses", has_sound_statuses(view, phase)),
        ("owners and armies", has_sound_board(view, phase)),
        ("front", has_sound_front(view, phase)),
        ("cards", has_sound_cards(view, is_setup)),
        ("reserve", !is_setup || has_sound_reserves(view)),
    ];
    parts.into_iter().find_map(|(part, is_sound)| (!is_sound).then_some(part))
}

fn total<'a>(counts: impl IntoIterator<Item = &'a u32>) -> u64 {
    counts.into_iter().copied().map(u64::from).sum()
}

fn has_sound_counts(view: &View) -> bool {
    let counts = [view.round, view.sets_traded, view.so_far.conquests];
    total(&view.board.armies) + u64::from(view.reserve) < MAX_COUNT
        && total(&counts) < u64::from(view.game.rules().decision_limit) * 3
}

fn has_sound_statuses(view: &View, phase: Phase) -> bool {
    let status = |seat: Seat| view.statuses[seat.index()];
    let has_fog = view.board.owners.contains(&Owner::Unknown);
    let fits_board = |seat: Seat| {
        let is_on_board = view.board.held_by(seat).next().is_some();
        match status(seat) {
            Status::Eliminated => !is_on_board && view.round > 0,
            _ => is_on_board || phase == Phase::Pick || (has_fog && seat != view.seat),
        }
    };
    let playing = view.game.seats().filter(|&seat| status(seat) == Status::Playing).count();
    playing > 1
        && status(view.seat) == Status::Playing
        && status(view.turn) == Status::Playing
        && view.game.seats().all(fits_board)
}

fn has_sound_board(view: &View, phase: Phase) -> bool {
    let conquered = view.front.filter(|_| phase == Phase::MoveIn).map(|front| front.target);
    let is_sound = |id| {
        let is_held = matches!(view.board.owner(id), Owner::Seat(_) | Owner::Neutral);
        (view.board.armies(id) > 0) == (is_held && conquered != Some(id))
    };
    view.map().territory_ids().all(is_sound)
        && view.board.owners.contains(&Owner::Nobody) == (phase == Phase::Pick)
}

fn has_sound_front(view: &View, phase: Phase) -> bool {
    let has_front = matches!(phase, Phase::Defend | Phase::MoveIn);
    let Some(Front { source, target, dice, .. }) = view.front else { return !has_front };
    // Over a one-way border, fog may hide the attacker from the defender.
    let is_hidden = phase == Phase::Defend && view.board.owner(source) == Owner::Unknown;
    let can_attack = view.board.holds(view.turn, source) && view.board.armies(source) > dice;
    has_front
        && (1..=3).contains(&dice)
        && (can_attack || is_hidden)
        && view.is_mine(target)
        && view.map().neighbours(source).contains(&target)
}

/// In the set-up, every seat has armies for the picks that are left to it.
fn has_sound_reserves(view: &View) -> bool {
    let unpicked = view.board.owned_by(Owner::Nobody).count();
    let picks = unpicked.div_ceil(view.game.seats().len()) as u64;
    let starting = u64::from(view.game.starting_armies());
    u64::from(view.reserve) >= picks.max(1)
        && view.game.seats().all(|seat| view.board.armies_of(seat) + picks <= starting)
}

fn has_sound_cards(view: &View, is_setup: bool) -> bool {
    let held = total(&view.hand_sizes);
    view.hand.is_sorted_by(|earlier, later| earlier < later)
        && view.hand.len() == view.hand_sizes[view.seat.index()] as usize
        && held + u64::from(view.deck_size) <= view.map().cards().len() as u64
        && !(is_setup && held > 0)
}
