//! Driving one referee: carrying its prompts to the seats, and their answers back.
//!
//! In a journaled game, nothing leaves the arbiter until all that led to it is in the journal.
//! Otherwise a bot could see a roll, and choose again after a crash.

use std::pin::{Pin, pin};
use std::time::Duration;

use anyhow::Result;
use tokio::time::{Instant, Sleep};
use tokio_util::task::AbortOnDropHandle;

use super::journal::{Input, Journal};
use crate::agents::Next;
use crate::bots::{GameInbox, LinkSeat, Occupant, PendingInput, PromptStatus, Role};
use crate::referee::{Action, FaultKind, GameStart, Referee};
use crate::replay::ReplayWriter;
use crate::risk::{Event, Seat};

/// After this many decisions by house bots, other games get the thread.
const HOUSE_DECISIONS_PER_YIELD: u32 = 128;
/// Whatever stops the arbiter, such as a service manager, may kill its bots this much earlier.
const STOP_NOTICE_DELAY: Duration = Duration::from_millis(200);

pub(super) enum Interruption {
    Abandoned,
    Failed(anyhow::Error),
}

impl From<anyhow::Error> for Interruption {
    fn from(error: anyhow::Error) -> Self {
        Self::Failed(error)
    }
}

pub(super) struct Driver {
    pub number: u32,
    pub referee: Referee,
    /// By seat.
    pub occupants: Vec<Occupant>,
    /// In a game that has any: by seat, a person's name, or nothing for a bot.
    pub people: Option<Vec<String>>,
    pub writer: Option<ReplayWriter>,
    /// All so far, if luck is to be worked out.
    pub actions: Option<Vec<Action>>,
    pub journal: Option<Journal>,
}

impl Driver {
    /// Tells the seats that the game starts, and plays what its journal has. Seats whose bots are
    /// absent then forfeit.
    pub(super) async fn start(&mut self, earlier: Vec<Input>) {
        let mut absent = Vec::new();
        for seat in Seat::first(self.occupants.len()) {
            let start = self.game_start(seat);
            let occupant = &mut self.occupants[seat.index()];
            match occupant {
                Occupant::House(_) => self.referee.spare_events(seat),
                Occupant::Link(link) if link.role == Role::Person => {
                    self.referee.follow_to_end(seat)
                }
                Occupant::Link(_) | Occupant::Model(_) | Occupant::Hosted(_) => {}
                Occupant::Absent(fault) => absent.push((seat, fault.clone())),
            }
            occupant.start(&start);
        }
        if !earlier.is_empty() {
            self.catch_up(earlier).await;
        }
        if !absent.is_empty() {
            self.apply(Input::Forfeit(absent));
        }
    }

    fn game_start(&self, seat: Seat) -> GameStart {
        let mut start = self.referee.table().start(seat);
        // People know one another's names, even where bots' names are hidden.
        if let Some(people) = &self.people
            && self.occupants[seat.index()].is_person()
            && start.names.is_empty()
        {
            start.names.clone_from(people);
        }
        start
    }

    /// Built-in bots go through their prompts again, and so are as they were. Any other is told the
    /// game so far with its next prompt.
    async fn catch_up(&mut self, inputs: Vec<Input>) {
        let mut told: Vec<Vec<Event>> = vec![Vec::new(); self.occupants.len()];
        for input in inputs {
            if let (Input::Answer(..) | Input::Exchange(_), Some(prompt)) =
                (&input, self.referee.prompt())
            {
                let seat = prompt.view.seat.index();
                match &mut self.occupants[seat] {
                    Occupant::House(bot) if bot.is_slow() => {
                        drop(bot.decide_off_runtime(prompt.clone()).await)
                    }
                    Occupant::House(bot) => drop(bot.decide(prompt)),
                    Occupant::Model(model) => drop(model.next(prompt)),
                    Occupant::Link(_) => told[seat].extend_from_slice(&prompt.events),
                    Occupant::Hosted(_) | Occupant::Absent(_) => {}
                }
            }
            self.tell_referee(input);
            self.write_steps();
        }
        for (seat, events) in Seat::first(told.len()).zip(told) {
            self.referee.retell(seat, events);
        }
    }

