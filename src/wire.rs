//! The engine's `wire`, with the parts of the protocol that only the `arbiter` command speaks.

pub(crate) use arbiter_risk::wire::*;

/// The generated code. `pb::risk` and `pb` are the packages `risk.v1` and `arbiter.v1`.
#[allow(clippy::all, missing_docs, dead_code)]
pub(crate) mod pb {
    pub(crate) use arbiter_risk::wire::pb::*;

    include!(concat!(env!("OUT_DIR"), "/arbiter.v1.rs"));
    include!(concat!(env!("OUT_DIR"), "/arbiter.v1.serde.rs"));
}
