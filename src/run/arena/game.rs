//! Driving one referee: carrying its prompts to the seats, and their answers back.

use std::pin::{Pin, pin};
use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, Sleep};

use crate::bots::{GameInbox, LinkSeat, Occupant, PendingInput, PromptStatus};
use crate::referee::{Entrant, FaultKind, GameKey, GameResult, Referee, TimeControl};
use crate::replay::{ReplayWriter, WriteError};
use crate::risk::{Game, Seat};
use crate::run::metrics::METRICS;

/// After this many decisions by house bots, other games get the thread.
const HOUSE_DECISIONS_PER_YIELD: u32 = 128;

/// A game that is about to be played.
pub(super) struct GameSetup {
    pub number: u32,
    pub game: Arc<Game>,
    pub key: GameKey,
    pub time_control: Option<TimeControl>,
    /// By seat.
    pub names: Vec<String>,
    pub keeps_replay: bool,
}

struct Abandoned;

/// Plays a game to its end, and returns its result and replay, unless it is abandoned.
pub(super) async fn play(
    setup: GameSetup,
    occupants: Vec<Occupant>,
    inbox: &GameInbox,
) -> Option<(GameResult, Option<Vec<u8>>)> {
    let _under_way = METRICS.count_game_under_way();
    let game = setup.game.clone();
    let mut driver = Driver::start(setup, occupants);
    let played = driver.drive(inbox).await;

    let Driver { number, referee, occupants, writer, .. } = driver;
    let mut result = referee.table().result();
    for (seat, occupant) in game.seats().zip(occupants) {
        let Occupant::Link(link) = occupant else { continue };
        // A bot knows its games only by these ids, so they are what its author searches for.
        // A resignation's detail is the bot's own note, and stays as it was written.
        if let Some(fault) = result.as_mut().and_then(|it| it.seats[seat.index()].fault.as_mut())
            && fault.kind != FaultKind::Resigned
        {
            fault.detail += &format!(" [game_id {}]", link.game_id());
        }
        link.end(&referee.table().end(seat));
    }
    played.ok()?;
    let result = result?;
    match writer.map(|writer| writer.finish(&result, &referee.into_remarks())).transpose() {
        Ok(replay) => Some((result, replay)),
        Err(error @ WriteError::TooLarge) => {
            tracing::warn!(
                "game {number} counts, but has no replay, since {error}. \
                 Lower round_limit or decision_limit to keep such games"
            );
            Some((result, None))
        }
        Err(error @ WriteError::Lost(_)) => {
            tracing::warn!("game {number} does not count, since its replay is lost: {error}");
            None
        }
    }
}

struct Driver {
    number: u32,
    referee: Referee,
    /// By seat.
    occupants: Vec<Occupant>,
    has_people: bool,
    writer: Option<ReplayWriter>,
}

impl Driver {
    /// Tells the seats that the game starts. Those whose bots are absent forfeit.
    fn start(setup: GameSetup, mut occupants: Vec<Occupant>) -> Self {
        let GameSetup { number, game, key, time_control, names, keeps_replay } = setup;
        let entrant = |(name, occupant): (String, &Occupant)| {
            let mut entrant = Entrant::new(name);
            entrant.chooses_defence = occupant.chooses_defence();
            entrant.untimed = occupant.is_untimed();
            entrant
        };
        let lineup: Vec<Entrant> = names.into_iter().zip(&occupants).map(entrant).collect();
        let (mut referee, opening) = Referee::new(game.clone(), key, lineup.clone(), time_control);
        let writer = keeps_replay
            .then(|| ReplayWriter::new(number, &game, time_control, key, &lineup, &opening));
        if writer.is_none() {
            referee.spare_steps();
        }

        let name_if_person = |(entrant, occupant): (&Entrant, &Occupant)| {
            if occupant.is_person() { entrant.name.clone() } else { String::new() }
        };
        let has_people = occupants.iter().any(Occupant::is_person);
        let people: Vec<String> = lineup.iter().zip(&occupants).map(name_if_person).collect();
        let mut absent = Vec::new();
        for (seat, occupant) in game.seats().zip(&mut occupants) {
            let mut start = referee.table().start(seat);
            match occupant {
                Occupant::House(_) => referee.spare_events(seat),
                Occupant::Link(link) if link.is_person => {
                    referee.follow_to_end(seat);
                    // People know one another's names, even where bots' names are hidden.
                    if start.names.is_empty() {
                        start.names.clone_from(&people);
                    }
                }
                Occupant::Link(_) => {}
                Occupant::Absent(fault) => absent.push((seat, fault.clone())),
            }
            occupant.start(&start);
        }
        referee.forfeit(absent);
        Self { number, referee, occupants, has_people, writer }
    }

