//! The games that an arena is playing, each on a task of its own.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use smallvec::SmallVec;
use tokio::sync::mpsc;
use tokio::task::JoinSet;

use super::game::{GameSetup, play};
use super::journal::Journal;
use crate::bots::{GameInbox, Occupant};
use crate::config::GameFactory;
use crate::referee::Entrant;
use crate::risk::Seat;
use crate::store::{AttemptId, Claim, FinishedGame, Journals, TournamentId};
use crate::web::LiveGames;

/// A game with everyone in their seats.
pub(in crate::run) struct SeatedGame {
    pub claim: Claim,
    /// By seat.
    pub lineup: Vec<Entrant>,
    pub occupants: Vec<Occupant>,
    pub inbox: Arc<GameInbox>,
    /// A seed of its own, in place of the run's secret.
    pub seed: Option<u32>,
}

pub(in crate::run) struct EndedGame {
    pub id: AttemptId,
    pub was_abandoned: bool,
    /// By seat, unless it was abandoned.
    pub thinking_times: SmallVec<[Duration; 6]>,
}

pub(in crate::run) struct ActiveGames {
    factory: GameFactory,
    keeps_replays: bool,
    live: Option<(LiveGames, TournamentId)>,
    journals: Option<Arc<Journals>>,
    finished: mpsc::Sender<FinishedGame>,
    tasks: JoinSet<Result<EndedGame>>,
    inboxes: HashMap<AttemptId, Arc<GameInbox>>,
}

impl ActiveGames {
    pub(super) fn new(
        factory: GameFactory,
        keeps_replays: bool,
        live: Option<(LiveGames, TournamentId)>,
        journals: Option<Arc<Journals>>,
        finished: mpsc::Sender<FinishedGame>,
    ) -> Self {
        Self {
            factory,
            keeps_replays,
            live,
            journals,
            finished,
            tasks: JoinSet::new(),
            inboxes: HashMap::new(),
        }
    }

    pub(in crate::run) fn len(&self) -> usize {
        self.tasks.len()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.tasks.is_empty()
    }

    pub(in crate::run) fn start(&mut self, seated: SeatedGame) -> Result<()> {
        let SeatedGame { claim, lineup, mut occupants, inbox, seed } = seated;
        let tested =
            claim.lineup.iter().position(|entry| entry.index() < self.factory.entries_with_luck);
        if let (Some(params), Some(seat)) = (&claim.params, tested)
            && let Occupant::Link(link) = &mut occupants[seat]
        {
            link.params.clone_from(params);
        }
        let id = claim.id();
        let (map, new_key) = self.factory.map_and_key(id, seed);
        let file = self.journals.as_ref().map(|journals| journals.of(id)).transpose()?.flatten();
        let opened = file.map(|(file, contents)| Journal::open(file, &contents, lineup.len()));
        let (journal, earlier) = opened.transpose()?.unzip();
        let earlier = earlier.flatten();
        let key = earlier.as_ref().map_or(new_key, |earlier| earlier.key);
        let setup = GameSetup {
            tournament: self.live.as_ref().map(|(_, tournament)| *tournament),
            number: id.number,
            game: self.factory.game(map, key)?,
            key,
            time_control: self.factory.time_control,
            branch: self.factory.branch.clone(),
            lineup,
            seat_with_luck: tested.map(|seat| Seat(seat as u8)),
            keeps_replay: self.keeps_replays,
            journal,
            earlier,
        };
        // Spectators are shown the replay so far, so without one there is nothing to list.
        let listing =
            self.live.as_ref().filter(|_| self.keeps_replays).and_then(|(live, tournament)| {
                let names: Vec<String> =
                    setup.lineup.iter().map(|entrant| entrant.name.clone()).collect();
                live.list(*tournament, id, &setup.game, &names, &inbox)
            });
        self.inboxes.insert(id, inbox.clone());
        let finished = self.finished.clone();
        self.tasks.spawn(async move {
            let _listing = listing;
            let Some((result, replay)) = play(setup, occupants, &inbox).await? else {
                return Ok(EndedGame { id, was_abandoned: true, thinking_times: SmallVec::new() });
            };
            let thinking_times = result.seats.iter().map(|seat| seat.time).collect();
            // This fails only if the recorder has failed, and then the arena is stopping.
            let _ = finished.send(FinishedGame { claim, map: map as u32, result, replay }).await;
            Ok(EndedGame { id, was_abandoned: false, thinking_times })
        });
        Ok(())
    }

    /// Waits until a game has ended, and returns all that have. Cancelling it loses nothing.
    pub(super) async fn wait_for_ends(&mut self) -> Result<Vec<EndedGame>> {
        let Some(first) = self.tasks.join_next().await else { return std::future::pending().await };
        let mut ended = vec![first??];
        while let Some(game) = self.tasks.try_join_next() {
            ended.push(game??);
        }
        for game in &ended {
            self.inboxes.remove(&game.id);
        }
        Ok(ended)
    }

    /// Ends the games that are under way, with no result.
    pub(super) async fn abandon_all(mut self) -> Result<()> {
        for inbox in self.inboxes.values() {
            inbox.abandon();
        }
        let mut ended = Ok(());
        while let Some(game) = self.tasks.join_next().await {
            ended = ended.and(game.map_err(Into::into).flatten().map(drop));
        }
        ended
    }
}
