//! Uses all of `arbiter::client`. Written by tools/rust-api/freeze.py.

use arbiter::client::{Bot, Client, Error, Fault, FaultKind, GameEnd, GameStart, Prompt, Reply,
    TimeControl};
use arbiter::risk::{Attack, Event, Game, Legal, Order, Outcome, Rejection, Seat, View};
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;
use std::time::Duration;

use super::any;

fn check_bot() {
    struct RequiredMethods<'a>(&'a *const ());
    impl Bot for RequiredMethods<'_> {
        fn decide(self: &mut Self, prompt: &Prompt) -> Reply { any() }
    }
    struct AllMethods<'a>(&'a *const ());
    impl Bot for AllMethods<'_> {
        fn decide(self: &mut Self, prompt: &Prompt) -> Reply { any() }
        fn game_over(self: &mut Self, _end: &GameEnd) { any() }
    }
    let _: &dyn Bot;
    fn generic_impl<B: Bot + ?Sized>() { implements!(Box<B>: Bot); }
}

fn check_client() {
    let _: fn(&str, &str) -> Result<Client, Error> = Client::new;
    let _: fn() -> Result<Client, Error> = Client::from_env;
    let _: fn(Client, u32) -> Client = Client::max_games;
    let _ = any::<Client>().max_games(any());
    let _: fn(Client, bool) -> Client = Client::choose_defence;
    let _ = any::<Client>().choose_defence(any());
    fn version(this: Client, version: impl Into<String>) -> Client { this.version(version) }
    let _: fn(&Client) = Client::leave;
    let _ = any::<Client>().leave();
    fn run<B: Bot>(this: &Client, new_bot: impl FnMut(&GameStart) -> B) -> Result<(), Error> {
        this.run(new_bot) }
    async fn play<B: Bot>(this: &Client, new_bot: impl FnMut(&GameStart) -> B) -> Result<(), Error>
        { this.play(new_bot).await }
    implements!(Client: Clone);
    implements!(Client: Send + Sync + Unpin);
}

fn check_error() {
    let _ = Error::Settings(any::<String>());
    let _ = Error::Unreachable(any::<String>());
    let _ = Error::Refused(any::<String>());
    let _ = Error::Protocol(any::<String>());
    implements!(Error: std::error::Error + Display + Debug);
    implements!(Error: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
}

fn check_fault() {
    let _: FaultKind = any::<Fault>().kind;
    let _: String = any::<Fault>().detail;
    implements!(Fault: Clone + Debug + PartialEq + Eq);
    implements!(Fault: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
}

fn check_fault_kind() {
    const _: () = assert!(FaultKind::Crash as isize == 0);
    const _: () = assert!(FaultKind::Timeout as isize == 1);
    const _: () = assert!(FaultKind::Illegal as isize == 2);
    const _: () = assert!(FaultKind::Resigned as isize == 3);
    implements!(&'static str: From<FaultKind> + for<'a> From<&'a FaultKind>);
    implements!(FaultKind: Clone + Copy + Debug + PartialEq + Eq + PartialOrd + Ord + Hash +
        Display);
    implements!(FaultKind: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
}

fn check_game_end() {
    let _: Option<Outcome> = any::<GameEnd>().outcome;
    let _: View = any::<GameEnd>().view;
    let _: Vec<Event> = any::<GameEnd>().events;
    let _: u32 = any::<GameEnd>().events_skipped;
    let _: Option<Fault> = any::<GameEnd>().fault;
    implements!(GameEnd: Clone + Debug + PartialEq + Eq);
    implements!(GameEnd: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
}

fn check_game_start() {
    let _: Arc<Game> = any::<GameStart>().game;
    let _: Seat = any::<GameStart>().seat;
    let _: Option<TimeControl> = any::<GameStart>().time_control;
    let _: u32 = any::<GameStart>().seed;
    let _: [u8; 32] = any::<GameStart>().key_hash;
    let _: Vec<String> = any::<GameStart>().names;
    implements!(GameStart: Clone + Debug + PartialEq + Eq);
    implements!(GameStart: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
}

fn check_prompt() {
    let _: u32 = any::<Prompt>().decision_id;
    let _: Option<Duration> = any::<Prompt>().time_left;
    let _: View = any::<Prompt>().view;
    let _: Legal = any::<Prompt>().legal;
    let _: Vec<Event> = any::<Prompt>().events;
    let _: u32 = any::<Prompt>().events_skipped;
    let _: Option<Rejection> = any::<Prompt>().rejection;
    implements!(Prompt: Clone + Debug + PartialEq + Eq);
    implements!(Prompt: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
}

fn check_reply() {
    let _: fn() -> Reply = Reply::resign;
    fn with_note(this: Reply, note: impl Into<String>) -> Reply { this.with_note(note) }
    fn with_metric(this: Reply, name: impl Into<String>, value: f64) -> Reply {
        this.with_metric(name, value) }
    let _: fn(&Reply) -> Option<&Order> = Reply::order;
    let _ = any::<Reply>().order();
    implements!(Reply: Clone + Debug + PartialEq + From<Order> + From<Attack>);
    implements!(Reply: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
}

fn check_time_control() {
    let _: Duration = any::<TimeControl>().bank;
    let _: Duration = any::<TimeControl>().increment;
    let _: Duration = any::<TimeControl>().margin;
    implements!(TimeControl: Clone + Copy + Debug + PartialEq + Eq + Display);
    implements!(TimeControl: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
}
