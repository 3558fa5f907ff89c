//! One game, from telling its seats that it starts to its result and replay.

use std::sync::Arc;
use std::time::SystemTime;

use anyhow::Result;

use super::driver::{Driver, Interruption};
use super::journal::{EarlierGame, Input, Journal};
use crate::bots::{GameInbox, HostedGame, Occupant};
use crate::cores::off_runtime;
use crate::luck::Estimator;
use crate::referee::{Entrant, FaultKind, GameEnd, GameKey, GameResult, Referee, TimeControl};
use crate::replay::{Branch, ReplayWriter, WriteError};
use crate::risk::{Game, Seat};
use crate::run::metrics::METRICS;
use crate::store::TournamentId;

/// A game that is about to be played.
pub(super) struct GameSetup {
    pub tournament: Option<TournamentId>,
    pub number: u32,
    pub game: Arc<Game>,
    pub key: GameKey,
    pub time_control: Option<TimeControl>,
    /// What it goes on from.
    pub branch: Option<Arc<Branch>>,
    /// By seat.
    pub lineup: Vec<Entrant>,
    /// The seat whose luck is worked out once the game is over.
    pub seat_with_luck: Option<Seat>,
    pub keeps_replay: bool,
    pub journal: Option<Journal>,
    /// What its journal has, if it goes on from there.
    pub earlier: Option<EarlierGame>,
}

/// A result, and a replay if one is kept.
type Played = (GameResult, Option<Vec<u8>>);

/// Plays a game to its end, and returns its result and replay, unless it is abandoned. An error is
/// no seat's fault, and stops the run.
pub(super) async fn play(
    setup: GameSetup,
    mut occupants: Vec<Occupant>,
    inbox: &Arc<GameInbox>,
) -> Result<Option<Played>> {
    let has_hosted_bots = occupants.iter().any(|occupant| matches!(occupant, Occupant::Hosted(_)));
    let mut hosted = None;
    if let Some(tournament) = setup.tournament.filter(|_| has_hosted_bots) {
        let starting = Box::pin(HostedGame::start(&mut occupants, inbox, tournament, setup.number));
        tokio::select! {
            started = starting => hosted = Some(started?),
            () = inbox.abandonment() => return Ok(None),
        }
    }
    let played = play_seated(setup, occupants, inbox).await?;
    if let Some(hosted) = hosted {
        Box::pin(hosted.finish(played.as_ref().map(|(result, _)| result))).await;
    }
    Ok(played)
}

async fn play_seated(
    setup: GameSetup,
    occupants: Vec<Occupant>,
    inbox: &GameInbox,
) -> Result<Option<Played>> {
    let _under_way = METRICS.count_game_under_way();
    let game = setup.game.clone();
    let GameSetup { key, seat_with_luck, .. } = setup;
    let (mut driver, earlier) = new_driver(setup, occupants);
    // The set-up's deal is chance too.
    driver.flush_journal().await?;
    let opening_views: Vec<_> = match driver.journal {
        Some(_) => game.seats().map(|seat| driver.referee.table().state().view(seat)).collect(),
        None => Vec::new(),
    };
    driver.start(earlier).await;
    let played = match driver.drive(inbox).await {
        Err(Interruption::Failed(error)) => Err(error),
        other => driver.flush_journal().await.map(|()| other.is_ok()),
    };

    let Driver { number, referee, occupants, writer, actions, .. } = driver;
    let mut result = referee.table().result();
    for (seat, occupant) in game.seats().zip(occupants) {
        let Occupant::Link(link) = occupant else { continue };
        if let Some(result) = &mut result {
            result.seats[seat.index()].lag = link.lag();
        }
        // A bot knows its games only by these ids, so they are what its author searches for.
        // A resignation's detail is the bot's own note, and stays as it was written.
        if let Some(fault) = result.as_mut().and_then(|it| it.seats[seat.index()].fault.as_mut())
            && fault.kind != FaultKind::Resigned
        {
            fault.detail += &format!(" [game_id {}]", link.game_id());
        }
        // After a failure the last steps may not be in the journal, so nobody may see them.
        match opening_views.get(seat.index()).filter(|_| played.is_err()) {
            Some(view) => link.end(&GameEnd::abandoned(view.clone())),
            None => link.end(&referee.table().end(seat)),
        }
    }
    let (true, Some(mut result)) = (played?, result) else { return Ok(None) };
    if let (Some(seat), Some(actions)) = (seat_with_luck, actions) {
        let lineup = referee.table().lineup().clone();
        let estimator = Estimator::of(game.rules().mode);
        let luck = off_runtime(move || estimator.luck_of_game(game, key, &lineup, &actions, seat));
        result.seats[seat.index()].win_luck = Box::pin(luck).await.into();
    }
    let replay = writer.map(|mut writer| {
        writer.set_finished_at(SystemTime::now());
        writer.finish(&result, &referee.into_remarks())
    });
    Ok(match replay.transpose() {
        Ok(replay) => Some((result, replay)),
        Err(error @ WriteError::TooLarge) => {
            tracing::warn!(
                "game {number} counts, but has no replay, since {error}. \
                 Lower round_limit or decision_limit to keep such games"
            );
            Some((result, None))
        }
        Err(error @ WriteError::Lost(_)) => {
            tracing::warn!("game {number} does not count, since its replay is lost: {error}");
            None
        }
    })
}

fn new_driver(setup: GameSetup, occupants: Vec<Occupant>) -> (Driver, Vec<Input>) {
    let GameSetup {
        number,
        game,
        key,
        time_control,
        branch,
        lineup,
        seat_with_luck,
        keeps_replay,
        mut journal,
        earlier,
        ..
    } = setup;
    let entrant = |(mut entrant, occupant): (Entrant, &Occupant)| {
        entrant.chooses_defence = occupant.chooses_defence();
        entrant.untimed = occupant.is_untimed();
        entrant
    };
    let (lineup, inputs) = match earlier {
        Some(earlier) => (earlier.lineup, earlier.inputs),
        None => {
            let lineup: Vec<Entrant> = lineup.into_iter().zip(&occupants).map(entrant).collect();
            journal.iter_mut().for_each(|journal| journal.begin(key, &lineup));
            (lineup, Vec::new())
        }
    };
    let (mut referee, writer) = match branch {
        Some(branch) => {
            let writer = || ReplayWriter::after(&branch, number, time_control, key, &lineup);
            (branch.go_on(key, lineup.clone(), time_control), keeps_replay.then(writer))
        }
        None => {
            let (referee, opening) = Referee::new(game.clone(), key, lineup.clone(), time_control);
            let writer = || ReplayWriter::new(number, &game, time_control, key, &lineup, &opening);
            (referee, keeps_replay.then(writer))
        }
    };
    let actions = seat_with_luck.map(|_| Vec::new());
    if writer.is_none() && actions.is_none() {
        referee.spare_steps();
    }
    let name_if_person = |(entrant, occupant): (Entrant, &Occupant)| {
        if occupant.is_person() { entrant.name } else { String::new() }
    };
    let has_people = occupants.iter().any(Occupant::is_person);
    let people =
        has_people.then(|| lineup.into_iter().zip(&occupants).map(name_if_person).collect());
    (Driver { number, referee, occupants, people, writer, actions, journal }, inputs)
}
