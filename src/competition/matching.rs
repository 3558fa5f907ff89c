//! Running the ladder, among the entrants that are connected or have submitted.
//!
//! It queues no games ahead. Each is numbered as its bots are seated, and one that is interrupted
//! is not played again, so a bot that is away misses nothing. A journaled game goes on if its bots
//! come back in time.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use anyhow::Result;
use arbiter_referee::Seat;
use parking_lot::Mutex;
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use tokio::sync::mpsc;

use super::periodic::{repeat, report_failure};
use super::{Account, Assignment, Competition};
use crate::arena::{ActiveGames, EndedGame, GameSource, Queue, SeatedGame};
use crate::format::ladder::{Matchmaker, Offer, Strengths};
use crate::game::HouseBot;
use crate::link::GameInbox;
use crate::seat::{HostedBot, OneVersion, Player, Roster, Seating};
use crate::store::{BotId, Claim, EntryId, TeamStatus, withdrawals};
use crate::token;

const REFIT_INTERVAL: Duration = Duration::from_secs(10);
const RETRY_DELAY: Duration = Duration::from_secs(1);

pub(super) struct Ladder<'a> {
    queue: &'a Queue,
    assignment: &'a Assignment,
    competition: &'a Competition,
    entries: HashMap<BotId, EntryId>,
    matchmaker: Matchmaker,
    seated: mpsc::Sender<SeatedGame>,
    /// Journaled games whose bots are not all back yet, with those bots by seat.
    resumed: Vec<(Claim, Vec<BotId>)>,
    opened_at: Instant,
    /// By game number: its table.
    under_way: HashMap<u32, Vec<Competitor>>,
    ended: Arc<Mutex<Vec<EndedGame>>>,
    suspended: Arc<Mutex<HashSet<EntryId>>>,
}

/// The games that a ladder has seated, on their way to the arena.
pub(super) struct LadderGames {
    seated: mpsc::Receiver<SeatedGame>,
    next: Option<SeatedGame>,
    /// The ladder empties this each round.
    ended: Arc<Mutex<Vec<EndedGame>>>,
    suspended: Arc<Mutex<HashSet<EntryId>>>,
}

/// One version of a bot, which is what is rated, and what plays for it.
#[derive(Clone)]
struct Competitor {
    bot: BotId,
    player: Arc<dyn Player>,
    source: Source,
}

#[derive(Clone)]
enum Source {
    House,
    Submission(Arc<HostedBot>),
    Connection,
}

impl Source {
    fn is_hosted(&self) -> bool {
        matches!(self, Self::Submission(_))
    }

    /// Its table waits for this as it does for its thinking.
    fn startup_time(&self) -> Duration {
        match self {
            Self::Submission(hosted) => hosted.startup_time(),
            Self::House | Self::Connection => Duration::ZERO,
        }
    }
}

impl Competitor {
    fn house(kind: HouseBot) -> Self {
        // No entrant's name has a colon.
        let name = format!("house:{kind}");
        let bot = BotId { owner: String::new(), name, version: env!("CARGO_PKG_VERSION").into() };
        Self { bot, player: Arc::new(kind), source: Source::House }
    }

    fn submission(bot: BotId, hosted: Arc<HostedBot>) -> Self {
        Self { bot, player: hosted.clone(), source: Source::Submission(hosted) }
    }

    fn connection(bot: BotId, account: &Account) -> Self {
        let player = OneVersion { link: account.link.clone(), version: bot.version.clone() };
        Self { bot, player: Arc::new(player), source: Source::Connection }
    }
}

#[async_trait::async_trait]
impl GameSource for LadderGames {
    async fn start_games(&mut self, games: &mut ActiveGames) -> Result<()> {
        self.next.take().map_or(Ok(()), |game| games.start(game))
    }

    async fn changed(&mut self) -> Result<()> {
        let Some(game) = self.seated.recv().await else { return std::future::pending().await };
        self.next = Some(game);
        Ok(())
    }

    fn game_ended(&mut self, game: EndedGame) {
        self.ended.lock().push(game);
    }

    fn suspend(&mut self, entry: EntryId, _: String) {
        self.suspended.lock().insert(entry);
    }
}

impl<'a> Ladder<'a> {
    pub(super) async fn open(
        queue: &'a Queue,
        assignment: &'a Assignment,
        competition: &'a Competition,
    ) -> Result<(Self, LadderGames)> {
        let claims = queue.take_resumed();
        let queued = queue.store.queued(queue.id()).await?.into_iter();
        let lost: Vec<u32> =
            queued.filter(|game| !claims.contains(game)).map(|game| game.number).collect();
        queue.store.unqueue(queue.id(), &lost).await?;
        let entered = queue.store.entries(queue.id()).await?;
        let suspended = Arc::new(Mutex::new(withdrawals(&entered).into_keys().collect()));
        let bots: Vec<BotId> = entered.into_iter().map(|entry| entry.bot).collect();
        let mut resumed = Vec::new();
        for claim in claims {
            let table = claim.lineup.iter().map(|entry| bots[entry.index()].clone()).collect();
            resumed.push((claim, table));
        }
        let entries = bots.into_iter().zip((0..).map(EntryId)).collect();
        let matchmaker = Matchmaker::new(assignment.settings.seats, competition.config.patience);
        let (sender, receiver) = mpsc::channel(Matchmaker::TABLES_PER_ROUND);
        let ladder = Self {
            queue,
            assignment,
            competition,
            entries,
            matchmaker,
            seated: sender,
            resumed,
            opened_at: Instant::now(),
            under_way: HashMap::new(),
            ended: Arc::default(),
            suspended: Arc::clone(&suspended),
        };
        let ended = ladder.ended.clone();
        Ok((ladder, LadderGames { seated: receiver, next: None, ended, suspended }))
    }

