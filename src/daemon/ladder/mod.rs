//! The ladder: a tournament without end among whoever is connected.
//!
//! Its games are never due. Each is numbered as its bots are seated, and one that is interrupted
//! is forgotten, so a bot that is away owes nothing.

mod matchmaker;
mod strengths;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use parking_lot::Mutex;
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use matchmaker::{Matchmaker, Offer};
use strengths::Strengths;

use super::Daemon;
use super::creation::Order;
use super::entrants::Entrant;
use super::running::side_by_side;
use crate::bots::{GameInbox, Occupant, Roster, lock_seating};
use crate::config::{Format, Settings};
use crate::house;
use crate::risk::Seat;
use crate::run::arena::Seated;
use crate::store::{BotId, Claim, RunState, Tournament, TournamentId};
use crate::token;

const REFIT_PAUSE: Duration = Duration::from_secs(10);

pub(crate) struct LadderConfig {
    pub name: String,
    pub settings: Settings,
    /// The house bots that fill seats.
    pub fillers: Vec<house::Kind>,
    /// Between rounds of matching.
    pub pause: Duration,
    /// How long a bot waits for busy entrants before house bots take their seats.
    pub patience: Duration,
}

/// The ladder's name is that of something else in the store.
#[derive(Debug, thiserror::Error)]
#[error("the ladder {0:?} cannot go on like this (start a new one with --ladder NAME)")]
pub(crate) struct OtherLadder(String);

/// Who is at a table.
#[derive(Clone)]
enum Sitter {
    House(house::Kind),
    /// With the version that will be rated.
    Entrant(Arc<Entrant>, String),
}

impl Sitter {
    fn id(&self) -> BotId {
        let (owner, name, version) = match self {
            // No entrant's name has a colon.
            Self::House(kind) => ("", format!("house:{kind}"), env!("CARGO_PKG_VERSION")),
            Self::Entrant(entrant, version) => (&*entrant.owner, entrant.name.clone(), &**version),
        };
        BotId { owner: owner.into(), name, version: version.into() }
    }
}

impl Daemon {
    pub(super) fn ladder_name(&self) -> Option<&str> {
        self.config.ladder.as_ref().map(|ladder| ladder.name.as_str())
    }

    /// Makes the store's ladders agree with the flags: the one that they name goes on, or
    /// begins, and any other is over until it is named again.
    pub(super) async fn open_ladder(&self) -> Result<()> {
        let all = self.store.tournaments().await?;
        let is_current = |tournament: &Tournament| Some(&*tournament.name) == self.ladder_name();
        match (&self.config.ladder, all.iter().find(|tournament| is_current(tournament))) {
            (Some(LadderConfig { name, settings, .. }), Some(earlier)) => {
                let resumes = settings.check_resumes(&Settings::of(earlier)?, |_| false);
                resumes.context(OtherLadder(name.clone()))?;
                if earlier.state == RunState::Finished {
                    self.store.set_state(earlier.id, RunState::Running).await?;
                }
                for entry in self.store.entries(earlier.id).await? {
                    if let Ok(entrant) = self.entrants.named(&entry.bot.name) {
                        entrant.versions.lock().insert(entry.bot.version);
                    }
                }
            }
            (Some(LadderConfig { name, settings, .. }), None) => {
                let (name, settings) = (name.clone(), settings.clone());
                let order =
                    Order { name, settings, games: 0, concurrency: None, keeps_replays: true };
                self.found(&order).await?;
            }
            (None, _) => {}
        }
        for other in all.iter().filter(|other| !is_current(other)) {
            if other.state != RunState::Finished && Settings::of(other)?.format == Format::Ladder {
                self.store.set_state(other.id, RunState::Finished).await?;
            }
        }
        Ok(())
    }

    pub(super) async fn run_ladder(
        &self,
        tournament: &Tournament,
        settings: &Settings,
        stop: &CancellationToken,
    ) -> Result<()> {
        let (id, config) = (tournament.id, self.config.ladder.as_ref().context("it has no flags")?);
        self.store.unqueue(id, None).await?;
        let entries = self.store.entries(id).await?.into_iter().map(|entry| entry.bot);
        let (games, seated) = mpsc::channel(Matchmaker::TABLES_PER_ROUND);
        let strengths = Mutex::new(Arc::new(Strengths::default()));
        let mut ladder = Ladder {
            daemon: self,
            config,
            id,
            entries: entries.zip(0..).collect(),
            matchmaker: Matchmaker::new(settings.seats, config.patience),
            games,
        };
        let (arena, stop) =
            (self.arena(tournament, settings, Roster::default())?, stop.child_token());
        let refitting = self.repeat("rating the ladder", REFIT_PAUSE, || async {
            let fitted = Strengths::fit(&self.store, id).await?;
            *strengths.lock() = Arc::new(fitted);
            Ok(())
        });
        let matching = async {
            tokio::select! {
                () = refitting => Ok(()),
                failed = ladder.run(&strengths) => failed,
            }
        };
        side_by_side(arena.run_seated(seated, stop.clone()), matching, &stop).await.map(drop)
    }
}

