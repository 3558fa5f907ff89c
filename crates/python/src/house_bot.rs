//! A house bot that Python asks for orders.

use std::sync::Arc;

use arbiter_risk::bot::{Bot, Prompt, Reply};
use arbiter_risk::risk::{Game, Seat};
use arbiter_risk::wire::pb;
use parking_lot::Mutex;
use prost::Message;
use pyo3::prelude::*;

use crate::messages::{encode, read_house_bot, read_view, value_error};

#[pyclass(frozen, name = "HouseBot", module = "arbiter_bot._native")]
pub(crate) struct PyHouseBot {
    bot: Mutex<Box<dyn Bot + Send>>,
    game: Arc<Game>,
    seat: Seat,
}

#[pymethods]
impl PyHouseBot {
    #[new]
    fn new(name: &str, start: &[u8]) -> PyResult<Self> {
        let start = pb::GameStart::decode(start).map_err(value_error)?;
        let start = start.read().map_err(value_error)?;
        let bot = Mutex::new(read_house_bot(name)?.new_bot(&start));
        Ok(Self { bot, game: start.game, seat: start.seat })
    }

    fn decide(&self, py: Python, view: &[u8]) -> PyResult<Vec<u8>> {
        let view = read_view(view, &self.game)?;
        if view.seat != self.seat {
            let cause = format!("this bot plays seat {}, not seat {}", self.seat, view.seat);
            return Err(value_error(cause));
        }
        let prompt = Prompt::asking(view);
        encode_order(&py.detach(|| self.bot.lock().decide(&prompt)))
    }
}

#[pyfunction]
pub(crate) fn check_house_bot(name: &str) -> PyResult<()> {
    read_house_bot(name).map(drop)
}

pub(crate) fn encode_order(reply: &Reply) -> PyResult<Vec<u8>> {
    reply.order().map(encode).ok_or_else(|| value_error("the house bot resigned"))
}
