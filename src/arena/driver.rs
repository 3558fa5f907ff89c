//! Driving one game: carrying its prompts to the seats, and their answers back.
//!
//! In a journaled game, nothing leaves the arbiter until all that led to it is in the journal.
//! Otherwise a bot could see a roll, and choose again after a crash.

use std::time::Duration;

use anyhow::Result;
use arbiter_referee::{Fault, FaultKind, Seat};

use super::journal::{Journal, JournaledInput};
use crate::game::{Attention, Breakdown, Game, Input, Trouble};
use crate::link::{Answer, GameInbox, Mail, Notices};
use crate::seat::{Heard, Manner, Occupant, hear};

/// After this many inputs that took no waiting, other games get the thread.
const INPUTS_PER_YIELD: u32 = 128;
/// Whatever stops the arbiter, such as a service manager, may kill its bots this much earlier.
const STOP_NOTICE_DELAY: Duration = Duration::from_millis(200);

pub(super) enum Interruption {
    Abandoned,
    BrokeDown(Breakdown),
    Failed(anyhow::Error),
}

impl From<anyhow::Error> for Interruption {
    fn from(error: anyhow::Error) -> Self {
        Self::Failed(error)
    }
}

/// What is left to do about something that was heard.
enum Sequel {
    None,
    /// This seat's input has been applied.
    Settle(Seat),
    Handle(Box<Notices>),
}

pub(super) struct Driver {
    number: u32,
    pub game: Box<dyn Game>,
    /// By seat.
    pub occupants: Vec<Box<dyn Occupant>>,
    manners: Vec<Manner>,
    /// The seats that are told the news between their turns.
    watchers: Vec<Seat>,
    /// By seat: the id of the prompt that its occupant is working on, or did last.
    put: Vec<Option<u32>>,
    journal: Option<Journal>,
}

impl Driver {
    pub(super) fn new(
        number: u32,
        game: Box<dyn Game>,
        occupants: Vec<Box<dyn Occupant>>,
        journal: Option<Journal>,
    ) -> Self {
        let manners: Vec<Manner> = occupants.iter().map(|occupant| occupant.manner()).collect();
        let mut watchers = Vec::from_iter(Seat::first(manners.len()));
        watchers.retain(|seat| manners[seat.index()].attention == Attention::Always);
        let put = vec![None; manners.len()];
        Self { number, game, occupants, manners, watchers, put, journal }
    }

    pub(super) fn seats(&self) -> impl Iterator<Item = Seat> + use<> {
        Seat::first(self.occupants.len())
    }

    pub(super) fn has_journal(&self) -> bool {
        self.journal.is_some()
    }

    /// Tells the seats that the game starts, and plays what its journal has. Seats whose bots are
    /// absent then forfeit.
    pub(super) async fn start(
        &mut self,
        earlier: Vec<JournaledInput>,
        inbox: &GameInbox,
    ) -> Result<(), Interruption> {
        let mut absent = Vec::new();
        for seat in self.seats() {
            let manner = &self.manners[seat.index()];
            let mut start = self.game.start(seat);
            if manner.is_person {
                start.offer_names(&self.names_of_people());
            }
            absent.extend(manner.absence.clone().map(|fault| (seat, fault)));
            self.game.set_attention(seat, manner.attention);
            self.occupants[seat.index()].start(&start);
        }
        // A house bot reads no news, so only these can give it the plan that the turn began with.
        for prompt in self.game.turn_so_far() {
            if self.manners[prompt.seat().index()].attention == Attention::Never {
                self.occupants[prompt.seat().index()].recall(prompt).await;
            }
        }
        self.settle(inbox).await?;
        if !earlier.is_empty() {
            Box::pin(self.catch_up(earlier, inbox)).await?;
        }
        self.forfeit(absent, inbox).await
    }

    /// By seat, with nothing for a bot. People know one another's names, even where bots' are hidden.
    fn names_of_people(&self) -> Vec<String> {
        let seats = self.game.scoresheet().lineup().iter().zip(&self.manners);
        seats
            .map(
                |(entrant, manner)| {
                    if manner.is_person { entrant.name.clone() } else { String::new() }
                },
            )
            .collect()
    }

    async fn catch_up(
        &mut self,
        inputs: Vec<JournaledInput>,
        inbox: &GameInbox,
    ) -> Result<(), Interruption> {
        for (seat, input) in inputs {
            let seat = seat.or(self.game.asked().first().copied()).unwrap_or_default();
            self.tell_watchers();
            if matches!(input, Input::Answer(..) | Input::Exchange(_))
                && let Some(prompt) = self.game.prompt(seat)
                && !self.occupants[seat.index()].recall(prompt).await
            {
                self.game.hold_news();
            }
            self.play(seat, input);
            self.settle(inbox).await?;
        }
        self.game.release_news();
        Ok(())
    }

    pub(super) async fn drive(&mut self, inbox: &GameInbox) -> Result<(), Interruption> {
        for seat in self.seats() {
            if self.manners[seat.index()].only_sends {
                self.game.prepare_to_send(seat);
            }
        }
        let mut inputs_at_once = 0;
        loop {
            let sequel = if let Some(mail) = inbox.try_take() {
                self.take(Heard::Inbox(mail))
            } else {
                let asked = self.game.asked();
                if self.has_journal() && self.is_about_to_tell_outsiders(&asked) {
                    self.flush_journal().await?;
                }
                self.tell_watchers();
                if asked.is_empty() {
                    return Ok(());
                }
                if let Some(seat) = self.put_prompts(&asked) {
                    inputs_at_once += 1;
                    Sequel::Settle(seat)
                } else {
                    inputs_at_once = 0;
                    let heard = hear(&mut self.occupants, &asked, inbox).await?;
                    self.take(heard)
                }
            };
            match sequel {
                Sequel::None => {}
                Sequel::Settle(seat) => {
                    self.settle(inbox).await?;
                    self.note_fault(seat);
                }
                Sequel::Handle(notices) => Box::pin(self.handle(*notices, inbox)).await?,
            }
            if inputs_at_once == INPUTS_PER_YIELD {
                inputs_at_once = 0;
                tokio::task::yield_now().await;
            }
        }
    }

