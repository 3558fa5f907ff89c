//! Messages and truces. They bind nobody, so they are kept beside the game's state and not in it.

use super::{Diplomacy, Talk, Truce};
use crate::risk::{Event, Order, Record, Seat, State, Status, TruceEnd, TruceOffer};

pub const MAX_MESSAGE_CHARS: usize = 500;
pub const MESSAGES_PER_TURN: u32 = 10;
pub const MAX_TRUCE_ROUNDS: u32 = 10;
const OFFERS_PER_TURN: u32 = 10;
/// Nothing in a reply after this many items is even looked at.
pub(crate) const MAX_ITEMS_PER_REPLY: usize = 64;
/// What one seat may say and offer in a game, so that six seats' talk fits in a replay and its viewer
/// at any round limit. A seat that uses every turn to the full takes over 200 rounds to get there.
const MAX_BYTES_PER_GAME: usize = 5 << 20;
/// What an event counts as, besides any text.
const BYTES_PER_EVENT: usize = 64;

/// A round, and a seat whose turn it is. These are ordered as they come.
type Turn = (u32, Seat);

#[derive(Clone)]
pub(super) struct Negotiations {
    offers: Vec<TruceOffer>,
    truces: Vec<RunningTruce>,
    betrayals: Vec<TruceEnd>,
    turn: Turn,
    messages_this_turn: u32,
    offers_this_turn: u32,
    /// By seat.
    speakers: Vec<Speaker>,
}

#[derive(Clone, Copy)]
struct RunningTruce {
    seats: [Seat; 2],
    /// The first turn that is not under it.
    ends: Turn,
}

#[derive(Clone, Default)]
struct Speaker {
    bytes: usize,
    /// Why some of its last reply's talk was dropped.
    dropped: Vec<String>,
}

impl RunningTruce {
    fn other_than(self, seat: Seat) -> Option<Seat> {
        let own = self.seats.iter().position(|&it| it == seat)?;
        Some(self.seats[1 - own])
    }
}

impl Negotiations {
    pub(super) fn new(state: &State) -> Self {
        Self {
            offers: Vec::new(),
            truces: Vec::new(),
            betrayals: Vec::new(),
            turn: (state.round(), state.turn()),
            messages_this_turn: 0,
            offers_this_turn: 0,
            speakers: vec![Speaker::default(); state.game().seats().len()],
        }
    }

    /// Why some of the talk in the seat's last reply was dropped.
    pub(super) fn dropped(&self, seat: Seat) -> &[String] {
        &self.speakers[seat.index()].dropped
    }

    /// What `seat` knows.
    pub(super) fn seen_by(&self, seat: Seat) -> Diplomacy {
        let own_truce = |truce: &RunningTruce| {
            let (round, first_free) = truce.ends;
            Some(Truce {
                seat: truce.other_than(seat)?,
                last_round: round - u32::from(seat >= first_free),
            })
        };
        let is_own = |offer: &&TruceOffer| offer.seat == seat || offer.to == seat;
        Diplomacy {
            truces: self.truces.iter().filter_map(own_truce).collect(),
            offers: self.offers.iter().filter(is_own).copied().collect(),
            betrayals: self.betrayals.clone(),
            messages_left: if self.turn.1 == seat {
                MESSAGES_PER_TURN - self.messages_this_turn
            } else {
                0
            },
            dropped: self.dropped(seat).to_vec(),
        }
    }

    /// Takes the talk that came with a legal order, and any truce that the order breaks.
    pub(super) fn before_order(
        &mut self,
        state: &State,
        order: &Order,
        talk: &[Talk],
        log: &mut Vec<Record>,
    ) {
        let Some(seat) = state.deciding() else { return };
        let mut dropped = Vec::new();
        if talk.len() > MAX_ITEMS_PER_REPLY {
            dropped.push(format!(
                "a reply has at most {MAX_ITEMS_PER_REPLY} messages, offers and acceptances"
            ));
        }
        for item in talk.iter().take(MAX_ITEMS_PER_REPLY) {
            match self.take(state, seat, item) {
                Ok(event) => log.push(Record::new(event)),
                Err(cause) if dropped.contains(&cause) => {}
                Err(cause) => dropped.push(cause),
            }
        }
        self.speakers[seat.index()].dropped = dropped;

        if let Order::Attack(attack) = order
            && let Some(other) = state.board().owner(attack.target).seat()
            && self.end_truce(seat, other)
        {
            let betrayal = TruceEnd { seat, other };
            if !self.betrayals.contains(&betrayal) {
                self.betrayals.push(betrayal);
            }
            log.push(Record::new(Event::TruceBroken(betrayal)));
        }
    }

