//! A game with each seat's clock and unsent events. It makes no rulings: the referee drives it in
//! a live game, and a playback does in a replay.

use std::sync::Arc;
use std::time::Duration;

use super::mailbox::Mailbox;
use super::talk::Negotiations;
use super::{
    Entrant, Fault, GameEnd, GameKey, GameResult, GameStart, Params, Prompt, SeatResult, Talk,
    TimeControl,
};
use crate::risk::{Event, Game, KeyedChance, Order, Record, Rejection, Seat, State, Status};

#[derive(Clone)]
pub struct Table {
    state: State,
    key: GameKey,
    chance: KeyedChance,
    lineup: Arc<[Entrant]>,
    time_control: Option<TimeControl>,
    players: Vec<Player>,
    /// Under the option `talk`.
    negotiations: Option<Box<Negotiations>>,
    /// What the last change brought about.
    records: Vec<Record>,
    prompt: Prompt,
    prompt_is_open: bool,
}

/// What the table keeps for one seat.
#[derive(Clone, Default)]
struct Player {
    /// The bank and the margin together, or `None` with no clock.
    allowance: Option<Duration>,
    prompts: u32,
    mailbox: Mailbox,
    /// It has left the game, or reads no events.
    gets_no_events: bool,
    /// It is sent events even after it has left the game.
    follows_to_end: bool,
    result: SeatResult,
}

fn full_allowance(time_control: Option<TimeControl>, entrant: &Entrant) -> Option<Duration> {
    time_control.filter(|_| !entrant.untimed).map(|time| time.bank + time.margin)
}

impl Table {
    /// Sets the game up, and returns what happened in doing so.
    pub fn new(
        game: Arc<Game>,
        key: GameKey,
        lineup: Vec<Entrant>,
        time_control: Option<TimeControl>,
    ) -> (Self, Vec<Event>) {
        let mut chance = key.chance();
        let mut records = Vec::new();
        let mut state = State::new(game.clone(), &mut chance, &mut records);
        for (seat, _) in game.seats().zip(&lineup).filter(|(_, entrant)| entrant.chooses_defence) {
            state.ask_for_defence(seat);
        }
        let mut table = Self::resume(state, key, chance, lineup, time_control);
        table.records = records;
        table.publish();
        let opening = table.events();
        (table, opening)
    }

    /// Takes up a game at `state`, with full clocks and no events to tell.
    pub(crate) fn resume(
        state: State,
        key: GameKey,
        chance: KeyedChance,
        lineup: Vec<Entrant>,
        time_control: Option<TimeControl>,
    ) -> Self {
        let player = |(seat, entrant): (Seat, &Entrant)| Player {
            allowance: full_allowance(time_control, entrant),
            gets_no_events: state.status(seat) != Status::Playing,
            ..Player::default()
        };
        Self {
            players: state.game().seats().zip(&lineup).map(player).collect(),
            prompt: Prompt::blank(state.game().clone(), Seat(0)),
            prompt_is_open: false,
            negotiations: state.game().rules().talk.then(|| Box::new(Negotiations::new(&state))),
            records: Vec::new(),
            state,
            key,
            chance,
            lineup: lineup.into(),
            time_control,
        }
    }

    /// Seats other bots, with full clocks, and takes the dice and the order of the deck from another
    /// key. Only faults carry over into their results. No prompt may have been opened.
    pub fn hand_over(&mut self, key: GameKey, lineup: Vec<Entrant>, time: Option<TimeControl>) {
        self.replace_key(key);
        self.state.shuffle_deck(&mut self.chance);
        for ((seat, player), entrant) in
            self.state.game().seats().zip(&mut self.players).zip(&lineup)
        {
            self.state.set_chooses_defence(seat, entrant.chooses_defence);
            player.allowance = full_allowance(time, entrant);
            let SeatResult { fault, fault_decision, .. } = std::mem::take(&mut player.result);
            player.result = SeatResult { fault, fault_decision, ..SeatResult::default() };
        }
        self.lineup = lineup.into();
        self.time_control = time;
    }

    pub(super) fn replace_key(&mut self, key: GameKey) {
        self.key = key;
        self.chance = key.chance();
    }

    pub(super) fn ask_for_defence(&mut self, seat: Seat) {
        self.state.ask_for_defence(seat);
    }

    pub fn state(&self) -> &State {
        &self.state
    }

    pub fn lineup(&self) -> &Arc<[Entrant]> {
        &self.lineup
    }

    #[cfg(test)]
    pub(super) fn state_mut(&mut self) -> &mut State {
        &mut self.state
    }

    /// What the last order, forfeit or set-up brought about, with who could see it.
    pub fn records(&self) -> &[Record] {
        &self.records
    }

    /// What the last order, forfeit or set-up brought about, secrets included.
    pub fn events(&self) -> Vec<Event> {
        self.records.iter().map(|record| record.event().clone()).collect()
    }

