//! A game with each seat's unsent events. It makes no rulings: the referee drives it in
//! a live game, and a playback does in a replay.

use std::sync::Arc;

use arbiter_referee::{Scoresheet, Table as _, Taken};

use super::mailbox::{EventCodec, Mailbox};
use super::readers::Readers;
use super::talk::Negotiations;
use super::{Entrant, GameEnd, GameKey, GameResult, GameStart, Params, Prompt, Talk, TimeControl};
use crate::risk::{
    Event, Game, KeyedChance, Legal, OnFault, Order, Record, Rejection, Seat, State, Status,
};

/// A rejected deploy order is kept for its author only up to this size.
const MAX_PLACEMENTS_KEPT: usize = 64;

/// A game of Risk under way.
#[derive(Clone)]
pub struct Table {
    state: State,
    key: GameKey,
    chance: KeyedChance,
    scoresheet: Scoresheet,
    readers: Readers,
    /// Under the option `talk`.
    negotiations: Option<Box<Negotiations>>,
    /// What the last change brought about.
    records: Vec<Record>,
    keeps_records: bool,
    prompt: Prompt,
    prompt_is_open: bool,
}

impl Table {
    /// Sets the game up, and returns what happened in doing so.
    pub(crate) fn new(
        game: Arc<Game>,
        key: GameKey,
        lineup: Vec<Entrant>,
        time_control: Option<TimeControl>,
    ) -> (Self, Vec<Event>) {
        let mut chance = KeyedChance::of(key);
        let mut records = Vec::new();
        let mut state = State::new(game, &mut chance, &mut records);
        state.set_lineup(&lineup);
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
        Self {
            readers: Readers::new(&state),
            prompt: Prompt::blank(state.game().clone(), Seat(0)),
            prompt_is_open: false,
            negotiations: state.game().rules().talk.then(|| Box::new(Negotiations::new(&state))),
            records: Vec::new(),
            keeps_records: true,
            state,
            key,
            chance,
            scoresheet: Scoresheet::new(lineup, time_control),
        }
    }

    /// Seats other bots, with full clocks, and takes the dice and the order of the deck from another
    /// key. Only faults carry over into their results. No prompt may have been opened.
    pub(crate) fn hand_over(
        &mut self,
        key: GameKey,
        lineup: Vec<Entrant>,
        time: Option<TimeControl>,
    ) {
        self.replace_key(key);
        self.state.shuffle_deck(&mut self.chance);
        self.state.set_lineup(&lineup);
        self.scoresheet.hand_over(lineup, time);
    }

    pub(crate) fn replace_key(&mut self, key: GameKey) {
        self.key = key;
        self.chance = KeyedChance::of(key);
    }

    pub(crate) fn ask_for_defence(&mut self, seat: Seat) {
        self.state.ask_for_defence(seat);
    }

    /// The whole position.
    pub fn state(&self) -> &State {
        &self.state
    }

    #[cfg(test)]
    pub(super) fn state_mut(&mut self) -> &mut State {
        &mut self.state
    }

    /// What the last order, forfeit or set-up brought about, with who could see it.
    pub(crate) fn records(&self) -> &[Record] {
        &self.records
    }

    pub(crate) fn events(&self) -> Vec<Event> {
        self.records.iter().map(|record| record.event().clone()).collect()
    }

    /// What `seat` is told at the start.
    pub fn start(&self, seat: Seat) -> GameStart {
        let game = self.state.game().clone();
        let shown = if game.rules().reveal_names { &self.scoresheet.lineup()[..] } else { &[] };
        GameStart {
            seat,
            time_control: self.scoresheet.time_control(seat),
            seed: self.key.seat_seed(seat),
            key_hash: self.key.hash(),
            names: shown.iter().map(|entrant| entrant.name.clone()).collect(),
            params: Params::default(),
            game,
        }
    }

    /// For a seat whose bot never reads them: copying events is a tenth of a quick game.
    pub fn spare_events(&mut self, seat: Seat) {
        self.readers[seat].gets_no_events = true;
    }

