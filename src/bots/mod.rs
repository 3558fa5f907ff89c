//! Bots as the arena sees them: something that can be given a seat, asked, and timed.
//!
//! House bots and built-in models are called directly. Every other bot is behind a [`Link`],
//! whatever carries its messages.
//!
//! Nothing that a bot does can block the arbiter or grow its memory without bound.

mod build;
mod clock;
mod hosted;
mod inbox;
mod installation;
mod launched;
mod link;
mod log;
mod meter;
mod occupant;
mod outbox;
mod process;
mod registry;
mod roster;
pub(crate) mod sandbox;
pub(crate) mod service;
pub(crate) mod shim;
mod stdio;
#[cfg(test)]
mod tests;
mod venv;

pub(crate) use build::{Build, build_bots};
pub(crate) use hosted::{HostedBot, HostedBots, HostedGame};
pub(crate) use inbox::{GameInbox, PendingInput};
pub(crate) use installation::{Installation, arbiter_program};
pub(crate) use launched::{Launched, Launcher, StartError};
pub(crate) use link::{
    CloseReason, Connection, HostRequest, Link, LinkOptions, LinkSeat, Outbound, PromptStatus, Role,
};
pub(crate) use occupant::Occupant;
pub(crate) use registry::LinkRegistry;
pub(crate) use roster::{Player, Roster, Seating, lock_seating};
