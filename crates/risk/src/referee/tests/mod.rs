mod clocks;
mod faults;
mod keys;
mod mail;
mod remarks;
mod talk;

use std::sync::Arc;
use std::time::Duration;

use super::{
    Action, Entrant, Fault, FaultKind, GameKey, GameResult, Prompt, Referee, Step, TimeControl,
};
use crate::risk::tests::policy::aggressive_order;
use crate::risk::tests::scene::{classic, key};
use crate::risk::{Game, Order, Seat, State};

/// No phase accepts it.
const ILLEGAL: Order = Order::Defend(0);

pub(crate) fn lineup(seats: usize) -> Vec<Entrant> {
    let entrant = |seat| Entrant::new(format!("bot {seat}"));
    (0..seats).map(entrant).collect()
}

fn start(game: Arc<Game>, lineup: Vec<Entrant>, time: &str) -> Referee {
    Referee::new(game, GameKey(key(1)), lineup, TimeControl::parse(time).unwrap()).0
}

fn untimed(options: &str, seats: usize) -> Referee {
    start(classic(options, seats), lineup(seats), "none")
}

impl Referee {
    pub(crate) fn state_mut(&mut self) -> &mut State {
        self.table_mut().state_mut()
    }

    fn open(&self) -> &Prompt {
        self.prompt().expect("the game is over")
    }

    fn asked(&self) -> u8 {
        self.open().view.seat.0
    }

    fn send(&mut self, order: Order, millis: u64) {
        self.answer(order.into(), Duration::from_millis(millis));
    }

    fn play_plainly(&mut self, millis: u64) {
        self.send(self.open().legal.plainest(), millis);
    }

    fn play_until(&mut self, is_reached: impl Fn(&Prompt) -> bool) {
        while let Some(prompt) = self.prompt().filter(|prompt| !is_reached(prompt)) {
            self.send(aggressive_order(&prompt.view, &prompt.legal), 0);
        }
    }

    fn play_out(&mut self) -> GameResult {
        self.play_until(|_| false);
        self.table().result().unwrap()
    }

    pub(crate) fn crash(&mut self, seats: &[u8]) {
        let fault = |&seat| (Seat(seat), Fault::new(FaultKind::Crash, "it exited"));
        self.forfeit(seats.iter().map(fault).collect());
    }

    fn fault(&self, seat: u8) -> Option<FaultKind> {
        self.table().end(Seat(seat)).fault.map(|fault| fault.kind)
    }

    fn new_steps(&mut self) -> Vec<Step> {
        self.take_steps().collect()
    }

    fn new_actions(&mut self) -> Vec<Action> {
        self.take_steps().map(|step| step.action).collect()
    }
}
