//! Checking an outside game, or a bot in one.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Error, Result, anyhow};
use arbiter_referee::{Entrant, Fault, FaultKind, GameKey, Seat};
use parking_lot::Mutex;

use super::check::{CaseFailure, CaseReport, CaseResult};
use crate::files;
use crate::game::{
    Breakdown, Game, GameFactory, HouseBot, HouseMind, Input, NewGame, Replay, Reply, Trouble,
    excerpt,
};
use crate::process::GameOutput;
use crate::seat::{Lobby, Roster, Sitting};
use crate::spec::Settings;
use crate::store::EntryId;

/// In each seat, a bot is given games until it has made this many decisions, or had this many games.
const DECISIONS_PER_SEAT: u32 = 30;
const GAMES_PER_SEAT: u32 = 5;
/// For each number of seats. Fewer where the bot has to play them.
const RANDOM_GAMES: u32 = 40;
const GAMES_OF_BOT: u32 = 4;
const GAMES_WITH_FORFEITS: u32 = 12;
const NEEDS_BOT: &str = "it does not list its actions, so name a bot to play it";

/// One game of a check. The same number gives the same game every time.
#[derive(Clone, Copy)]
struct Trial<'a> {
    settings: &'a Settings,
    factory: &'a GameFactory,
    number: u32,
    seats: usize,
    /// The bot, and the one seat that it has. With no seat it has all, and with no bot `house:random` does.
    bot: Option<(&'a Roster, Option<Seat>)>,
    /// It is abandoned once the bot has made this many decisions.
    max_decisions: u32,
    /// Or at this time.
    deadline: Option<Instant>,
    /// After this many decisions, this seat resigns.
    forfeit: Option<(u32, Seat)>,
}

enum Mover {
    Bot(Sitting),
    Random(HouseMind),
}

struct Played {
    /// The bot's, or all of them if there is no bot.
    decisions: u32,
    replay: Option<Replay>,
}

/// Has the roster's bot play some moves in each seat, which share the `time` if it is limited. A game
/// that fails is an error, and no verdict.
pub(super) async fn check_bot_in(
    lobby: &Lobby,
    roster: &Roster,
    time: Option<Duration>,
    on_case: impl Fn(&CaseReport, &[CaseReport]),
) -> Result<Vec<CaseReport>> {
    let settings = &lobby.settings;
    let factory = &settings.game_factory(GameOutput::default())?;
    let seats = settings.seats;
    let has_opponent = settings.rulebook.lists_actions();
    let cases = if has_opponent { seats } else { 1 };
    let mut reports = Vec::new();
    for seat in Seat::first(cases) {
        let deadline = time.map(|time| Instant::now() + time / cases as u32);
        let name =
            if has_opponent { format!("seat {seat} of {seats}") } else { "against itself".into() };
        let mut report = CaseReport { name, decisions: 0, result: CaseResult::Passed };
        for nth in 0..GAMES_PER_SEAT {
            let trial = Trial {
                bot: Some((roster, has_opponent.then_some(seat))),
                max_decisions: DECISIONS_PER_SEAT.saturating_sub(report.decisions),
                deadline,
                ..Trial::new(settings, factory, u32::from(seat.0) * GAMES_PER_SEAT + nth, seats)
            };
            if trial.is_over_after(0) {
                break;
            }
            match trial.play().await? {
                Ok(played) => report.decisions += played.decisions,
                Err(failure) => {
                    report.result = CaseResult::Failed(failure);
                    break;
                }
            }
        }
        // A spent budget or a failing provider says nothing of the bot.
        lobby.ledger.check()?;
        on_case(&report, &reports);
        let has_timed_out = report.failure().is_some_and(|failure| failure.timed_out);
        reports.push(report);
        if has_timed_out {
            break;
        }
    }
    Ok(reports)
}

