//! The files that users write: text however it was saved, TOML, maps and missions.
//!
//! Every reader has a size limit, and every error names the file, the line and the cause.

mod error;
mod map;
mod missions;
mod names;
#[cfg(test)]
pub(crate) mod tests;
mod text;
mod toml_file;

pub use error::InputError;
pub use map::{MapFile, read_map};
pub use missions::MissionFile;
pub use text::read_text;
pub use toml_file::read_toml;
