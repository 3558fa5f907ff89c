//! Who is in one seat of one game.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{HostedBot, LinkSeat, Role};
use crate::agents::ModelSeat;
use crate::client::{Bot, GameStart, Prompt, Reply};
use crate::cores::off_runtime;
use crate::house;
use crate::referee::Fault;

pub(crate) enum Occupant {
    House(HouseBot),
    Link(LinkSeat),
    Model(Box<ModelSeat>),
    /// It becomes a link, or absent, before its game starts.
    Hosted(Arc<HostedBot>),
    /// The bot is missing, so the seat forfeits at once.
    Absent(Fault),
}

/// A house bot, which is called directly.
pub(crate) struct HouseBot {
    kind: house::HouseBot,
    /// `None` until its game starts, and while it thinks on another thread.
    bot: Option<Box<dyn Bot + Send>>,
}

impl Occupant {
    pub(crate) fn house(kind: house::HouseBot) -> Self {
        Self::House(HouseBot { kind, bot: None })
    }

    pub(crate) fn chooses_defence(&self) -> bool {
        matches!(self, Self::Link(link) if link.chooses_defence)
    }

    pub(crate) fn is_untimed(&self) -> bool {
        match self {
            Self::House(_) => true,
            Self::Link(link) => link.role != Role::Bot,
            Self::Model(model) => !model.is_timed(),
            Self::Hosted(_) | Self::Absent(_) => false,
        }
    }

    pub(crate) fn is_person(&self) -> bool {
        matches!(self, Self::Link(link) if link.role == Role::Person)
    }

    /// Tells it that its game starts. This comes before any prompt.
    pub(crate) fn start(&mut self, start: &GameStart) {
        match self {
            Self::House(house) => house.bot = Some(house.kind.new_bot(start)),
            Self::Link(link) => {
                link.start(start);
            }
            Self::Model(model) => model.start(start),
            Self::Hosted(_) | Self::Absent(_) => {}
        }
    }
}

impl HouseBot {
    pub(crate) fn is_slow(&self) -> bool {
        self.kind.is_slow()
    }

    /// Its reply, and the time that it took.
    pub(crate) fn decide(&mut self, prompt: &Prompt) -> (Reply, Duration) {
        let bot = self.bot.as_mut().expect("its game has started");
        let started = Instant::now();
        let reply = bot.decide(prompt);
        (reply, started.elapsed())
    }

    /// As [`Self::decide`], away from the threads that carry other bots' messages.
    pub(crate) async fn decide_off_runtime(&mut self, prompt: Prompt) -> (Reply, Duration) {
        let mut moved = Self { kind: self.kind, bot: self.bot.take() };
        let (answer, moved) = off_runtime(move || (moved.decide(&prompt), moved)).await;
        *self = moved;
        answer
    }
}
