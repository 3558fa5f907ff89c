//! `arbiter replay show`: a game in words.

use std::fmt::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use arbiter_core::{Seat, counted};
use arbiter_risk::replay::{Action, Playback, Remark, Replay};
use arbiter_risk::risk::{Event, Rules};
use arbiter_risk::text::Narrator;

use super::{read, seat_of};
use crate::cli::output::{TextTable, duration, print};
use crate::cli::play::verdict;

#[derive(clap::Args)]
#[command(after_help = "The numbers on the left count decisions, as `replay ask` takes them.\n\n\
    Example:\n  arbiter replay show results/cup/replays/000001.replay --seat 2")]
pub(in crate::cli) struct Args {
    /// A replay file
    file: PathBuf,
    /// Show only what this seat saw, counting from 0
    #[arg(long, value_name = "N")]
    seat: Option<usize>,
}

pub(super) fn run(args: &Args) -> Result<()> {
    let replay = read(&args.file)?;
    let viewer = args.seat.map(|seat| seat_of(&replay, seat)).transpose()?;
    let replay: &Replay = (&replay).into();
    let may_know =
        |seat| viewer.is_none_or(|viewer| viewer == seat) || replay.game.rules().reveal_names;
    let name = |seat: Seat| {
        if may_know(seat) {
            replay.lineup[seat.index()].name.clone()
        } else {
            format!("seat {seat}")
        }
    };
    let names: Vec<String> = replay.game.seats().map(name).collect();
    let distinct = |seat: Seat| match &names[seat.index()] {
        name if names.iter().filter(|other| *other == name).count() > 1 => {
            format!("{name} (seat {seat})")
        }
        name => name.clone(),
    };
    let narrator = Narrator::new(&replay.game, replay.game.seats().map(distinct).collect());
    let mut transcript = Transcript { replay, viewer, narrator, text: String::new() };
    transcript.heading()?;
    transcript.game().with_context(|| format!("{} does not verify", args.file.display()))?;
    transcript.result()?;
    print(transcript.text)
}

struct Transcript<'a> {
    replay: &'a Replay,
    viewer: Option<Seat>,
    narrator: Narrator<'a>,
    text: String,
}

