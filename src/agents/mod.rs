//! Seats for language models and agents, which read the game as text and answer with plans.
//!
//! `llm:` and `arbiter mcp` are two fronts on one [`PlanningSeat`]. It is built from a seat's
//! prompts alone, so it can tell nobody more than that seat may see.

mod context;
mod instructions;
mod ledger;
pub(crate) mod mcp;
mod model;
mod plan;
mod planner;
mod position;
mod provider;
mod seat;
mod steps;
mod talk;
#[cfg(test)]
mod tests;
mod usage;

pub(crate) use instructions::instructions;
pub(crate) use ledger::{Ledger, Paused};
pub(crate) use model::Model;
pub(crate) use plan::schema_bytes;
pub(crate) use planner::{ModelSeat, Planner};
pub(crate) use seat::{Next, PlanningSeat};
