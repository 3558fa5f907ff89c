//! One game with clocks and faults: inputs in, outputs out. It reads no clock and does no I/O,
//! so whoever drives it says how long each reply took.

mod diplomacy;
mod key;
mod mailbox;
mod message;
mod params;
mod result;
mod table;
pub mod talk;
#[cfg(test)]
pub(crate) mod tests;
mod time_control;

use std::sync::Arc;
use std::time::Duration;

pub use diplomacy::{Diplomacy, Talk, Truce, TruceCounts};
pub use key::GameKey;
pub use message::Choice;
pub use message::{GameEnd, GameStart, Prompt, Reply};
pub use params::Params;
pub use result::{
    Action, Entrant, Exchange, Fault, FaultKind, GameResult, Remark, SeatResult, Step,
};
pub use table::Table;
pub use time_control::TimeControl;

use crate::risk::{Event, Game, Legal, OnFault, Order, Rejection, Seat, Status};

const STRIKES: u32 = 3;
const MAX_NOTE_BYTES: usize = 1000;
const MAX_REMARK_BYTES_PER_GAME: usize = 256 * 1024;
/// Six seats' transcripts still fit in a replay.
const MAX_TRANSCRIPT_BYTES_PER_GAME: usize = 32 << 20;
const MAX_METRICS: usize = 16;
const MAX_METRIC_NAME_BYTES: usize = 32;
/// A rejected deploy order is kept for its author only up to this size.
const MAX_PLACEMENTS_KEPT: usize = 64;

/// Runs one game by the rules of the competition.
#[derive(Clone)]
pub struct Referee {
    table: Table,
    /// Steps that the driver has not taken yet, or `None` if it wants none.
    steps: Option<Vec<Step>>,
    private_logs: Vec<PrivateLog>,
    /// Illegal orders at the open decision.
    strikes: u32,
    /// The time that has gone into the open decision.
    charged: Duration,
}

#[derive(Clone, Default)]
struct PrivateLog {
    remarks: Vec<Remark>,
    bytes: usize,
    transcript_bytes: usize,
}

impl Referee {
    /// Sets the game up, and returns what happened in doing so.
    pub fn new(
        game: Arc<Game>,
        key: GameKey,
        lineup: Vec<Entrant>,
        time_control: Option<TimeControl>,
    ) -> (Self, Vec<Event>) {
        let (table, opening) = Table::new(game, key, lineup, time_control);
        (Self::resume(table), opening)
    }

    /// Takes up the game at `table`, which has no prompt open.
    pub fn resume(table: Table) -> Self {
        let private_logs = vec![PrivateLog::default(); table.state().game().seats().len()];
        let mut referee = Self {
            table,
            steps: Some(Vec::new()),
            private_logs,
            strikes: 0,
            charged: Duration::ZERO,
        };
        referee.open_next_decision();
        referee
    }

    pub(crate) fn replace_key(&mut self, key: GameKey) {
        self.table.replace_key(key);
    }

    pub(crate) fn ask_for_defence(&mut self, seat: Seat) {
        self.table.ask_for_defence(seat);
    }

    pub fn table(&self) -> &Table {
        &self.table
    }

    /// For a seat whose bot never reads them: copying events is a tenth of a quick game.
    pub fn spare_events(&mut self, seat: Seat) {
        self.table.spare_events(seat);
    }

    /// For a person, who stays to watch after leaving the game.
    pub fn follow_to_end(&mut self, seat: Seat) {
        self.table.follow_to_end(seat);
    }

    /// What a seat that is waiting has seen since it was last told, if anything, as a prompt that
    /// asks nothing. Its next prompt then lacks these events.
    pub fn take_update(&mut self, seat: Seat) -> Option<Prompt> {
        self.table.take_update(seat)
    }

    /// For a bot that takes up a game in the middle: puts `earlier` before the events that its
    /// next prompt has.
    pub fn retell(&mut self, seat: Seat, earlier: Vec<Event>) {
        self.table.retell(seat, earlier);
    }

