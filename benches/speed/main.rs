//! How fast the built `arbiter` is, beside a bare tonic echo measured in the same run.
//!
//! `cargo bench --bench speed` runs every part; `-- throughput`, `-- growth` or `-- search` one.

mod echo;
mod growth;
mod protocol;
mod runs;
mod search;
mod throughput;

use anyhow::Result;

/// The echo gets the allocator that the arbiter has.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> Result<()> {
    let words: Vec<String> =
        std::env::args().skip(1).filter(|word| !word.starts_with("--")).collect();
    if let [role, address, answer] = &words[..]
        && role == echo::CLIENT
    {
        return echo::client(address, answer);
    }
    type Part = fn() -> Result<()>;
    let parts: [(&str, Part); 3] =
        [("throughput", throughput::run), ("growth", growth::run), ("search", search::run)];
    for (name, run) in parts {
        if words.is_empty() || words.iter().any(|word| word == name) {
            println!("\n== {name}");
            run()?;
        }
    }
    Ok(())
}
