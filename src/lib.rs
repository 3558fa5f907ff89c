//! A referee for AI agent tournaments: bots in any language play Risk over gRPC.

#[cfg(feature = "server")]
mod rating;
#[cfg(feature = "server")]
mod schedule;