    pub(super) async fn drive(&mut self, inbox: &GameInbox) -> Result<(), Interruption> {
        // One timer serves the whole game. It is reset only when it would fire too late.
        let mut timer = pin!(tokio::time::sleep(Duration::from_secs(3600)));
        let mut house_decisions = 0;
        loop {
            if let Some(input) = inbox.try_take() {
                self.handle(input, inbox).await?;
            }
            self.write_steps();
            if self.journal.is_some() && (self.people.is_some() || !self.is_house_bots_decision()) {
                self.flush_journal().await?;
            }
            if self.people.is_some() {
                self.update_people();
            }
            let Some(prompt) = self.referee.prompt() else {
                self.tell_planners_the_end();
                return Ok(());
            };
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
                Occupant::Model(_) => {
                    Box::pin(self.consult_model(inbox)).await?;
                    continue;
                }
                Occupant::Hosted(_) | Occupant::Absent(_) => {
                    unreachable!("it has a process by now, or has forfeited")
                }
            };
            self.apply(Input::Answer(reply, elapsed));
            house_decisions += 1;
            if house_decisions % HOUSE_DECISIONS_PER_YIELD == 0 {
                tokio::task::yield_now().await;
            }
        }
    }

    pub(super) async fn flush_journal(&mut self) -> Result<()> {
        match &mut self.journal {
            Some(journal) => Box::pin(journal.flush()).await,
            None => Ok(()),
        }
    }

    #[inline]
    fn apply(&mut self, input: Input) {
        if let Some(journal) = &mut self.journal {
            journal.push(&input);
        }
        self.tell_referee(input);
    }

    #[inline]
    fn tell_referee(&mut self, input: Input) {
        match input {
            Input::Answer(reply, elapsed) => self.referee.answer(reply, elapsed),
            Input::TimeOut(elapsed) => self.referee.time_out(elapsed),
            Input::Forfeit(faults) => self.referee.forfeit(faults),
            Input::Exchange(exchange) => {
                if let Some(prompt) = self.referee.prompt()
                    && let Occupant::Model(model) = &mut self.occupants[prompt.view.seat.index()]
                {
                    model.take_answer(prompt, &exchange);
                }
                self.referee.log_exchange(*exchange);
            }
        }
    }

    #[inline]
    fn write_steps(&mut self) {
        for step in self.referee.take_steps() {
            if let Some(writer) = &mut self.writer {
                writer.push(&step);
            }
            if let Some(actions) = &mut self.actions {
                actions.push(step.action);
            }
        }
    }

    fn open_decision(&self) -> Option<(Seat, u32)> {
        self.referee.prompt().map(|prompt| (prompt.view.seat, prompt.decision_id))
    }

    fn is_house_bots_decision(&self) -> bool {
        let is_house =
            |(seat, _): (Seat, _)| matches!(self.occupants[seat.index()], Occupant::House(_));
        self.open_decision().is_some_and(is_house)
    }

    /// Plays the next order of a model's plan, or else asks it for another plan.
    async fn consult_model(&mut self, inbox: &GameInbox) -> Result<(), Interruption> {
        let asked = self.open_decision();
        let Some(prompt) = self.referee.prompt() else { return Ok(()) };
        let Occupant::Model(model) = &mut self.occupants[prompt.view.seat.index()] else {
            return Ok(());
        };
        let question = match model.next(prompt) {
            (Next::Question(question), _) => question,
            (Next::Reply(reply), elapsed) => {
                self.apply(Input::Answer(reply, elapsed));
                return Ok(());
            }
        };
        let mut asking = AbortOnDropHandle::new(tokio::spawn(model.ask(prompt, question)));
        while self.open_decision() == asked {
            tokio::select! {
                biased;
                answered = &mut asking => {
                    let (exchange, _in_flight) = answered.map_err(anyhow::Error::from)??;
                    self.apply(Input::Exchange(Box::new(exchange)));
                    return Ok(self.flush_journal().await?);
                }
                input = inbox.take() => self.handle(input, inbox).await?,
            }
        }
        Ok(())
    }

    /// Waits until the open prompt has been answered, or no longer can be.
    async fn await_answer(
        &mut self,
        inbox: &GameInbox,
        mut timer: Pin<&mut Sleep>,
    ) -> Result<(), Interruption> {
        let Some(asked @ (seat, _)) = self.open_decision() else { return Ok(()) };
        let allowance = self.referee.table().allowance(seat);
        let due = Instant::now() + allowance.unwrap_or(LinkSeat::UNTIMED_POLL_INTERVAL);
        if due < timer.deadline() {
            timer.as_mut().reset(due);
        }
        while self.open_decision() == Some(asked) {
            tokio::select! {
                biased;
                input = inbox.take() => self.handle(input, inbox).await?,
                () = &mut timer => {
                    let Occupant::Link(link) = &self.occupants[seat.index()] else { break };
                    match link.check_deadline(allowance) {
                        PromptStatus::Open(left) => timer.as_mut().reset(Instant::now() + left),
                        PromptStatus::TimedOut(elapsed) => self.apply(Input::TimeOut(elapsed)),
                        PromptStatus::Disconnected(fault) => self.apply(Input::Forfeit(vec![(seat, fault)])),
                    }
                }
            }
        }
        Ok(())
    }

    async fn handle(&mut self, input: PendingInput, inbox: &GameInbox) -> Result<(), Interruption> {
        let PendingInput { answer, forfeits, reconnected, spectators, abandoned } = input;
        if let Some(answer) = answer
            && self.open_decision() == Some((answer.seat, answer.decision_id))
        {
            self.apply(Input::Answer(answer.reply, answer.charged));
        }
        if abandoned {
            return Err(Interruption::Abandoned);
        }
        if !forfeits.is_empty() {
            let has_crash = forfeits.iter().any(|(_, fault)| fault.kind == FaultKind::Crash);
            if has_crash && self.journal.is_some() {
                Box::pin(tokio::time::sleep(STOP_NOTICE_DELAY)).await;
                if inbox.is_abandoned() {
                    return Err(Interruption::Abandoned);
                }
            }
            self.apply(Input::Forfeit(forfeits));
            self.log_faults();
        }
        if spectators.is_empty() && reconnected.is_empty() {
            return Ok(());
        }
        self.flush_journal().await?;
        if let Some(writer) = &self.writer {
            for spectator in spectators {
                let _ = writer.so_far().map(|game| spectator.send(game));
            }
        }
        for seat in reconnected {
            self.resend(seat);
        }
        Ok(())
    }

    fn tell_planners_the_end(&self) {
        for (seat, occupant) in Seat::first(self.occupants.len()).zip(&self.occupants) {
            if let Occupant::Model(model) = occupant {
                model.end(&self.referee.table().end(seat));
            }
        }
    }

    fn update_people(&mut self) {
        for (seat, occupant) in Seat::first(self.occupants.len()).zip(&self.occupants) {
            if let Occupant::Link(link) = occupant
                && link.role == Role::Person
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
