#![no_main]

libfuzzer_sys::fuzz_target!(
    init: arbiter_fuzz::seed(concat!(env!("CARGO_MANIFEST_DIR"), "/corpus"), "replay"),
    |bytes: &[u8]| arbiter_fuzz::replay(bytes)
);
