//! Prompts, replies and steps straight to and from their bytes.
//!
//! Every decision makes one of each, and going through the generated types costs a dozen
//! allocations and several passes to measure lengths. The tests hold both directions to what the
//! generated code makes of the same bytes.

mod pen;
mod read;
mod scanner;
mod write;

pub use pen::Pen;
#[cfg(test)]
pub use read::read_usual_prompt;
pub use read::{game_id_of, read_prompt};
pub use write::Encode;

const VARINT: u32 = 0;
const DELIMITED: u32 = 2;

const fn key(field: u32, wire_type: u32) -> u32 {
    field << 3 | wire_type
}
