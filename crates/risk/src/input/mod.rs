//! The maps and missions that users write.
//!
//! Every reader has a size limit, and every error names the file, the line and the cause.

mod map;
mod missions;
mod names;
#[cfg(test)]
pub(crate) mod tests;

pub use arbiter_referee::input::InputError;

pub use map::{MapFile, read_map};
pub use missions::MissionFile;
