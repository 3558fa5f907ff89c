cargo test --locked --no-fail-fast
