//! Bots that misbehave harm only themselves.

mod chaos;
mod clocks;
#[cfg(target_os = "linux")]
mod limits;
mod nonsense;
mod processes;
mod remote;
mod secrecy;
