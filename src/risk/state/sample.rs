//! Guessing a whole position from one seat's view of it, so that a bot can look ahead.

use super::{Stage, State};
use crate::risk::chance::shuffle;
use crate::risk::{Attack, CardId, Chance, Owner, Phase, Seat, Status, Stream, TerritoryId, View};

impl State {
    /// A position that the view's seat could not tell from the real one: hidden cards, missions
    /// and territories are drawn at random. `None` unless the view is of a decision to make.
    pub fn sample(view: &View, chance: &mut impl Chance) -> Option<Self> {
        let mut state = Self::empty(view.game.clone());
        state.stage = match view.phase? {
            Phase::Pick => Stage::Pick,
            Phase::Place => Stage::Place,
            Phase::Deploy => Stage::Deploy,
            Phase::Attack => Stage::Attack,
            Phase::Defend => {
                let front = view.front?;
                state.ask_for_defence(view.seat);
                Stage::Defend(Attack {
                    dice: Some(front.dice),
                    ..Attack::once(front.source, front.target)
                })
            }
            Phase::MoveIn => Stage::MoveIn(view.front?),
            Phase::Fortify => Stage::Fortify,
            Phase::Claim => Stage::Claim,
        };
        state.board = view.board.clone();
        state.claimed = view.claimed.clone();
        (state.round, state.turn, state.sets_traded) = (view.round, view.turn, view.sets_traded);
        state.so_far = view.so_far.clone();
        state.so_far.deployed |= view.phase == Some(Phase::Defend);

        let (starting_armies, share) = (view.game.starting_armies(), view.game.largest_share());
        for (seat, guess) in view.game.seats().zip(&mut state.seats) {
            let status = view.statuses[seat.index()];
            guess.eliminated_at = (status == Status::Eliminated).then_some(0);
            guess.forfeited_at = (status == Status::Forfeited).then_some(0);
            if seat == view.seat {
                guess.hand.extend_from_slice(&view.hand);
                guess.missions.extend(view.missions.iter().map(|progress| progress.mission));
                (guess.reserve, guess.feats) = (view.reserve, view.feats.clone());
            } else if view.round == 0 {
                guess.reserve = starting_armies.saturating_sub(view.board.armies_of(seat) as u32);
            } else {
                guess.feats.starting_territories = share as u32;
            }
        }
        state.guess_cards(view, chance);
        state.guess_missions(view.seat, chance);
        state.guess_behind_fog(view.seat, chance);
        Some(state)
    }

    fn rivals_on_map(&self, viewer: Seat) -> Vec<Seat> {
        self.game
            .seats()
            .filter(|&seat| seat != viewer && self.status(seat) != Status::Eliminated)
            .collect()
    }

    fn guess_cards(&mut self, view: &View, chance: &mut impl Chance) {
        let all = CardId::first(view.map().cards().len());
        let mut unseen: Vec<CardId> = all.filter(|card| !view.hand.contains(card)).collect();
        shuffle(chance, Stream::Deck, &mut unseen);
        let mut draw = |count: u32| unseen.split_off(unseen.len().saturating_sub(count as usize));
        for seat in self.rivals_on_map(view.seat) {
            let hand = &mut self.seats[seat.index()].hand;
            hand.extend(draw(view.hand_sizes[seat.index()]));
            hand.sort_unstable();
        }
        self.deck = draw(view.deck_size);
        self.discards = unseen;
    }

    fn guess_missions(&mut self, viewer: Seat, chance: &mut impl Chance) {
        for &pile in self.game.piles() {
            let own = &self.seats[viewer.index()].missions;
            let is_known =
                |id: &_| own.contains(id) || self.claimed.iter().any(|(_, shown)| shown == id);
            let mut unseen: Vec<_> = self.game.pile(pile).filter(|id| !is_known(id)).collect();
            shuffle(chance, Stream::Missions, &mut unseen);
            for seat in self.rivals_on_map(viewer) {
                let from_pile = |&(by, id): &_| by == seat && self.game.mission(id).pile == pile;
                if !self.claimed.iter().any(from_pile) {
                    self.seats[seat.index()].missions.extend(unseen.pop());
                }
            }
        }
    }

    fn guess_behind_fog(&mut self, viewer: Seat, chance: &mut impl Chance) {
        let mut hidden: Vec<TerritoryId> = self.board.owned_by(Owner::Unknown).collect();
        let rivals = self.rivals_on_map(viewer);
        if hidden.is_empty() || rivals.is_empty() {
            return;
        }
        shuffle(chance, Stream::Setup, &mut hidden);
        // A rival that is out of sight holds something, or it would be eliminated.
        let mut out_of_sight = rivals.clone();
        out_of_sight.retain(|&seat| self.board.held_by(seat).next().is_none());
        for territory in hidden {
            let any_rival = rivals[chance.below(Stream::Setup, rivals.len() as u32) as usize];
            self.board.owners[territory.index()] =
                Owner::Seat(out_of_sight.pop().unwrap_or(any_rival));
            self.board.armies[territory.index()] = 1 + chance.below(Stream::Setup, 3);
        }
    }
}
