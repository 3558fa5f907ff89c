# The tests that need bubblewrap, which `cargo test` leaves out.
apt_install bubblewrap
cargo test --locked --test cli sandbox:: -- --ignored
