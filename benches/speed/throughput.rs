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

    let rows = [
        ("one game at a time, processes", &processes, "--games 12 --concurrency 1", 1, 0.7),
        ("many games at once, processes", &processes, "--games 256", 256, 0.4),
        ("inside the arbiter", &inside, "--games 1200", 256, 3.0),
    ];
    for (what, bots, flags, in_flight, target) in rows {
        let (mut echoes, mut paces, mut ratios, mut games) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for _ in 0..ROUNDS {
            let echo = echo::round_trips(sent, answered, in_flight)?;
            let run = bench.tournament(bots, flags)?;
            echoes.push(echo);
            paces.push(run.pace());
            ratios.push(run.pace() / echo);
            games.push(run.games_a_second());
        }
        let ratio = median(ratios);
        println!("{:<44} {:.0}/s", format!("echo, {in_flight} in flight"), median(echoes));
        let figure =
            format!("{:.0}/s, {:.0} games/s, {ratio:.2} × echo", median(paces), median(games));
        report(what, &figure, &format!("{target} × echo"), ratio >= target);
    }
    Ok(())
}
