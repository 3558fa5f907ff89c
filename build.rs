//! Compiles the protocol with protox, so that building needs no `protoc`.

use std::path::{Path, PathBuf};
use std::{env, error::Error, fs, io};

use prost::Message;

const ROOTS: [&str; 4] = [
    "arbiter/v1/play.proto",
    "arbiter/v1/replay.proto",
    "arbiter/v1/admin.proto",
    "arbiter/v1/entrant.proto",
];

/// What `arbiter new` copies from.
const STARTER_SOURCES: &[&str] = &[
    "bots/starters",
    "bots/python/arbiter_bot",
    "bots/typescript/buf.gen.yaml",
    "bots/typescript/package.json",
    "bots/typescript/src",
    "bots/typescript/tsconfig.json",
    "Cargo.lock",
    "build.rs",
    "data/classic.toml",
    "proto",
    "src/client",
    "src/referee",
    "src/risk",
    "src/wire",
];
/// Folders of tests, and of what builds leave behind. Hidden folders are left out too.
const LEFT_OUT: &[&str] =
    &["__pycache__", "build", "dist", "node_modules", "results", "target", "tests"];

fn main() -> Result<(), Box<dyn Error>> {
    // The folders after `proto` are built into the binary.
    for folder in ["proto", "migrations", "src/web/page"] {
        // A Rust starter has only `proto`, and a missing folder would count as ever changed.
        if Path::new(folder).exists() {
            println!("cargo::rerun-if-changed={folder}");
        }
    }
    let has_feature = |name: &str| env::var_os(format!("CARGO_FEATURE_{name}")).is_some();

    let descriptors = protox::compile(ROOTS, ["proto"])?;
    let encoded = descriptors.encode_to_vec();
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("descriptors.bin"), &encoded)?;

    tonic_prost_build::configure()
        .build_server(has_feature("SERVER"))
        .build_transport(false)
        .btree_map(".")
        .emit_rerun_if_changed(false)
        .compile_fds(descriptors)?;

    if has_feature("REPLAY") {
        pbjson_build::Builder::new()
            .register_descriptors(&encoded)?
            .btree_map(["."])
            .emit_fields()
            .preserve_proto_field_names()
            .build(&[".risk", ".arbiter"])?;
    }

    if has_feature("SERVER") {
        let mut entries = String::new();
        for source in STARTER_SOURCES {
            println!("cargo::rerun-if-changed={source}");
            list_files(Path::new(source), &mut entries)?;
        }
        fs::write(out.join("starter_files.rs"), format!("&[{entries}]"))?;
    }
    Ok(())
}

/// Appends the Rust for the name and contents of `path`, or of each file under it.
fn list_files(path: &Path, entries: &mut String) -> io::Result<()> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    if path.is_file() {
        let whole = std::path::absolute(path)?;
        entries.push_str(&format!("({path:?}, include_bytes!({whole:?})),\n"));
    } else if !name.starts_with('.') && !LEFT_OUT.contains(&&*name) {
        let mut children = fs::read_dir(path)?.collect::<io::Result<Vec<_>>>()?;
        children.sort_by_key(fs::DirEntry::file_name);
        children.iter().try_for_each(|child| list_files(&child.path(), entries))?;
    }
    Ok(())
}