    /// It awaits nothing, so that no reply is copied into the game's future.
    fn take(&mut self, heard: Heard) -> Sequel {
        let (seat, input) = match heard {
            Heard::Occupant(seat, input) => (seat, input),
            Heard::Inbox(Mail::Notices(notices)) => return Sequel::Handle(notices),
            Heard::Inbox(Mail::Answer(Answer { seat, reply, charged })) => {
                let decision_id = reply.decision_id;
                if self.game.prompt(seat).is_none_or(|open| open.decision_id() != decision_id) {
                    return Sequel::None;
                }
                (seat, Input::Answer(reply.into(), charged))
            }
        };
        self.apply(seat, input);
        Sequel::Settle(seat)
    }

    fn tell_watchers(&mut self) {
        for &seat in &self.watchers {
            if let Some(update) = self.game.take_update(seat) {
                self.occupants[seat.index()].tell(update.as_prompt());
            }
        }
    }

    /// Gives occupants the prompts that they have yet to get, until one of them answers at once.
    /// Applies that answer, and returns its seat.
    fn put_prompts(&mut self, asked: &[Seat]) -> Option<Seat> {
        for &seat in asked {
            let Some(prompt) = self.game.prompt(seat) else { continue };
            if self.put[seat.index()].replace(prompt.decision_id()) == Some(prompt.decision_id()) {
                continue;
            }
            let allowance = self.game.scoresheet().allowance(seat);
            if let Some((reply, elapsed)) = self.occupants[seat.index()].ask(prompt, allowance) {
                self.apply(seat, Input::Answer(reply, elapsed));
                return Some(seat);
            }
        }
        None
    }

    fn is_about_to_tell_outsiders(&self, asked: &[Seat]) -> bool {
        let stays_inside = asked.iter().all(|seat| self.manners[seat.index()].tells_nobody);
        !stays_inside || asked.is_empty() || !self.watchers.is_empty()
    }

    pub(super) async fn flush_journal(&mut self) -> Result<()> {
        match &mut self.journal {
            Some(journal) => Box::pin(journal.flush()).await,
            None => Ok(()),
        }
    }

    fn apply(&mut self, seat: Seat, input: Input) {
        if let Some(journal) = &mut self.journal {
            journal.push(seat, &input);
        }
        self.play(seat, input);
    }

    fn play(&mut self, seat: Seat, input: Input) {
        if let Input::Exchange(exchange) = &input
            && let Some(prompt) = self.game.prompt(seat)
        {
            self.occupants[seat.index()].take_exchange(prompt, exchange);
            // It is asked again, now that it has its model's answer.
            self.put[seat.index()] = None;
        }
        self.game.apply(seat, input);
    }

    /// This follows each input at once, so that a journal's inputs alone decide the game.
    async fn settle(&mut self, inbox: &GameInbox) -> Result<(), Interruption> {
        if !self.game.awaits_ruling() {
            return Ok(());
        }
        let ruled = tokio::select! {
            biased;
            ruled = self.game.get_ruling() => ruled,
            () = inbox.abandonment() => return Err(Interruption::Abandoned),
        };
        ruled.map_err(|trouble| match trouble {
            Trouble::CannotStart(error) => Interruption::Failed(error),
            Trouble::Breakdown(breakdown) => Interruption::BrokeDown(breakdown),
        })
    }

    async fn forfeit(
        &mut self,
        forfeits: Vec<(Seat, Fault)>,
        inbox: &GameInbox,
    ) -> Result<(), Interruption> {
        let Some(&(first, _)) = forfeits.first() else { return Ok(()) };
        self.apply(first, Input::Forfeit(forfeits));
        self.seats().for_each(|seat| self.note_fault(seat));
        self.settle(inbox).await
    }

    async fn handle(&mut self, notices: Notices, inbox: &GameInbox) -> Result<(), Interruption> {
        let Notices { forfeits, reconnected, spectators, abandoned } = notices;
        if abandoned {
            return Err(Interruption::Abandoned);
        }
        if !forfeits.is_empty() {
            let has_crash = forfeits.iter().any(|(_, fault)| fault.kind == FaultKind::Crash);
            if has_crash && self.has_journal() {
                tokio::time::sleep(STOP_NOTICE_DELAY).await;
                if inbox.is_abandoned() {
                    return Err(Interruption::Abandoned);
                }
            }
            self.forfeit(forfeits, inbox).await?;
        }
        if spectators.is_empty() && reconnected.is_empty() {
            return Ok(());
        }

        self.flush_journal().await?;
        for spectator in spectators {
            let _ = self.game.snapshot().map(|snapshot| spectator.send(snapshot));
        }
        for seat in reconnected {
            let prompt = self.game.prompt(seat);
            let prompt = prompt.filter(|open| self.put[seat.index()] == Some(open.decision_id()));
            self.occupants[seat.index()].rejoin(&self.game.start(seat), prompt);
        }
        Ok(())
    }

    fn note_fault(&mut self, seat: Seat) {
        let result = self.game.scoresheet().result(seat);
        if result.fault.is_some() {
            self.occupants[seat.index()].note_fault(self.number, result);
        }
    }
}
