//! The files that are generated from the code, each with a test that fails when it is stale.

mod commands;
mod json;
mod page;
mod schema;
mod variables;

use std::path::{Path, PathBuf};
use std::{env, fs};

fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// With `UPDATE_DOCS` set, it writes the file first.
fn assert_current(path: &str, generated: &str) {
    let file = in_project(path);
    if env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&file, generated).unwrap();
    }
    let is_current = fs::read_to_string(file).unwrap() == generated;
    assert!(is_current, "{path} is stale: run `UPDATE_DOCS=1 cargo test --lib reference`");
}
