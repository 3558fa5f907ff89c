//! The files that a bare command loads. Its folder may hold anything else, other bots too, so they
//! are found from the names in its scripts, whatever their language.

use std::collections::{BTreeSet, HashSet};
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use super::Program;
use super::file_kind::{FileKind, holds_no_code};

const MAX_SCRIPT_BYTES: u64 = 1 << 20;
const MAX_DEPTH: usize = 8;
/// A line with one of these words may name a module without its extension.
const IMPORTING: [&str; 9] = [
    "from",
    "import",
    "import_module",
    "include",
    "load",
    "require",
    "require_relative",
    "use",
    "using",
];
/// What a package runs without being asked for it by name.
const ENTRY_POINTS: [&str; 4] = ["__init__", "__main__", "index", "init"];

/// The names in a script.
#[derive(Default)]
pub(super) struct Mentions {
    text: String,
    words: HashSet<String>,
    imported: HashSet<String>,
    /// What stands between quotes or slashes, as a folder's name does.
    path_parts: HashSet<String>,
}

impl Mentions {
    pub(super) fn new(text: String) -> Self {
        let mut mentions = Self::default();
        for line in text.lines() {
            let words = line.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '-');
            let words = Vec::from_iter(words.filter(|word| !word.is_empty()).map(String::from));
            if words.iter().any(|word| IMPORTING.contains(&word.as_str())) {
                mentions.imported.extend(words.clone());
            }
            mentions.words.extend(words);
            mentions.path_parts.extend(line.split(['"', '\'', '`', '/']).skip(1).map(String::from));
        }
        Self { text, ..mentions }
    }

    /// `None` for a file that is no script.
    fn read(path: &Path) -> Option<Self> {
        let mut text = Vec::new();
        File::open(path).ok()?.take(MAX_SCRIPT_BYTES).read_to_end(&mut text).ok()?;
        let is_source = FileKind::of(path.to_str()?) == FileKind::Source;
        (is_source || text.starts_with(b"#!"))
            .then(|| Self::new(String::from_utf8_lossy(&text).into_owned()))
    }

    pub(super) fn has_file(&self, name: &str) -> bool {
        let stem = name.split('.').next().unwrap_or_default();
        let is_imported = FileKind::of(name) == FileKind::Source && self.imported.contains(stem);
        let is_spelt_out =
            name.contains('.') && self.words.contains(stem) && self.text.contains(name);
        is_imported || is_spelt_out || self.path_parts.contains(name)
    }

    pub(super) fn has_folder(&self, name: &str) -> bool {
        self.imported.contains(name) || self.path_parts.contains(name)
    }

    /// Adds the files of `folder` that are mentioned. At a `depth` above 0, the folder was.
    fn find_in(&self, folder: &Path, depth: usize, found: &mut Vec<PathBuf>) {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let Ok(name) = entry.file_name().into_string() else { continue };
            let path = entry.path();
            if self.has_folder(&name) && path.is_dir() {
                if depth < MAX_DEPTH && !holds_no_code(&path) {
                    self.find_in(&path, depth + 1, found);
                }
                continue;
            }
            let is_loaded = self.has_file(&name) || (depth > 0 && self.goes_with_folder(&path));
            if is_loaded && path.is_file() {
                found.push(path);
            }
        }
    }

    /// A package's modules may be named on lines of their own, and checkpoints by a pattern.
    fn goes_with_folder(&self, file: &Path) -> bool {
        let stem = file.file_stem().unwrap_or_default().to_string_lossy();
        let above = file.ancestors().nth(2).unwrap_or(file);
        match FileKind::of(&file.strip_prefix(above).unwrap_or(file).to_string_lossy()) {
            FileKind::Source => ENTRY_POINTS.contains(&&*stem) || self.words.contains(&*stem),
            FileKind::Weights | FileKind::Data => true,
            FileKind::Scrap => false,
        }
    }
}

/// What its scripts mention, and what those scripts mention in turn.
pub(super) fn loaded_files(program: &Program) -> BTreeSet<PathBuf> {
    let mut waiting = program.named_files();
    // Modules are looked for beside the main script, and in the working folder.
    let mut roots = BTreeSet::from([program.folder.clone()]);
    roots.extend(waiting.iter().filter_map(|file| real_folder(file)));
    for pair in program.words.windows(2).filter(|pair| pair[0] == "-m") {
        Mentions::new(format!("import {}", pair[1])).find_in(&program.folder, 0, &mut waiting);
    }

    let mut files = BTreeSet::new();
    while let Some(file) = waiting.pop() {
        if !files.insert(file.clone()) {
            continue;
        }
        let Some(mentions) = Mentions::read(&file) else { continue };
        let Some(beside) = real_folder(&file) else { continue };
        let mut folders = roots.clone();
        if mentions.text.contains("..") {
            folders.extend(beside.parent().map(Path::to_owned));
        }
        folders.insert(beside);
        for folder in &folders {
            mentions.find_in(folder, 0, &mut waiting);
        }
    }
    files
}

/// The paths in a script that begin with `../`.
pub(super) fn quoted_paths_above(script: &Path) -> Vec<String> {
    let mut bytes = Vec::new();
    let _ = File::open(script).and_then(|file| file.take(MAX_SCRIPT_BYTES).read_to_end(&mut bytes));
    let text = String::from_utf8_lossy(&bytes);
    let quoted = text.split(['"', '\'', '`']).filter(|part| part.starts_with("../"));
    quoted.map(String::from).collect()
}

fn real_folder(file: &Path) -> Option<PathBuf> {
    Some(file.canonicalize().ok()?.parent()?.to_owned())
}
