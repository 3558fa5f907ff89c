//! The library of arbiter without its command: [`risk`] has the rules, [`client`] connects a bot to
//! an arbiter, and [`sim`] plays games without one.

// It has parts that only the command calls.
#[allow(dead_code, unused_imports)]
pub mod client;

#[doc(inline)]
pub use arbiter_risk::{risk, sim};