/// Tests the settings' game, in games of `house:random` or else of the roster's bot.
pub(super) async fn check_game(
    settings: &Settings,
    roster: Option<&Roster>,
    mut on_case: impl FnMut(CaseReport),
) -> Result<()> {
    // A run would go on in another process, but here any failure counts.
    let failures = Arc::new(Mutex::new(Vec::new()));
    let noted = failures.clone();
    let logs = files::temporary_folder()?;
    let mut output = GameOutput::in_logs(settings, logs.path());
    let printed = output.clone();
    output.on_failure = Arc::new(move |cause| noted.lock().push(cause.to_owned()));
    let factory = &settings.game_factory(output)?;
    let mut report = |name: &str, tried: Result<u32>, if_none: &'static str| {
        let crash = failures.lock().drain(..).next();
        let tried = tried.and_then(|count| crash.map_or(Ok(count), |cause| Err(anyhow!(cause))));
        let tried = tried.map_err(|error| with_output(&error, &printed.take_last_lines()));
        on_case(CaseReport::of(name, tried, if_none));
    };

    let mut replays = Vec::new();
    for seats in settings.rulebook.seat_counts() {
        let played = play_games(settings, factory, roster, seats, &mut replays).await;
        report(&format!("games of {seats} seats end, with a score for each"), played, NEEDS_BOT);
    }
    let Some(check) = factory.check(&replays).filter(|_| !replays.is_empty()) else {
        return Ok(());
    };
    report("it repeats from its seed", check.repeats().await, "its games have no moves");
    report("it accepts what it lists", check.accepts_listed_actions().await, "it lists nothing");
    let all_listed = "it lists every action, and the arbiter refuses any other";
    report("it survives what it does not list", check.survives_other_actions().await, all_listed);
    if check.has_pictures() {
        report(
            "its pictures can be drawn",
            check.pictures_can_be_drawn(),
            "its games have no moves",
        );
        let unlike =
            "no seat was dealt the same twice, so look at them yourself, or check a smaller deal";
        report(
            "its pictures show no more than a seat is told",
            check.pictures_keep_secrets().await,
            unlike,
        );
    }
    let forfeits = play_with_forfeits(settings, factory, roster).await;
    report("it goes on or ends after a forfeit", forfeits, "it leaves forfeits to the arbiter");
    Ok(())
}

/// A crash quotes the game's output already.
fn with_output(error: &Error, printed: &str) -> Error {
    let cause = format!("{error:#}");
    match printed.lines().last() {
        Some(last) if !cause.contains(last) => {
            anyhow!("{cause}\nThe end of its output:\n{printed}")
        }
        _ => anyhow!(cause),
    }
}

/// One at a time, so that the first to fail is the only one. Returns their decisions.
async fn play_games(
    settings: &Settings,
    factory: &GameFactory,
    roster: Option<&Roster>,
    seats: usize,
    replays: &mut Vec<Replay>,
) -> Result<u32> {
    if roster.is_none() && !factory.try_opening(seats).await? {
        return Ok(0);
    }
    let games = if roster.is_some() { GAMES_OF_BOT } else { RANDOM_GAMES };
    let bot = roster.map(|roster| (roster, None));
    let mut decisions = 0;
    for nth in 0..games {
        let played = Trial { bot, ..Trial::new(settings, factory, nth, seats) }.play().await?;
        let played = played.map_err(|failure| anyhow!("{}", failure.in_full()))?;
        decisions += played.decisions;
        replays.push(played.replay.context("a game is too large to have a replay")?);
    }
    Ok(decisions)
}

async fn play_with_forfeits(
    settings: &Settings,
    factory: &GameFactory,
    roster: Option<&Roster>,
) -> Result<u32> {
    let mut decisions = 0;
    for seats in settings.rulebook.seat_counts() {
        for nth in (0..GAMES_WITH_FORFEITS).filter(|_| settings.rulebook.handles_forfeits()) {
            let seat = Seat((nth as usize % seats) as u8);
            let trial = Trial {
                bot: roster.map(|roster| (roster, None)),
                forfeit: Some((nth / seats as u32, seat)),
                ..Trial::new(settings, factory, nth, seats)
            };
            decisions +=
                1 + trial.play().await?.map_err(|it| anyhow!("{}", it.in_full()))?.decisions;
        }
    }
    Ok(decisions)
}

/// With where it happened: `seat` was the last to act, on this `view`.
fn describe(trouble: Trouble, seat: Seat, view: &str) -> Error {
    let Trouble::Breakdown(Breakdown { cause, last_moves, .. }) = trouble else {
        return trouble.into();
    };
    let moves =
        last_moves.iter().map(|(seat, action)| format!("\nSeat {seat} played {}", excerpt(action)));
    anyhow!("{cause}\nSeat {seat} saw:\n{view}{}", String::from_iter(moves))
}

