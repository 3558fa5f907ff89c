//! Driving one referee: carrying its prompts to the seats, and their answers back.

use std::num::NonZero;
use std::pin::{Pin, pin};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use tokio::sync::Semaphore;
use tokio::time::{Instant, Sleep};

use crate::bots::{GameInbox, LinkSeat, Occupant, PendingInput, PromptStatus};
use crate::client::{Bot, Prompt, Reply};
use crate::referee::{Entrant, GameKey, GameResult, Referee, TimeControl};
use crate::replay::ReplayWriter;
use crate::risk::{Game, Seat};

/// After this many decisions by house bots in a row, other games get the thread.
const HOUSE_DECISIONS_PER_TURN: u32 = 128;

/// One slow house bot thinks on each core, and the others wait without being timed.
static THINKING: LazyLock<Semaphore> =
    LazyLock::new(|| Semaphore::new(std::thread::available_parallelism().map_or(1, NonZero::get)));

/// A game that is about to be played.
pub(crate) struct GameSetup {
    pub number: u32,
    pub game: Arc<Game>,
    pub key: GameKey,
    pub time_control: Option<TimeControl>,
    /// By seat.
    pub names: Vec<String>,
    pub keeps_replay: bool,
}

enum SeatDriver {
    Quick(Box<dyn Bot + Send>),
    /// `None` while it thinks on another thread.
    Slow(Option<Box<dyn Bot + Send>>),
    Link(LinkSeat),
    Nobody,
}

struct Abandoned;

/// Plays a game to its end, and returns its result and replay, unless it is abandoned.
pub(crate) async fn play(
    game: GameSetup,
    occupants: Vec<Occupant>,
    inbox: &GameInbox,
) -> Option<(GameResult, Option<Vec<u8>>)> {
    let _under_way = super::counters::UnderWay::begin();
    let GameSetup { number, game, key, time_control, names, keeps_replay } = game;
    let entrant = |(name, occupant): (String, &Occupant)| {
        let mut entrant = Entrant::new(name);
        entrant.chooses_defence = matches!(occupant, Occupant::Link(link) if link.chooses_defence);
        entrant.untimed =
            matches!(occupant, Occupant::House(_) | Occupant::Link(LinkSeat { untimed: true, .. }));
        entrant
    };
    let lineup: Vec<Entrant> = names.into_iter().zip(&occupants).map(entrant).collect();
    let (mut referee, opening) = Referee::new(game.clone(), key, lineup.clone(), time_control);
    let writer = keeps_replay
        .then(|| ReplayWriter::new(number, &game, time_control, key, &lineup, &opening));

    let is_house = |(_, occupant): &(Seat, &Occupant)| matches!(occupant, Occupant::House(_));
    game.seats().zip(&occupants).filter(is_house).for_each(|(seat, _)| referee.spare_events(seat));

    let mut absent = Vec::new();
    let occupy = |(seat, occupant)| match occupant {
        Occupant::House(kind) if kind.is_slow() => {
            SeatDriver::Slow(Some(kind.new_bot(&referee.table().start(seat))))
        }
        Occupant::House(kind) => SeatDriver::Quick(kind.new_bot(&referee.table().start(seat))),
        Occupant::Link(link) => {
            link.start(&referee.table().start(seat));
            SeatDriver::Link(link)
        }
        Occupant::Empty(fault) => {
            absent.push((seat, fault));
            SeatDriver::Nobody
        }
    };
    let seats = game.seats().zip(occupants).map(occupy).collect();
    referee.forfeit(absent);

    let mut driver = Driver { referee, seats, writer };
    let played = driver.drive(inbox).await;
    let Driver { referee, seats, writer } = driver;
    for (seat, occupant) in game.seats().zip(seats) {
        if let SeatDriver::Link(link) = occupant {
            link.end(&referee.table().end(seat));
        }
    }
    let result = referee.table().result().filter(|_| played.is_ok())?;
    let replay = writer.map(|writer| writer.finish(&result, &referee.into_remarks()));
    Some((result, replay))
}

struct Driver {
    referee: Referee,
    seats: Vec<SeatDriver>,
    writer: Option<ReplayWriter>,
}

