//! Bots that misbehave harm only themselves.

mod bad_messages;
mod chaos;
mod clocks;
mod fair_clocks;
#[cfg(target_os = "linux")]
mod limits;
mod processes;
mod remote;
mod secrecy;
mod socket;
