#![no_main]

libfuzzer_sys::fuzz_target!(
    init: arbiter::fuzzing::seed(concat!(env!("CARGO_MANIFEST_DIR"), "/corpus"), "prompt"),
    |bytes: &[u8]| arbiter::fuzzing::prompt(bytes)
);