    pub fn start(&self, seat: Seat) -> GameStart {
        let game = self.state.game().clone();
        let shown = if game.rules().reveal_names { &self.lineup[..] } else { &[] };
        GameStart {
            seat,
            time_control: self.time_control.filter(|_| self.allowance(seat).is_some()),
            seed: self.key.seat_seed(seat),
            key_hash: self.key.hash(),
            names: shown.iter().map(|entrant| entrant.name.clone()).collect(),
            params: Params::default(),
            game,
        }
    }

    /// Sends `seat` no more events.
    pub fn spare_events(&mut self, seat: Seat) {
        self.players[seat.index()].gets_no_events = true;
    }

    pub(super) fn follow_to_end(&mut self, seat: Seat) {
        self.players[seat.index()].follows_to_end = true;
    }

    pub(super) fn take_update(&mut self, seat: Seat) -> Option<Prompt> {
        let mailbox = &mut self.players[seat.index()].mailbox;
        if mailbox.events.is_empty() || self.state.deciding() == Some(seat) {
            return None;
        }
        let Mailbox { events, skipped, .. } = std::mem::take(mailbox);
        let mut update = Prompt::blank(self.state.game().clone(), seat);
        update.view = self.state.view(seat);
        update.events = events;
        update.events_skipped = skipped;
        Some(update)
    }

    pub(super) fn retell(&mut self, seat: Seat, earlier: Vec<Event>) {
        let is_asked = self.prompt_is_open && self.prompt.view.seat == seat;
        let mailbox = &mut self.players[seat.index()].mailbox;
        let (events, skipped) = if is_asked {
            (&mut self.prompt.events, &mut self.prompt.events_skipped)
        } else {
            (&mut mailbox.events, &mut mailbox.skipped)
        };
        let mut all = Mailbox { skipped: *skipped, ..Mailbox::default() };
        earlier.into_iter().chain(events.drain(..)).for_each(|event| all.push(event));
        *events = all.events;
        *skipped = all.skipped;
        if !is_asked {
            mailbox.weight = all.weight;
        }
    }

    /// Opens a prompt for the seat that is to decide.
    pub fn ask(&mut self, rejection: Option<Rejection>) {
        let Some(seat) = self.state.deciding() else { return };
        let time_left = self.time_left(seat);
        let player = &mut self.players[seat.index()];
        let prompt = &mut self.prompt;
        prompt.decision_id = player.prompts;
        player.prompts += 1;
        prompt.time_left = time_left;
        prompt.rejection = rejection;
        if let Some(negotiations) = &self.negotiations {
            prompt.diplomacy = Some(negotiations.seen_by(seat));
        }
        self.state.observe(seat, &mut prompt.view);
        prompt.legal.refill(&prompt.view);
        prompt.events.clear();
        // Otherwise each seat would keep room for the busiest round of the game.
        prompt.events.shrink_to(32);
        std::mem::swap(&mut prompt.events, &mut player.mailbox.events);
        prompt.events_skipped = std::mem::take(&mut player.mailbox.skipped);
        player.mailbox.weight = 0;
        self.prompt_is_open = true;
    }

    pub fn prompt(&self) -> Option<&Prompt> {
        self.prompt_is_open.then_some(&self.prompt)
    }

    pub fn mark_answered(&mut self) {
        self.prompt_is_open = false;
    }

    /// The longest that `seat` may take over its reply, or `None` with no clock.
    pub fn allowance(&self, seat: Seat) -> Option<Duration> {
        self.players[seat.index()].allowance
    }

    pub fn time_left(&self, seat: Seat) -> Option<Duration> {
        Some(self.allowance(seat)?.saturating_sub(self.time_control?.margin))
    }

    pub fn charge(&mut self, seat: Seat, elapsed: Duration) {
        let player = &mut self.players[seat.index()];
        player.allowance = player.allowance.map(|allowance| allowance.saturating_sub(elapsed));
        player.result.time += elapsed;
    }

    pub fn carry_out(&mut self, order: &Order, is_fallback: bool) -> Result<(), Rejection> {
        self.carry_out_with_talk(order, &[], is_fallback)
    }

    pub fn carry_out_with_talk(
        &mut self,
        order: &Order,
        talk: &[Talk],
        is_fallback: bool,
    ) -> Result<(), Rejection> {
        let seat = self.state.deciding();
        self.records.clear();
        if let Some(negotiations) = &mut self.negotiations {
            self.state.check(order)?;
            negotiations.before_order(&self.state, order, talk, &mut self.records);
        }
        self.state.apply(order, &mut self.chance, &mut self.records)?;
        if let Some(negotiations) = &mut self.negotiations {
            negotiations.after_change(&self.state, true, &mut self.records);
        }
        if let Some(seat) = seat.filter(|_| !is_fallback) {
            self.result_mut(seat).decisions += 1;
        }
        self.prompt_is_open = false;
        self.publish();
        Ok(())
    }

