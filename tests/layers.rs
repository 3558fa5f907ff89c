//! Holds the source to the layers of docs/architecture.md.

use std::fs;
use std::path::{Path, PathBuf};

/// Each may use only those before it.
const LAYERS: [&str; 16] = [
    "risk", "mapgen", "referee", "wire", "client", "house", "replay", "input", "store", "config",
    "stats", "bots", "web", "run", "daemon", "cli",
];

fn src() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

/// The text of each Rust file under `path`, without its tests, which may use anything.
fn sources(path: &Path) -> Vec<(PathBuf, String)> {
    if path.file_stem().is_some_and(|stem| stem == "tests") {
        Vec::new()
    } else if path.is_dir() {
        fs::read_dir(path).unwrap().flat_map(|entry| sources(&entry.unwrap().path())).collect()
    } else if path.extension().is_some_and(|extension| extension == "rs") {
        let text = fs::read_to_string(path).unwrap();
        vec![(path.to_owned(), text.split("#[cfg(test)]\nmod tests {").next().unwrap().to_owned())]
    } else {
        Vec::new()
    }
}

/// The first name of each path after `crate::`, also in `crate::{a, b::c}`.
fn layers_used(text: &str) -> Vec<&str> {
    let first_name = |path| {
        str::trim_start(path).split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap()
    };
    let paths = text.split("crate::").skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(list) => list.split(';').next().unwrap().split(',').collect(),
        None => vec![rest],
    });
    paths.map(first_name).collect()
}

#[test]
fn every_folder_is_a_layer() {
    let entries = fs::read_dir(src()).unwrap().map(|entry| entry.unwrap().path());
    for folder in entries.filter(|path| path.is_dir()) {
        assert!(LAYERS.iter().any(|layer| folder.ends_with(layer)), "{folder:?} is in no layer");
    }
}

#[test]
fn each_layer_uses_only_those_above_it() {
    assert_eq!(layers_used("use crate::{a, b::c};\nfn f() { crate::d::e() }"), ["a", "b", "d"]);
    for (at, layer) in LAYERS.iter().enumerate() {
        for (path, text) in sources(&src().join(layer)) {
            for used in layers_used(&text) {
                assert!(!LAYERS[at + 1..].contains(&used), "{path:?} uses `{used}`");
            }
        }
    }
}

#[test]
fn the_pure_layers_have_no_io_clock_or_protobuf() {
    for (path, text) in LAYERS[..3].iter().flat_map(|layer| sources(&src().join(layer))) {
        for name in ["std::fs", "std::io", "std::net", "tokio", "prost", "Instant", "SystemTime"] {
            assert!(!text.contains(name), "{path:?} uses `{name}`");
        }
    }
}
