//! A person's seat in one game, built from the messages that a bot there would get.

use std::sync::Arc;

use arbiter_core::Seat;
use arbiter_risk::referee::{GameEnd, GameStart, Prompt};
use arbiter_risk::risk::{Event, Game, Status, View};
use arbiter_risk::text::Narrator;
use serde::Serialize;

use super::frame_builder::FrameBuilder;
use super::scene::Scene;
use super::timeline::{FinalResult, Placing, Timeline, seat_names};
use crate::wire::{Encode, pb};

#[derive(Debug)]
pub(crate) struct HumanSeat {
    pub game_id: u32,
    pub game: Arc<Game>,
    seat: Seat,
    names: Vec<String>,
    scene: Scene,
    builder: FrameBuilder,
    prompt: Option<OpenPrompt>,
    result: Option<FinalResult>,
}

#[derive(Clone, Debug, Serialize)]
struct OpenPrompt {
    decision_id: u32,
    phase: String,
    legal: pb::risk::Legal,
    rejection: Option<String>,
    /// The armies that the seat has yet to place.
    reserve: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    diplomacy: Option<pb::Diplomacy>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Report {
    game_id: u32,
    #[serde(rename = "film")]
    timeline: Timeline,
    #[serde(rename = "question")]
    prompt: Option<OpenPrompt>,
}

impl HumanSeat {
    pub(crate) fn new(game_id: u32, GameStart { game, seat, names, .. }: GameStart) -> Self {
        let names = seat_names(&game, names);
        let scene = Scene::empty(&game);
        let builder = FrameBuilder::new(&game);
        let mut human_seat =
            Self { game_id, game, seat, names, scene, builder, prompt: None, result: None };
        human_seat.push_frame(&[]);
        human_seat
    }

    /// A prompt with no phase only says how the game has gone on.
    pub(crate) fn ask(&mut self, prompt: Prompt) {
        self.prompt = prompt.view.phase.map(|phase| OpenPrompt {
            decision_id: prompt.decision_id,
            phase: phase.to_string(),
            reserve: prompt.view.reserve,
            diplomacy: prompt.diplomacy.as_ref().map(Into::into),
            legal: prompt.legal.to_message(),
            rejection: prompt.rejection.map(|rejection| rejection.message),
        });
        self.catch_up(&prompt.events, prompt.view);
    }

    /// Closes the open prompt if it is this one, and says whether it was.
    pub(crate) fn answer(&mut self, decision_id: u32) -> bool {
        self.prompt.take_if(|prompt| prompt.decision_id == decision_id).is_some()
    }

    pub(crate) fn end(&mut self, end: GameEnd) {
        let placing = |(&place, status): (&u32, &Status)| Placing {
            place,
            won: place == 1 && *status != Status::Forfeited,
            ..Placing::default()
        };
        self.prompt = None;
        self.result = Some(match &end.outcome {
            Some(outcome) => FinalResult {
                end: outcome.ending.to_string(),
                seats: outcome.places.iter().zip(&end.view.statuses).map(placing).collect(),
            },
            None => FinalResult { end: "abandoned".into(), seats: Vec::new() },
        });
        self.catch_up(&end.events, end.view);
    }

    /// The frames from number `from` on, and what the person is asked now.
    pub(crate) fn report(&self, from: usize) -> Report {
        let timeline = Timeline {
            seat: Some(self.seat.index()),
            from,
            frames: self.builder.frames.get(from..).unwrap_or_default().to_vec(),
            result: self.result.clone(),
            ..Timeline::blank(&self.game, self.names.clone())
        };
        Report { game_id: self.game_id, timeline, prompt: self.prompt.clone() }
    }

    /// A frame for each thing that was done, the last of which is the view itself.
    fn catch_up(&mut self, events: &[Event], view: View) {
        let comes_with_order =
            |event: &Event| event.is_talk() && !matches!(event, Event::TruceEnded(_));
        let go_together = |before: &Event, event: &Event| match event {
            _ if comes_with_order(before) => true,
            _ if comes_with_order(event) => false,
            Event::Placed { owner, .. } => {
                matches!(before, Event::Placed { owner: same, .. } if same == owner)
            }
            Event::Battle(_) | Event::TurnStarted { .. } | Event::Traded { .. } => false,
            Event::Fortified(_) | Event::MissionClaimed { .. } => false,
            _ => true,
        };
        let mut actions = events.chunk_by(go_together);
        let last = actions.next_back().unwrap_or_default();
        for action in actions {
            action.iter().for_each(|event| self.scene.follow(event));
            self.push_frame(action);
        }
        self.scene = Scene::of_view(view);
        self.push_frame(last);
    }

    fn push_frame(&mut self, events: &[Event]) {
        let narrator = Narrator::new(&self.game, self.names.clone()).addressing(self.seat);
        self.builder.push(&self.game, &narrator, &self.scene, events);
    }
}
