# The tests that need bubblewrap, which `cargo test` leaves out.
apt_install bubblewrap
need_arbiter
cargo test --locked --test cli sandbox:: -- --ignored
