//! The files that users write: text however it was saved, TOML, maps and missions.
//!
//! Every reader has a size limit, and every refusal names the file, the line and the cause.

mod error;
mod map;
mod missions;
mod names;
#[cfg(test)]
mod tests;
mod text;
mod toml_file;

pub(crate) use error::InputError;
pub(crate) use map::{MapFile, read_map};
pub(crate) use missions::MissionFile;
pub(crate) use text::read_text;
pub(crate) use toml_file::read_toml;