    /// For a seat whose prompts are only ever sent. From now on their events are in their encoding
    /// alone, which is made once for all the seats that may know the same.
    pub fn encode_events(&mut self, seat: Seat, codec: &'static EventCodec) {
        self.readers.encode_events(seat, codec);
    }

    /// For a game with no clocks and no replay, in which no seat reads events and nobody counts luck.
    pub(crate) fn spare_records(&mut self) {
        self.state.game().seats().for_each(|seat| self.readers[seat].gets_no_events = true);
        self.keeps_records = self.negotiations.is_some();
    }

    /// For a person, who stays to watch after leaving the game.
    pub fn follow_to_end(&mut self, seat: Seat) {
        self.readers[seat].follows_to_end = true;
    }

    /// What a seat that is waiting has seen since it was last told, if anything, as a prompt that
    /// asks nothing. Its next prompt then lacks these events.
    pub fn take_update(&mut self, seat: Seat) -> Option<Prompt> {
        let mailbox = &mut self.readers[seat].mailbox;
        if mailbox.events.is_empty() || self.state.deciding() == Some(seat) {
            return None;
        }
        let Mailbox { events, skipped, .. } = std::mem::take(mailbox);
        Some(Prompt { events, events_skipped: skipped, ..Prompt::showing(self.state.view(seat)) })
    }

    /// For a bot that takes up a game in the middle: puts `earlier` before the events that its
    /// next prompt has.
    pub fn retell(&mut self, seat: Seat, earlier: Vec<Event>) {
        let is_asked = self.prompt_is_open && self.prompt.view.seat == seat;
        let mailbox = &mut self.readers[seat].mailbox;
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

    /// Opens a prompt for the seat that is to decide, if there is one.
    pub(crate) fn ask_next(&mut self) {
        if let Some(seat) = self.state.deciding() {
            self.ask(seat, None);
        }
    }

    /// Carries out the order of the seat that is to decide.
    pub(crate) fn play_next(&mut self, order: &Order, talk: &[Talk]) -> Result<(), Rejection> {
        let seat = self.state.deciding().unwrap_or_default();
        self.play(seat, order, talk).map(drop)
    }

    /// The prompt that awaits a reply.
    pub(crate) fn prompt(&self) -> Option<&Prompt> {
        self.prompt_is_open.then_some(&self.prompt)
    }

    /// Carries out an order that counts as none of its seat's own decisions.
    pub(crate) fn carry_out(&mut self, order: &Order, talk: &[Talk]) -> Result<(), Rejection> {
        if !self.keeps_records {
            self.state.apply_unrecorded(order, &mut self.chance)?;
            self.prompt_is_open = false;
            return Ok(());
        }
        self.records.clear();
        if let Some(negotiations) = &mut self.negotiations {
            self.state.check(order)?;
            negotiations.before_order(&self.state, order, talk, &mut self.records);
        }
        self.state.apply(order, &mut self.chance, &mut self.records)?;
        if let Some(negotiations) = &mut self.negotiations {
            negotiations.after_change(&self.state, true, &mut self.records);
        }
        self.prompt_is_open = false;
        self.publish();
        Ok(())
    }

    /// The events since the last prompt that `seat` answered, those of its open one included.
    fn unanswered(&self, seat: Seat) -> Mailbox {
        let open = self.prompt().filter(|prompt| prompt.view.seat == seat);
        self.readers.unanswered(seat, open, self.state.game())
    }

    /// Passes the latest records on to the seats and the scoresheet.
    fn publish(&mut self) {
        self.readers.publish(&self.records, &self.state);
        for record in &self.records {
            Self::update_clocks_and_results(&mut self.scoresheet, record.event());
        }
    }

    fn update_clocks_and_results(scoresheet: &mut Scoresheet, event: &Event) {
        match event {
            Event::TurnStarted { seat, .. } => scoresheet.start_turn(*seat),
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
                        let result = scoresheet.result_mut(seat);
                        result.luck += luck;
                        result.luck_variance += variance;
                    }
                }
            }
            Event::TruceOffered(offer) => scoresheet.result_mut(offer.seat).truces.offered += 1,
            Event::TruceMade(offer) => {
                scoresheet.result_mut(offer.seat).truces.made += 1;
                scoresheet.result_mut(offer.to).truces.made += 1;
            }
            Event::TruceBroken(betrayal) => {
                scoresheet.result_mut(betrayal.seat).truces.broken += 1;
                scoresheet.result_mut(betrayal.other).truces.suffered += 1;
            }
            _ => {}
        }
    }

    /// `None` until the game is over.
    pub fn result(&self) -> Option<GameResult> {
        let outcome = self.state.outcome()?;

        Some(GameResult {
            ending: outcome.ending,
            rounds: self.state.round(),
            decisions: self.state.decisions(),
            seats: self.scoresheet.placed(&outcome.places),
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
            fault: self.scoresheet.result(seat).fault.clone(),
        }
    }
}

