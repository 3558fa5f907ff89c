//! Guessing a whole position from one seat's view of it, so that a bot can look ahead.

use super::{Stage, State};
use crate::risk::chance::shuffle;
use crate::risk::mission::Holder;
use crate::risk::{
    Attack, CardId, Chance, Game, Owner, Phase, Seat, Status, Stream, TerritoryId, View,
};

impl State {
    /// A position that the view's seat could not tell from the real one: hidden cards, missions
    /// and territories are drawn at random. `None` if the view is of no decision to make, or if
    /// [`View::suppose`] has left a held territory with no army.
    pub fn sample(view: &View, chance: &mut impl Chance) -> Option<Self> {
        Self::sample_knowing(view, &view.discards, chance)
    }

    /// As [`State::sample`], but any card may be dealt, traded or not. The search bot was released
    /// like this, and must keep playing the same games.
    pub(crate) fn sample_forgetting_trades(view: &View, chance: &mut impl Chance) -> Option<Self> {
        Self::sample_knowing(view, &[], chance)
    }

    fn sample_knowing(view: &View, discards: &[CardId], chance: &mut impl Chance) -> Option<Self> {
        let is_unmanned = |id| {
            view.board.armies(id) == 0
                && matches!(view.board.owner(id), Owner::Seat(_) | Owner::Neutral)
                && !(view.phase == Some(Phase::MoveIn)
                    && view.front.is_some_and(|f| f.target == id))
        };
        if view.map().territory_ids().any(is_unmanned) {
            return None;
        }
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
        state.set_board(view.board.clone());
        state.claimed = view.claimed.clone();
        state.round = view.round;
        state.turn = view.turn;
        state.sets_traded = view.sets_traded;
        state.so_far = view.so_far.clone();
        state.so_far.deployed |= view.phase == Some(Phase::Defend);

        let starting_armies = view.game.starting_armies();
        let share = view.game.largest_share();
        for (seat, guess) in view.game.seats().zip(&mut state.seats) {
            let status = view.statuses[seat.index()];
            guess.eliminated_at = (status == Status::Eliminated).then_some(0);
            guess.forfeited_at = (status == Status::Forfeited).then_some(0);
            if seat == view.seat {
                guess.hand.extend_from_slice(&view.hand);
                guess.missions.extend(view.missions.iter().map(|progress| progress.mission));
                guess.reserve = view.reserve;
                guess.feats = view.feats.clone();
            } else if view.round == 0 {
                guess.reserve = starting_armies.saturating_sub(view.board.armies_of(seat) as u32);
            } else {
                guess.feats.starting_territories = share as u32;
            }
        }
        state.guess_cards(view, discards, chance);
        state.guess_behind_fog(view, chance);
        state.guess_missions(view.seat, chance);
        Some(state)
    }

    fn rivals_on_map(&self, viewer: Seat) -> Vec<Seat> {
        self.game
            .seats()
            .filter(|&seat| seat != viewer && self.status(seat) != Status::Eliminated)
            .collect()
    }

