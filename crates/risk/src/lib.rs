//! The Risk engine of arbiter: the rules, the referee, replays, maps and the house bots.
//!
//! # Stability
//!
//! Whatever these pages show keeps working in every later version. Items that are marked
//! `#[doc(hidden)]` in the source are outside that promise. They are public only for the `arbiter`
//! crate, which depends on this crate's exact version, and any release may change or remove them.

pub mod bot;
#[cfg(feature = "replay")]
pub mod replay;
pub mod risk;

// For the `arbiter` crate alone: see "Stability" above.
#[doc(hidden)]
pub mod house;
#[doc(hidden)]
pub mod input;
#[doc(hidden)]
pub mod mapgen;
#[doc(hidden)]
pub mod referee;
#[doc(hidden)]
pub mod wire;
