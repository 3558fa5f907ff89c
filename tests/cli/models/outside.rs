//! Models and agents in a game that is not Risk.

use axum::Json;
use axum::response::IntoResponse;

use super::mcp::Caller;
use super::*;

#[test]
fn a_model_is_held_to_the_legal_actions_and_has_a_transcript() {
    for (answer, fallbacks) in [
        (r#"{"memo": "go high", "action": "2"}"#, 0.0),
        ("Here it is:\n```json\n{\"memo\": \"go high\", \"action\": \"2\"}\n```", 0.0),
        ("seven", 2.0),
    ] {
        let server = StandIn::start(move |it| Json(it.answer(answer, "")).into_response());
        let scratch = Scratch::with_game();
        let words =
            format!("play --rules cards --rule cards=1,1 --out cup --json --env m:LLM_KEY={KEY}");
        let game = scratch.run(&words, &[&model("openai", &server, ""), "house:random"]).json();
        assert_eq!(faults(&game), ["-"; 2]);
        assert_eq!(game["seats"][0]["metrics"]["fallbacks"], fallbacks);

        let requests = server.requests();
        assert_contains(requests[0].instructions(), "Name a number from 0 to 2.");
        assert_contains(requests[0].question(), "your card is 1");
        let schema = &requests[0].body["response_format"]["json_schema"]["schema"];
        assert_eq!(schema["properties"]["action"]["enum"], json!(["0", "1", "2"]));
        assert_eq!(requests[1].question().contains("go high"), fallbacks == 0.0);
        assert_eq!(scratch.transcripts().len(), requests.len());
    }
}

#[test]
fn a_budget_stops_it() {
    let server = StandIn::start(|it| Json(it.answer("2", "")).into_response());
    let scratch = Scratch::with_game();
    let words = format!("tournament --rules cards --out cup --budget 0.05 --env m:LLM_KEY={KEY}");
    let priced = model("openai", &server, "input_price=2 output_price=10 max_tokens=100");
    scratch.run(&words, &["--concurrency=1", &priced, "house:random"]).fails(1, "budget");
    // Each costs $0.003.
    assert_eq!(server.count(), 17);
}

#[test]
fn an_agent_has_tools_that_fit_the_game() {
    let scratch = Scratch::with_game();
    let mut caller = Caller::of(
        &mut scratch.command("mcp --rules cards --rule cards=9,1 --seat 0 --out cup", &[]),
    );
    let tools = caller.request("tools/list", json!({})).to_string();
    assert!(!tools.contains("odds") && !tools.contains("Risk"), "{tools}");
    assert_contains(&caller.call("new_game", json!({})), "your card is 9");
    assert_contains(&caller.refusal_of(json!({ "action": "7" })), "not one of your legal");
    assert_contains(&caller.call("play", json!({ "action": 2 })), "Choose your action");
    assert_contains(&caller.call("play", json!({ "action": "2" })), "You won");
    assert_eq!(scratch.games()[0]["seats"][0]["score"], 13.0);
}

#[test]
fn an_action_that_the_game_refuses_is_an_agents_error() {
    let scratch = Scratch::with_game();
    let rival = scratch.bot("rival", "1");
    let words = "mcp --rules cards --rule listed=false --out cup";
    let mut caller = Caller::of(&mut scratch.command(words, &[&rival]));
    caller.call("new_game", json!({}));
    assert_contains(
        &caller.refusal_of(json!({ "action": "seven" })),
        "Your last action was refused",
    );
    assert_contains(&caller.call("resign", json!({})), "You resigned.");
}