impl Driver {
    async fn drive(&mut self, inbox: &GameInbox) -> Result<(), Abandoned> {
        // One timer for the whole game, moved only when it would ring too late.
        let mut alarm = pin!(tokio::time::sleep(Duration::from_secs(3600)));
        let mut house_decisions = 0;
        loop {
            if let Some(news) = inbox.try_take() {
                self.read(news)?;
            }
            for step in self.referee.take_steps() {
                self.writer.iter_mut().for_each(|writer| writer.push(&step));
            }
            let Some(prompt) = self.referee.prompt() else { return Ok(()) };
            let (reply, elapsed) = match &mut self.seats[prompt.view.seat.index()] {
                SeatDriver::Quick(bot) => timed(bot, prompt),
                SeatDriver::Slow(bot) => think_aside(bot, prompt.clone()).await.ok_or(Abandoned)?,
                SeatDriver::Link(link) => {
                    link.ask(prompt);
                    self.await_answer(inbox, alarm.as_mut()).await?;
                    continue;
                }
                SeatDriver::Nobody => {
                    unreachable!("an empty seat has forfeited, and is never asked")
                }
            };
            self.referee.answer(reply, elapsed);
            house_decisions += 1;
            if house_decisions % HOUSE_DECISIONS_PER_TURN == 0 {
                tokio::task::yield_now().await;
            }
        }
    }

    fn open_decision(&self) -> Option<(Seat, u32)> {
        self.referee.prompt().map(|prompt| (prompt.view.seat, prompt.decision_id))
    }

    /// Waits until the open prompt has been answered, or no longer can be.
    async fn await_answer(
        &mut self,
        inbox: &GameInbox,
        mut alarm: Pin<&mut Sleep>,
    ) -> Result<(), Abandoned> {
        let Some(asked @ (seat, _)) = self.open_decision() else { return Ok(()) };
        let allowance = self.referee.table().allowance(seat);
        let due = Instant::now() + allowance.unwrap_or(LinkSeat::UNTIMED_POLL_INTERVAL);
        if due < alarm.deadline() {
            alarm.as_mut().reset(due);
        }
        while self.open_decision() == Some(asked) {
            tokio::select! {
                biased;
                news = inbox.take() => self.read(news)?,
                () = &mut alarm => {
                    let SeatDriver::Link(link) = &self.seats[seat.index()] else { break };
                    match link.check_deadline(allowance) {
                        PromptStatus::Open(left) => alarm.as_mut().reset(Instant::now() + left),
                        PromptStatus::TimedOut(elapsed) => self.referee.time_out(elapsed),
                        PromptStatus::Disconnected(fault) => self.referee.forfeit(vec![(seat, fault)]),
                    }
                }
            }
        }
        Ok(())
    }

    fn read(&mut self, news: PendingInput) -> Result<(), Abandoned> {
        if news.abandoned {
            return Err(Abandoned);
        }
        if let Some(writer) = &self.writer {
            news.spectators.into_iter().for_each(|spectator| drop(spectator.send(writer.so_far())));
        }
        let open = self.open_decision();
        if let Some(answer) =
            news.answer.filter(|answer| open == Some((answer.seat, answer.decision_id)))
        {
            self.referee.answer(answer.reply, answer.charged);
        }
        self.referee.forfeit(news.gone);
        for seat in news.returned {
            if let SeatDriver::Link(link) = &self.seats[seat.index()]
                && link.start(&self.referee.table().start(seat))
                && let Some(prompt) =
                    self.referee.prompt().filter(|prompt| prompt.view.seat == seat)
            {
                link.ask_again(prompt);
            }
        }
        Ok(())
    }
}

fn timed(bot: &mut impl Bot, prompt: &Prompt) -> (Reply, Duration) {
    let begun = std::time::Instant::now();
    (bot.decide(prompt), begun.elapsed())
}

/// Keeps a long think off the threads that carry other bots' messages.
async fn think_aside(
    bot: &mut Option<Box<dyn Bot + Send>>,
    prompt: Prompt,
) -> Option<(Reply, Duration)> {
    let (_core, mut thinker) = (THINKING.acquire().await.ok()?, bot.take()?);
    let thought =
        tokio::task::spawn_blocking(move || (timed(&mut thinker, &prompt), thinker)).await;
    let (answer, thinker) =
        thought.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()));
    *bot = Some(thinker);
    Some(answer)
}