impl arbiter_referee::Table for Table {
    type Order = Order;
    type Talk = Talk;
    type Event = Event;
    type Rejection = Rejection;

    fn scoresheet(&self) -> &Scoresheet {
        &self.scoresheet
    }

    fn scoresheet_mut(&mut self) -> &mut Scoresheet {
        &mut self.scoresheet
    }

    fn deciding(&self) -> Option<Seat> {
        self.state.deciding()
    }

    fn unasked(&self) -> Option<Seat> {
        if self.prompt_is_open { None } else { self.state.deciding() }
    }

    fn is_playing(&self, seat: Seat) -> bool {
        self.state.status(seat) == Status::Playing
    }

    fn decisions(&self) -> u32 {
        self.state.decisions()
    }

    #[inline]
    fn ask(&mut self, seat: Seat, rejection: Option<Rejection>) {
        let prompt = &mut self.prompt;
        prompt.decision_id = self.scoresheet.next_decision_id(seat);
        prompt.time_left = self.scoresheet.time_left(seat);
        prompt.rejection = rejection;
        if let Some(negotiations) = &self.negotiations {
            prompt.diplomacy = Some(negotiations.seen_by(seat));
        }
        self.state.observe(seat, &mut prompt.view);
        prompt.legal.refill(&prompt.view, self.state.holdings(seat));
        prompt.events.clear();
        prompt.events_skipped = 0;
        if self.keeps_records {
            self.readers[seat].mailbox.empty_into(prompt);
        }
        self.prompt_is_open = true;
    }

    fn is_asking(&self, seat: Seat) -> bool {
        self.prompt_is_open && self.prompt.view.seat == seat
    }

    fn mark_answered(&mut self, _: Seat) {
        self.prompt_is_open = false;
    }

    #[inline]
    fn play(&mut self, seat: Seat, order: &Order, talk: &[Talk]) -> Result<Taken, Rejection> {
        self.carry_out(order, talk)?;
        self.scoresheet.result_mut(seat).decisions += 1;
        let dropped = self.negotiations.as_ref().map_or(&[][..], |all| all.dropped(seat));
        if dropped.is_empty() {
            return Ok(Taken::Played(None));
        }
        Ok(Taken::Played(Some(format!("The arbiter dropped some talk: {}.", dropped.join("; ")))))
    }

    fn fall_back(&mut self, seat: Seat) -> Option<Order> {
        if self.is_playing(seat) && self.state.game().rules().on_fault != OnFault::Fallback {
            return None;
        }
        let order = Legal::of(&self.state.view(seat)).plainest();
        self.carry_out(&order, &[]).expect("the plainest order is legal");
        Some(order)
    }

    fn forfeit(&mut self, seats: &[Seat]) {
        self.records.clear();
        self.state.forfeit(seats, &mut self.records);
        if let Some(negotiations) = &mut self.negotiations {
            negotiations.after_change(&self.state, false, &mut self.records);
        }
        let asked = self.prompt.view.seat;
        if self.prompt_is_open && (seats.contains(&asked) || self.state.outcome().is_some()) {
            self.readers[asked].mailbox = self.unanswered(asked);
            self.prompt_is_open = false;
        }
        self.publish();
    }

    fn take_events(&mut self) -> Vec<Event> {
        self.records.drain(..).map(Record::into_event).collect()
    }

    fn is_oversized(order: &Order) -> bool {
        matches!(order, Order::Deploy(placements) if placements.len() > MAX_PLACEMENTS_KEPT)
    }
}
