//! The entrant service: a bot's own finished games, with what only its owner may read of them.

use std::io::Cursor;
use std::sync::Arc;

use arbiter_core::Seat;
use futures_util::stream::BoxStream;
use futures_util::{StreamExt, TryStreamExt};
use tokio::sync::Semaphore;
use tokio_util::io::ReaderStream;
use tonic::{Request, Response, Status};

use super::entrants::Entrant;
use super::{Daemon, internal};
use crate::game::{Messages, Replay, SharedReplay};
use crate::spec::Settings;
use crate::store::{Entry, EntryId, GameRow, ReplayState, Teams, Tournament};
use crate::web::public_entrant;
use crate::wire::pb;
use crate::wire::pb::entrant_service_server::EntrantService;

const REPLAY_PIECE_BYTES: usize = 64 << 10;
const GAMES_PER_PAGE: usize = 200;
/// A page reads no more of a tournament than this, however few of its games are the bot's.
const NUMBERS_PER_PAGE: u32 = 20_000;

pub(super) struct OwnGames {
    pub daemon: Arc<Daemon>,
    /// One request is worked on at a time, which leaves the cores and the database to the games.
    permits: Semaphore,
}

/// One bot's part in one tournament.
struct Participation {
    tournament: Tournament,
    entries: Vec<Entry>,
    own: Vec<EntryId>,
    /// The other teams.
    rivals: Teams,
}

impl Participation {
    fn name_of(&self, entry: EntryId) -> String {
        let name = self.entries.get(entry.index()).map_or("", |entry| &entry.bot.name);
        self.rivals.public_name(name).into()
    }

    fn copy_of(&self, game: &GameRow, replay: &Replay, messages: Messages) -> SharedReplay {
        let seats = replay.seats().zip(&game.lineup);
        let own_seats: Vec<Seat> =
            seats.filter(|(_, entry)| self.own.contains(entry)).map(|(seat, _)| seat).collect();
        replay.copy_for(&own_seats, messages, |it| public_entrant(it, &self.rivals))
    }

    fn listings(&self, game: &GameRow) -> Vec<pb::OwnGame> {
        let seats = (0..).zip(game.lineup.iter().zip(&game.result.seats));
        let own_seats = seats.filter(|(_, (entry, _))| self.own.contains(entry));
        let listings = own_seats.map(|(seat, (&entry, result))| pb::OwnGame {
            number: game.number,
            version: self.entries[entry.index()].bot.version.clone(),
            seat,
            place: result.place,
            names: game.lineup.iter().map(|&entry| self.name_of(entry)).collect(),
            fault: result.fault.as_ref().map(Into::into),
            has_replay: game.replay == ReplayState::Kept,
        });
        listings.collect()
    }
}

impl OwnGames {
    pub(super) fn new(daemon: Arc<Daemon>) -> Self {
        Self { daemon, permits: Semaphore::new(1) }
    }

    async fn part(&self, entrant: &Entrant, name: &str) -> Result<Participation, Status> {
        let name = Some(name).filter(|name| !name.is_empty()).or(self.daemon.ladder_name());
        let name =
            name.ok_or_else(|| Status::not_found("there is no ladder; name a tournament"))?;
        let tournament = self.daemon.hosted_named(name).await?.tournament;
        let bots = Settings::of(&tournament).map_err(internal)?.bots;
        let entries = self.daemon.store.entries(tournament.id).await.map_err(internal)?;
        // In a tournament, a house bot or a command may have been given an entrant's name.
        let is_own = |entry: &EntryId| {
            entries[entry.index()].bot.name == entrant.name
                && bots.get(entry.index()).is_none_or(|bot| bot.kind.is_entrant())
        };
        let own = EntryId::all(entries.len()).filter(is_own).collect();
        let mut rivals = self.daemon.store.teams(Some(tournament.id)).await.map_err(internal)?;
        rivals.0.remove(&entrant.name);
        Ok(Participation { tournament, entries, own, rivals })
    }

    async fn finished_game(&self, part: &Participation, number: u32) -> Result<GameRow, Status> {
        let games = self
            .daemon
            .store
            .games_of(part.tournament.id, &part.own, number..=number, false, 1)
            .await;
        games.map_err(internal)?.pop().ok_or_else(|| {
            Status::not_found(format!("this bot has no finished game {number} there"))
        })
    }

