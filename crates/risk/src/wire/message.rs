//! Starts, prompts, replies and ends.

use std::sync::Arc;
use std::time::Duration;

use super::{Coded, Decoded, Encode, Ids, WireError, pb, required, write_events};
use crate::referee::talk::MAX_ITEMS_PER_REPLY;
use crate::referee::{Choice, GameEnd, GameStart, Prompt, Reply, Talk, TimeControl};
use crate::risk::{Ending, Game, Outcome};

pub(super) fn millis(duration: Duration) -> u32 {
    duration.as_millis().try_into().unwrap_or(u32::MAX)
}

pub(super) fn from_millis(millis: u32) -> Duration {
    Duration::from_millis(millis.into())
}

fn one_per_seat<T>(list: &[T], game: &Game, name: &str) -> Decoded<()> {
    let entries = list.len();
    let seats = game.seats().len();
    if entries == seats {
        Ok(())
    } else {
        Err(WireError(format!("`{name}` has {entries} entries for {seats} seats")))
    }
}

impl From<TimeControl> for pb::TimeControl {
    fn from(TimeControl { bank, increment, margin }: TimeControl) -> Self {
        Self { bank_ms: millis(bank), increment_ms: millis(increment), margin_ms: millis(margin) }
    }
}

impl From<pb::TimeControl> for TimeControl {
    fn from(time: pb::TimeControl) -> Self {
        let [bank, increment, margin] =
            [time.bank_ms, time.increment_ms, time.margin_ms].map(from_millis);
        Self { bank, increment, margin }
    }
}

impl pb::GameStart {
    /// The message for this start.
    pub fn write(game_id: u32, start: &GameStart) -> Self {
        Self {
            game_id,
            seat: start.seat.0.into(),
            game: Some((&*start.game).into()),
            time_control: start.time_control.map(Into::into),
            seed: start.seed,
            key_hash: start.key_hash.into(),
            names: start.names.clone(),
            tag: 0,
            params: (&start.params).into(),
            outside_game: None,
        }
    }

    /// Checks the start and its game.
    pub fn read(mut self) -> Decoded<GameStart> {
        let game = required(self.game.take(), "game")?.read()?;
        self.read_with(Arc::new(game))
    }

    /// The rest of the start, once its game has been read.
    pub fn read_with(self, game: Arc<Game>) -> Decoded<GameStart> {
        if !self.names.is_empty() {
            one_per_seat(&self.names, &game, "names")?;
        }
        Ok(GameStart {
            seat: Ids(&game).seat(self.seat)?,
            game,
            time_control: self.time_control.map(Into::into),
            seed: self.seed,
            key_hash: self
                .key_hash
                .try_into()
                .map_err(|_| WireError("a hash has 32 bytes".into()))?,
            names: self.names,
            params: self.params.into_iter().collect(),
        })
    }
}

impl pb::Prompt {
    /// The message for this prompt.
    pub fn write(game_id: u32, prompt: &Prompt) -> Self {
        (game_id, prompt).to_message()
    }

    /// Checks the prompt against its game.
    pub fn read(self, game: &Arc<Game>) -> Decoded<Prompt> {
        Ok(Prompt {
            decision_id: self.decision_id,
            time_left: self.time_left_ms.map(from_millis),
            view: required(self.view, "view")?.read(game)?,
            legal: Ids(game).legal(required(self.legal, "legal")?)?,
            events: Ids(game).events(self.events)?,
            events_skipped: self.events_skipped,
            rejection: self.rejection.map(pb::risk::Rejection::read).transpose()?,
            diplomacy: self.diplomacy.map(|it| Ids(game).diplomacy(it)).transpose()?,
            encoded_events: Vec::new(),
        })
    }
}

impl pb::Reply {
    /// The message for this reply.
    pub fn write(game_id: u32, decision_id: u32, reply: Reply) -> Self {
        (game_id, decision_id, &reply).to_message()
    }

    /// Never fails: a reply with no readable order is an illegal order like any other.
    pub fn read(self) -> Reply {
        let choice = match self.order.unwrap_or_default() {
            _ if self.resign => Choice::Resign,
            order => order.read().map_or_else(Choice::Malformed, Choice::Order),
        };
        let metrics = self.metrics.into_iter().collect();
        let reply = Reply { choice, note: self.note, metrics, talk: Vec::new() };
        let messages = self.say.into_iter().map(|it| Talk::Say { to: it.to, text: it.text });
        let acceptances = self.accept_truce.into_iter().map(Talk::AcceptTruce);
        let offers = self
            .offer_truce
            .into_iter()
            .map(|it| Talk::OfferTruce { to: it.to, rounds: it.rounds });
        let talk = messages.chain(acceptances).chain(offers);
        talk.take(MAX_ITEMS_PER_REPLY + 1).fold(reply, Reply::with_talk)
    }
}

impl pb::GameEnd {
    /// The message for this end.
    pub fn write(game_id: u32, end: &GameEnd) -> Self {
        Self {
            game_id,
            ending: end.outcome.as_ref().map_or(pb::Ending::Abandoned.into(), |o| o.ending.code()),
            places: end.outcome.as_ref().map(|outcome| outcome.places.clone()).unwrap_or_default(),
            view: Some(end.view.to_message()),
            events: write_events(&end.events),
            fault: end.fault.as_ref().map(Into::into),
            events_skipped: end.events_skipped,
            ..Self::default()
        }
    }

    /// Checks the end against its game.
    pub fn read(self, game: &Arc<Game>) -> Decoded<GameEnd> {
        let outcome = match self.ending() {
            pb::Ending::Abandoned => None,
            _ => {
                one_per_seat(&self.places, game, "places")?;
                Some(Outcome { ending: Ending::from_code(self.ending)?, places: self.places })
            }
        };
        Ok(GameEnd {
            outcome,
            view: required(self.view, "view")?.read(game)?,
            events: Ids(game).events(self.events)?,
            events_skipped: self.events_skipped,
            fault: self.fault.map(pb::Fault::read).transpose()?,
        })
    }
}
