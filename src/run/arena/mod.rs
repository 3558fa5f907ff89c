//! The arena: starts the games that its source seats, and has their results recorded.
//!
//! Every command that plays games does it here. A failure on the arbiter's side ends a game
//! without a result. The game goes on from its journal if it has one, and is otherwise played again.

mod active;
mod dispatcher;
mod driver;
mod game;
mod journal;
mod recorder;

use std::sync::Arc;

use anyhow::Result;
use tokio::sync::{mpsc, watch};
use tokio_util::sync::CancellationToken;

pub(super) use active::{ActiveGames, EndedGame, SeatedGame};
pub(super) use dispatcher::Dispatcher;
pub(crate) use dispatcher::WhenMissing;
pub(super) use recorder::Recorder;

use super::queue::MAX_BATCH;
use crate::config::GameFactory;
use crate::store::{Journals, TournamentId};
use crate::web::LiveGames;

/// Where an arena's games come from: a tournament's queue, a ladder, or a client's requests.
#[tonic::async_trait]
pub(super) trait GameSource: Send {
    /// Starts every game that can start now.
    async fn start_games(&mut self, games: &mut ActiveGames) -> Result<()>;

    /// Waits until another game may be able to start. Cancelling the wait must lose nothing.
    async fn changed(&mut self) -> Result<()>;

    fn game_ended(&mut self, _game: EndedGame) {}

    /// Whether it expects no more games until the finished ones are recorded.
    fn is_empty(&self) -> bool {
        false
    }

    /// Is called once, after the last game has ended.
    async fn close(&mut self) {}
}

pub(super) struct Arena {
    pub source: Box<dyn GameSource>,
    pub factory: GameFactory,
    pub recorder: Recorder,
    /// Where its games are listed for spectators, and under which tournament.
    pub live: Option<(LiveGames, TournamentId)>,
    pub journals: Option<Arc<Journals>>,
}

impl Arena {
    /// Plays until `stop`. Games under way are then abandoned, and finished ones recorded.
    pub(super) async fn run(self, stop: CancellationToken) -> Result<()> {
        let Self { mut source, factory, recorder, live, journals } = self;
        let (finished, to_record) = mpsc::channel(MAX_BATCH);
        let (idle, is_idle) = watch::channel(false);
        let mut games =
            ActiveGames::new(factory, recorder.keeps_replays(), live, journals, finished);
        let mut recording = tokio::spawn(recorder.run(to_record, is_idle, stop.clone()));

        let (played, recorded) = tokio::select! {
            played = play(source.as_mut(), &mut games, &idle) => (played, None),
            recorded = &mut recording => (Ok(()), Some(recorded)),
            () = stop.cancelled() => (Ok(()), None),
        };
        let abandoned = games.abandon_all().await;
        source.close().await;
        match recorded {
            Some(recorded) => recorded??,
            None => Recorder::finish(recording).await?,
        }
        played.and(abandoned)
    }
}

/// The arena's loop. It ends only with an error.
async fn play(
    source: &mut dyn GameSource,
    games: &mut ActiveGames,
    idle: &watch::Sender<bool>,
) -> Result<()> {
    loop {
        source.start_games(games).await?;
        let is_idle = games.is_empty() && source.is_empty();
        if *idle.borrow() != is_idle {
            idle.send_replace(is_idle);
        }
        tokio::select! {
            ended = games.wait_for_ends() => {
                for game in ended? {
                    source.game_ended(game);
                }
            }
            changed = source.changed() => changed?,
        }
    }
}
