//! Compiles the protocol with protox, so that building needs no `protoc`.

use std::{env, error::Error, fs, path::PathBuf};

use prost::Message;

const ROOTS: [&str; 2] = ["arbiter/v1/play.proto", "arbiter/v1/replay.proto"];

fn main() -> Result<(), Box<dyn Error>> {
    // The folders after `proto` are built into the binary.
    for folder in ["proto", "migrations", "src/viewer/page"] {
        println!("cargo::rerun-if-changed={folder}");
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
    Ok(())
}
