//! What an agent is told besides its questions, and the arguments of its tools.

use serde::Deserialize;
use serde_json::{Value, json};

use super::plan::{Plan, SchemaOptions, object, schema};
use super::position::news;
use crate::bot::GameEnd;
use crate::risk::BattleOdds;

const MAX_ARMIES: u32 = 1_000_000;
const LAST_EVENTS_SHOWN: usize = 20;

/// The JSON schema of a plan in any game, in which every part may be left out.
pub fn plan_schema() -> Value {
    let mut plan = schema(SchemaOptions { has_talk: true, ..SchemaOptions::default() });
    plan["required"] = json!([]);
    plan["properties"]["attacks"]["items"]["required"] = json!(["from", "to"]);
    plan["properties"]["say"]["items"]["required"] = json!(["text"]);
    plan
}

/// Says why this is no plan, if it is none.
pub fn check_plan(plan: Value) -> Result<(), String> {
    Plan::from_value(plan).map(drop)
}

/// The JSON schema of what [`odds`] takes.
pub fn battle_schema() -> Value {
    let attackers = "The armies on the attacking territory, with the one that stays behind";
    object(json!({
        "attackers": { "type": "integer", "minimum": 1, "description": attackers },
        "defenders": { "type": "integer", "minimum": 1, "description": "The armies on the target" },
    }))
}

/// The odds of a battle that is fought to the end, in words.
pub fn odds(arguments: Value) -> Result<String, String> {
    #[derive(Deserialize)]
    struct Battle {
        attackers: u32,
        defenders: u32,
    }
    let Battle { attackers, defenders } =
        serde_path_to_error::deserialize(arguments).map_err(|error| error.to_string())?;
    if !(2..=MAX_ARMIES).contains(&attackers) || !(1..=MAX_ARMIES).contains(&defenders) {
        return Err(format!("attackers is from 2 to {MAX_ARMIES}, and defenders from 1"));
    }
    let odds = BattleOdds::of(attackers - 1, defenders);
    Ok(format!(
        "A territory with {attackers} armies conquers one with {defenders} in {:.1}% of battles. \
         On average {:.1} attackers survive, besides the one that stays behind, and {:.1} defenders.",
        100.0 * odds.conquest,
        odds.attackers_left,
        odds.defenders_left,
    ))
}

/// The last events of a game, and how it came out for the seat.
pub fn describe_end(end: &GameEnd) -> String {
    let events = Vec::from_iter(end.events.iter().filter_map(|event| news(&end.view, event)));
    let latest = &events[events.len().saturating_sub(LAST_EVENTS_SHOWN)..];
    let mut lines: Vec<String> = latest.iter().map(|line| format!("- {line}")).collect();
    if let Some(fault) = &end.fault {
        lines.push(format!("You forfeited ({}): {}", fault.kind, fault.detail));
    }
    lines.push(match &end.outcome {
        Some(outcome) => {
            let place = outcome.places[end.view.seat.index()];
            let seats = outcome.places.len();
            format!("The game is over ({}). Your place: {place} of {seats}.", outcome.ending)
        }
        None => "The game is over: the arbiter abandoned it, and it does not count.".into(),
    });
    lines.join("\n")
}
