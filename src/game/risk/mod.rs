//! Risk, behind the [`Game`] trait.

mod factory;
mod origin;
mod rulebook;

use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::SystemTime;

use arbiter_referee::{GameKey, GameResult, Scoresheet, Seat, Table};
use arbiter_risk::bot;
use arbiter_risk::luck::Estimator;
use arbiter_risk::referee::{Action, Referee};
use arbiter_risk::replay::{Branch, ReplayWriter, WriteError};
use arbiter_risk::risk::{self, Event};
use arbiter_risk::wire::EVENT_CODEC;
use async_trait::async_trait;
use smallvec::SmallVec;

pub(super) use factory::Factory;
pub(crate) use origin::Origin;
pub(super) use rulebook::Rulebook;

use super::{
    Attention, End, Game, Input, Kind, NewGame, OwnedPrompt, Played, Prompt, Snapshot, Start,
};
use crate::cores::off_runtime;

/// Goes up whenever a model would be told something else.
pub(crate) const PROMPT_VERSION: u32 = arbiter_risk::text::PROMPT_VERSION;
/// How many seats a game may have.
pub(crate) const SEATS: RangeInclusive<usize> = risk::Game::SEATS;

struct Risk {
    number: u32,
    referee: Referee,
    writer: Option<ReplayWriter>,
    luck: Option<Luck>,
    /// By seat.
    held_news: Vec<Vec<Event>>,
    turn_so_far: Arc<[bot::Prompt]>,
}

/// What it takes to work out one seat's luck.
struct Luck {
    seat: Seat,
    key: GameKey,
    actions: Vec<Action>,
}

impl Risk {
    fn new(game: Arc<risk::Game>, branch: Option<&Branch>, new: NewGame) -> Self {
        let NewGame { number, key, lineup, time_control, keeps_replay, seat_with_luck, .. } = new;
        let (mut referee, opening) = match branch {
            Some(branch) => (branch.go_on(key, lineup.clone(), time_control), Vec::new()),
            None => Referee::new(game.clone(), key, lineup.clone(), time_control),
        };
        let writer = keeps_replay.then(|| match branch {
            Some(branch) => ReplayWriter::after(branch, number, time_control, key, &lineup),
            None => ReplayWriter::new(number, &game, time_control, key, &lineup, &opening),
        });
        let luck = seat_with_luck.map(|seat| Luck { seat, key, actions: Vec::new() });
        if writer.is_none() && luck.is_none() {
            referee.spare_steps();
        }
        let held_news = vec![Vec::new(); lineup.len()];
        let turn_so_far = branch.map(Branch::turn_so_far).unwrap_or_default();
        let mut risk = Self { number, referee, writer, luck, held_news, turn_so_far };
        risk.record_steps();
        risk
    }

    fn game(&self) -> &Arc<risk::Game> {
        self.referee.table().state().game()
    }

    fn record_steps(&mut self) {
        for step in self.referee.take_steps() {
            if let Some(writer) = &mut self.writer {
                writer.push(&step);
            }
            if let Some(luck) = &mut self.luck {
                luck.actions.push(step.action);
            }
        }
    }
}

#[async_trait]
impl Game for Risk {
    fn scoresheet(&self) -> &Scoresheet {
        self.referee.table().scoresheet()
    }

    fn start(&self, seat: Seat) -> Start {
        self.referee.table().start(seat).into()
    }

    fn asked(&self) -> SmallVec<[Seat; 6]> {
        let mut asked = SmallVec::new();
        if let Some(prompt) = self.referee.prompt() {
            asked.push(prompt.view.seat);
        }
        asked
    }

    fn prompt(&self, seat: Seat) -> Option<Prompt<'_>> {
        self.referee.prompt().filter(|prompt| prompt.view.seat == seat).map(Prompt::from)
    }

    fn turn_so_far(&self) -> Vec<Prompt<'_>> {
        self.turn_so_far.iter().map(Prompt::from).collect()
    }

    fn end(&self, seat: Seat) -> End {
        self.referee.table().end(seat).into()
    }

    fn apply(&mut self, _: Seat, input: Input) {
        match input {
            Input::Answer(reply, elapsed) => self.referee.answer(reply.into(), elapsed),
            Input::TimeOut(elapsed) => self.referee.time_out(elapsed),
            Input::Forfeit(faults) => self.referee.forfeit(faults),
            Input::Exchange(exchange) => self.referee.log_exchange(*exchange),
        }
        self.record_steps();
    }

    fn set_attention(&mut self, seat: Seat, attention: Attention) {
        match attention {
            Attention::Never => self.referee.table_mut().spare_events(seat),
            Attention::WhilePlaying => {}
            Attention::Always => self.referee.table_mut().follow_to_end(seat),
        }
    }

    fn prepare_to_send(&mut self, seat: Seat) {
        self.referee.table_mut().encode_events(seat, &EVENT_CODEC);
    }

    fn take_update(&mut self, seat: Seat) -> Option<OwnedPrompt> {
        Some(OwnedPrompt(Kind::Risk(self.referee.table_mut().take_update(seat)?)))
    }

    fn hold_news(&mut self) {
        if let Some(prompt) = self.referee.prompt() {
            self.held_news[prompt.view.seat.index()].extend_from_slice(&prompt.events);
        }
    }

    fn release_news(&mut self) {
        for (seat, events) in Seat::first(self.held_news.len()).zip(&mut self.held_news) {
            self.referee.table_mut().retell(seat, std::mem::take(events));
        }
    }

    fn can_be_watched(&self) -> bool {
        // Spectators are shown the replay so far, and under fog that would tell the seats.
        self.writer.is_some() && !self.game().rules().fog
    }

    fn snapshot(&self) -> Option<Snapshot> {
        let replay = self.writer.as_ref()?.so_far().ok()?;
        Some(Snapshot(Kind::Risk((self.game().clone(), replay))))
    }

    fn result(&self) -> Option<GameResult> {
        self.referee.table().result()
    }

    async fn finish(mut self: Box<Self>, mut result: GameResult) -> Option<Played> {
        if let Some(Luck { seat, key, actions }) = self.luck.take() {
            let game = self.game().clone();
            let lineup = self.scoresheet().lineup().clone();
            let estimator = Estimator::of(game.rules().mode);
            let luck =
                off_runtime(move || estimator.luck_of_game(game, key, &lineup, &actions, seat));
            result.seats[seat.index()].win_luck = luck.await.into();
        }
        let Self { number, referee, writer, .. } = *self;
        let Some(mut writer) = writer else { return Some(Played { result, replay: None }) };
        writer.set_finished_at(SystemTime::now());
        match writer.finish(&result, &referee.into_remarks()) {
            Ok(replay) => Some(Played { result, replay: Some(replay) }),
            Err(error @ WriteError::TooLarge) => {
                tracing::warn!(
                    "game {number} counts, but has no replay, since {error}. \
                     Lower round_limit or decision_limit to keep such games"
                );
                Some(Played { result, replay: None })
            }
            Err(error @ WriteError::Lost(_)) => {
                tracing::warn!("game {number} does not count, since its replay is lost: {error}");
                None
            }
        }
    }
}
