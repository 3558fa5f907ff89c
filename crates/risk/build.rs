//! Generates the messages of games and replays with protox, so that building needs no `protoc`.

use std::env;
use std::error::Error;

const ROOTS: [&str; 2] = ["arbiter/v1/play.proto", "arbiter/v1/replay.proto"];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=proto");
    // `arbiter` builds this crate's files into its binary, for the Rust starter.
    println!("cargo::metadata=root={}", env::var("CARGO_MANIFEST_DIR")?);

    let descriptors = protox::compile(ROOTS, ["proto"])?;

    #[cfg(feature = "replay")]
    {
        let mut json = pbjson_build::Builder::new();
        for file in &descriptors.file {
            json.register_file_descriptor(file.clone());
        }
        json.btree_map(["."]).emit_fields().preserve_proto_field_names();
        json.build(&[".risk", ".arbiter"])?;
    }

    prost_build::Config::new().btree_map(["."]).compile_fds(descriptors)?;
    Ok(())
}
