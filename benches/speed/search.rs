//! How strong `house:search` is against three strategists, and how long it thinks.

use anyhow::Result;

use crate::runs::{Bench, copies, report};

const GAMES: f64 = 600.0;

pub fn run() -> Result<()> {
    let bench = Bench::new()?;
    let bots = [copies("house:search", 1), copies("house:strategist", 3)].concat();
    for rules in ["domination", "mission"] {
        for (map, flag) in [("the classic map", ""), ("a new map each game", "--map random:42")] {
            // With no seed, so that no game is one that it was tuned on.
            let run =
                bench.tournament(&bots, &format!("--games {GAMES} --rules {rules} {flag}"))?;
            let [wins, seconds] =
                ["wins", "seconds_a_decision"].map(|key| run.sum(key, |name| name == "search"));
            let share = wins / GAMES;
            let margin = 1.96 * (share * (1.0 - share) / GAMES).sqrt();
            let figure = format!(
                "{:.0}% ± {:.0}, {:.2} ms a decision",
                100.0 * share,
                100.0 * margin,
                1000.0 * seconds
            );
            report(&format!("{rules}, {map}"), &figure, "45%", share >= 0.45);
        }
    }
    Ok(())
}
