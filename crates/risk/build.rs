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
        let out = std::path::PathBuf::from(env::var("OUT_DIR")?);
        std::fs::write(out.join("fields.rs"), list_fields(&descriptors))?;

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

/// The table of messages in `replay/size.rs`.
#[cfg(feature = "replay")]
fn list_fields(descriptors: &protox::prost_reflect::prost_types::FileDescriptorSet) -> String {
    use protox::prost_reflect::{DescriptorPool, Kind};

    let pool = DescriptorPool::from_file_descriptor_set(descriptors.clone()).expect("it compiled");
    let mut messages = Vec::from_iter(pool.all_messages());
    messages.sort_by_key(|message| message.name() != "Replay");
    let mut table = String::new();
    for message in &messages {
        table += "&[";
        for field in message.fields() {
            let kind = match field.kind() {
                Kind::Message(inner) => {
                    let index = messages.iter().position(|known| *known == inner);
                    format!("Message({})", index.expect("the pool has all"))
                }
                Kind::String | Kind::Bytes => "Text".into(),
                _ => "Number".into(),
            };
            let tag = field.number();
            let name = format!("{}.{}", message.name(), field.name());
            let is_list = field.is_list() || field.is_map();
            table += &format!(
                "Field {{ tag: {tag}, name: {name:?}, is_list: {is_list}, kind: Kind::{kind} }},"
            );
        }
        table += "],";
    }
    format!("&[{table}]")
}
