//! Bots as the arena sees them: something that can be given a seat, asked, and timed.
//!
//! A house bot is called directly. Every other bot is behind a [`Link`], whatever carries its
//! messages. Nothing that a bot does can block the arbiter or grow its memory without bound.

mod clock;
mod command;
mod launched;
mod link;
mod log;
mod meter;
mod outbox;
mod post;
mod process;
mod roster;
pub(crate) mod shim;
mod stdio;
mod switchboard;
#[cfg(test)]
mod tests;

pub(crate) use command::Command;
pub(crate) use launched::{Launched, Launcher, StartError};
pub(crate) use link::{
    Connection, Goodbye, HostRequest, Link, LinkOptions, LinkSeat, Outflow, Wait,
};
pub(crate) use log::file_name as log_file_name;
pub(crate) use post::{News, Post};
pub(crate) use roster::{Chair, Player, Roster, Seating, seating_turn};
pub(crate) use switchboard::Switchboard;

/// Locks one of this layer's mutexes. None is held across a call that could panic and leave its
/// data half changed, so poison means nothing.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
