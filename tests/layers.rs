//! Holds the source to the layers of docs/architecture.md.

use std::fs;
use std::path::{Path, PathBuf};

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// In each crate, a layer may use only those before it.
const ENGINE_LAYERS: [&str; 15] = [
    "risk", "mapgen", "referee", "bot", "wire", "house", "suite", "luck", "text", "replay",
    "viewer", "analysis", "input", "check", "sim",
];
const ARBITER_LAYERS: [&str; 17] = [
    "client",
    "game",
    "store",
    "spec",
    "rating",
    "format",
    "report",
    "process",
    "link",
    "model",
    "web",
    "seat",
    "arena",
    "run",
    "competition",
    "api",
    "cli",
];
const CRATES: [(&str, &[&str]); 2] =
    [("crates/risk/src", &ENGINE_LAYERS), ("src", &ARBITER_LAYERS)];

const PURE_LAYERS: [&str; 3] = ["risk", "mapgen", "referee"];
const IMPURE_MODULES: [&str; 6] = ["fs", "io", "net", "process", "thread", "env"];
const IMPURE_NAMES: [&str; 5] = ["prost", "Instant", "SystemTime", "println", "eprintln"];

/// All in `src` that may name Risk: its door, the bot library, the protocol, and its own commands.
const KNOWS_RISK: [&str; 11] = [
    "game",
    "client",
    "lib.rs",
    "wire.rs",
    "cli/analyse.rs",
    "report/analysis.rs",
    "cli/map.rs",
    "cli/bot.rs",
    "run/check.rs",
    "cli/replay/ask.rs",
    "run/ask.rs",
];
/// What `client` has of its own. The rest of it is Risk's.
const NEUTRAL_IN_CLIENT: [&str; 5] = ["Client", "Dialler", "Error", "is_loopback", "socket"];

/// The names that a path is made of.
type Names = Vec<String>;

fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn rust_files(path: &Path) -> Vec<PathBuf> {
    if path.file_stem().is_some_and(|stem| stem == "tests") {
        Vec::new()
    } else if path.is_dir() {
        fs::read_dir(path).unwrap().flat_map(|entry| rust_files(&entry.unwrap().path())).collect()
    } else if path.extension().is_some_and(|extension| extension == "rs") {
        vec![path.to_owned()]
    } else {
        Vec::new()
    }
}

/// Every path in some source and each of its beginnings, in macros and in `use` lists too. Tests
/// are left out, since they may use anything.
fn paths_in(tokens: TokenStream, prefix: &[String]) -> Vec<Names> {
    let mut paths = Vec::new();
    let mut current = Names::new();
    let mut colons = 0;
    let mut tokens = tokens.into_iter();
    while let Some(token) = tokens.next() {
        let continues_path = colons == 2;
        colons = if token.to_string() == ":" { colons + 1 } else { 0 };
        match token {
            TokenTree::Ident(name) => {
                if !continues_path {
                    current = prefix.to_vec();
                }
                current.push(name.to_string());
                paths.push(current.clone());
            }
            TokenTree::Group(group) if marks_a_test(&group.to_string()) => {
                tokens.find(ends_an_item);
            }
            TokenTree::Group(group) => {
                let prefix = if continues_path { &current[..] } else { &[] };
                paths.extend(paths_in(group.stream(), prefix));
            }
            TokenTree::Punct(_) | TokenTree::Literal(_) => {}
        }
    }
    paths
}

fn marks_a_test(attribute: &str) -> bool {
    let attribute = attribute.replace(' ', "");
    ["[test]", "[cfg(test)]", "[tokio::test"].iter().any(|start| attribute.starts_with(start))
}

fn ends_an_item(token: &TokenTree) -> bool {
    match token {
        TokenTree::Group(group) => group.delimiter() == Delimiter::Brace,
        other => other.to_string() == ";",
    }
}

/// The crate's top modules that a module `depth` below its root uses.
fn layers_used(source: &str, depth: usize) -> Vec<String> {
    let leads_to_root = |start: &[String]| {
        start == ["crate"] || start.len() == depth && start.iter().all(|name| name == "super")
    };
    let mut layers = Vec::new();
    for mut path in paths_in(source.parse().unwrap(), &[]) {
        let last = path.pop().unwrap();
        if leads_to_root(&path) {
            layers.push(last);
        }
    }
    layers
}

fn impure_paths(source: &str) -> Vec<String> {
    let is_impure = |path: &Names| match &path[..] {
        [root, module] if root == "std" => IMPURE_MODULES.contains(&module.as_str()),
        [.., name] => IMPURE_NAMES.contains(&name.as_str()),
        [] => false,
    };
    let paths = paths_in(source.parse().unwrap(), &[]);
    paths.into_iter().filter(is_impure).map(|path| path.join("::")).collect()
}

/// Each file of a layer, its source, and how far its module is below the crate's root.
fn sources(root: &str, layer: &str) -> Vec<(PathBuf, String, usize)> {
    let root = in_project(root);
    let folder = root.join(layer);
    let files = rust_files(&if folder.is_dir() { folder } else { folder.with_extension("rs") });
    assert!(!files.is_empty(), "the layer `{layer}` has no file");
    let read = |file: PathBuf| {
        let parts = file.strip_prefix(&root).unwrap().iter();
        let depth = parts.filter(|&part| part != "mod.rs").count();
        let source = fs::read_to_string(&file).unwrap();
        (file, source, depth)
    };
    files.into_iter().map(read).collect()
}

