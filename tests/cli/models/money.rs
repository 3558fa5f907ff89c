//! Budgets and forecasts.

use super::stand_in::{INPUT_TOKENS, OUTPUT_TOKENS};
use super::*;

/// At these, each of the stand-in's answers costs a cent.
const PRICES: &str = "input_price=5 output_price=50";

#[test]
fn a_budget_is_counted_over_resumes_and_no_paid_answer_is_lost() {
    let server = StandIn::sound();
    let scratch = Scratch::new();
    let bot = model("openai", &server, PRICES);
    scratch.model_games(&bot, "--games 12 --budget 0.1").fails(1, "the budget of $0.1 is spent");
    let first = server.count();
    // Eight games are under way, so seven requests can be in flight beside the tenth.
    assert!((10..=17).contains(&first), "{first}");
    scratch.model_games(&bot, "--games 12 --budget 0.1").fails(1, "raise --budget");
    assert_eq!(server.count(), first);

    let tokens = 25 * (INPUT_TOKENS + OUTPUT_TOKENS);
    scratch
        .model_games(&bot, &format!("--games 12 --budget-tokens {tokens} --concurrency 1"))
        .fails(1, "tokens is spent");
    assert_eq!(server.count(), 25);

    let table = scratch.model_games(&bot, "--games 12 --budget 20 --json").json();
    assert_eq!(scratch.transcripts().len(), server.count());
    assert_eq!(row(&table, "m")["model"]["cost"], server.count() as f64 / 100.0);
    assert!(!scratch.path("cup/journals").exists());
}

#[test]
fn a_budget_holds_for_a_model_without_prices_and_the_table_invents_no_cost() {
    let server = StandIn::sound();
    let scratch = Scratch::new();
    let bot = model("openai", &server, "");
    let ran = scratch.model_games(&bot, "--games 1 --budget 0.04");
    ran.fails(1, "counts a model without prices at $15");
    assert_eq!(server.count(), 2);
    let table = scratch.model_games(&bot, "--games 1 --json").json();
    assert_eq!(row(&table, "m")["model"]["cost"], Value::Null);
}

#[test]
fn a_forecast_asks_nobody_makes_nothing_and_is_near_what_follows() {
    let server = StandIn::sound();
    let scratch = Scratch::new();
    let bot = model("openai", &server, PRICES);
    let forecast = scratch.model_games(&bot, "--games 20 --forecast --json").json();
    assert_eq!(server.count(), 0);
    assert!(!scratch.path("cup").exists());
    let number = |value: &Value| value.as_f64().unwrap();
    let wider = scratch.model_games(&bot, "--games 80 --forecast --json").json();
    let narrowing = number(&forecast["elo_interval"]) / number(&wider["elo_interval"]);
    assert!((1.8..2.2).contains(&narrowing), "{narrowing}");
    assert!(number(&forecast["dollars"]) > 0.0);

    scratch.model_games(&bot, "--games 20").ok();
    let requests = server.count() as f64;
    assert!((0.5..2.0).contains(&(number(&forecast["requests"]) / requests)));
    assert!(requests <= number(&forecast["at_most"]["requests"]));
}

#[test]
fn a_single_slow_game_shows_its_round_and_its_spend() {
    let (release, held) = std::sync::mpsc::channel::<()>();
    let held = std::sync::Mutex::new(held);
    let server = StandIn::start(move |request| {
        if request.number == 2 {
            let _ = held.lock().unwrap().recv();
        }
        request.sound_answer()
    });
    let scratch = Scratch::new();
    let game = scratch.play(
        &format!("{SHORT_GAMES} --budget 5"),
        &[model("compatible", &server, PRICES), "house:turtle".into()],
    );
    assert_contains(&game.line("round "), "2 requests, 2.2k tokens, $0.02 of $5");
    drop(release);
    game.finish().ok();
}
