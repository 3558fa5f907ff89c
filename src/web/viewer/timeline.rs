//! A game as the page is given it: one frame for the opening, and one for each step.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use arbiter_core::{Seat, SeatResult};
use arbiter_risk::replay::{Action, Playback, Replay, Step};
use arbiter_risk::risk::{Event, Game, Map, Status};
use arbiter_risk::text::Narrator;
use serde::Serialize;

use super::frame_builder::{Decision, Frame, FrameBuilder, Remark};
use super::scene::Scene;
use super::win_chances::{WinChances, can_estimate};
use crate::store::AttemptId;
use crate::wire::{Encode, pb};

/// Ten times the usual decision limit, and about as much as a browser tab can hold.
const MAX_STEPS: usize = 200_000;

#[derive(Debug, Serialize)]
pub(crate) struct Timeline {
    pub(super) number: Option<u32>,
    /// Of a game in progress. One that is interrupted is played again under its number.
    pub(super) attempt: Option<u32>,
    pub(super) game: pb::risk::Game,
    /// Whether the map has the classic territories and borders, and so can use their shapes.
    pub(super) is_world: bool,
    /// By seat.
    pub(super) names: Vec<String>,
    /// The seat whose view this is.
    pub(super) seat: Option<usize>,
    /// How many frames before these were left out, because the page has them.
    pub(super) from: usize,
    pub(super) frames: Vec<Frame>,
    pub(super) result: Option<FinalResult>,
    /// The replay's path, ready for a shell, for those who can read it.
    pub(super) file: Option<String>,
    /// Only of a finished game, and only from the point of view that knows everything.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) win_chances: Option<WinChances>,
    /// If the game went on from a position in another: the frame of that position.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) played_on_from: Option<usize>,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct FinalResult {
    pub end: String,
    pub seats: Vec<Placing>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub(super) struct Placing {
    pub place: u32,
    /// A seat that forfeited has not, even if every seat did.
    pub won: bool,
    pub fault: Option<&'static str>,
    pub fault_detail: Option<String>,
    pub luck: Option<f64>,
}

impl Timeline {
    pub(super) fn blank(game: &Game, names: Vec<String>) -> Self {
        Self {
            number: None,
            attempt: None,
            game: game.into(),
            is_world: is_world(game.map()),
            names,
            seat: None,
            from: 0,
            frames: Vec::new(),
            result: None,
            file: None,
            win_chances: None,
            played_on_from: None,
        }
    }

    /// A finished game: all of it, or just what the seat with this number knew.
    pub(crate) fn of_replay(replay: &Replay, seat: Option<usize>) -> Result<Self> {
        let game = &*replay.game;
        let steps = replay.steps.len();
        ensure!(
            steps <= MAX_STEPS,
            "the game has {steps} steps, and the viewer takes {MAX_STEPS}; `arbiter replay show` has no limit"
        );
        let find =
            |seat| game.seats().nth(seat).with_context(|| format!("there is no seat {seat}"));
        let viewer = seat.map(find).transpose()?;
        let names = seat_names(game, replay.lineup.iter().map(|entrant| entrant.name.clone()));
        let narrator = Narrator::new(game, names.clone());
        let frames = frames(replay, viewer, &narrator).context("the replay is damaged")?;

        let placing = |(number, result): (usize, &SeatResult)| {
            let is_own = seat.is_none_or(|seat| seat == number);
            let detail = result.fault.as_ref().map(|fault| fault.detail.clone());
            Placing {
                place: result.place,
                won: result.has_won(),
                fault: result.fault.as_ref().map(|fault| fault.kind.into()),
                fault_detail: detail.filter(|detail| is_own && !detail.is_empty()),
                luck: is_own.then_some(result.luck),
            }
        };
        let seats = replay.result.seats.iter().enumerate().map(placing).collect();
        let result = Some(FinalResult { end: replay.result.ending.to_string(), seats });
        let has_chances = seat.is_none() && can_estimate(replay);
        let win_chances = has_chances.then(|| WinChances::of(replay)).transpose()?;
        let played_on_from = replay.earlier_plays.last().map(|play| play.end);
        Ok(Self {
            number: Some(replay.number),
            seat,
            frames,
            result,
            win_chances,
            played_on_from,
            ..Self::blank(game, names)
        })
    }

