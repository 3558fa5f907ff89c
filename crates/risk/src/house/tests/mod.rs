mod difficulty;
mod diplomacy;
pub(crate) mod harness;
mod kinds;
mod looking_ahead;
mod maps;
mod strength;