#[test]
fn paths_are_found_however_they_are_written() {
    let source = "use crate::{a, b::{c, d}};
        fn f() { format!(\"{}\", crate::e::f()); super::super::g(); super::sibling() }
        #[cfg(test)] mod tests { use crate::h; }
        // crate::i";
    assert_eq!(layers_used(source, 2), ["a", "b", "e", "g"]);
    let source = "use std::{fmt, fs, io::{self, Read}, time::{Duration, Instant}};";
    assert_eq!(impure_paths(source), ["std::fs", "std::io", "std::time::Instant"]);
}

#[test]
fn every_folder_is_a_layer() {
    for (root, layers) in CRATES {
        let entries = fs::read_dir(in_project(root)).unwrap().map(|entry| entry.unwrap().path());
        for folder in entries.filter(|path| path.is_dir()) {
            assert!(
                layers.iter().any(|layer| folder.ends_with(layer)),
                "{folder:?} is in no layer"
            );
        }
    }
}

#[test]
fn each_layer_uses_only_those_before_it() {
    for (root, layers) in CRATES {
        for (position, layer) in layers.iter().enumerate() {
            for (file, source, depth) in sources(root, layer) {
                for used in layers_used(&source, depth) {
                    let is_later = layers[position + 1..].contains(&used.as_str());
                    assert!(!is_later, "{file:?} uses `{used}`");
                }
            }
        }
    }
}

#[test]
fn the_pure_layers_have_no_io_clock_or_protobuf() {
    let engine = PURE_LAYERS.iter().flat_map(|layer| sources("crates/risk/src", layer));
    let mut referee = sources("crates/referee", "src");
    referee.retain(|(file, ..)| !file.starts_with(in_project("crates/referee/src/input")));
    for (file, source, _) in engine.chain(referee) {
        assert_eq!(impure_paths(&source), [""; 0], "in {file:?}");
    }
}

#[test]
fn only_spec_and_the_command_line_know_of_flags() {
    for layer in ARBITER_LAYERS.iter().filter(|layer| !["spec", "cli"].contains(layer)) {
        for (file, source, _) in sources("src", layer) {
            let paths = paths_in(source.parse().unwrap(), &[]);
            assert!(paths.iter().all(|path| path != &["clap"]), "{file:?} uses clap");
        }
    }
}

#[test]
fn the_competition_knows_nothing_of_how_a_request_arrives() {
    for (file, source, _) in sources("src", "competition") {
        for name in paths_in(source.parse().unwrap(), &[]).concat() {
            assert!(!["tonic", "axum", "hyper", "pb"].contains(&&*name), "{file:?} uses {name}");
        }
    }
}

fn risk_paths(source: &str) -> Vec<String> {
    let mut paths = paths_in(source.parse().unwrap(), &[]);
    paths.retain(|path| match Vec::from_iter(path.iter().map(String::as_str))[..] {
        ["arbiter_risk"] | [.., "pb" | "game", "risk"] => true,
        ["crate" | "super", .., "risk" | "sim"] | ["crate", "replay"] => true,
        [.., "client", name] => path[0] == "crate" && !NEUTRAL_IN_CLIENT.contains(&name),
        _ => false,
    });
    paths.iter().map(|path| path.join("::")).collect()
}

#[test]
fn only_the_game_layer_and_risks_own_commands_name_risk() {
    let source = "use crate::{sim, client::{Client, Prompt}, wire::pb::{self, risk}};
        fn f(_: arbiter_risk::risk::Map) { crate::replay::f(); replay::run() }";
    let found = [
        "crate::sim",
        "crate::client::Prompt",
        "crate::wire::pb::risk",
        "arbiter_risk",
        "crate::replay",
    ];
    assert_eq!(risk_paths(source), found);

    let root = in_project("src");
    for file in rust_files(&root) {
        if !KNOWS_RISK.iter().any(|known| file.starts_with(root.join(known))) {
            assert_eq!(risk_paths(&fs::read_to_string(&file).unwrap()), [""; 0], "in {file:?}");
        }
    }
}

/// The exports, aliases, signatures and fields that would let other layers have a type of Risk's.
fn risk_types_passed_on(source: &str) -> Vec<&str> {
    let paths = paths_in(source.parse().unwrap(), &[]);
    let imported = paths.iter().filter(|path| path[0] == "arbiter_risk");
    let imported = Vec::from_iter(imported.flatten().filter(|name| *name != "self"));
    let mut found = Vec::new();
    for public in source.split("pub(crate) ").skip(1).chain(source.split("pub ").skip(1)) {
        let end: &[char] = match public.split(' ').next().unwrap() {
            "struct" | "enum" | "const" | "trait" | "mod" => continue,
            "use" if !public.starts_with("use arbiter_risk") => continue,
            "use" | "type" | "fn" | "async" => &['{', ';'],
            _ => &['\n'],
        };
        let declared = public.split(end).next().unwrap();
        let words = declared.split(|c: char| !c.is_alphanumeric() && !"_:".contains(c));
        let types =
            words.filter(|word| word.contains("::") || word.starts_with(char::is_uppercase));
        let mut roots = types.filter_map(|word| word.split("::").next());
        if roots.any(|root| imported.iter().any(|name| *name == root)) {
            found.push(declared);
        }
    }
    found
}

#[test]
fn the_game_layer_passes_none_of_risks_types_on() {
    let source = "use arbiter_risk::bot::{self, Reply}; pub(crate) use arbiter_risk::sim;
        pub(crate) struct Closed(bot::Prompt); pub(crate) fn open() -> Reply {}
        struct Open(pub bot::Prompt);";
    assert_eq!(
        risk_types_passed_on(source),
        ["use arbiter_risk::sim", "fn open() -> Reply ", "bot::Prompt);"]
    );
    for (file, source, _) in sources("src", "game") {
        assert_eq!(risk_types_passed_on(&source), [""; 0], "in {file:?}");
    }
}
