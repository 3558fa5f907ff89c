//! The rulings on bots in one game. The referee reads no clock and does no I/O, so whoever drives
//! it says how long each reply took.

use std::time::Duration;

use crate::{Action, Exchange, Fault, FaultKind, Remark, Seat, Step, Table, Taken};

const TRIES: u32 = 3;
const MAX_NOTE_BYTES: usize = 1000;
const MAX_REMARK_BYTES_PER_GAME: usize = 256 * 1024;
/// Six seats' transcripts still fit in a replay.
const MAX_TRANSCRIPT_BYTES_PER_GAME: usize = 32 << 20;
const MAX_METRICS: usize = 16;
const MAX_METRIC_NAME_BYTES: usize = 32;

/// What a bot chose to do.
#[derive(Clone, Debug, PartialEq)]
pub enum Choice<Order, Rejection> {
    /// It gave an order, which may be illegal.
    Order(Order),
    /// It gave up the game.
    Resign,
    /// What arrived was no order.
    Malformed(Rejection),
}

/// A bot's reply to a prompt.
pub struct Answer<T: Table> {
    /// What it does.
    pub choice: Choice<T::Order, T::Rejection>,
    /// What it says, which counts only with a legal order.
    pub talk: Vec<T::Talk>,
    /// For its owner.
    pub note: String,
    /// Named numbers, which the standings add up.
    pub metrics: Vec<(String, f64)>,
}

impl<T: Table> Answer<T> {
    /// Drops the parts that are too large for a referee to keep.
    pub fn trim(&mut self) {
        self.note.truncate(self.note.floor_char_boundary(MAX_NOTE_BYTES));
        self.metrics.retain(|(name, _)| name.len() <= MAX_METRIC_NAME_BYTES);
        self.metrics.truncate(MAX_METRICS);
    }
}

/// Runs one game by the rules of the competition.
#[derive(Clone)]
pub struct Referee<T: Table> {
    table: T,
    /// Steps that the driver has not taken yet, or `None` if it wants none.
    steps: Option<Vec<Step<T::Order, T::Event>>>,
    /// By seat.
    records: Vec<SeatRecord<T::Order, T::Rejection>>,
}

#[derive(Clone)]
struct SeatRecord<Order, Rejection> {
    remarks: Vec<Remark<Order, Rejection>>,
    remark_bytes: usize,
    transcript_bytes: usize,
    /// Illegal orders at its open decision.
    tries: u32,
    /// The time that has gone into its open decision.
    charged: Duration,
}

impl<T: Table> Referee<T> {
    /// Takes up the game at `table`, which has no prompt open.
    pub fn new(table: T) -> Self {
        let records = table.scoresheet().lineup().iter().map(|_| SeatRecord {
            remarks: Vec::new(),
            remark_bytes: 0,
            transcript_bytes: 0,
            tries: 0,
            charged: Duration::ZERO,
        });
        let records = records.collect();
        let mut referee = Self { table, steps: Some(Vec::new()), records };
        referee.open_decisions();
        referee
    }

    /// The game.
    pub fn table(&self) -> &T {
        &self.table
    }

    /// For changing what seats are told. Orders and forfeits go through the referee.
    pub fn table_mut(&mut self) -> &mut T {
        &mut self.table
    }

    /// Keeps no steps from now on, for a game that gets no replay.
    pub fn spare_steps(&mut self) {
        self.steps = None;
    }

