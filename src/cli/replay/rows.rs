//! Decisions, or language models' transcripts, as rows of JSON.

use anyhow::Result;
use arbiter_core::Seat;
use arbiter_risk::referee::Talk;
use arbiter_risk::replay::{Action, Playback, Replay};
use serde_json::json;

use super::export::Args;
use super::seat_of;
use crate::cli::output::print;
use crate::cli::progress::{Display, above_bar, with_progress};
use crate::files::NewFile;
use crate::game;
use crate::run::for_each_verified_replay;
use crate::usage::{OrUsage, usage};
use crate::wire::{Encode, pb, write_events};

/// A failure leaves the file as it was.
pub(super) async fn export(args: &Args) -> Result<()> {
    if args.is_printed() {
        return for_each_game(args, |rows| above_bar(|| print(rows))).await;
    }
    let mut file = NewFile::create(&args.to, args.readers())?;
    for_each_game(args, |rows| file.append(rows)).await?;
    file.finish()
}

async fn for_each_game(args: &Args, mut write: impl FnMut(&str) -> Result<()>) -> Result<()> {
    let mut has_replays = false;
    let mut has_seats = false;
    let mut has_rows = false;
    let take = |by_seat: Result<Vec<String>>| {
        has_replays = true;
        let by_seat = by_seat.or_usage()?;
        has_seats |= !by_seat.is_empty();
        has_rows |= by_seat.iter().any(|rows| !rows.is_empty());
        by_seat.iter().filter(|rows| !rows.is_empty()).try_for_each(|rows| write(rows))
    };
    let rows = if args.transcripts { transcript_rows } else { decision_rows };
    let is_for_one_bot = args.seat.is_some() || args.bot.is_some();
    let convert = |replay: game::Replay| {
        let seats = chosen_seats(&replay, args)?;
        let copy = args.copy_of(&replay, if is_for_one_bot { &seats } else { &[] });
        seats.into_iter().map(|seat| rows((&*copy).into(), seat)).collect()
    };
    let database = args.database.database.clone();
    with_progress(Display::Bar, async |progress| {
        for_each_verified_replay(&args.file, database, progress, convert, take).await
    })
    .await?;
    match &args.bot {
        _ if !has_replays => Err(usage("there are no replays there")),
        Some(bot) if !has_seats => Err(usage(format!("no bot named {bot:?} played there"))),
        _ if args.transcripts && !has_rows => Err(usage("those replays have no transcripts")),
        _ => Ok(()),
    }
}

fn chosen_seats(replay: &game::Replay, args: &Args) -> Result<Vec<Seat>> {
    let mut seats = match args.seat {
        Some(number) => vec![seat_of(replay, number)?],
        None => replay.seats().collect(),
    };
    if let Some(bot) = &args.bot {
        seats.retain(|seat| replay.lineup()[seat.index()].name == *bot);
    }
    Ok(seats)
}

/// A row for each of the seat's orders, with only what the seat was sent. The first has the game.
fn decision_rows(replay: &Replay, seat: Seat) -> Result<String> {
    let result = &replay.result;
    let own = &result.seats[seat.index()];
    let outcome =
        json!({ "place": own.place, "won": own.has_won(), "end": result.ending.to_string() });
    let mut playback = Playback::new(replay)?;
    let mut rows = String::new();
    loop {
        let prompt = playback.prompt().filter(|prompt| prompt.view.seat == seat).cloned();
        let Some(step) = playback.advance()? else { return Ok(rows) };
        if let (Some(prompt), Action::Order(order)) = (prompt, &step.action) {
            let mut row = json!({
                "view": prompt.view.to_message::<pb::risk::View>(),
                "legal": prompt.legal.to_message::<pb::risk::Legal>(),
                "events": write_events(&prompt.events),
                "order": order.to_message::<pb::risk::Order>(),
                "outcome": outcome,
            });
            if let Some(diplomacy) = &prompt.diplomacy {
                let reply = pb::Reply::of_talk(&Talk::of_events(&step.events));
                row["diplomacy"] = json!(pb::Diplomacy::from(diplomacy));
                row["say"] = json!(reply.say);
                row["offer_truce"] = json!(reply.offer_truce);
                row["accept_truce"] = json!(reply.accept_truce);
            }
            if rows.is_empty() {
                row["game"] = serde_json::to_value(pb::risk::Game::from(&*replay.game))?;
            }
            rows += &format!("{row}\n");
        }
    }
}

/// A row for each request to the seat's model. Each stands alone, so each has the instructions.
fn transcript_rows(replay: &Replay, seat: Seat) -> Result<String> {
    let mut rows = String::new();
    let mut instructions = None;
    for remark in &replay.remarks[seat.index()] {
        let Some(exchange) = &remark.exchange else { continue };
        let row = json!({
            "game": replay.number,
            "seat": seat.index(),
            "bot": replay.lineup[seat.index()].name,
            "place": replay.result.seats[seat.index()].place,
            "decision": remark.decision,
            "model": exchange.model,
            "instructions": instructions.get_or_insert(&exchange.instructions),
            "request": exchange.request,
            "reasoning": exchange.reasoning,
            "answer": exchange.answer,
            "cut_off": exchange.cut_off,
            "input_tokens": exchange.input_tokens,
            "cached_tokens": exchange.cached_tokens,
            "output_tokens": exchange.output_tokens,
            "cost": exchange.microdollars.map(|cost| f64::from(cost) / 1e6),
            "seconds": f64::from(exchange.millis) / 1e3,
        });
        rows += &format!("{row}\n");
    }
    Ok(rows)
}