    /// Matches bots, and keeps the ratings that it matches by up to date. It never concludes.
    pub(super) async fn run(mut self) -> Result<()> {
        let queue = self.queue;
        let is_by_score = self.assignment.settings.rulebook.is_rated_by_score();
        let strengths = Mutex::new(Arc::new(Strengths::default()));
        let refitting = repeat("rating the ladder", REFIT_INTERVAL, || async {
            // Mean scores compare only if all meet all alike, whatever their strengths.
            if !is_by_score {
                let fitted = Strengths::fit(&queue.store, queue.id()).await?;
                *strengths.lock() = Arc::new(fitted);
            }
            Ok(())
        });
        let matching = async {
            let mut rng = ChaCha8Rng::from_seed(token::random_secret());
            loop {
                let strengths = strengths.lock().clone();
                let wait = self.play_round(&strengths, &mut rng).await;
                tokio::time::sleep(wait).await;
            }
        };
        tokio::select! {
            never = refitting => match never {},
            never = matching => never,
        }
    }

    /// Returns how long to wait before the next round.
    async fn play_round(&mut self, strengths: &Strengths, rng: &mut ChaCha8Rng) -> Duration {
        let hosted_before = self.hosted_games();
        self.note_ended_games();
        let hosted_ended = hosted_before - self.hosted_games();
        if let Err(error) = self.resume_games().await {
            report_failure("resuming the ladder's games", &error);
        }
        let (competitors, offers) = self.offers(strengths);
        let hosted_games = self.room_for_hosted_games(hosted_ended);
        let tables = tokio::task::block_in_place(|| {
            self.matchmaker.tables(&offers, hosted_games, Instant::now(), rng)
        });
        // After a full round, more bots are probably waiting.
        let is_full = tables.len() == Matchmaker::TABLES_PER_ROUND;
        let rest = self.competition.config.rest;
        let wait = if is_full { rest / 10 } else { rest };

        let tables = tables
            .into_iter()
            .map(|table| table.into_iter().map(|offer| competitors[offer].clone()).collect());
        match self.start(tables.collect()).await {
            Ok(()) => wait,
            // The ladder goes on, since the games under way can outlast an outage of the database.
            Err(error) => {
                report_failure("starting the ladder's games", &error);
                wait + RETRY_DELAY
            }
        }
    }

    fn note_ended_games(&mut self) {
        for game in std::mem::take(&mut *self.ended.lock()) {
            let table = self.under_way.remove(&game.id.number).unwrap_or_default();
            let mut times = Vec::new();
            for (competitor, time) in table.iter().zip(game.thinking_times) {
                if !matches!(competitor.source, Source::House) {
                    times.push((
                        competitor.bot.name.as_str(),
                        time + competitor.source.startup_time(),
                    ));
                }
            }
            self.matchmaker.game_ended(&times, Instant::now());
        }
    }

    fn hosted_games(&self) -> usize {
        let tables = self.under_way.values();
        tables.filter(|table| table.iter().any(|it| it.source.is_hosted())).count()
    }

    /// Enough to fill the slots now, and to keep them full if as many end as `ended` in the last round.
    fn room_for_hosted_games(&self, ended: usize) -> usize {
        let hosted =
            self.competition.hosted_bots().filter(|_| !self.competition.is_playing_a_final());
        let limit = hosted.map_or(0, |hosted| hosted.slots.usual + ended);
        limit.saturating_sub(self.hosted_games())
    }

    /// Seats the journaled games whose bots are back. One that has waited too long is nobody's loss.
    async fn resume_games(&mut self) -> Result<()> {
        let mut expired = Vec::new();
        for (claim, bots) in std::mem::take(&mut self.resumed) {
            let table = bots.iter().map(|bot| self.competitor(bot)).collect();
            if let Some(table) = table
                && self.seat(claim.clone(), table).await
            {
                continue;
            }
            if self.opened_at.elapsed() < self.competition.config.grace {
                self.resumed.push((claim, bots));
            } else {
                self.queue.journals.iter().for_each(|journals| journals.remove(claim.id()));
                expired.push(claim.number);
            }
        }
        self.queue.store.unqueue(self.queue.id(), &expired).await
    }