impl Transcript<'_> {
    fn sees(&self, seat: Seat) -> bool {
        self.viewer.is_none_or(|viewer| viewer == seat)
    }

    fn heading(&mut self) -> Result<()> {
        let Replay { number, game, time_control, key, .. } = self.replay;
        let rules = game.rules();
        let usual = Rules::new(game.rules().mode).options();
        let unusual = rules.options().into_iter().filter(|option| !usual.contains(option));
        let options: String = unusual.map(|(key, value)| format!(", {key}={value}")).collect();
        let time = time_control.map_or("no clock".into(), |time| format!("time {time}"));
        writeln!(
            self.text,
            "Game {number}: {} on {}, {time}{options}",
            rules.mode,
            game.map().name()
        )?;
        match self.viewer {
            Some(seat) => writeln!(
                self.text,
                "As seat {seat} saw it. The key's hash: {}",
                const_hex::encode(key.hash())
            )?,
            None => writeln!(self.text, "Key: {}", const_hex::encode(key.bytes()))?,
        }
        Ok(writeln!(self.text, "\nSet-up")?)
    }

    fn game(&mut self) -> Result<()> {
        let mut playback = Playback::new(self.replay)?;
        self.events(&playback, None)?;
        for index in 0.. {
            if index == self.replay.earlier_steps() && !self.replay.earlier_plays.is_empty() {
                self.line(None, "(Up to here, this is another game, which other bots played.)")?;
            }
            let decision = playback.state().decisions() + 1;
            let remarks = playback.remarks();
            let Some(step) = playback.advance()? else { break };
            let is_own = self.sees(step.seat);
            let is_another_seats_forfeit =
                matches!(&step.action, Action::Forfeit(seats) if !seats.contains(&step.seat));
            if is_own && !is_another_seats_forfeit {
                remarks.iter().try_for_each(|remark| self.remark(step.seat, remark))?;
            }
            let mut number = (is_own && step.action.order().is_some()).then_some(decision);
            let name = self.narrator.seat(step.seat);
            match &step.action {
                Action::Fallback(order) if is_own => {
                    self.line(
                        number.take(),
                        &format!("the arbiter plays for {name}: {}", self.narrator.order(order)),
                    )?;
                }
                Action::Order(order)
                    if is_own
                        && step
                            .events
                            .iter()
                            .find(|event| !event.is_talk())
                            .is_none_or(is_between_turns) =>
                {
                    self.line(number.take(), &format!("{name}: {}", self.narrator.order(order)))?;
                }
                _ => {}
            }
            self.events(&playback, number)?;
        }
        Ok(())
    }

    fn events(&mut self, playback: &Playback<'_>, mut number: Option<u32>) -> Result<()> {
        for record in playback.records() {
            let seen = self
                .viewer
                .map_or_else(|| Some(record.event().clone()), |seat| record.seen_by(seat));
            match seen {
                Some(Event::TurnStarted { seat, round, income, .. }) => {
                    let income =
                        income.map(|armies| format!(", {armies} armies")).unwrap_or_default();
                    writeln!(self.text, "\nRound {round}: {}{income}", self.narrator.seat(seat))?;
                }
                Some(event) if event.is_talk() => self.line(None, &self.narrator.event(&event))?,
                Some(event) => self.line(number.take(), &self.narrator.event(&event))?,
                None => {}
            }
        }
        Ok(())
    }

    fn remark(&mut self, seat: Seat, remark: &Remark) -> Result<()> {
        let name = self.narrator.seat(seat);
        if let Some(exchange) = &remark.exchange {
            self.line(None, &format!("{name} answers: {}", exchange.answer))?;
        }
        if !remark.note.is_empty() {
            self.line(None, &format!("{name} notes: {}", remark.note))?;
        }
        if let Some(rejection) = &remark.rejection {
            let order = remark
                .order
                .as_ref()
                .map_or("its reply".into(), |order| format!("\"{}\"", self.narrator.order(order)));
            self.line(None, &format!("{name} is refused {order}: {rejection}"))?;
        }
        Ok(())
    }

    fn line(&mut self, decision: Option<u32>, words: &str) -> Result<()> {
        let number = decision.map(|number| number.to_string()).unwrap_or_default();
        Ok(writeln!(self.text, "{number:>6}  {}", words.replace('\n', "\n          "))?)
    }

    fn result(&mut self) -> Result<()> {
        let result = &self.replay.result;
        let mut seats: Vec<_> = self.replay.game.seats().zip(&result.seats).collect();
        seats.sort_by_key(|(_, outcome)| outcome.place);
        let mut table = TextTable::new(["place", "seat", "<bot", "time", "<fault"]);
        for &(seat, outcome) in &seats {
            let time =
                if self.sees(seat) { duration(outcome.time.as_secs_f64()) } else { "-".into() };
            let fault = match &outcome.fault {
                Some(fault) if self.sees(seat) => format!(
                    "{} at decision {}: {}",
                    fault.kind, outcome.fault_decision, fault.detail
                ),
                Some(_) => "forfeited".into(),
                None => "-".into(),
            };
            table.push([
                outcome.place.to_string(),
                seat.to_string(),
                self.narrator.seat(seat),
                time,
                fault,
            ]);
        }
        let winners: Vec<String> = seats
            .iter()
            .filter(|(_, outcome)| outcome.has_won())
            .map(|(seat, _)| self.narrator.seat(*seat))
            .collect();
        let verdict = verdict(winners.iter().map(String::as_str), result.ending.into());
        Ok(write!(
            self.text,
            "\n{verdict} after {}.\n\n{table}",
            counted(result.rounds, "round", "rounds")
        )?)
    }
}

/// Such an event does not show what order came before it.
fn is_between_turns(event: &Event) -> bool {
    matches!(event, Event::CardDrawn { .. } | Event::TurnStarted { .. })
}
