//! One game of an environment. House bots play some seats, and the caller plays the others.

use std::sync::Arc;

use arbiter_risk::bot::{Bot, Prompt};
use arbiter_risk::risk::{Ending, Seat, Status, View};
use arbiter_risk::sim::{HouseBot, Simulation};
use parking_lot::Mutex;

use super::decision::PartialOrder;
use super::layout::{Action, Layout};
use super::observation::write_observation;
use crate::interrupt::SignalTimer;
use crate::messages::encode_prompt;

pub(super) struct Episode {
    pub layout: Arc<Layout>,
    sim: Simulation,
    /// By seat.
    players: Vec<Player>,
    partial: PartialOrder,
    /// The numbers of the caller's legal actions. There are none while house bots are to play.
    choices: Vec<u32>,
    is_detailed: bool,
    /// All that the caller has played, from which a copy of the episode can be made.
    pub actions: Vec<i64>,
}

enum Player {
    /// The lock is never taken. It lets threads read an episode at once.
    House(HouseBot, Mutex<Box<dyn Bot + Send>>),
    /// With the view of the last prompt that it answered, if the episode is detailed.
    Caller(Option<Box<View>>),
}

impl Episode {
    /// `lineup` has, by seat, a house bot or `None` for the caller.
    pub(super) fn new(
        layout: Arc<Layout>,
        lineup: &[Option<HouseBot>],
        seed: u64,
        is_detailed: bool,
    ) -> Self {
        let mut sim = Simulation::new(layout.game.clone(), seed);
        if !is_detailed {
            sim.spare_events_and_luck();
        }
        for (seat, kind) in layout.game.seats().zip(lineup) {
            if kind.is_some() {
                sim.spare_events(seat);
            }
        }
        let player = |(seat, kind): (Seat, &Option<HouseBot>)| match *kind {
            Some(kind) => Player::House(kind, Mutex::new(kind.new_bot(&sim.start(seat)))),
            None => Player::Caller(None),
        };
        let players = layout.game.seats().zip(lineup).map(player).collect();
        Self {
            layout,
            sim,
            players,
            partial: PartialOrder::default(),
            choices: Vec::new(),
            is_detailed,
            actions: Vec::new(),
        }
    }

    pub(super) fn deciding(&self) -> Option<Seat> {
        self.sim.state().deciding()
    }

    /// Any action is, once the game is over.
    pub(super) fn is_legal(&self, action: i64) -> bool {
        self.sim.prompt().is_none() || self.find_action(action).is_some()
    }

    /// The action with this number, if it is legal.
    fn find_action(&self, number: i64) -> Option<Action> {
        let number = u32::try_from(number).ok().filter(|number| self.choices.contains(number))?;
        Some(self.layout.action_with(number as usize))
    }

    /// Returns whether the action was legal. If not, the plainest order is played instead.
    pub(super) fn act(&mut self, number: i64) -> bool {
        let Some(prompt) = self.sim.prompt() else { return true };
        self.actions.push(number);
        let action = self.find_action(number);
        self.choices.clear();
        let order = match action {
            Some(action) => self.partial.take(&self.layout, prompt, action),
            None => Some(prompt.legal.plainest()),
        };
        let Some(order) = order else { return true };
        if self.is_detailed {
            self.players[prompt.view.seat.index()] =
                Player::Caller(Some(prompt.view.clone().into()));
        }
        self.partial = PartialOrder::default();
        self.sim.apply(order).expect("an action that is not masked out is legal");
        action.is_some()
    }

    /// Lets the house bots play until the caller is to decide, or the game is over. Returns
    /// `false` if the timer stopped it before that.
    pub(super) fn let_house_play(&mut self, mut timer: SignalTimer) -> bool {
        while let Some(prompt) = self.sim.prompt()
            && let Player::House(kind, bot) = &mut self.players[prompt.view.seat.index()]
        {
            if timer.is_due_before(*kind) {
                return false;
            }
            let reply = bot.get_mut().decide(prompt);
            self.sim.answer(reply);
        }
        if let Some(prompt) = self.sim.prompt()
            && self.choices.is_empty()
        {
            self.partial.list_actions(&self.layout, &prompt.legal, &mut self.choices);
        }
        true
    }

    /// Writes each seat's reward so far, and its place if the game is over.
    pub(super) fn write_results(&self, rewards: &mut [i8], places: &mut [i8]) {
        let state = self.sim.state();
        places.fill(0);
        for (seat, reward) in state.game().seats().zip(rewards) {
            *reward = match state.outcome() {
                _ if state.status(seat) != Status::Playing => -1,
                None => 0,
                Some(outcome) if outcome.ending == Ending::Adjudicated => 0,
                Some(_) if state.has_won(seat) => 1,
                Some(_) => -1,
            };
        }
        if let Some(outcome) = state.outcome() {
            for (place, &value) in places.iter_mut().zip(&outcome.places) {
                *place = value as i8;
            }
        }
    }

    fn open_prompt(&self, seat: Seat) -> Option<&Prompt> {
        self.sim.prompt().filter(|prompt| prompt.view.seat == seat)
    }

    /// The last view that a seat which is not to decide was sent, if it was sent any.
    fn last_view(&self, seat: Seat) -> Option<View> {
        match &self.players[seat.index()] {
            _ if self.deciding().is_none() => Some(self.sim.state().view(seat)),
            Player::Caller(view) => view.as_deref().cloned(),
            Player::House(..) => None,
        }
    }

    pub(super) fn encode_prompt(&self, seat: Seat) -> Option<Vec<u8>> {
        match self.open_prompt(seat) {
            Some(prompt) => Some(encode_prompt(prompt)),
            None => self.last_view(seat).map(|view| encode_prompt(&Prompt::showing(view))),
        }
    }

    pub(super) fn observe(&self, seat: Seat, observation: &mut [f32], mask: &mut [i8]) {
        // A larger piece would be cleared by an instruction that is slow to start and to finish.
        observation.chunks_mut(256).for_each(|piece| piece.fill(0.0));
        mask.fill(0);
        let layout = &*self.layout;
        if let Some(Prompt { view, .. }) = self.open_prompt(seat) {
            write_observation(layout, view, &self.partial, observation);
            return self.choices.iter().for_each(|&number| mask[number as usize] = 1);
        }
        if let Some(view) = self.last_view(seat) {
            write_observation(layout, &view, &PartialOrder::default(), observation);
        }
        mask[0] = 1;
    }

    /// Writes each border's source and target, and -1 in the slots that are left.
    pub(super) fn write_borders(&self, slots: &mut [i32]) {
        slots.fill(-1);
        for (slot, (source, target)) in slots.chunks_exact_mut(2).zip(&self.layout.borders) {
            slot.copy_from_slice(&[source.0 as i32, target.0 as i32]);
        }
    }
}
