//! Decisions a second among raiders, with replays and results written, against the echo.

use anyhow::Result;
use prost::Message;

use crate::runs::{ARBITER, Bench, copies, median, report};
use crate::{echo, protocol};

/// Each round measures the echo and the arbiter next to each other, so that drift cancels.
const ROUNDS: usize = 3;

pub fn run() -> Result<()> {
    let bench = Bench::new()?;
    let (inside, processes) =
        (copies("house:raider", 4), copies(&format!("'{ARBITER}' bot raider"), 4));
    let sample = protocol::sample(&bench, &inside)?;
    let sent = sample.iter().map(|(prompt, _)| prompt.encoded_len()).sum::<usize>() / sample.len();
    let answered =
        sample.iter().map(|(_, reply)| reply.encoded_len()).sum::<usize>() / sample.len();
    println!("A mean prompt has {sent} bytes, and a reply {answered}. Medians of {ROUNDS} rounds.");
    let prompts: Vec<_> = sample.into_iter().map(|(prompt, _)| prompt).collect();

    let rows = [
        ("one game at a time, processes", &processes, "--games 24 --concurrency 1", 1, 0.7),
        ("many games at once, processes", &processes, "--games 512", 256, 0.4),
        ("inside the arbiter", &inside, "--games 1600", 256, 3.0),
    ];
    for (what, bots, flags, in_flight, target) in rows {
        let round = |_| {
            let messages = echo::of_messages(prompts.clone(), in_flight)?;
            let run = bench.tournament(bots, flags)?;
            let bytes = echo::of_bytes(sent, answered, in_flight)?;
            Ok([run.pace(), run.games_a_second(), messages, bytes])
        };
        let rounds = (0..ROUNDS).map(round).collect::<Result<Vec<_>>>()?;
        let middle = |of: &dyn Fn(&[f64; 4]) -> f64| median(rounds.iter().map(of).collect());
        println!("{what:<44} {:.0}/s, {:.0} games/s", middle(&|r| r[0]), middle(&|r| r[1]));
        for (echo, column) in [("messages", 2), ("bytes", 3)] {
            let (pace, ratio) = (middle(&|r| r[column]), middle(&|r| r[0] / r[column]));
            report(
                &format!("  an echo of {echo}, {in_flight} in flight"),
                &format!("{pace:.0}/s: {ratio:.2} × echo"),
                &format!("{target} × echo"),
                ratio >= target,
            );
        }
    }
    Ok(())
}