    /// Takes the reply to the seat's open prompt.
    pub fn answer(&mut self, seat: Seat, answer: Answer<T>, elapsed: Duration) {
        if !self.table.is_asking(seat) {
            return;
        }
        if self.table.scoresheet().allowance(seat).is_some_and(|allowed| elapsed > allowed) {
            return self.time_out(seat, elapsed);
        }
        self.charge(seat, elapsed);
        self.table.mark_answered(seat);

        let Answer { choice, talk, note, metrics } = answer;
        if !metrics.is_empty() {
            self.add_metrics(seat, metrics);
        }
        let decision = self.table.decisions() + 1;
        match choice {
            Choice::Order(order) => match self.table.play(seat, &order, &talk) {
                Ok(Taken::Played(notice)) => {
                    self.log_note(seat, decision, note);
                    if let Some(notice) = notice {
                        self.log_note(seat, decision, notice);
                    }
                    self.push_step(seat, Action::Order(order));
                    self.open_decisions();
                }
                Ok(Taken::Held) => self.log_note(seat, decision, note),
                Err(rejection) => {
                    let mut remark = Remark::new(decision, note);
                    remark.order = (!T::is_oversized(&order)).then_some(order);
                    self.refuse(seat, remark, rejection);
                }
            },
            Choice::Malformed(rejection) => {
                self.refuse(seat, Remark::new(decision, note), rejection)
            }
            Choice::Resign => {
                let reason = if note.is_empty() { "it resigned" } else { &note };
                let fault = Fault::new(FaultKind::Resigned, reason);
                self.log_note(seat, decision, note);
                self.forfeit(vec![(seat, fault)]);
            }
        }
    }

    /// Asks whoever is to decide, now that the table has carried out the orders that it held.
    pub fn go_on(&mut self) {
        self.open_decisions();
    }

    /// The table has refused an order that it held.
    pub fn refuse_held(&mut self, seat: Seat, order: T::Order, rejection: T::Rejection) {
        let mut remark = Remark::new(self.table.decisions() + 1, String::new());
        remark.order = Some(order);
        self.refuse(seat, remark, rejection);
    }

    /// Carries out an order that comes from no bot, so that an illegal one uses up no try.
    pub fn apply(&mut self, order: T::Order) -> Result<(), T::Rejection> {
        // No order is legal once the game is over, whoever gives it.
        let seat = self.table.deciding().unwrap_or_default();
        if let Taken::Played(_) = self.table.play(seat, &order, &[])? {
            self.push_step(seat, Action::Order(order));
            self.open_decisions();
        }
        Ok(())
    }

    /// The seat's open prompt was not answered in time.
    pub fn time_out(&mut self, seat: Seat, elapsed: Duration) {
        if !self.table.is_asking(seat) {
            return;
        }
        let left = self.table.scoresheet().time_left(seat).unwrap_or_default();
        self.charge(seat, elapsed);
        let detail = format!("no reply in the {:.3} s left on its clock", left.as_secs_f64());
        self.forfeit(vec![(seat, Fault::new(FaultKind::Timeout, detail))]);
    }

    /// Forfeits seats at one moment. Those that are out of the game already lose nothing by it.
    pub fn forfeit(&mut self, mut faults: Vec<(Seat, Fault)>) {
        let Some(asked) = self.table.deciding() else { return };
        faults.retain(|(seat, _)| self.table.is_playing(*seat));
        faults.sort_by_key(|(seat, _)| *seat);
        faults.dedup_by_key(|(seat, _)| *seat);
        if faults.is_empty() {
            return;
        }
        let decision = self.table.decisions() + 1;
        let mut seats = Vec::new();
        for (seat, fault) in faults {
            self.table.scoresheet_mut().note_fault(seat, fault, decision);
            seats.push(seat);
        }
        self.table.forfeit(&seats);
        self.push_step(asked, Action::Forfeit(seats));
        self.open_decisions();
    }

    /// Keeps what the seat's language model was asked at its open prompt, and its answer.
    pub fn log_exchange(&mut self, seat: Seat, exchange: Exchange) {
        let log = &mut self.records[seat.index()];
        let Exchange { instructions, request, reasoning, answer, .. } = &exchange;
        log.transcript_bytes += instructions.len() + request.len() + reasoning.len() + answer.len();
        if log.transcript_bytes <= MAX_TRANSCRIPT_BYTES_PER_GAME {
            let mut remark = Remark::new(self.table.decisions() + 1, String::new());
            remark.exchange = Some(Box::new(exchange));
            log.remarks.push(remark);
        }
    }

