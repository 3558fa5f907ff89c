//! A recorded game in words.

use super::{Action, Mismatch, Playback, Remark, Replay, Step};
use crate::risk::{Event, Record, Rules, Seat};
use crate::text::Narrator;

/// A game in words, up to its result.
pub struct Transcript {
    /// A heading, and then a line for each thing that happened.
    pub text: String,
    /// By seat: what the text calls it.
    pub names: Vec<String>,
}

struct Teller<'a> {
    viewer: Option<Seat>,
    narrator: Narrator<'a>,
    text: String,
}

impl Replay {
    /// Tells the whole game, or just what `viewer` saw of it.
    pub fn transcript(&self, viewer: Option<Seat>) -> Result<Transcript, Mismatch> {
        let names = names(self, viewer);
        let narrator = Narrator::new(&self.game, names.clone());
        let mut teller = Teller { viewer, narrator, text: heading(self, viewer) };
        let mut playback = Playback::new(self)?;
        teller.events(playback.records(), None);
        for index in 0.. {
            if index == self.earlier_steps() && !self.earlier_plays.is_empty() {
                teller.line(None, "(Up to here, this is another game, which other bots played.)");
            }
            let decision = playback.state().decisions() + 1;
            let remarks = playback.remarks();
            let Some(step) = playback.advance()? else { break };
            let mut number = None;
            if viewer.is_none_or(|viewer| viewer == step.seat) {
                number = teller.decision(decision, step, remarks);
            }
            teller.events(playback.records(), number);
        }
        Ok(Transcript { text: teller.text, names })
    }
}

fn names(replay: &Replay, viewer: Option<Seat>) -> Vec<String> {
    let mut known = Vec::new();
    for (seat, entrant) in replay.game.seats().zip(&replay.lineup) {
        let is_known =
            viewer.is_none_or(|viewer| viewer == seat) || replay.game.rules().reveal_names;
        known.push(if is_known { entrant.name.clone() } else { format!("seat {seat}") });
    }
    let mut distinct = Vec::new();
    for (seat, name) in known.iter().enumerate() {
        let is_shared = known.iter().filter(|other| *other == name).count() > 1;
        distinct.push(if is_shared { format!("{name} (seat {seat})") } else { name.clone() });
    }
    distinct
}

fn heading(
    Replay { number, game, time_control, key, .. }: &Replay,
    viewer: Option<Seat>,
) -> String {
    let mode = game.rules().mode;
    let map = game.map().name();
    let time = time_control.map_or("no clock".into(), |time| format!("time {time}"));
    let usual = Rules::new(mode).options();
    let unusual = game.rules().options().into_iter().filter(|option| !usual.contains(option));
    let options: String = unusual.map(|(key, value)| format!(", {key}={value}")).collect();
    let key = match viewer {
        Some(seat) => format!("As seat {seat} saw it. The key's hash: {}", hex(&key.hash())),
        None => format!("Key: {}", hex(&key.0)),
    };
    format!("Game {number}: {mode} on {map}, {time}{options}\n{key}\n\nSet-up\n")
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

impl Teller<'_> {
    /// Gives the decision's number back if the step's events are to tell its order.
    fn decision(&mut self, number: u32, step: &Step, remarks: &[Remark]) -> Option<u32> {
        let name = self.narrator.seat(step.seat);
        if !matches!(&step.action, Action::Forfeit(seats) if !seats.contains(&step.seat)) {
            remarks.iter().for_each(|remark| self.remark(&name, remark));
        }
        let who = match &step.action {
            Action::Order(_) if shows_its_order(step) => return Some(number),
            Action::Fallback(_) => format!("the arbiter plays for {name}"),
            Action::Order(_) | Action::Forfeit(_) => name,
        };
        let order = self.narrator.order(step.action.order()?);
        self.line(Some(number), &format!("{who}: {order}"));
        None
    }

    fn events(&mut self, records: &[Record], mut number: Option<u32>) {
        for record in records {
            let seen = match self.viewer {
                Some(seat) => record.seen_by(seat),
                None => Some(record.event().clone()),
            };
            match seen {
                Some(Event::TurnStarted { seat, round, income }) => {
                    let income =
                        income.map(|armies| format!(", {armies} armies")).unwrap_or_default();
                    self.text +=
                        &format!("\nRound {round}: {}{income}\n", self.narrator.seat(seat));
                }
                Some(event) if event.is_talk() => self.line(None, &self.narrator.event(&event)),
                Some(event) => self.line(number.take(), &self.narrator.event(&event)),
                None => {}
            }
        }
    }

    fn remark(&mut self, name: &str, remark: &Remark) {
        if let Some(exchange) = &remark.exchange {
            self.line(None, &format!("{name} answers: {}", exchange.answer));
        }
        if !remark.note.is_empty() {
            self.line(None, &format!("{name} notes: {}", remark.note));
        }
        if let Some(rejection) = &remark.rejection {
            let order = match &remark.order {
                Some(order) => format!("\"{}\"", self.narrator.order(order)),
                None => "its reply".into(),
            };
            self.line(None, &format!("{name} is refused {order}: {rejection}"));
        }
    }

    fn line(&mut self, decision: Option<u32>, words: &str) {
        let number = decision.map(|number| number.to_string()).unwrap_or_default();
        self.text += &format!("{number:>6}  {}\n", words.replace('\n', "\n          "));
    }
}

/// What happens between turns does not show what order came before it.
fn shows_its_order(step: &Step) -> bool {
    let first = step.events.iter().find(|event| !event.is_talk());
    !matches!(first, None | Some(Event::CardDrawn { .. } | Event::TurnStarted { .. }))
}