    /// Keeps what the deciding seat's language model was asked, and its answer.
    pub fn log_exchange(&mut self, exchange: Exchange) {
        let Some(seat) = self.table.state().deciding() else { return };
        let log = &mut self.private_logs[seat.index()];
        let Exchange { instructions, request, reasoning, answer, .. } = &exchange;
        log.transcript_bytes += instructions.len() + request.len() + reasoning.len() + answer.len();
        if log.transcript_bytes <= MAX_TRANSCRIPT_BYTES_PER_GAME {
            log.remarks.push(Remark {
                decision: self.table.state().decisions() + 1,
                note: String::new(),
                rejection: None,
                order: None,
                exchange: Some(Box::new(exchange)),
            });
        }
    }

    /// A copy of a reply without the parts that are too large for the referee to keep.
    pub fn within_limits(reply: &Reply) -> Reply {
        let note = reply.note[..reply.note.floor_char_boundary(MAX_NOTE_BYTES)].to_owned();
        let metrics = reply.metrics.iter().filter(|(name, _)| name.len() <= MAX_METRIC_NAME_BYTES);
        let metrics = metrics.take(MAX_METRICS).cloned().collect();
        Reply { choice: reply.choice.clone(), note, metrics, talk: reply.talk.clone() }
    }

    /// For a game that gets no replay.
    pub fn spare_steps(&mut self) {
        self.steps = None;
    }

    /// The prompt that awaits a reply, or `None` once the game is over.
    pub fn prompt(&self) -> Option<&Prompt> {
        self.table.prompt()
    }

    /// Takes the reply to the open prompt.
    pub fn answer(&mut self, reply: Reply, elapsed: Duration) {
        let Some(seat) = self.table.state().deciding() else { return };
        if self.table.allowance(seat).is_some_and(|allowed| elapsed > allowed) {
            return self.time_out(elapsed);
        }
        self.charge(seat, elapsed);
        self.table.mark_answered();
        let Reply { choice, note, metrics, talk } = reply;
        self.add_metrics(seat, metrics);
        let decision = self.table.state().decisions() + 1;
        let mut remark = Remark { decision, note, rejection: None, order: None, exchange: None };

        let rejection = match choice {
            Choice::Order(order) => match self.table.carry_out_with_talk(&order, &talk, false) {
                Ok(()) => {
                    self.log_remark(seat, remark);
                    if !talk.is_empty() {
                        self.log_dropped_talk(seat, decision);
                    }
                    self.push_step(seat, Action::Order(order));
                    return self.open_next_decision();
                }
                Err(rejection) => {
                    let oversized =
                        matches!(&order, Order::Deploy(all) if all.len() > MAX_PLACEMENTS_KEPT);
                    remark.order = (!oversized).then_some(order);
                    rejection
                }
            },
            Choice::Malformed(rejection) => rejection,
            Choice::Resign => {
                let reason = if remark.note.is_empty() { "it resigned" } else { &remark.note };
                let fault = Fault::new(FaultKind::Resigned, reason);
                self.log_remark(seat, remark);
                return self.forfeit(vec![(seat, fault)]);
            }
        };
        remark.rejection = Some(rejection.clone());
        self.log_remark(seat, remark);
        self.strike(seat, rejection);
    }

    /// Carries out an order that comes from no bot, so that an illegal one is no strike.
    pub(crate) fn apply(&mut self, order: Order) -> Result<(), Rejection> {
        let deciding = self.table.state().deciding();
        self.table.carry_out(&order, false)?;
        let seat = deciding.expect("no order is legal once the game is over");
        self.push_step(seat, Action::Order(order));
        self.open_next_decision();
        Ok(())
    }

    /// The open prompt was not answered in time.
    pub fn time_out(&mut self, elapsed: Duration) {
        let Some(prompt) = self.table.prompt() else { return };
        let seat = prompt.view.seat;
        let left = prompt.time_left.unwrap_or_default();
        self.charge(seat, elapsed);
        let detail = format!("no reply in the {:.3} s left on its clock", left.as_secs_f64());
        self.forfeit(vec![(seat, Fault::new(FaultKind::Timeout, detail))]);
    }

