//! Protocol messages, house bots' names and errors, to and from Python.

use std::sync::Arc;

use arbiter_risk::bot::Prompt;
use arbiter_risk::risk::{Game, Order, Seat, View};
use arbiter_risk::sim::HouseBot;
use arbiter_risk::wire::{Encode, ProtoWriter, pb};
use prost::Message;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::view_check::impossible_part;

pub(crate) fn value_error(cause: impl ToString) -> PyErr {
    PyValueError::new_err(cause.to_string())
}

pub(crate) fn encode(message: &impl Encode) -> Vec<u8> {
    let mut bytes = Vec::new();
    message.encode(&mut ProtoWriter(&mut bytes));
    bytes
}

pub(crate) fn encode_prompt(prompt: &Prompt) -> Vec<u8> {
    encode(&(0, prompt))
}

pub(crate) fn read_order(bytes: &[u8]) -> PyResult<Order> {
    pb::risk::Order::decode(bytes).map_err(value_error)?.read().map_err(value_error)
}

/// The view of a decision to make.
pub(crate) fn read_view(bytes: &[u8], game: &Arc<Game>) -> PyResult<View> {
    let view = pb::risk::View::decode(bytes).map_err(value_error)?;
    let view = view.read(game).map_err(value_error)?;
    let phase = view.phase.ok_or_else(|| value_error("the position has nothing to decide"))?;
    match impossible_part(&view, phase) {
        Some(part) => Err(value_error(format!("no game has this position: check its {part}"))),
        None => Ok(view),
    }
}

pub(crate) fn read_seat(number: i64, game: &Game) -> PyResult<Seat> {
    let seat = usize::try_from(number).ok().and_then(|index| game.seats().nth(index));
    let last = game.seats().len() - 1;
    seat.ok_or_else(|| value_error(format!("there is no seat {number}; they go from 0 to {last}")))
}

/// As the command line names it.
pub(crate) fn read_house_bot(name: &str) -> PyResult<HouseBot> {
    match name.strip_prefix("house:") {
        Some(kind) => kind.parse().map_err(value_error),
        None => Err(value_error(format!("{name:?} is no house bot, such as \"house:raider\""))),
    }
}
