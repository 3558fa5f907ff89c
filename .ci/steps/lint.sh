cargo fmt --all --check
cargo fmt --check --manifest-path fuzz/Cargo.toml
cargo clippy --locked --quiet --workspace --all-targets -- -D warnings
cargo clippy --locked --quiet --no-default-features -- -D warnings

engine_dependencies=$(cargo tree --locked --package arbiter-risk --all-features --prefix none)
if grep -E '^(tokio|tonic)' <<<"$engine_dependencies"; then
    echo "The engine must build without tokio and tonic" >&2
    exit 1
fi
echo "rustfmt and clippy have nothing to say"
