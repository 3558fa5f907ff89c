pub(crate) mod collections;
mod conquest;
mod domination;
mod limits;
mod missions;
mod native;
mod text;

use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::{InputError, MapFile, read_map};

/// One map, in each format.
const CONQUEST: &str = include_str!("../../../../../tests/data/maps/isles-conquest.map");
const DOMINATION: &str = include_str!("../../../../../tests/data/maps/isles-domination.map");
const TOML: &str = include_str!("../../../../../tests/data/maps/isles.toml");

fn in_crate(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn save(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.0.path().join(name);
        std::fs::write(&path, content).unwrap();
        path
    }

    /// The message, with the file's name for its whole path.
    fn shown(&self, error: InputError) -> String {
        error.to_string()[self.0.path().to_str().unwrap().len() + 1..].into()
    }
}

/// Saves `content` as `Isles.map` and reads it.
fn read(content: impl AsRef<[u8]>) -> Result<MapFile, String> {
    let folder = Folder::new();
    read_map(&folder.save("Isles.map", content)).map_err(|error| folder.shown(error))
}

#[track_caller]
fn edited(text: &str, from: &str, to: &str) -> String {
    assert!(text.contains(from), "{from:?} is not in the fixture");
    text.replace(from, to)
}

/// Each edit leaves the map as it was, with no warning.
#[track_caller]
fn assert_harmless(text: &str, edits: &[(&str, &str)]) {
    let clean = read(text).unwrap().map;
    for (from, to) in edits {
        let file = read(edited(text, from, to)).unwrap_or_else(|error| panic!("{to:?}: {error}"));
        assert_eq!((&file.map, &file.warnings[..]), (&clean, &[][..]), "{to:?}");
    }
}

/// Each edit gets the map refused with a message that starts so, after the file's name.
#[track_caller]
fn assert_refused(text: &str, edits: &[(&str, &str, &str)]) {
    for (from, to, start) in edits {
        let message = read(edited(text, from, to)).expect_err(to);
        assert!(message.starts_with(&format!("Isles.map:{start}")), "{to:?}: {message}");
    }
}
