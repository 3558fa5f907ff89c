//! Prompts, replies and steps straight to and from their bytes.
//!
//! Every decision makes one of each, and going through the generated types costs a dozen
//! allocations and several passes to measure lengths. The tests hold both directions to what the
//! generated code makes of the same bytes.
//!
//! With this reader, a `raider` reads a prompt, decides and replies 3.4 to 5.1 times as fast as
//! with prost's, by the rule set (`cargo bench -p arbiter-risk --bench prompt_reader`).

mod decode;
mod encode;
mod replies;
mod scanner;
mod writer;

#[cfg(test)]
pub use decode::read_usual_prompt;
pub use decode::{game_id_of, read_prompt};
pub use encode::{EVENT_CODEC, Encode};
pub use replies::read_usual_replies;
pub use writer::ProtoWriter;

const VARINT: u32 = 0;
const DELIMITED: u32 = 2;

const fn key(field: u32, wire_type: u32) -> u32 {
    field << 3 | wire_type
}
