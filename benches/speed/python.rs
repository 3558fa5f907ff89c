//! The Python starter against house bots, beside a bare Python client that reads such prompts.

use std::process::Command;

use anyhow::Result;

use crate::echo;
use crate::protocol::{self, pb};
use crate::runs::{Bench, copies, median, report};

const ROUNDS: usize = 3;
const PROMPTS_PER_LIST: usize = 64;
const LISTS_IN_FLIGHT: usize = 4;

pub fn run() -> Result<()> {
    let bench = Bench::new()?;
    bench.output(&["new", "python", "starter"])?;
    let bots = [copies("starter", 1), copies("house:raider", 3)].concat();
    let prompts: Vec<pb::Prompt> =
        protocol::sample(&bench, &bots)?.into_iter().map(|(prompt, _)| prompt).collect();
    let list = |prompts: &[pb::Prompt]| {
        let updates = pb::Updates { prompts: prompts.into(), ..Default::default() };
        pb::PlayResponse { kind: Some(pb::play_response::Kind::Updates(updates)) }
    };
    let lists: Vec<pb::PlayResponse> = prompts.chunks_exact(PROMPTS_PER_LIST).map(list).collect();
    let bare_client = |address: &str| {
        let mut client = Command::new(bench.path("starter/.venv/bin/python"));
        client
            .args(["-c", include_str!("bare_client.py"), address])
            .current_dir(bench.path("starter"));
        Ok(client)
    };

    let mut bare_rates = Vec::new();
    let mut rates = Vec::new();
    let mut ratios = Vec::new();
    for _ in 0..ROUNDS {
        let bare = echo::measure::<_, ()>(lists.clone(), LISTS_IN_FLIGHT, bare_client)?
            * PROMPTS_PER_LIST as f64;
        let rate = bench
            .tournament(&bots, "--games 2000")?
            .decisions_per_second_of(|name| !name.starts_with("raider"));
        bare_rates.push(bare);
        rates.push(rate);
        ratios.push(rate / bare);
    }
    let ratio = median(ratios);
    println!(
        "{:<44} {:.0}/s",
        format!("bare Python client, lists of {PROMPTS_PER_LIST}"),
        median(bare_rates)
    );
    let figure = format!("{:.0}/s, {ratio:.2} × bare", median(rates));
    report("the Python starter's own decisions", &figure, "0.5 × bare", ratio >= 0.5);
    Ok(())
}
