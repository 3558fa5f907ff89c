//! The parts of arbiter that a bot needs, copied by `arbiter new`: [`risk`] has the rules, and
//! [`client`] connects a bot to an arbiter.

// They have parts that only the `arbiter` command calls.
#![allow(dead_code, unexpected_cfgs, unused_imports)]

pub mod client;
mod referee;
pub mod risk;
mod wire;
