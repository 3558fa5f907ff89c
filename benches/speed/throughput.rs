//! Decisions a second among raiders, with replays and results written, against the echo.

use anyhow::Result;
use prost::Message;

use crate::runs::{ARBITER, Bench, copies, median, report};
use crate::{echo, protocol};

/// Each round measures both the echo and the arbiter, so a change in the machine's speed hits both.
const ROUNDS: usize = 3;

/// One round's rates, per second.
struct Round {
    decisions: f64,
    games: f64,
    /// Round trips of the echo of messages, and of the echo of bytes.
    echoes: [f64; 2],
}

pub fn run() -> Result<()> {
    let bench = Bench::new()?;
    let inside = copies("house:raider", 4);
    let processes = copies(&format!("'{ARBITER}' bot raider"), 4);
    let over_grpc = copies(&format!("env -u ARBITER_SOCKET '{ARBITER}' bot raider"), 4);
    let sample = protocol::sample(&bench, &inside)?;
    let sent = sample.iter().map(|(prompt, _)| prompt.encoded_len()).sum::<usize>() / sample.len();
    let answered =
        sample.iter().map(|(_, reply)| reply.encoded_len()).sum::<usize>() / sample.len();
    println!("A mean prompt has {sent} bytes, and a reply {answered}. Medians of {ROUNDS} rounds.");
    let prompts: Vec<_> = sample.into_iter().map(|(prompt, _)| prompt).collect();

    let rows = [
        ("one game at a time, processes", &processes, "--games 24 --concurrency 1", 1, 0.7),
        ("many games at once, processes", &processes, "--games 512", 256, 0.4),
        ("many games at once, processes over gRPC", &over_grpc, "--games 512", 256, 0.4),
        ("inside the arbiter", &inside, "--games 1600", 256, 3.0),
    ];
    for (what, bots, flags, in_flight, target) in rows {
        let round = |_| {
            let messages = echo::of_messages(prompts.clone(), in_flight)?;
            let run = bench.tournament(bots, flags)?;
            let bytes = echo::of_bytes(sent, answered, in_flight)?;
            Ok(Round {
                decisions: run.decisions_per_second(),
                games: run.games_per_second(),
                echoes: [messages, bytes],
            })
        };
        let rounds = (0..ROUNDS).map(round).collect::<Result<Vec<_>>>()?;
        let median_of =
            |figure: &dyn Fn(&Round) -> f64| median(rounds.iter().map(figure).collect());
        let decisions = median_of(&|round| round.decisions);
        let games = median_of(&|round| round.games);
        println!("{what:<44} {decisions:.0}/s, {games:.0} games/s");
        for (index, echo) in ["messages", "bytes"].into_iter().enumerate() {
            let rate = median_of(&|round| round.echoes[index]);
            let ratio = median_of(&|round| round.decisions / round.echoes[index]);
            report(
                &format!("  an echo of {echo}, {in_flight} in flight"),
                &format!("{rate:.0}/s: {ratio:.2} × echo"),
                &format!("{target} × echo"),
                ratio >= target,
            );
        }
    }
    Ok(())
}