impl<'a> Trial<'a> {
    fn new(settings: &'a Settings, factory: &'a GameFactory, number: u32, seats: usize) -> Self {
        Self {
            settings,
            factory,
            number,
            seats,
            bot: None,
            max_decisions: u32::MAX,
            deadline: None,
            forfeit: None,
        }
    }

    fn is_over_after(&self, decisions: u32) -> bool {
        decisions >= self.max_decisions || self.deadline.is_some_and(|end| Instant::now() >= end)
    }

    /// The outer error is the game's failure, and the inner one a seat's.
    async fn play(&self) -> Result<Result<Played, CaseFailure>> {
        let mut game = self.factory.new_game(NewGame {
            number: self.number,
            map: 0,
            key: GameKey::derive(&[0; 32], self.number, self.seats as u32),
            lineup: vec![Entrant::new(""); self.seats],
            time_control: self.settings.time,
            keeps_replay: true,
            seat_with_luck: None,
        })?;
        let mut movers = Vec::new();
        for seat in Seat::first(self.seats) {
            movers.push(match self.bot.filter(|(_, own)| own.is_none_or(|own| own == seat)) {
                Some((roster, _)) => {
                    roster.player(EntryId(0)).make_room(1)?;
                    Mover::Bot(Sitting::begin(roster, game.start(seat), None).await?)
                }
                None => Mover::Random(HouseBot::RANDOM.new_mind(&game.start(seat))),
            });
        }
        let decided = self.decide_all(&mut *game, &mut movers).await;
        for (seat, mover) in Seat::first(self.seats).zip(movers) {
            if let Mover::Bot(sitting) = mover {
                sitting.end(&game.end(seat));
            }
        }
        let decisions = match decided? {
            Ok(decisions) => decisions,
            Err(failure) => return Ok(Err(failure)),
        };
        let mut replay = None;
        if let Some(result) = game.result()
            && let Some(file) = game.finish(result).await.and_then(|played| played.replay)
        {
            replay = Some(Replay::from_bytes(&file)?);
        }
        Ok(Ok(Played { decisions, replay }))
    }

    async fn decide_all(
        &self,
        game: &mut dyn Game,
        movers: &mut [Mover],
    ) -> Result<Result<u32, CaseFailure>> {
        let mut decisions = 0;
        let mut forfeit = self.forfeit;
        game.get_ruling().await?;
        while !self.is_over_after(decisions)
            && let Some(&seat) = game.asked().first()
        {
            if let Some((_, seat)) = forfeit.take_if(|(after, _)| decisions >= *after) {
                game.apply(seat, Input::Forfeit(vec![(seat, Fault::new(FaultKind::Resigned, ""))]));
                game.get_ruling().await?;
                continue;
            }
            let prompt = game.prompt(seat).context("it is asked")?;
            let (view, _) = prompt.in_words().unwrap_or_default();
            let is_listed = prompt.lists_actions();
            let answered = match &mut movers[seat.index()] {
                Mover::Bot(sitting) => sitting.ask(prompt, game.scoresheet().allowance(seat)).await,
                Mover::Random(mind) => match mind.decide(prompt) {
                    Some(decided) => Ok(decided),
                    // The bot has shown what it can, against a seat that cannot go on.
                    None if self.bot.is_some() => break,
                    None => return Err(anyhow!(NEEDS_BOT)),
                },
            };
            let (reply, elapsed): (Reply, _) = match answered {
                Ok(answer) => answer,
                Err(fault) => return Ok(Err(CaseFailure::of_fault(&fault, view))),
            };
            game.apply(seat, Input::Answer(reply, elapsed));
            game.get_ruling().await.map_err(|trouble| describe(trouble, seat, &view))?;

            let next = game.prompt(seat).and_then(|prompt| prompt.in_words());
            let rejection = next.and_then(|(_, rejection)| rejection);
            if let Some(fault) = &game.scoresheet().result(seat).fault {
                return Ok(Err(CaseFailure::of_fault(fault, view)));
            } else if let Some(rejection) = rejection.filter(|_| is_listed) {
                return Ok(Err(CaseFailure::of_fault(
                    &Fault::new(FaultKind::Illegal, rejection),
                    view,
                )));
            }
            decisions +=
                u32::from(self.bot.is_none() || matches!(movers[seat.index()], Mover::Bot(_)));
        }
        Ok(Ok(decisions))
    }
}
