# The released Rust API with fewer features. `cargo test` compiles it with the default ones.
cargo check --locked --quiet --test released_api --no-default-features
cargo check --locked --quiet --test released_api --no-default-features --features replay
echo "The released Rust API compiles with no features, and with only replay"