    /// Forfeits seats at one moment. Those that are out of the game already lose nothing by it.
    pub fn forfeit(&mut self, mut faults: Vec<(Seat, Fault)>) {
        let Some(asked) = self.table.state().deciding() else { return };
        faults.retain(|(seat, _)| self.table.state().status(*seat) == Status::Playing);
        faults.sort_by_key(|(seat, _)| *seat);
        faults.dedup_by_key(|(seat, _)| *seat);
        if faults.is_empty() {
            return;
        }
        let seats: Vec<Seat> = faults.iter().map(|(seat, _)| *seat).collect();
        self.table.forfeit(faults);
        self.push_step(asked, Action::Forfeit(seats));
        // A bystander's forfeit leaves the open prompt as it is.
        if self.table.prompt().is_none() {
            self.open_next_decision();
        }
    }

    /// The steps since the last call, for the replay.
    pub fn take_steps(&mut self) -> impl Iterator<Item = Step> {
        self.steps.iter_mut().flat_map(|steps| steps.drain(..))
    }

    /// By seat: its notes and rejected orders.
    pub fn into_remarks(self) -> Vec<Vec<Remark>> {
        self.private_logs.into_iter().map(|log| log.remarks).collect()
    }

    fn charge(&mut self, seat: Seat, elapsed: Duration) {
        let elapsed = Step::as_recorded(elapsed);
        self.table.charge(seat, elapsed);
        self.charged += elapsed;
    }

    fn push_step(&mut self, seat: Seat, action: Action) {
        let charged = std::mem::take(&mut self.charged);
        if let Some(steps) = &mut self.steps {
            steps.push(Step { seat, action, events: self.table.events(), charged });
        }
    }

    fn strike(&mut self, seat: Seat, rejection: Rejection) {
        self.strikes += 1;
        if self.strikes < STRIKES {
            self.table.ask(Some(rejection));
        } else if self.table.state().game().rules().on_fault == OnFault::Fallback {
            self.fall_back(seat);
            self.open_next_decision();
        } else {
            let detail = format!("{STRIKES} illegal orders at one decision; the last: {rejection}");
            self.forfeit(vec![(seat, Fault::new(FaultKind::Illegal, detail))]);
        }
    }

    fn fall_back(&mut self, seat: Seat) {
        let order = Legal::of(&self.table.state().view(seat)).plainest();
        self.table.carry_out(&order, true).expect("the plainest order is legal");
        self.push_step(seat, Action::Fallback(order));
    }

    fn open_next_decision(&mut self) {
        self.strikes = 0;
        while let Some(seat) = self.table.state().deciding() {
            if self.table.state().status(seat) == Status::Playing {
                return self.table.ask(None);
            }
            self.fall_back(seat);
        }
    }

    fn log_remark(&mut self, seat: Seat, mut remark: Remark) {
        let log = &mut self.private_logs[seat.index()];
        if (remark.note.is_empty() && remark.rejection.is_none())
            || log.bytes >= MAX_REMARK_BYTES_PER_GAME
        {
            return;
        }
        remark.note.truncate(remark.note.floor_char_boundary(MAX_NOTE_BYTES));
        remark.note.shrink_to_fit();
        log.bytes += remark.note.len() + remark.rejection.as_ref().map_or(0, |r| r.message.len());
        log.remarks.push(remark);
    }

    fn log_dropped_talk(&mut self, seat: Seat, decision: u32) {
        let causes = self.table.dropped_talk(seat).join("; ");
        if !causes.is_empty() {
            let note = format!("The arbiter dropped some talk: {causes}.");
            self.log_remark(
                seat,
                Remark { decision, note, rejection: None, order: None, exchange: None },
            );
        }
    }

    fn add_metrics(&mut self, seat: Seat, metrics: Vec<(String, f64)>) {
        let totals = &mut self.table.result_mut(seat).metrics;
        for (name, value) in metrics {
            let sum = totals.get(&name).unwrap_or(&0.0) + value;
            let has_room = totals.len() < MAX_METRICS || totals.contains_key(&name);
            if has_room && name.len() <= MAX_METRIC_NAME_BYTES && sum.is_finite() {
                totals.insert(name, sum);
            }
        }
    }
}