struct Ladder<'a> {
    daemon: &'a Daemon,
    config: &'a LadderConfig,
    id: TournamentId,
    entries: HashMap<BotId, usize>,
    matchmaker: Matchmaker,
    games: mpsc::Sender<Seated>,
}

impl Ladder<'_> {
    async fn run(&mut self, strengths: &Mutex<Arc<Strengths>>) -> Result<()> {
        let mut rng = ChaCha8Rng::from_seed(token::random_secret());
        loop {
            let strengths = strengths.lock().clone();
            let (sitters, offers) = self.offers(&strengths);
            let matching = || self.matchmaker.tables(&offers, Instant::now(), &mut rng);
            let tables = tokio::task::block_in_place(matching);
            let is_full_round = tables.len() == Matchmaker::TABLES_PER_ROUND;
            let sitting = |table: Vec<usize>| table.iter().map(|&at| sitters[at].clone()).collect();
            // The games under way can outlast an outage of the database.
            if let Err(error) = self.start(tables.into_iter().map(sitting).collect()).await {
                self.daemon.report_failure("starting the ladder's games", &error);
                tokio::time::sleep(Duration::from_secs(1)).await;
            }
            tokio::time::sleep(self.config.pause / if is_full_round { 10 } else { 1 }).await;
        }
    }

    /// The house bots, and every entrant that is connected and in no tournament.
    fn offers(&self, strengths: &Strengths) -> (Vec<Sitter>, Vec<Offer>) {
        let house = self.config.fillers.iter().map(|&kind| (Sitter::House(kind), None));
        let entrants = self.daemon.entrants.all().into_iter().filter_map(|entrant| {
            let status = entrant.link.status();
            (status.is_connected && !entrant.is_engaged())
                .then(|| (Sitter::Entrant(entrant, status.version), Some(status.room)))
        });
        let offer = |(sitter, room): (Sitter, _)| {
            let bot = sitter.id();
            let strength = strengths.of(self.entries.get(&bot).copied());
            (sitter, Offer { bot, strength, room })
        };
        house.chain(entrants).map(offer).unzip()
    }

    async fn start(&mut self, tables: Vec<Vec<Sitter>>) -> Result<()> {
        if tables.is_empty() {
            return Ok(());
        }
        self.enter(tables.iter().flatten()).await?;
        let lineup =
            |table: &Vec<Sitter>| table.iter().map(|who| self.entries[&who.id()]).collect();
        let store = &self.daemon.store;
        let claims = store.begin_games(self.id, tables.iter().map(lineup).collect()).await?;
        let mut dropped = Vec::new();
        for (claim, table) in claims.into_iter().zip(&tables) {
            // The arena has stopped if this fails, and says why itself.
            let Ok(place) = self.games.reserve().await else { break };
            let number = claim.number;
            match seat(claim, table) {
                Some(seated) => place.send(seated),
                None => dropped.push(number),
            }
        }
        store.unqueue(self.id, Some(&dropped)).await
    }

    /// A version is entered with its first game, not its first `Hello`.
    async fn enter(&mut self, sitters: impl Iterator<Item = &Sitter>) -> Result<()> {
        let mut new = Vec::new();
        for sitter in sitters.filter(|sitter| !self.entries.contains_key(&sitter.id())) {
            if let Sitter::Entrant(entrant, version) = sitter {
                entrant.versions.lock().insert(version.clone());
            }
            new.push(sitter.id());
        }
        if !new.is_empty() {
            let entries = self.daemon.store.enter_all(self.id, &new).await?;
            self.entries.extend(new.into_iter().zip(entries));
        }
        Ok(())
    }
}

/// Seats the whole table, unless one of its bots has left or changed since it was chosen.
fn seat(claim: Claim, table: &[Sitter]) -> Option<Seated> {
    let (inbox, _turn) = (Arc::new(GameInbox::default()), lock_seating());
    let occupant = |(seat, sitter): (Seat, &Sitter)| match sitter {
        Sitter::House(kind) => Some(Occupant::House(*kind)),
        Sitter::Entrant(entrant, version) => {
            entrant.link.seat_version(version, &inbox, seat).map(Occupant::Link)
        }
    };
    let occupants = Seat::first(table.len()).zip(table).map(occupant).collect::<Option<_>>()?;
    let names = table.iter().map(|sitter| sitter.id().name).collect();
    Some(Seated { claim, names, occupants, inbox })
}
