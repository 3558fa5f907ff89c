//! Turning a run of scenes into frames, each of which holds only what changed.

use std::collections::BTreeSet;

use arbiter_referee::Seat;
use serde::Serialize;

use super::scene::{Panel, Scene};
use crate::risk::{Board, Event, Game};
use crate::text::Narrator;
use crate::wire::{Encode, owner_code, pb};

#[derive(Clone, Debug, Serialize)]
pub(super) struct Frame {
    round: u32,
    turn: usize,
    /// Each is a territory, its owner as the protocol numbers them, and its armies.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    board: Vec<(usize, i32, u32)>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    seats: Vec<(usize, Panel)>,
    /// What led here.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    events: Vec<NarratedEvent>,
    /// What was decided in this position.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decision: Option<Decision>,
}

#[derive(Clone, Debug, Serialize)]
struct NarratedEvent {
    text: String,
    /// For an audience, if `text` gives a card or a mission away.
    #[serde(skip_serializing_if = "Option::is_none")]
    public_text: Option<String>,
    /// Whether an audience must not know of it at all.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    private: bool,
    #[serde(flatten)]
    event: pb::risk::Event,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Decision {
    pub seat: usize,
    /// As `replay ask` counts them.
    pub number: u32,
    pub phase: String,
    /// In words. `None` if the seat forfeited instead.
    pub order: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub fallback: bool,
    pub micros: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub legal: Option<pb::risk::Legal>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub remarks: Vec<Remark>,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Remark {
    pub note: String,
    pub rejection: Option<String>,
    pub order: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exchange: Option<pb::Exchange>,
}

#[derive(Debug)]
pub(super) struct FrameBuilder {
    pub frames: Vec<Frame>,
    board: Board,
    panels: Vec<Option<Panel>>,
    /// Those that the events so far have told of, each both ways round.
    truces: BTreeSet<(Seat, Seat)>,
}

impl FrameBuilder {
    pub(super) fn new(game: &Game) -> Self {
        let board = Board::empty(game.map().territories().len());
        Self {
            frames: Vec::new(),
            board,
            panels: game.seats().map(|_| None).collect(),
            truces: BTreeSet::new(),
        }
    }

    fn follow_truces(&mut self, event: &Event) {
        match *event {
            Event::TruceMade(offer) => {
                self.truces.extend([(offer.seat, offer.to), (offer.to, offer.seat)])
            }
            Event::TruceBroken(end) | Event::TruceEnded(end) => {
                self.truces.remove(&(end.seat, end.other));
                self.truces.remove(&(end.other, end.seat));
            }
            _ => {}
        }
    }

    pub(super) fn push(
        &mut self,
        game: &Game,
        narrator: &Narrator,
        scene: &Scene,
        events: &[Event],
    ) {
        let mut board = Vec::new();
        for id in game.map().territory_ids() {
            let owner = scene.board.owner(id);
            let armies = scene.board.armies(id);
            if owner != self.board.owner(id) || armies != self.board.armies(id) {
                board.push((id.index(), owner_code(owner), armies));
            }
        }
        self.board.clone_from(&scene.board);
        events.iter().for_each(|event| self.follow_truces(event));

        let mut seats = Vec::new();
        for (seat, last) in game.seats().zip(&mut self.panels) {
            let partners = self.truces.iter().filter(|(own, _)| *own == seat);
            let panel = scene.panel(game, seat, partners.map(|(_, other)| other.index()).collect());
            if last.as_ref() != Some(&panel) {
                seats.push((seat.index(), panel.clone()));
                *last = Some(panel);
            }
        }
        self.frames.push(Frame {
            round: scene.round,
            turn: scene.turn.index(),
            board,
            seats,
            events: events.iter().map(|event| NarratedEvent::new(event, narrator)).collect(),
            decision: None,
        });
    }
}

impl NarratedEvent {
    fn new(event: &Event, narrator: &Narrator) -> Self {
        let public = event.clone().in_public();
        Self {
            text: narrator.event(event),
            private: public.is_none(),
            public_text: public.filter(|it| it != event).map(|it| narrator.event(&it)),
            event: event.to_message(),
        }
    }
}
