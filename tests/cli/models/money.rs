//! Budgets and forecasts.

use axum::Json;
use axum::response::IntoResponse;

use super::stand_in::{INPUT_TOKENS, OUTPUT_TOKENS};
use super::*;
use crate::support::{PlayStream, pb, process_bot};

/// At these, each of the stand-in's answers costs a cent.
pub const PRICES: &str = "input_price=5 output_price=50";
/// And at these, two dollars.
const HIGH_PRICES: &str = "input_price=1000 output_price=10000";

fn write_tunable_bot(scratch: &Scratch) {
    let manifest = format!(
        "run = \"{}\"\n[params]\nx = {{ value = 0.5, min = 0, max = 1 }}",
        process_bot("raider")
    );
    scratch.write("mine/bot.toml", manifest);
}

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
    let flags = format!("--games 12 --budget-tokens {tokens} --concurrency 1");
    scratch.model_games(&bot, &flags).fails(1, "the budget of $0.1 is spent");
    assert_eq!(server.count(), first);
    scratch.model_games(&bot, &format!("{flags} --budget 20")).fails(1, "tokens is spent");
    assert_eq!(server.count(), 25);

    let table = scratch.model_games(&bot, "--games 12 --budget none --json").json();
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
    let table = scratch.model_games(&bot, "--games 1 --budget none --json").json();
    assert_eq!(row(&table, "m")["model"]["cost"], Value::Null);
}

#[test]
fn a_budget_is_kept_until_another_is_given() {
    let server = StandIn::sound();
    let scratch = Scratch::new();
    let bot = model("openai", &server, PRICES);
    scratch.write("dollars.toml", "budget = 0.09");
    scratch.write("none.toml", "budget = 'none'");
    for (flags, requests) in [
        ("--budget 0.02", 2),
        ("--budget 0.04 --budget-tokens 3300", 3),
        ("--budget-tokens 6600", 4),
        ("dollars.toml", 6),
    ] {
        for flags in [flags, ""] {
            let ran = scratch.model_games(&bot, &format!("--games 9 --concurrency 1 {flags}"));
            ran.fails(1, "is spent");
            assert_eq!(server.count(), requests, "{flags}");
        }
    }
    scratch.model_games(&bot, "--games 9 none.toml").ok();

    scratch.write("wrong.toml", "budget = 'lots'");
    scratch.model_games(&bot, "wrong.toml").fails(2, "a budget is a number of dollars");
    for wrong in ["lots", "-1", "nan", "inf"] {
        scratch.model_games(&bot, &format!("--budget={wrong}")).fails(2, "dollars");
    }
}

#[test]
fn every_command_stops_a_paid_model_at_five_dollars_or_at_its_budget() {
    let scratch = Scratch::new();
    scratch.run("play house:raider house:raider --out earlier --seed 1", &[]).ok();
    write_tunable_bot(&scratch);
    for words in [
        "play house:turtle",
        "tournament --concurrency 1 --bot house:turtle --bot",
        "compare --concurrency 1 --seats 2 house:turtle",
        "compare --concurrency 1 --seats 2 house:turtle house:raider --field",
        "tune --concurrency 1 --seats 2 mine --field",
        "check",
        "replay ask earlier/replays/000001.replay --decision 150",
    ] {
        for (flag, requests) in [("", 3), ("--budget=1", 1)] {
            let server = StandIn::sound();
            let bot = model("compatible", &server, HIGH_PRICES);
            let more = Vec::from_iter([bot.as_str(), flag].into_iter().filter(|it| !it.is_empty()));
            let ran = scratch.run(words, &more);
            ran.fails(1, "so raise --budget");
            assert!(!ran.stdout.contains("FAIL"), "{ran:?}");
            assert_eq!(server.count(), requests, "{words} {flag}");
        }
    }
}

#[test]
fn a_hosted_opponent_has_a_budget() {
    for (flag, requests) in [("", 3), ("--budget=1", 1)] {
        let server = StandIn::sound();
        let scratch = Scratch::new();
        let bot = model("compatible", &server, HIGH_PRICES);
        let mut command = scratch.command(&format!("host --seats 2 {flag} house:turtle"), &[&bot]);
        let host = Background::start(command.stdin(std::process::Stdio::piped()));
        let invitation: Value = serde_json::from_str(&host.line("token")).unwrap();
        let [address, token] = ["address", "token"].map(|key| invitation[key].as_str().unwrap());
        let (client, _) = PlayStream::join(address, token, 1).unwrap();
        let game = pb::NewGame { lineup: vec![0, 1], ..Default::default() };
        client.send(pb::play_request::Kind::NewGame(game));
        host.finish().fails(1, "so raise --budget");
        assert_eq!(server.count(), requests);
    }
}

#[test]
fn a_tunings_check_is_paid_from_the_same_budget() {
    let server = StandIn::sound();
    let scratch = Scratch::new();
    write_tunable_bot(&scratch);
    let tune = |flag: &str| {
        let words = format!(
            "tune mine --out cup --games 8 --seats 2 --concurrency 1 {SHORT_GAMES} {flag} --field"
        );
        scratch.run(&words, &[&model("compatible", &server, PRICES)])
    };
    for flag in ["--budget 1.5", ""] {
        let ran = tune(flag);
        ran.fails(1, "comparing the tuned values");
        ran.fails(1, "with --out cup goes on");
        assert_eq!(server.count(), 150);
    }
}

#[test]
fn the_default_budget_is_for_the_models_that_cost_money() {
    let costly = |cost: Value| {
        StandIn::start(move |request| {
            let mut answer = request.answer(&request.plan().to_string(), "");
            answer["usage"] =
                json!({ "prompt_tokens": 999, "completion_tokens": 99_999, "cost": cost });
            Json(answer).into_response()
        })
    };
    let (free, proxy, paid) = (costly(Value::Null), costly(json!(3)), StandIn::sound());
    let bots = [format!("llm:free url={}", free.url), model("compatible", &paid, PRICES)];
    Scratch::new().play(SHORT_GAMES, &bots).finish().ok();
    assert!(free.count() >= 3);

    let ran = Scratch::new().model_games(&model("compatible", &proxy, ""), "--games 1");
    ran.fails(1, "the budget of $5 is spent ($6.00)");

    for (settings, flag, budget) in [
        ("url=http://localhost:1", "", Value::Null),
        ("url=http://localhost:1 input_price=1 output_price=1", "", json!(5.0)),
        ("url=http://elsewhere.invalid", "", json!(5.0)),
        ("url=http://elsewhere.invalid", "--budget none", Value::Null),
        ("url=http://elsewhere.invalid", "--budget-tokens 9", Value::Null),
    ] {
        let flags = format!("--games 1 --forecast --json {flag}");
        let forecast = Scratch::new().model_games(&format!("m=llm:x {settings}"), &flags).json();
        assert_eq!(forecast["budget"], budget, "{settings} {flag}");
    }
}

#[test]
fn a_forecast_allows_for_reasoning_unless_it_is_off() {
    for (setting, tokens) in [("", 2000.0), ("reasoning=low", 2000.0), ("reasoning=none", 300.0)] {
        let bot = format!("m=llm:gpt-5-mini url=http://localhost:1 {setting}");
        let forecast = Scratch::new().model_games(&bot, "--games 1 --forecast --json").json();
        let number = |key: &str| forecast[key].as_f64().unwrap();
        assert_eq!(number("output_tokens") / number("requests"), tokens);
    }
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