    /// Why some of the talk in the seat's last reply was dropped.
    pub(super) fn dropped_talk(&self, seat: Seat) -> &[String] {
        self.negotiations.as_ref().map_or(&[], |negotiations| negotiations.dropped(seat))
    }

    /// Forfeits seats that are playing, and closes the prompt if it can no longer be answered.
    pub fn forfeit(&mut self, faults: Vec<(Seat, Fault)>) {
        let seats: Vec<Seat> = faults.iter().map(|(seat, _)| *seat).collect();
        for (seat, fault) in faults {
            let result = &mut self.players[seat.index()].result;
            result.fault = Some(fault);
            result.fault_decision = self.state.decisions() + 1;
        }
        self.records.clear();
        self.state.forfeit(&seats, &mut self.records);
        if let Some(negotiations) = &mut self.negotiations {
            negotiations.after_change(&self.state, false, &mut self.records);
        }
        let asked = self.prompt.view.seat;
        if self.prompt_is_open && (seats.contains(&asked) || self.state.outcome().is_some()) {
            self.players[asked.index()].mailbox = self.unanswered(asked);
            self.prompt_is_open = false;
        }
        self.publish();
    }

    /// The events since the last prompt that `seat` answered, those of its open one included.
    fn unanswered(&self, seat: Seat) -> Mailbox {
        let later = &self.players[seat.index()].mailbox;
        let Some(prompt) = self.prompt().filter(|prompt| prompt.view.seat == seat) else {
            return later.clone();
        };
        let mut all = Mailbox { skipped: prompt.events_skipped, ..Mailbox::default() };
        prompt.events.iter().chain(&later.events).for_each(|event| all.push(event.clone()));
        all
    }

    /// Hands each seat what it may see of the latest records.
    fn publish(&mut self) {
        for (seat, player) in self.state.game().seats().zip(&mut self.players) {
            if !player.gets_no_events {
                let seen = self.records.iter().filter_map(|record| record.seen_by(seat));
                seen.for_each(|event| player.mailbox.push(event));
                player.gets_no_events =
                    self.state.status(seat) != Status::Playing && !player.follows_to_end;
            }
        }
        let records = std::mem::take(&mut self.records);
        records.iter().for_each(|record| self.update_clocks_and_results(record.event()));
        self.records = records;
    }

    fn update_clocks_and_results(&mut self, event: &Event) {
        match event {
            Event::TurnStarted { seat, .. } => {
                if let (Some(allowance), Some(time)) =
                    (&mut self.players[seat.index()].allowance, self.time_control)
                {
                    *allowance += time.increment;
                }
            }
            Event::Battle(battle) => {
                let mut luck = 0.0;
                let mut variance = 0.0;
                for roll in battle.rolls() {
                    let (roll_luck, roll_variance) = roll.attackers_luck();
                    luck += roll_luck;
                    variance += roll_variance;
                }
                for (side, luck) in [(battle.attacker, luck), (battle.defender, -luck)] {
                    if let Some(seat) = side.seat() {
                        let result = self.result_mut(seat);
                        result.luck += luck;
                        result.luck_variance += variance;
                    }
                }
            }
            Event::TruceOffered(offer) => self.result_mut(offer.seat).truces.offered += 1,
            Event::TruceMade(offer) => {
                self.result_mut(offer.seat).truces.made += 1;
                self.result_mut(offer.to).truces.made += 1;
            }
            Event::TruceBroken(betrayal) => {
                self.result_mut(betrayal.seat).truces.broken += 1;
                self.result_mut(betrayal.other).truces.suffered += 1;
            }
            _ => {}
        }
    }

    pub(super) fn result_mut(&mut self, seat: Seat) -> &mut SeatResult {
        &mut self.players[seat.index()].result
    }

    /// Why `seat` has forfeited, if it has, and at which decision.
    pub fn fault(&self, seat: Seat) -> Option<(&Fault, u32)> {
        let result = &self.players[seat.index()].result;
        Some((result.fault.as_ref()?, result.fault_decision))
    }

    /// `None` until the game is over.
    pub fn result(&self) -> Option<GameResult> {
        let outcome = self.state.outcome()?;
        let seats = self.players.iter().zip(&outcome.places);
        Some(GameResult {
            ending: outcome.ending,
            rounds: self.state.round(),
            decisions: self.state.decisions(),
            seats: seats
                .map(|(player, &place)| SeatResult { place, ..player.result.clone() })
                .collect(),
        })
    }

    /// The last message to `seat`. Before the game is over, it says that the game is abandoned.
    pub fn end(&self, seat: Seat) -> GameEnd {
        let Mailbox { events, skipped, .. } = self.unanswered(seat);
        GameEnd {
            outcome: self.state.outcome().cloned(),
            view: self.state.view(seat),
            events,
            events_skipped: skipped,
            fault: self.players[seat.index()].result.fault.clone(),
        }
    }
}
