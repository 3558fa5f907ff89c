//! Building a seat's view, field by field.

use super::{Stage, State};
use crate::risk::mission::Holder;
use crate::risk::{Board, Front, Goal, MissionId, Owner, Progress, Seat, Status, TurnSoFar, View};

impl State {
    /// What `seat` knows of the position.
    pub fn view(&self, seat: Seat) -> View {
        let mut view = View::blank(self.game.clone(), seat);
        self.observe(seat, &mut view);
        view
    }

    /// As [`State::view`], reusing the memory of an earlier view of this game.
    pub(crate) fn observe(&self, viewer: Seat, view: &mut View) {
        // Named one by one, so that a new field cannot keep another seat's old value.
        let View {
            game: _,
            seat,
            round,
            turn,
            phase,
            board,
            hand,
            hand_sizes,
            statuses,
            missions,
            claimed,
            sets_traded,
            deck_size,
            discards,
            reserve,
            so_far,
            feats,
            front,
        } = view;
        let own = &self.seats[viewer.index()];
        let asked = self.deciding() == Some(viewer);

        *seat = viewer;
        *round = self.round;
        *turn = self.turn;
        *phase = self.phase().filter(|_| asked);
        self.observe_board(viewer, board);
        hand.clear();
        hand.extend_from_slice(&own.hand);
        hand_sizes.resize(self.seats.len(), 0);
        statuses.resize(self.seats.len(), Status::Playing);
        for ((size, status), other) in hand_sizes.iter_mut().zip(statuses).zip(&self.seats) {
            *size = other.hand.len() as u32;
            *status = other.status();
        }
        *sets_traded = self.sets_traded;
        *deck_size = self.deck.len() as u32;
        discards.clone_from(&self.discards);
        *reserve = own.reserve;
        if viewer == self.turn {
            so_far.copy_from(&self.so_far);
        } else {
            *so_far = TurnSoFar::default();
        }
        // Without missions, these are blank in every view of the game.
        if !self.game.missions().is_empty() {
            refill(missions, self.missions(viewer));
            claimed.clone_from(&self.claimed);
            feats.clone_from(&own.feats);
        }
        *front = match self.stage {
            Stage::Defend(attack) if asked => Some(Front {
                source: attack.source,
                target: attack.target,
                dice: self.attack_dice(attack),
            }),
            Stage::MoveIn(conquest) if asked => Some(conquest),
            _ => None,
        };
    }

    #[inline]
    fn observe_board(&self, viewer: Seat, known: &mut Board) {
        if !self.is_foggy() {
            known.owners.clone_from(&self.board.owners);
            known.armies.clone_from(&self.board.armies);
            return;
        }
        let count = self.board.owners.len();
        refill(&mut known.owners, std::iter::repeat_n(Owner::Unknown, count));
        refill(&mut known.armies, std::iter::repeat_n(0, count));
        for own in self.holdings(viewer).all.iter() {
            for seen in self.game.map().touching(own).chain([own]) {
                known.owners[seen.index()] = self.board.owner(seen);
                known.armies[seen.index()] = self.board.armies(seen);
            }
        }
    }

    /// The unclaimed missions of `seat`, and how near each is to done.
    pub fn missions(&self, seat: Seat) -> impl Iterator<Item = Progress> {
        self.seats[seat.index()].missions.iter().map(move |&mission| self.progress(seat, mission))
    }

    /// What `seat` has done in this turn, which is nothing if it is another's.
    pub(crate) fn so_far(&self, seat: Seat) -> TurnSoFar {
        if seat == self.turn { self.so_far.clone() } else { TurnSoFar::default() }
    }

    /// Every mission that any seat has claimed, in order.
    pub fn claimed(&self) -> &[(Seat, MissionId)] {
        &self.claimed
    }

    pub(super) fn progress(&self, seat: Seat, mission: MissionId) -> Progress {
        let (have, need) = self.measure(seat, &self.game.mission(mission).goal);
        Progress { mission, have, need }
    }

    pub(super) fn measure(&self, seat: Seat, goal: &Goal) -> (u32, u32) {
        let holder = Holder {
            map: self.game.map(),
            board: &self.board,
            seat,
            feats: &self.seats[seat.index()].feats,
            status_of: &|other| self.status(other),
        };
        holder.measure(goal)
    }
}

#[inline]
fn refill<T>(list: &mut Vec<T>, items: impl Iterator<Item = T>) {
    list.clear();
    list.extend(items);
}