    /// The steps since the last call, for the replay.
    pub fn take_steps(&mut self) -> impl Iterator<Item = Step<T::Order, T::Event>> {
        self.steps.iter_mut().flat_map(|steps| steps.drain(..))
    }

    /// By seat: its notes, transcript and rejected orders.
    pub fn into_remarks(self) -> Vec<Vec<Remark<T::Order, T::Rejection>>> {
        self.records.into_iter().map(|log| log.remarks).collect()
    }

    #[inline]
    fn charge(&mut self, seat: Seat, elapsed: Duration) {
        if elapsed.is_zero() {
            return;
        }
        // A replay keeps whole microseconds, and what is charged must be what is kept.
        let elapsed = Duration::new(elapsed.as_secs(), elapsed.subsec_micros() * 1000);
        self.table.scoresheet_mut().charge(seat, elapsed);
        self.records[seat.index()].charged += elapsed;
    }

    #[inline(always)]
    fn push_step(&mut self, seat: Seat, action: Action<T::Order>) {
        let charged = std::mem::take(&mut self.records[seat.index()].charged);
        if let Some(steps) = &mut self.steps {
            steps.push(Step { seat, action, events: self.table.take_events(), charged });
        }
    }

    fn refuse(
        &mut self,
        seat: Seat,
        mut remark: Remark<T::Order, T::Rejection>,
        rejection: T::Rejection,
    ) {
        remark.rejection = Some(rejection.clone());
        self.log_remark(seat, remark);
        let tries = &mut self.records[seat.index()].tries;
        *tries += 1;
        if *tries < TRIES {
            self.table.ask(seat, Some(rejection));
        } else if let Some(order) = self.table.fall_back(seat) {
            self.push_step(seat, Action::Fallback(order));
            self.open_decisions();
        } else {
            let detail = format!("{TRIES} illegal orders at one decision; the last: {rejection}");
            self.forfeit(vec![(seat, Fault::new(FaultKind::Illegal, detail))]);
        }
    }

    #[inline]
    fn open_decisions(&mut self) {
        while let Some(seat) = self.table.unasked() {
            self.records[seat.index()].tries = 0;
            if self.table.is_playing(seat) {
                self.table.ask(seat, None);
            } else {
                let order = self.table.fall_back(seat).expect("it has the seat decide");
                self.push_step(seat, Action::Fallback(order));
            }
        }
    }

    #[inline]
    fn log_note(&mut self, seat: Seat, decision: u32, note: String) {
        if !note.is_empty() {
            self.log_remark(seat, Remark::new(decision, note));
        }
    }

    fn log_remark(&mut self, seat: Seat, mut remark: Remark<T::Order, T::Rejection>) {
        let log = &mut self.records[seat.index()];
        if log.remark_bytes >= MAX_REMARK_BYTES_PER_GAME {
            return;
        }
        remark.note.truncate(remark.note.floor_char_boundary(MAX_NOTE_BYTES));
        remark.note.shrink_to_fit();
        log.remark_bytes += remark.note.len();
        log.remark_bytes +=
            remark.rejection.as_ref().map_or(0, |rejection| rejection.to_string().len());
        log.remarks.push(remark);
    }

    fn add_metrics(&mut self, seat: Seat, metrics: Vec<(String, f64)>) {
        let totals = &mut self.table.scoresheet_mut().result_mut(seat).metrics;
        for (name, value) in metrics {
            let sum = totals.get(&name).unwrap_or(&0.0) + value;
            let has_room = totals.len() < MAX_METRICS || totals.contains_key(&name);
            if has_room && name.len() <= MAX_METRIC_NAME_BYTES && sum.is_finite() {
                totals.insert(name, sum);
            }
        }
    }
}