    async fn drive(&mut self, inbox: &GameInbox) -> Result<(), Abandoned> {
        // One timer serves the whole game. It is reset only when it would fire too late.
        let mut timer = pin!(tokio::time::sleep(Duration::from_secs(3600)));
        let mut house_decisions = 0;
        loop {
            if let Some(input) = inbox.try_take() {
                self.handle(input)?;
            }
            for step in self.referee.take_steps() {
                if let Some(writer) = &mut self.writer {
                    writer.push(&step);
                }
            }
            if self.has_people {
                self.update_people();
            }
            let Some(prompt) = self.referee.prompt() else { return Ok(()) };
            let (reply, elapsed) = match &mut self.occupants[prompt.view.seat.index()] {
                Occupant::House(bot) if bot.is_slow() => {
                    bot.decide_off_runtime(prompt.clone()).await
                }
                Occupant::House(bot) => bot.decide(prompt),
                Occupant::Link(link) => {
                    link.ask(prompt);
                    self.await_answer(inbox, timer.as_mut()).await?;
                    self.log_faults();
                    continue;
                }
                Occupant::Absent(_) => unreachable!("its seat has forfeited, and is never asked"),
            };
            self.referee.answer(reply, elapsed);
            house_decisions += 1;
            if house_decisions % HOUSE_DECISIONS_PER_YIELD == 0 {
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
        mut timer: Pin<&mut Sleep>,
    ) -> Result<(), Abandoned> {
        let Some(asked @ (seat, _)) = self.open_decision() else { return Ok(()) };
        let allowance = self.referee.table().allowance(seat);
        let due = Instant::now() + allowance.unwrap_or(LinkSeat::UNTIMED_POLL_INTERVAL);
        if due < timer.deadline() {
            timer.as_mut().reset(due);
        }
        while self.open_decision() == Some(asked) {
            tokio::select! {
                biased;
                input = inbox.take() => self.handle(input)?,
                () = &mut timer => {
                    let Occupant::Link(link) = &self.occupants[seat.index()] else { break };
                    match link.check_deadline(allowance) {
                        PromptStatus::Open(left) => timer.as_mut().reset(Instant::now() + left),
                        PromptStatus::TimedOut(elapsed) => self.referee.time_out(elapsed),
                        PromptStatus::Disconnected(fault) => self.referee.forfeit(vec![(seat, fault)]),
                    }
                }
            }
        }
        Ok(())
    }

    fn handle(&mut self, input: PendingInput) -> Result<(), Abandoned> {
        if input.abandoned {
            return Err(Abandoned);
        }
        if let Some(writer) = &self.writer {
            for spectator in input.spectators {
                let _ = writer.so_far().map(|game| spectator.send(game));
            }
        }
        if let Some(answer) = input.answer
            && self.open_decision() == Some((answer.seat, answer.decision_id))
        {
            self.referee.answer(answer.reply, answer.charged);
        }
        if !input.forfeits.is_empty() {
            self.referee.forfeit(input.forfeits);
            self.log_faults();
        }
        for seat in input.reconnected {
            self.resend(seat);
        }
        Ok(())
    }

    fn update_people(&mut self) {
        for (seat, occupant) in Seat::first(self.occupants.len()).zip(&self.occupants) {
            if let Occupant::Link(link) = occupant
                && link.is_person
                && let Some(update) = self.referee.take_update(seat)
            {
                link.update(&update);
            }
        }
    }

    /// Marks each new fault in its bot's log, next to what the bot printed about it.
    fn log_faults(&mut self) {
        for (seat, occupant) in Seat::first(self.occupants.len()).zip(&mut self.occupants) {
            if let Occupant::Link(link) = occupant
                && let Some((fault, decision)) = self.referee.table().fault(seat)
            {
                link.log_fault_once(self.number, fault.kind, decision);
            }
        }
    }

    /// Sends a bot that has reconnected the game's start, and its open prompt if it has one.
    fn resend(&self, seat: Seat) {
        let Occupant::Link(link) = &self.occupants[seat.index()] else { return };
        let is_new_connection = link.start(&self.referee.table().start(seat));
        let prompt = self.referee.prompt().filter(|prompt| prompt.view.seat == seat);
        if is_new_connection && let Some(prompt) = prompt {
            link.ask_again(prompt);
        }
    }
}