    /// Lets offers lapse and truces run out, after an order or a forfeit.
    pub(super) fn after_change(&mut self, state: &State, was_order: bool, log: &mut Vec<Record>) {
        if state.outcome().is_some() {
            return;
        }
        let turn = (state.round(), state.turn());
        // In the set-up each decision is a turn, even if one seat has two in a row.
        if turn != self.turn || (was_order && state.round() == 0) {
            let (_, last_mover) = std::mem::replace(&mut self.turn, turn);
            self.offers.retain(|offer| offer.to != last_mover);
            self.messages_this_turn = 0;
            self.offers_this_turn = 0;
        }
        let both_play =
            |seats: [Seat; 2]| seats.iter().all(|&seat| state.status(seat) == Status::Playing);
        self.offers.retain(|offer| both_play([offer.seat, offer.to]));
        for truce in
            self.truces.extract_if(.., |truce| turn >= truce.ends || !both_play(truce.seats))
        {
            let [seat, other] = truce.seats;
            log.push(Record::new(Event::TruceEnded(TruceEnd { seat, other })));
        }
    }

    fn take(&mut self, state: &State, seat: Seat, item: &Talk) -> Result<Event, String> {
        if seat != state.turn() {
            return Err("a seat talks only in its own turn".into());
        }
        match *item {
            Talk::Say { to, ref text } => self.say(state, seat, to, text),
            Talk::OfferTruce { to, rounds } => self.offer(state, seat, to, rounds),
            Talk::AcceptTruce(from) => self.accept(seat, from),
        }
    }

    fn say(
        &mut self,
        state: &State,
        seat: Seat,
        to: Option<u32>,
        text: &str,
    ) -> Result<Event, String> {
        let to = to.map(|to| listener(state, seat, to, "a message")).transpose()?;
        if text.is_empty() || text.chars().nth(MAX_MESSAGE_CHARS).is_some() {
            return Err(format!("a message has 1 to {MAX_MESSAGE_CHARS} characters"));
        }
        if self.messages_this_turn == MESSAGES_PER_TURN {
            return Err(format!("a seat sends at most {MESSAGES_PER_TURN} messages a turn"));
        }
        self.spend(seat, text.len())?;
        self.messages_this_turn += 1;
        Ok(Event::Said { seat, to, text: text.into() })
    }

    fn offer(
        &mut self,
        state: &State,
        seat: Seat,
        to: Option<u32>,
        rounds: u32,
    ) -> Result<Event, String> {
        let to = listener(state, seat, to.ok_or("an offer needs `to`")?, "an offer")?;
        if !(1..=MAX_TRUCE_ROUNDS).contains(&rounds) {
            return Err(format!("a truce lasts 1 to {MAX_TRUCE_ROUNDS} rounds"));
        }
        if self.offers_this_turn == OFFERS_PER_TURN {
            return Err(format!("a seat makes at most {OFFERS_PER_TURN} offers a turn"));
        }
        self.spend(seat, 0)?;
        self.offers_this_turn += 1;
        let offer = TruceOffer { seat, to, rounds };
        self.offers.retain(|open| (open.seat, open.to) != (seat, to));
        self.offers.push(offer);
        Ok(Event::TruceOffered(offer))
    }

    fn accept(&mut self, seat: Seat, from: u32) -> Result<Event, String> {
        let is_it = |offer: &TruceOffer| u32::from(offer.seat.0) == from && offer.to == seat;
        let found = self.offers.iter().position(is_it);
        let offer = self
            .offers
            .remove(found.ok_or_else(|| format!("seat {from} has no open offer to this seat"))?);
        // Either way, each of the two has that many turns under it.
        let ends = match self.turn {
            (0, _) => (offer.rounds + 1, Seat(0)),
            (round, mover) => (round + offer.rounds, mover),
        };
        self.end_truce(seat, offer.seat);
        self.truces.push(RunningTruce { seats: [offer.seat, seat], ends });
        Ok(Event::TruceMade(offer))
    }

    /// Returns whether the two had one.
    fn end_truce(&mut self, seat: Seat, other: Seat) -> bool {
        let found = self.truces.iter().position(|truce| truce.other_than(seat) == Some(other));
        found.map(|index| self.truces.remove(index)).is_some()
    }

    fn spend(&mut self, seat: Seat, text_bytes: usize) -> Result<(), String> {
        let spent = &mut self.speakers[seat.index()].bytes;
        if *spent + BYTES_PER_EVENT + text_bytes > MAX_BYTES_PER_GAME {
            return Err(format!(
                "a seat's talk in one game is at most {} MiB",
                MAX_BYTES_PER_GAME >> 20
            ));
        }
        *spent += BYTES_PER_EVENT + text_bytes;
        Ok(())
    }
}

/// The seat with this number, if `speaker` can talk to it. `what` begins the error.
fn listener(state: &State, speaker: Seat, number: u32, what: &str) -> Result<Seat, String> {
    let cause = match state.game().seats().nth(number as usize) {
        None => "does not exist",
        Some(seat) if seat == speaker => "is this seat itself",
        Some(seat) if state.status(seat) != Status::Playing => "is out of the game",
        Some(seat) => return Ok(seat),
    };
    Err(format!("{what} is for seat {number}, which {cause}"))
}