    /// A game in progress, from the public events of its opening and of each step. With no
    /// `names`, seats go by their numbers.
    pub(crate) fn of_events(
        AttemptId { number, attempt }: AttemptId,
        game: &Game,
        names: Vec<String>,
        steps: &[Vec<Event>],
        from: usize,
    ) -> Self {
        let names = seat_names(game, names);
        let narrator = Narrator::new(game, names.clone());
        let mut scene = Scene::empty(game);
        let mut builder = FrameBuilder::new(game);
        for (at, events) in steps.iter().take(MAX_STEPS).enumerate() {
            events.iter().for_each(|event| scene.follow(event));
            if at >= from {
                builder.push(game, &narrator, &scene, events);
            }
        }
        Self {
            number: Some(number),
            attempt: Some(attempt),
            from,
            frames: builder.frames,
            ..Self::blank(game, names)
        }
    }

    /// A file's path is made absolute, so that the page's commands work from any folder.
    #[must_use]
    pub(crate) fn with_path(self, path: Option<&str>) -> Self {
        let quoted = |path: &str| {
            let file = Path::new(path).canonicalize().unwrap_or_else(|_| path.into());
            shell_words::quote(&file.to_string_lossy()).into_owned()
        };
        Self { file: path.map(quoted), ..self }
    }

    pub(crate) fn to_json(&self) -> Vec<u8> {
        serde_json::to_vec(self).expect("a timeline is plain data")
    }
}

fn frames(replay: &Replay, viewer: Option<Seat>, narrator: &Narrator) -> Result<Vec<Frame>> {
    let mut playback = Playback::new(replay)?;
    let mut builder = FrameBuilder::new(&replay.game);
    let mut scene = Scene::empty(&replay.game);
    let mut is_out = false;
    loop {
        let records = playback.records().iter();
        let mut events = Vec::new();
        match viewer {
            None => {
                scene = Scene::of_everything(&playback);
                events.extend(records.map(|record| record.event().clone()));
            }
            // A seat is told nothing once it has left the game.
            Some(_) if is_out => {}
            Some(seat) => {
                scene = Scene::of_seat(&playback, seat);
                events.extend(records.filter_map(|record| record.seen_by(seat)));
                is_out = playback.state().status(seat) != Status::Playing;
            }
        }
        builder.push(&replay.game, narrator, &scene, &events);
        let coming = replay.steps.get(builder.frames.len() - 1);
        if let (Some(frame), Some(step)) = (builder.frames.last_mut(), coming)
            && viewer.is_none_or(|seat| seat == step.seat)
        {
            frame.decision = decision(&playback, step, narrator, viewer.is_some());
        }
        if playback.advance()?.is_none() {
            return Ok(builder.frames);
        }
    }
}

fn decision(
    playback: &Playback,
    step: &Step,
    narrator: &Narrator,
    with_legal: bool,
) -> Option<Decision> {
    if matches!(&step.action, Action::Forfeit(seats) if !seats.contains(&step.seat)) {
        return None;
    }
    let prompt = playback.prompt()?;
    let remarks = playback.remarks().iter().map(|remark| Remark {
        note: remark.note.clone(),
        rejection: remark.rejection.as_ref().map(|rejection| rejection.message.clone()),
        order: remark.order.as_ref().map(|order| narrator.order(order)),
        exchange: remark.exchange.clone().map(|exchange| (*exchange).into()),
    });
    Some(Decision {
        seat: step.seat.index(),
        number: playback.state().decisions() + 1,
        phase: prompt.view.phase?.to_string(),
        order: step.action.order().map(|order| narrator.order(order)),
        fallback: matches!(step.action, Action::Fallback(_)),
        micros: step.charged.as_micros() as u64,
        legal: with_legal.then(|| prompt.legal.to_message()),
        remarks: remarks.collect(),
    })
}

/// A name for each seat that no other has.
pub(super) fn seat_names(game: &Game, given: impl IntoIterator<Item = String>) -> Vec<String> {
    let given: Vec<String> = given.into_iter().collect();
    let name = |seat: Seat| match given.get(seat.index()).filter(|name| !name.is_empty()) {
        None => format!("Seat {seat}"),
        Some(name) if given.iter().filter(|other| *other == name).count() > 1 => {
            format!("{name} #{seat}")
        }
        Some(name) => name.clone(),
    };
    game.seats().map(name).collect()
}

fn is_world(map: &Map) -> bool {
    fn outline(map: &Map) -> BTreeSet<(&str, &str, BTreeSet<&str>)> {
        let territories = map.territories().iter();
        territories
            .map(|territory| {
                let neighbours = territory.neighbours.iter().map(|&id| map[id].name.as_str());
                (&*territory.name, &*map[territory.continent].name, neighbours.collect())
            })
            .collect()
    }
    outline(map) == outline(&Map::classic())
}
