//! The text files that users write, however they were saved.
//!
//! Every reader has a size limit, and every error names the file, the line and the cause.

mod error;
mod text;
mod toml_file;

pub use error::{InputError, LineError, clipped, quoted};
pub use text::read_text;
pub use toml_file::{TomlFile, read_toml};
