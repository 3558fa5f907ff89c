//! The library of arbiter without its command: [`risk`] has the rules, and [`client`] connects a
//! bot to an arbiter.

pub mod client;

#[doc(inline)]
pub use arbiter_risk::risk;
