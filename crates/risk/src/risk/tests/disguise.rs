//! Changes all that one seat may not know of a position.

use std::collections::HashMap;
use std::hash::Hash;

use super::variety::TestRng;
use crate::risk::chance::shuffle;
use crate::risk::state::Stage;
use crate::risk::*;

/// By territory: whether `viewer` may see it.
pub(crate) fn in_sight(state: &State, viewer: Seat) -> Vec<bool> {
    let map = state.game.map();
    let mut sight = vec![!state.game.rules().fog || state.round == 0; map.territories().len()];
    for source in map.territory_ids() {
        for &target in map.neighbours(source) {
            if state.board.holds(viewer, source) || state.board.holds(viewer, target) {
                sight[source.index()] = true;
                sight[target.index()] = true;
            }
        }
    }
    sight
}

/// A position with other secrets, in which the same orders take the same public course.
pub(crate) struct Disguise<'a> {
    pub viewer: Seat,
    pub before: &'a State,
    pub after: &'a State,
    /// What led from one to the other.
    pub order: Option<&'a Order>,
    pub events: &'a [Event],
    /// The arbiter chose a set from the mover's hand, so the whole hand mattered.
    pub keeps_movers_hand: bool,
}

impl Disguise<'_> {
    pub(crate) fn make(&self, rng: &mut TestRng) -> State {
        let mut twin = self.before.clone();
        let mut later = self.after.clone();
        self.swap_cards(&mut twin, rng);
        let public = twin.clone();

        let missions = self.swapped_missions(rng);
        let territories = self.swapped_territories(rng);
        for state in [&mut twin, &mut later] {
            state.seats.iter_mut().for_each(|seat| substitute(&mut seat.missions, &missions));
            for &(id, owner, armies) in &territories {
                state.set_owner(id, owner);
                state.set_armies(id, armies);
            }
        }
        // A secret mission that holds ends the game, which is no secret.
        let wins = |state: &State| state.missions(state.turn).any(Progress::is_complete);
        let mover_wins = || later.missions(twin.turn).any(Progress::is_complete);
        let is_secret = twin.game.rules().mode == Mode::SecretMission;
        if is_secret && (wins(&twin) || wins(&later) || mover_wins()) { public } else { twin }
    }

    fn swap_cards(&self, twin: &mut State, rng: &mut TestRng) {
        let mut known = twin.hand(self.viewer).to_vec();
        known.extend(self.after.hand(self.viewer));
        if self.keeps_movers_hand {
            known.extend(twin.hand(twin.turn));
        }
        for event in self.events {
            if let Event::Traded { cards, .. } = event {
                known.extend(cards);
            }
        }
        let hands = twin.seats.iter().flat_map(|seat| &seat.hand);
        let hidden = hands.chain(&twin.deck).copied().filter(|card| !known.contains(card));
        let swaps = permutation(hidden.collect(), rng);
        substitute(&mut twin.deck, &swaps);
        for seat in &mut twin.seats {
            substitute(&mut seat.hand, &swaps);
            seat.hand.sort_unstable();
        }
    }

    fn swapped_missions(&self, rng: &mut TestRng) -> HashMap<MissionId, MissionId> {
        let own = &self.before.seats[self.viewer.index()].missions;
        let is_hidden =
            |id: &MissionId| !own.contains(id) && self.after.claimed.iter().all(|c| c.1 != *id);
        let game = &self.before.game;
        let piles = game.piles().iter().map(|&pile| game.pile(pile).filter(is_hidden).collect());
        piles.flat_map(|hidden| permutation(hidden, rng)).collect()
    }

    /// New owners and armies behind the fog. Each owner there keeps a territory there.
    fn swapped_territories(&self, rng: &mut TestRng) -> Vec<(TerritoryId, Owner, u32)> {
        let Self { before, after, viewer, .. } = *self;
        // The places at the end, and a mission's success, follow from the whole board.
        if !before.game.rules().fog || after.outcome().is_some() {
            return Vec::new();
        }
        let attacked = match (self.order, &before.stage) {
            (Some(Order::Attack(attack)), _) | (_, Stage::Defend(attack)) => Some(attack.target),
            _ => None,
        };
        let sights = [before, after].map(|state| in_sight(state, viewer));
        let is_free = |&id: &TerritoryId| {
            sights.iter().all(|sight| !sight[id.index()])
                && !before.board.holds(before.turn, id)
                && Some(id) != attacked
        };
        let mut hidden: Vec<_> = before.game.map().territory_ids().filter(is_free).collect();
        let mut owners = Vec::new();
        for owner in hidden.iter().map(|&id| before.board.owner(id)) {
            owners.extend((!owners.contains(&owner)).then_some(owner));
        }
        shuffle(&mut rng.0, Stream::Setup, &mut hidden);
        let reassign = |(nth, id): (usize, TerritoryId)| {
            let owner = owners.get(nth).copied().unwrap_or_else(|| rng.among(&owners));
            (id, owner, 1 + rng.below(20))
        };
        hidden.into_iter().enumerate().map(reassign).collect()
    }
}

fn permutation<T: Copy + Eq + Hash>(items: Vec<T>, rng: &mut TestRng) -> HashMap<T, T> {
    let mut shuffled = items.clone();
    shuffle(&mut rng.0, Stream::Deck, &mut shuffled);
    items.into_iter().zip(shuffled).collect()
}

fn substitute<T: Copy + Eq + Hash>(items: &mut [T], swaps: &HashMap<T, T>) {
    items.iter_mut().for_each(|item| *item = *swaps.get(item).unwrap_or(item));
}
