cargo fmt --check
cargo clippy --locked --quiet --all-targets -- -D warnings
cargo clippy --locked --quiet --no-default-features -- -D warnings
echo "rustfmt and clippy have nothing to say"
