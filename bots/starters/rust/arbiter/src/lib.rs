//! The library of arbiter without its command: [`risk`] has the rules, [`client`] connects a bot to
//! an arbiter, and [`sim`] plays games without one.

pub mod client;

#[doc(inline)]
pub use arbiter_risk::{risk, sim};
