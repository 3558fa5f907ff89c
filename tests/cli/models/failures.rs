//! A provider's failures, which are nobody's loss.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::response::IntoResponse;

use super::*;
use crate::support::wait_until;

#[test]
fn time_outs_rate_limits_and_server_errors_are_tried_again() {
    let is_retried = Arc::new(AtomicBool::new(false));
    let server = StandIn::start(move |request| match request.number {
        0 => ([("retry-after", "0")], failure(429, json!({ "error": { "message": "slow down" } })))
            .into_response(),
        2 => failure(
            529,
            json!({ "type": "error", "error": { "type": "overloaded_error", "message": "Overloaded" } }),
        ),
        4 => "<html>a proxy's page</html>".into_response(),
        6 => failure(200, json!({ "error": { "code": 502, "message": "upstream" } })),
        8 => {
            wait_until("the request is made again", || is_retried.load(Ordering::Relaxed));
            request.sound_answer()
        }
        number => {
            is_retried.store(number > 8, Ordering::Relaxed);
            request.sound_answer()
        }
    });
    let scratch = Scratch::new();
    let ran = scratch
        .model_games(&model("openai", &server, "timeout=3"), "--games 2 --concurrency 1 --json");
    assert_contains(&ran.stderr, "HTTP 429: slow down; trying again");
    assert_contains(&ran.stderr, "no answer in time");
    let table = ran.json();
    assert_eq!(
        (&row(&table, "m")["faults"], &row(&table, "m")["metrics"]["fallbacks"]),
        (&json!(0), &json!(0.0))
    );
}

#[test]
fn a_wrong_key_an_empty_account_or_an_outage_stops_the_run_which_then_goes_on() {
    let error =
        |message: &str, code: &str| json!({ "error": { "message": message, "code": code } });
    for (provider, status, body, tries) in [
        (
            "openai",
            401,
            error(&format!("Incorrect API key provided: {KEY}"), "invalid_api_key"),
            1..2,
        ),
        ("openai", 429, error("You exceeded your current quota", "insufficient_quota"), 1..2),
        ("anthropic", 400, error("Your credit balance is too low", ""), 1..2),
        ("gemini", 503, error("The model is overloaded", ""), 2..20),
    ] {
        let words = body["error"]["message"].as_str().unwrap().replace(KEY, "[key]");
        let failing = StandIn::start(move |request| match request.number {
            ..3 => request.sound_answer(),
            _ => failure(status, body.clone()),
        });
        let scratch = Scratch::new();
        let ran = scratch.model_games(&model(provider, &failing, "retry_for=1"), "--games 1");
        ran.fails(1, &words);
        ran.fails(1, "takes 1 unfinished game up at the last decision");
        assert!(!ran.stderr.contains(KEY));
        assert!(tries.contains(&(failing.count() - 3)));
        assert_eq!(scratch.games().len(), 0);

        let mended = StandIn::sound();
        scratch.model_games(&model(provider, &mended, ""), "--games 1").ok();
        assert_eq!(mended.requests()[0].question(), failing.requests()[3].question());
        assert_eq!(scratch.transcripts().len(), 3 + mended.count());
        assert_eq!(faults(&scratch.games()[0]), ["-", "-"]);
        scratch.assert_all_recorded(1);
    }
}

#[test]
fn an_address_where_nothing_listens_is_named() {
    // Bound and not listening, so that the port stays this test's own.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let url = format!("http://{}", socket.local_addr().unwrap());
    let ran = Scratch::new().model_games(&format!("m=llm:x url={url}/v1 retry_for=0"), "--games 1");
    ran.fails(1, &format!("no answer from {url}: Connection refused"));
}
