//! What a file in a bot's folder is, as far as its path tells.

use std::path::Path;

use crate::store::Store;

/// What an interpreter is given to run.
const SCRIPT_EXTENSIONS: &str = "py js mjs cjs ts mts jar java go sh rb pl lua php jl dll wasm";
const OTHER_SOURCE_EXTENSIONS: &str = "c cc cpp cs h hpp hs kt pm pyx r rs scala swift zig";
const SOURCE_NAMES: &str = "bot.toml makefile requirements.txt";
const WEIGHTS_EXTENSIONS: &str = "ckpt gguf h5 keras onnx pt pth safetensors tflite";
const WEIGHTS_WORDS: &str = "checkpoint checkpoints ckpt model models policy weight weights";
/// What a bot adds lines to, whatever it is called.
const TABLE_EXTENSIONS: &str = "csv jsonl tsv";
const SCRAP_EXTENSIONS: &str = "log pid pyc replay swo swp tmp";
const SCRAP_NAMES: &str = ".ds_store .ignore nohup.out thumbs.db";
const SCRAP_PREFIXES: [&str; 6] = [".#", "._", ".arbiter", ".git", ".tmp", Store::FILE];
const SCRAP_FOLDERS: &str = "log logs replays results temp tmp";
const TOOL_FOLDERS: &str = ".arbiter-unpacked .git .hg .idea .ipynb_checkpoints .svn .tox .venv \
    .vscode __MACOSX __pycache__ node_modules";
/// A folder with one of these is an environment, a cache or results, whatever it is called.
pub(super) const MARKS_OF_OUTPUT: [&str; 3] = ["pyvenv.cfg", "CACHEDIR.TAG", Store::FILE];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum FileKind {
    Source,
    Weights,
    /// Part of the program, unless the bot wrote it.
    Data,
    /// A log, or what a tool left.
    Scrap,
}

fn is_in(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

pub(super) fn is_script(word: &str) -> bool {
    let extension = Path::new(word).extension().unwrap_or_default();
    is_in(SCRIPT_EXTENSIONS, &extension.to_string_lossy())
}

/// Whether its path says that the bot may rewrite it at any time.
pub(super) fn is_cache(path: &str) -> bool {
    path.split(|c: char| !c.is_alphabetic()).any(|word| word.eq_ignore_ascii_case("cache"))
}

impl FileKind {
    /// `path` is from the bot's folder. The folders in an absolute one say nothing of the bot.
    pub(super) fn of(path: &str) -> Self {
        let path = path.to_lowercase();
        let (folders, name) = path.rsplit_once('/').unwrap_or(("", &path));
        let folders = if path.starts_with('/') { "" } else { folders };
        let (_, extension) = name.rsplit_once('.').unwrap_or_default();
        let mut words = Vec::from_iter(folders.split(|c: char| !c.is_alphabetic()));
        words.extend(name.split(|c: char| !c.is_alphabetic()));

        if is_in(SCRAP_EXTENSIONS, extension)
            || is_in(SCRAP_NAMES, name)
            || name.ends_with('~')
            || SCRAP_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
        {
            Self::Scrap
        } else if is_script(name)
            || is_in(OTHER_SOURCE_EXTENSIONS, extension)
            || is_in(SOURCE_NAMES, name)
        {
            Self::Source
        } else if is_in(WEIGHTS_EXTENSIONS, extension) {
            Self::Weights
        } else if is_cache(&path) {
            Self::Data
        } else if !is_in(TABLE_EXTENSIONS, extension)
            && words.iter().any(|word| is_in(WEIGHTS_WORDS, word))
        {
            Self::Weights
        } else if folders.split('/').any(|folder| is_in(SCRAP_FOLDERS, folder)) {
            Self::Scrap
        } else {
            Self::Data
        }
    }
}

/// Whether a folder is a tool's, or holds results.
pub(super) fn holds_no_code(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let has_shared_results = folder.join("database.txt").exists() && folder.join("logs").exists();
    is_in(TOOL_FOLDERS, &name)
        || has_shared_results
        || MARKS_OF_OUTPUT.iter().any(|mark| folder.join(mark).exists())
}
