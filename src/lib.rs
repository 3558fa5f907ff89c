//! A referee for AI agent tournaments: bots in any language play Risk over gRPC.
//!
//! This library is for bots and for programs that read games: [`risk`] has the rules, [`client`]
//! connects a bot to an arbiter, and `replay` reads and verifies replay files. A bot can turn off
//! the default feature `server`, which is the `arbiter` command.

// The layers that a bot needs have parts that only the command calls.
#![cfg_attr(not(feature = "server"), allow(dead_code, unused_imports))]

#[cfg(feature = "server")]
mod agents;
#[cfg(feature = "server")]
mod bots;
#[cfg(feature = "server")]
mod cli;
pub mod client;
#[cfg(feature = "server")]
mod config;
#[cfg(feature = "server")]
mod cores;
#[cfg(feature = "server")]
mod daemon;
#[cfg(feature = "server")]
mod files;
#[cfg(feature = "server")]
mod run;
#[cfg(feature = "server")]
mod stats;
#[cfg(feature = "server")]
mod store;
#[cfg(feature = "server")]
mod terminal;
#[cfg(feature = "server")]
mod tls;
#[cfg(feature = "server")]
mod token;
#[cfg(feature = "server")]
mod usage;
#[cfg(feature = "server")]
mod web;
#[cfg(feature = "server")]
mod wire;

#[cfg(feature = "replay")]
#[doc(inline)]
pub use arbiter_risk::replay;
#[cfg(feature = "server")]
use arbiter_risk::{house, input, luck, mapgen, referee};
#[doc(inline)]
pub use arbiter_risk::{risk, sim};

/// The `arbiter` command, for its binary alone.
#[cfg(feature = "server")]
#[doc(hidden)]
pub use cli::main as __main;
