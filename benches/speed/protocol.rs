//! Real prompts and replies, to size the echo's messages.

use anyhow::Result;
use serde_json::{Value, from_value};

use crate::runs::Bench;

pub use arbiter_risk::wire::pb;

/// An attack, as most are.
pub fn usual_reply() -> pb::Reply {
    use pb::risk::{Attack, Order, order::Kind};
    let source = Some(20);
    let target = Some(21);
    let floor = Some(2);
    let move_in = Some(9);
    let kind = Some(Kind::Attack(Attack { source, target, dice: None, floor, move_in }));
    pb::Reply { game_id: 1000, decision_id: 200, order: Some(Order { kind }), ..Default::default() }
}

/// Every prompt of the first seat in some games among these bots, each with its reply.
pub fn sample(bench: &Bench, bots: &[String]) -> Result<Vec<(pb::Prompt, pb::Reply)>> {
    let run = bench.tournament(bots, "--games 20")?;
    let mut pairs = Vec::new();
    for replay in run.replays()? {
        let rows = bench.output(&[
            "replay",
            "export",
            &replay.to_string_lossy(),
            "--seat",
            "0",
            "--to",
            "-",
        ])?;
        for (decision_id, row) in (0..).zip(rows.lines()) {
            let mut row: Value = serde_json::from_str(row)?;
            let prompt = pb::Prompt {
                game_id: 1000,
                decision_id,
                time_left_ms: Some(20_000),
                view: from_value(row["view"].take())?,
                legal: from_value(row["legal"].take())?,
                events: from_value(row["events"].take())?,
                ..Default::default()
            };
            let order = from_value(row["order"].take())?;
            pairs.push((
                prompt,
                pb::Reply { game_id: 1000, decision_id, order, ..Default::default() },
            ));
        }
    }
    Ok(pairs)
}