    fn competitor(&self, bot: &BotId) -> Option<Competitor> {
        if let Some(kind) = bot.name.strip_prefix("house:") {
            return Some(Competitor { bot: bot.clone(), ..Competitor::house(kind.parse().ok()?) });
        }
        let account = self.competition.accounts.get(&bot.name).ok()?;
        Some(
            match self.competition.hosted_bots().map(|hosted| hosted.bot(&bot.name, &bot.version)) {
                Some(Ok(hosted)) => Competitor::submission(bot.clone(), hosted),
                _ => Competitor::connection(bot.clone(), &account),
            },
        )
    }

    /// The house bots, and every entrant that can play and is awaited in no other game.
    fn offers(&self, strengths: &Strengths) -> (Vec<Competitor>, Vec<Offer>) {
        let playing: HashSet<&str> =
            self.under_way.values().flatten().map(|it| &*it.bot.name).collect();
        let mut present = Vec::from_iter(
            self.assignment.fillers.iter().map(|&kind| (Competitor::house(kind), None)),
        );
        for account in self.competition.accounts.all() {
            let found = self.competitor_for(&account, playing.contains(&*account.name));
            let Some((competitor, room)) = found else { continue };
            let entry = self.entries.get(&competitor.bot);
            let is_suspended = entry.is_some_and(|entry| self.suspended.lock().contains(entry));
            let mut suspended_teams = self.assignment.suspended.lock();
            if is_suspended {
                suspended_teams.insert(account.name.clone());
            } else {
                suspended_teams.remove(&account.name);
                present.push((competitor, Some(room)));
            }
        }
        let mut offers = Vec::new();
        for (Competitor { bot, source, .. }, room) in &present {
            let strength = strengths.of(self.entries.get(bot).copied());
            let is_hosted = source.is_hosted();
            offers.push(Offer { bot: bot.clone(), strength, room: *room, is_hosted });
        }
        (present.into_iter().map(|(competitor, _)| competitor).collect(), offers)
    }

    /// What plays for an entrant now, and its room. A bot that is connected comes before a submission.
    fn competitor_for(&self, account: &Account, is_playing: bool) -> Option<(Competitor, usize)> {
        let is_awaited =
            self.resumed.iter().flat_map(|(_, bots)| bots).any(|bot| bot.name == account.name);
        let is_reserved = account.tournaments.load(Ordering::Relaxed) > 0;
        if is_awaited || is_reserved || account.status() != TeamStatus::Active {
            return None;
        }
        let status = account.link.status();
        let mut bot = BotId {
            owner: account.owner.lock().clone(),
            name: account.name.clone(),
            version: status.version,
        };
        if status.is_connected && self.competition.takes_connection(self.assignment, account) {
            return Some((Competitor::connection(bot, account), status.room));
        }
        let hosted = self.assignment.playing.lock().get(&account.name).cloned()?;
        bot.version.clone_from(&hosted.version);
        Some((Competitor::submission(bot, hosted), usize::from(!is_playing)))
    }

    async fn start(&mut self, tables: Vec<Vec<Competitor>>) -> Result<()> {
        if tables.is_empty() {
            return Ok(());
        }
        self.enter_new_versions(&tables).await?;
        let lineups =
            tables.iter().map(|table| table.iter().map(|it| self.entries[&it.bot]).collect());
        let store = &self.queue.store;
        let claims = store.begin_games(self.queue.id(), lineups.collect()).await?;
        let mut unplayed = Vec::new();
        for (claim, table) in claims.into_iter().zip(tables) {
            let number = claim.number;
            if !self.seat(claim, table).await {
                unplayed.push(number);
            }
        }
        store.unqueue(self.queue.id(), &unplayed).await
    }

    /// Seats the whole table, unless one of its bots has left or changed since it was chosen.
    async fn seat(&mut self, claim: Claim, table: Vec<Competitor>) -> bool {
        // The arena has stopped if this fails, and says why itself.
        let Ok(permit) = self.seated.reserve().await else { return std::future::pending().await };
        let inbox = Arc::new(GameInbox::default());
        let roster = Roster(table.iter().map(|it| (it.bot.clone(), it.player.clone())).collect());
        let seats = Seat::first(table.len()).zip(roster.entries());
        let Seating::Ready(occupants) = roster.seat(seats, &inbox, |_| false) else { return false };
        let lineup = roster.entries().map(|entry| roster.entrant(entry)).collect();
        self.under_way.insert(claim.number, table);
        permit.send(SeatedGame { claim, lineup, occupants, inbox, seed: None });
        true
    }

    /// A version is entered with its first game, not its first `Hello`.
    async fn enter_new_versions(&mut self, tables: &[Vec<Competitor>]) -> Result<()> {
        let bots = tables.iter().flatten().map(|it| &it.bot);
        let new: Vec<BotId> = bots.filter(|bot| !self.entries.contains_key(bot)).cloned().collect();
        if new.is_empty() {
            return Ok(());
        }
        for bot in &new {
            if let Ok(account) = self.competition.accounts.get(&bot.name) {
                account.versions.lock().insert(bot.version.clone(), Some(Instant::now()));
            }
        }
        let entries = self.queue.store.enter_all(self.queue.id(), &new).await?;
        self.entries.extend(new.into_iter().zip(entries));
        Ok(())
    }
}
