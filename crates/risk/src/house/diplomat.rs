//! A strategist that makes, keeps and breaks truces. It keeps one by planning on a board where the
//! other seat's territories are no threat, and cannot be taken.

use smallvec::SmallVec;

use super::strategist::summary::plays;
use super::strategist::{Strategist, best_set, highest};
use crate::bot::{Bot, Diplomacy, GameStart, Prompt, Reply};
use crate::risk::{Legal, Owner, Phase, Seat, View};

const TRUCE_ROUNDS: u32 = 3;
/// In armies: how much profit it gives up to begin a truce, and to keep its word.
const WORTH_OF_NEW_TRUCE: f32 = 6.0;
const WORTH_OF_WORD: f32 = 25.0;
/// After an offer, it does not ask the same seat again for this many rounds.
const ROUNDS_BETWEEN_OFFERS: u32 = 3;
/// It makes no truce with a seat that has more than this share of all armies.
const LEADERS_SHARE: f32 = 0.5;
const IMPREGNABLE: u32 = 1 << 20;

type Seats = SmallVec<[Seat; 6]>;

pub(super) struct Diplomat {
    strategist: Strategist,
    /// The seats that it leaves alone in this turn.
    spared: Seats,
    /// By seat: the first round in which it may be made an offer.
    next_offer: [u32; 6],
    /// The last round in which it has talked.
    round: u32,
}

impl Bot for Diplomat {
    fn decide(&mut self, Prompt { view, legal, diplomacy, .. }: &Prompt) -> Reply {
        let mut accepted = Seats::new();
        let mut offered = None;
        if let Some(diplomacy) =
            diplomacy.as_ref().filter(|_| view.turn == view.seat && view.round > 0)
        {
            self.spared.retain(|seat| diplomacy.has_truce_with(*seat));
            let is_new_turn = std::mem::replace(&mut self.round, view.round) != view.round;
            if is_new_turn || view.phase == Some(Phase::Deploy) {
                self.choose_truces_to_keep(view, legal, diplomacy);
            }
            if is_new_turn {
                accepted = self.accept_offers(view, legal, diplomacy);
                offered = self.choose_offer(view, legal, diplomacy);
            }
        }
        let mut reply = Reply::from(match self.spared.is_empty() {
            true => self.strategist.order(view, legal),
            false => self.strategist.order(&sparing(view, &self.spared), legal),
        });
        for seat in accepted {
            reply = reply.accept_truce(seat).say_to(seat, "Agreed.");
        }
        if let Some(seat) = offered {
            reply = reply
                .offer_truce(seat, TRUCE_ROUNDS)
                .say_to(seat, "We both have other borders to watch. A truce?");
        }
        reply
    }
}

impl Diplomat {
    pub(super) fn new(start: &GameStart) -> Self {
        let strategist = Strategist::new(start.game.map());
        Self { strategist, spared: Seats::new(), next_offer: [0; 6], round: 0 }
    }

    /// The profit that it gives up in this turn by sparing `seat`, besides those that it spares anyway.
    fn cost_of_sparing(&mut self, view: &View, legal: &Legal, seat: Seat) -> f32 {
        let armies = view.reserve + best_set(view, legal).map_or(0, |set| set.armies);
        let mut spared: Seats =
            self.spared.iter().copied().filter(|&other| other != seat).collect();
        let attacking = self.strategist.best_profit(&sparing(view, &spared), armies);
        spared.push(seat);
        attacking - self.strategist.best_profit(&sparing(view, &spared), armies)
    }

    /// Whether it would still have a rival to fight.
    fn has_other_front(&self, view: &View, seat: Seat) -> bool {
        rivals(view).any(|other| {
            other != seat && !self.spared.contains(&other) && armies_facing(view, other) > 0
        })
    }

    fn choose_truces_to_keep(&mut self, view: &View, legal: &Legal, diplomacy: &Diplomacy) {
        self.spared = diplomacy.truces.iter().map(|truce| truce.seat).collect();
        for truce in &diplomacy.truces {
            if self.cost_of_sparing(view, legal, truce.seat) > WORTH_OF_WORD {
                self.spared.retain(|seat| *seat != truce.seat);
            }
        }
    }

    fn wants_truce(
        &mut self,
        view: &View,
        legal: &Legal,
        diplomacy: &Diplomacy,
        seat: Seat,
    ) -> bool {
        let is_trusted = diplomacy.betrayals.iter().all(|betrayal| betrayal.seat != seat);
        let all_armies: u64 = view.game.seats().map(|any| view.board.armies_of(any)).sum();
        let is_leader = view.board.armies_of(seat) as f32 > LEADERS_SHARE * all_armies as f32;
        is_trusted
            && !is_leader
            && armies_facing(view, seat) > 0
            && self.has_other_front(view, seat)
            && self.cost_of_sparing(view, legal, seat) <= WORTH_OF_NEW_TRUCE
    }

    fn accept_offers(&mut self, view: &View, legal: &Legal, diplomacy: &Diplomacy) -> Seats {
        let mut accepted = Seats::new();
        for offer in diplomacy.offers.iter().filter(|offer| offer.to == view.seat) {
            if self.wants_truce(view, legal, diplomacy, offer.seat) {
                accepted.push(offer.seat);
                self.spared.retain(|seat| *seat != offer.seat);
                self.spared.push(offer.seat);
            }
        }
        accepted
    }

    /// The neighbour with the most armies on its borders, of those that it wants a truce with.
    fn choose_offer(&mut self, view: &View, legal: &Legal, diplomacy: &Diplomacy) -> Option<Seat> {
        let is_free = |seat: &Seat| !diplomacy.has_truce_with(*seat) && !self.spared.contains(seat);
        let is_due = |seat: &Seat| self.next_offer[seat.index()] <= view.round;
        let mut candidates: Seats = rivals(view).filter(is_free).filter(is_due).collect();
        candidates.retain(|seat| self.wants_truce(view, legal, diplomacy, *seat));
        let seat =
            highest(candidates.into_iter().map(|seat| (armies_facing(view, seat) as f32, seat)))?;
        self.next_offer[seat.index()] = view.round + ROUNDS_BETWEEN_OFFERS;
        Some(seat)
    }
}

fn rivals(view: &View) -> impl Iterator<Item = Seat> {
    view.game.seats().filter(|&seat| seat != view.seat && plays(view, seat))
}

/// The armies of `seat` that stand next to ours.
fn armies_facing(view: &View, seat: Seat) -> u64 {
    let is_next_to_us = |id: &_| view.map().neighbours(*id).iter().any(|&next| view.is_mine(next));
    view.board.held_by(seat).filter(is_next_to_us).map(|id| u64::from(view.board.armies(id))).sum()
}

fn sparing(view: &View, seats: &[Seat]) -> View {
    let mut view = view.clone();
    for (owner, armies) in view.board.owners.iter_mut().zip(&mut view.board.armies) {
        if owner.seat().is_some_and(|seat| seats.contains(&seat)) {
            *owner = Owner::Neutral;
            *armies = IMPREGNABLE;
        }
    }
    view
}