    /// What the entrant's submission printed in one game.
    pub(super) async fn log(
        &self,
        entrant: &Entrant,
        tournament: &str,
        number: u32,
    ) -> Result<String, Status> {
        let _permit = self.permits.acquire().await;
        let part = self.part(entrant, tournament).await?;
        self.finished_game(&part, number).await?;
        let log = self.daemon.submissions()?.hosted.log(&entrant.name, part.tournament.id, number);
        log.ok_or_else(|| {
            Status::not_found(format!(
                "the bot printed nothing in game {number}, or that is no longer kept"
            ))
        })
    }

    pub(super) async fn games(
        &self,
        entrant: &Entrant,
        request: &pb::ListGamesRequest,
    ) -> Result<pb::ListGamesResponse, Status> {
        let pb::ListGamesRequest { tournament, before, faults_only } = request;
        let _permit = self.permits.acquire().await;
        let part = self.part(entrant, tournament).await?;
        let last = part.tournament.scheduled.min(before.wrapping_sub(1));
        let first = last.saturating_sub(NUMBERS_PER_PAGE) + 1;
        let store = &self.daemon.store;
        let id = part.tournament.id;
        let games = store.games_of(id, &part.own, first..=last, *faults_only, GAMES_PER_PAGE).await;
        let games = games.map_err(internal)?;
        let reached = games.get(GAMES_PER_PAGE - 1).map_or(first, |game| game.number);
        Ok(pb::ListGamesResponse {
            games: games.iter().flat_map(|game| part.listings(game)).collect(),
            next_before: if reached > 1 && !part.own.is_empty() { reached } else { 0 },
        })
    }

    /// Gives `convert` the entrant's copy of the replay.
    pub(super) async fn replay<T>(
        &self,
        entrant: &Entrant,
        tournament: &str,
        number: u32,
        convert: impl FnOnce(SharedReplay) -> anyhow::Result<T>,
    ) -> Result<T, Status> {
        let _permit = self.permits.acquire().await;
        let part = self.part(entrant, tournament).await?;
        let store = &self.daemon.store;
        let game = self.finished_game(&part, number).await?;
        match game.replay {
            ReplayState::Kept => {}
            ReplayState::Pruned => return Err(Status::not_found("that replay has been pruned")),
            ReplayState::NotKept => return Err(Status::not_found("that replay was not kept")),
        }
        let replays = store.replays(&part.tournament).map_err(internal)?;
        let file = replays.get(game.attempt_id()).await.map_err(internal)?;
        game.check_replay_hash(&file).map_err(internal)?;
        let messages = self.daemon.config.messages;
        let converted = tokio::task::block_in_place(|| {
            convert(part.copy_of(&game, &Replay::from_bytes(&file)?, messages))
        });
        converted.map_err(internal)
    }
}

fn caller<T>(request: &Request<T>) -> Result<&Arc<Entrant>, Status> {
    request.extensions().get().ok_or_else(|| Status::unauthenticated("no token was sent"))
}

#[tonic::async_trait]
impl EntrantService for OwnGames {
    async fn list_games(
        &self,
        request: Request<pb::ListGamesRequest>,
    ) -> Result<Response<pb::ListGamesResponse>, Status> {
        self.games(caller(&request)?, request.get_ref()).await.map(Response::new)
    }

    async fn get_replay(
        &self,
        request: Request<pb::GetReplayRequest>,
    ) -> Result<Response<pb::GetReplayResponse>, Status> {
        let &pb::GetReplayRequest { ref tournament, number } = request.get_ref();
        let file = self
            .replay(caller(&request)?, tournament, number, |replay| Ok(replay.to_bytes()))
            .await?;
        Ok(Response::new(pb::GetReplayResponse { file }))
    }

    type StreamReplayStream = BoxStream<'static, Result<pb::StreamReplayResponse, Status>>;

    async fn stream_replay(
        &self,
        request: Request<pb::StreamReplayRequest>,
    ) -> Result<Response<Self::StreamReplayStream>, Status> {
        let &pb::StreamReplayRequest { ref tournament, number } = request.get_ref();
        let file = self
            .replay(caller(&request)?, tournament, number, |replay| Ok(replay.to_bytes()))
            .await?;
        let pieces = ReaderStream::with_capacity(Cursor::new(file), REPLAY_PIECE_BYTES)
            .map_ok(|data| pb::StreamReplayResponse { data: data.into() })
            .map_err(internal);
        Ok(Response::new(pieces.boxed()))
    }
}