    fn guess_cards(&mut self, view: &View, discards: &[CardId], chance: &mut impl Chance) {
        let mut is_unseen = vec![true; view.map().cards().len()];
        for card in &view.hand {
            is_unseen[card.index()] = false;
        }
        // The discards lie at the bottom, which only an edited view has enough cards to reach.
        let mut pile = discards.to_vec();
        pile.retain(|card| std::mem::take(&mut is_unseen[card.index()]));
        let bottom = pile.len();
        pile.extend(CardId::first(is_unseen.len()).filter(|card| is_unseen[card.index()]));
        shuffle(chance, Stream::Deck, &mut pile[bottom..]);
        let mut draw = |count: u32| pile.split_off(pile.len().saturating_sub(count as usize));
        for seat in self.rivals_on_map(view.seat) {
            let hand = &mut self.seats[seat.index()].hand;
            hand.extend(draw(view.hand_sizes[seat.index()]));
            hand.sort_unstable();
        }
        self.deck = draw(view.deck_size);
        self.discards = pile;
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
                    // A seat would have claimed a mission that is complete.
                    let open = unseen.iter().position(|&id| !self.progress(seat, id).is_complete());
                    let guess = (!unseen.is_empty()).then(|| unseen.swap_remove(open.unwrap_or(0)));
                    self.seats[seat.index()].missions.extend(guess);
                }
            }
        }
    }

    fn guess_behind_fog(&mut self, view: &View, chance: &mut impl Chance) {
        let mut hidden: Vec<TerritoryId> = self.board.owned_by(Owner::Unknown).collect();
        let rivals = self.rivals_on_map(view.seat);
        if hidden.is_empty() || rivals.is_empty() {
            return;
        }
        shuffle(chance, Stream::Setup, &mut hidden);
        // A rival that is out of sight holds something, or it would be eliminated.
        let mut out_of_sight = rivals.clone();
        out_of_sight.retain(|&seat| self.holdings(seat).all.is_empty());
        // Hidden armies are like those in sight: from 1 to twice their mean, less one.
        let seen = self.board.armies.iter().filter(|&&armies| armies > 0);
        let (count, sum) = seen.fold((0, 0), |(n, sum), &armies| (n + 1, sum + u64::from(armies)));
        let most = (2 * sum / u64::max(count, 1)).clamp(2, 1000) as u32 - 1;
        let neutral = (self.game.neutral_territories() > 0).then_some(Owner::Neutral);
        let holders: Vec<Owner> = rivals.into_iter().map(Owner::Seat).chain(neutral).collect();
        for territory in hidden {
            let anyone = holders[chance.below(Stream::Setup, holders.len() as u32) as usize];
            self.set_owner(territory, out_of_sight.pop().map_or(anyone, Owner::Seat));
            self.set_armies(territory, 1 + chance.below(Stream::Setup, most));
        }
    }
}

impl View {
    /// Changes this view as if its seat, in its turn, had left each of these territories with
    /// that owner and those armies, so that a bot can judge a plan on a copy without rolling dice.
    ///
    /// Conquests, feats and the missions' progress follow. A seat with no territory left in sight
    /// is eliminated, if fog hides none; its cards then count in `hand_sizes`, but not in `hand`.
    /// The phase, the reserve and the front stay as they are.
    pub fn suppose(&mut self, changes: impl IntoIterator<Item = (TerritoryId, Owner, u32)>) {
        let mut lost_land = [false; *Game::SEATS.end()];
        for (territory, owner, armies) in changes {
            let before = std::mem::replace(&mut self.board.owners[territory.index()], owner);
            self.board.armies[territory.index()] = armies;
            if owner == Owner::Seat(self.seat) && before != owner {
                let continent = self.game.map()[territory].continent;
                self.so_far.conquests += 1;
                if !self.so_far.continents.contains(&continent) {
                    self.so_far.continents.push(continent);
                }
                if let Some(seat) = before.seat() {
                    lost_land[seat.index()] = true;
                }
            }
        }
        for seat in self.game.seats().filter(|seat| lost_land[seat.index()]) {
            let may_be_its = |&owner: &Owner| owner == Owner::Seat(seat) || owner == Owner::Unknown;
            if !self.board.owners.iter().any(may_be_its) {
                self.statuses[seat.index()] = Status::Eliminated;
                self.hand_sizes[self.seat.index()] +=
                    std::mem::take(&mut self.hand_sizes[seat.index()]);
                self.feats.eliminated.push(seat);
            }
        }
        let Self { game, board, seat, feats, so_far, statuses, missions, .. } = self;
        feats.most_conquests = feats.most_conquests.max(so_far.conquests);
        feats.most_continents = feats.most_continents.max(so_far.continents.len() as u32);
        let status_of = &|other: Seat| statuses[other.index()];
        let holder = Holder { map: game.map(), board, seat: *seat, feats, status_of };
        for progress in missions {
            (progress.have, progress.need) = holder.measure(&game.mission(progress.mission).goal);
        }
    }
}
