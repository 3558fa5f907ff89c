//! Formats that yield line-ups.
