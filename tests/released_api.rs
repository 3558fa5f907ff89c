//! A program that uses all of the first release's Rust API still compiles.
//!
//! Compiling is the test, so nothing here is run. `tests/data/frozen/README.md` says how the
//! modules were made.

// The frozen modules cannot be changed to please a new lint.
#![allow(warnings, clippy::all)]

/// Stands for a value of any type.
fn any<T>() -> T {
    unreachable!("this program is only compiled")
}

/// Compiles only if the type has these traits.
macro_rules! implements {
    ($type:ty: $($traits:tt)+) => {{
        fn check<T: $($traits)+>() {}
        check::<$type>();
    }};
}

#[rustfmt::skip]
#[path = "data/frozen/rust-api/client.rs"]
mod client;
#[cfg(feature = "replay")]
#[rustfmt::skip]
#[path = "data/frozen/rust-api/replay.rs"]
mod replay;
#[rustfmt::skip]
#[path = "data/frozen/rust-api/risk.rs"]
mod risk;

/// Users pass this future to `tokio::spawn`. rustdoc does not record that it is `Send`.
fn play_is_send<B: arbiter::client::Bot + Send>(client: &arbiter::client::Client) -> impl Send {
    client.play(|_| any::<B>())
}
