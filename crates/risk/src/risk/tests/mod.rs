// Shared with the tests of the referee and the wire layer.
pub(crate) mod disguise;
pub(crate) mod policy;
pub(crate) mod probe;
pub(crate) mod scene;
pub(crate) mod variety;

mod attacking;
mod cards;
mod ending;
mod fog;
mod golden;
mod ledger;
mod missions;
mod moving;
mod properties;
mod rejections;
mod rolls;
mod setup;
mod starred;
