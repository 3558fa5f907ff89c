//! Uses all of `arbiter::replay`. Written by tools/rust-api/freeze.py.

use arbiter::client::{Fault, FaultKind, GameEnd, GameStart, Prompt, TimeControl};
use arbiter::replay::{Action, Entrant, GameKey, GameResult, Mismatch, Playback, ReadError, Remark,
    Replay, SeatResult, Step};
use arbiter::risk::{Ending, Event, Game, Order, Record, Rejection, Seat, State};
use std::collections::BTreeMap;
use std::fmt::{Debug, Display};
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use super::any;

fn check_action() {
    let _ = Action::Order(any::<Order>());
    let _ = Action::Fallback(any::<Order>());
    let _ = Action::Forfeit(any::<Vec<Seat>>());
    let _: fn(&Action) -> Option<&Order> = Action::order;
    let _ = any::<Action>().order();
    implements!(Action: Clone + Debug + PartialEq + Eq);
    implements!(Action: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
}

fn check_entrant() {
    let _: String = any::<Entrant>().name;
    let _: bool = any::<Entrant>().chooses_defence;
    let _: bool = any::<Entrant>().untimed;
    implements!(Entrant: Clone + Debug + PartialEq + Eq);
    implements!(Entrant: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
}

fn check_fault() {
    let _: arbiter::replay::Fault = any::<Fault>();
}

fn check_fault_kind() {
    let _: arbiter::replay::FaultKind = any::<FaultKind>();
}

fn check_game_key() {
    let _: fn(&GameKey) -> [u8; 32] = GameKey::bytes;
    let _ = any::<GameKey>().bytes();
    let _: fn(&GameKey) -> [u8; 32] = GameKey::hash;
    let _ = any::<GameKey>().hash();
    implements!(GameKey: Clone + Copy + PartialEq + Eq + Debug);
    implements!(GameKey: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
}

fn check_game_result() {
    let _: Ending = any::<GameResult>().ending;
    let _: u32 = any::<GameResult>().rounds;
    let _: u32 = any::<GameResult>().decisions;
    let _: Vec<SeatResult> = any::<GameResult>().seats;
    let _: fn(&GameResult) -> Vec<u32> = GameResult::places;
    let _ = any::<GameResult>().places();
    implements!(GameResult: Clone + Debug + PartialEq);
    implements!(GameResult: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
}

fn check_mismatch() {
    implements!(Mismatch: Clone + Debug + PartialEq + Eq + std::error::Error + Display);
    implements!(Mismatch: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
}

fn check_playback<'a>() {
    let _: fn(&'a Replay) -> Result<Playback<'a>, Mismatch> = Playback::new;
    let _: for<'this> fn(&'this Playback<'a>) -> &'this State = Playback::state;
    let _ = any::<Playback>().state();
    let _: for<'this> fn(&'this Playback<'a>) -> &'this [Record] = Playback::records;
    let _ = any::<Playback>().records();
    let _: fn(&Playback<'a>, Seat) -> GameStart = Playback::start;
    let _ = any::<Playback>().start(any());
    let _: for<'this> fn(&'this Playback<'a>) -> Option<&'this Prompt> = Playback::prompt;
    let _ = any::<Playback>().prompt();
    let _: fn(&Playback<'a>, Seat) -> Option<GameEnd> = Playback::end;
    let _ = any::<Playback>().end(any());
    let _: fn(&Playback<'a>, Seat) -> Option<Duration> = Playback::time_left;
    let _ = any::<Playback>().time_left(any());
    let _: fn(&Playback<'a>) -> &'a [Remark] = Playback::remarks;
    let _ = any::<Playback>().remarks();
    let _: fn(&mut Playback<'a>) -> Result<Option<&'a Step>, Mismatch> = Playback::advance;
    let _ = any::<Playback>().advance();
    implements!(Playback<'a>: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
}

fn check_read_error() {
    let _ = ReadError::Io(any::<std::io::Error>());
    let _: ReadError = ReadError::NotAReplay;
    let _: ReadError = ReadError::CutOff;
    let _ = ReadError::Damaged(any::<String>());
    let _: ReadError = ReadError::TooLarge;
    if let ReadError::Newer { format, rules, .. } = any() {
        let _: (u32, u32) = (format, rules);
    }
    implements!(ReadError: Debug + std::error::Error + Display + From<std::io::Error>);
    implements!(ReadError: Send + Sync + Unpin);
}

fn check_remark() {
    let _: u32 = any::<Remark>().decision;
    let _: String = any::<Remark>().note;
    let _: Option<Rejection> = any::<Remark>().rejection;
    let _: Option<Order> = any::<Remark>().order;
    implements!(Remark: Clone + Debug + PartialEq + Eq);
    implements!(Remark: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
}

fn check_replay() {
    let _: u32 = any::<Replay>().number;
    let _: Arc<Game> = any::<Replay>().game;
    let _: Option<TimeControl> = any::<Replay>().time_control;
    let _: GameKey = any::<Replay>().key;
    let _: Vec<Entrant> = any::<Replay>().lineup;
    let _: Vec<Event> = any::<Replay>().opening;
    let _: Vec<Step> = any::<Replay>().steps;
    let _: GameResult = any::<Replay>().result;
    let _: Vec<Vec<Remark>> = any::<Replay>().remarks;
    fn read(path: impl AsRef<Path>) -> Result<Replay, ReadError> { Replay::read(path) }
    let _: fn(&[u8]) -> Result<Replay, ReadError> = Replay::from_bytes;
    let _: fn(&Replay) -> Vec<u8> = Replay::to_bytes;
    let _ = any::<Replay>().to_bytes();
    let _: fn(&Replay) -> Result<(), Mismatch> = Replay::verify;
    let _ = any::<Replay>().verify();
    fn strip_private(this: &mut Replay, keep: impl Fn(Seat) -> bool) { this.strip_private(keep) }
    let _: fn(&Replay) -> String = Replay::to_json;
    let _ = any::<Replay>().to_json();
    implements!(Replay: Clone + Debug + PartialEq);
    implements!(Replay: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
}

fn check_seat_result() {
    let _: u32 = any::<SeatResult>().place;
    let _: Option<Fault> = any::<SeatResult>().fault;
    let _: u32 = any::<SeatResult>().fault_decision;
    let _: u32 = any::<SeatResult>().decisions;
    let _: Duration = any::<SeatResult>().time;
    let _: f64 = any::<SeatResult>().luck;
    let _: f64 = any::<SeatResult>().luck_variance;
    let _: BTreeMap<String, f64> = any::<SeatResult>().metrics;
    implements!(SeatResult: Clone + Debug + Default + PartialEq);
    implements!(SeatResult: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
}

fn check_step() {
    let _: Seat = any::<Step>().seat;
    let _: Action = any::<Step>().action;
    let _: Vec<Event> = any::<Step>().events;
    let _: Duration = any::<Step>().charged;
    implements!(Step: Clone + Debug + PartialEq + Eq);
    implements!(Step: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
}

fn check_time_control() {
    let _: arbiter::replay::TimeControl = any::<TimeControl>();
}
