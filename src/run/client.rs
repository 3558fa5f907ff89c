//! Games on request, for the one trusted client of `arbiter host`.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use tokio::sync::{mpsc, watch};

use super::arena::{ActiveGames, GameSource, SeatedGame};
use super::bot_host::{BotHost, Network};
use super::director::Conclusion;
use super::runner::{Games, Run};
use crate::bots::{
    Build, GameInbox, HostRequest, Link, LinkOptions, Occupant, Player, Roster, Seating,
};
use crate::config::{Format, Invitation, RunOptions, Settings};
use crate::files;
use crate::referee::Entrant;
use crate::risk::Seat;
use crate::store::{Claim, EntryId, Withdrawals};
use crate::usage::OrUsage;
use crate::wire::pb;

const MAX_GAMES: usize = 4096;
/// In a requested line-up, a seat that the client plays itself.
const CLIENT_SEAT: i32 = -1;

pub(crate) struct ClientOptions {
    pub(super) replays: Option<PathBuf>,
    pub(super) logs: PathBuf,
    /// Is called once the opponents have started.
    invite: fn(&Invitation) -> Result<()>,
}

/// Plays the games that a client asks for, until its stream or standard input ends.
pub(crate) async fn host_games(
    options: RunOptions,
    seats: usize,
    replays: Option<PathBuf>,
    invite: fn(&Invitation) -> Result<()>,
) -> Result<()> {
    let settings = options.settings_of_named_bots(Format::Single, seats).or_usage()?;
    files::make_new_files_private();
    if let Some(folder) = &replays {
        std::fs::create_dir_all(folder).context("cannot make the folder for replays").or_usage()?;
    }
    let scratch = tempfile::tempdir()?;
    let logs = replays.as_deref().unwrap_or(scratch.path()).join("logs");
    let run = Run {
        settings,
        withdrawn: Withdrawals::new(),
        build: Build::AndFingerprint,
        network: Network::Own { listen: options.listen, echo: true },
        games: Games::OnRequest(ClientOptions { replays, logs, invite }),
        stop: None,
    };
    run.run().await.map(drop)
}

pub(super) struct ClientGames {
    client: Arc<Link>,
    opponents: Roster,
    seats: usize,
    requests: mpsc::Receiver<HostRequest>,
    capacity_changes: watch::Receiver<()>,
    /// The request whose opponents have had no room yet. Later ones wait behind it.
    pending: Option<pb::NewGame>,
    games_started: u32,
}

#[tonic::async_trait]
impl GameSource for ClientGames {
    async fn start_games(&mut self, games: &mut ActiveGames) -> Result<()> {
        self.capacity_changes.mark_unchanged();
        let started = self.start_pending(games);
        started.inspect_err(|error| self.client.protocol_error(&format!("{error:#}")))
    }

    async fn changed(&mut self) -> Result<()> {
        if self.pending.is_some() {
            return Ok(self.capacity_changes.changed().await?);
        }
        let HostRequest(request) = self.requests.recv().await.context("the client is gone")?;
        self.pending = Some(request);
        Ok(())
    }
}

impl ClientGames {
    pub(super) fn invite(
        host: &BotHost,
        settings: &Settings,
        opponents: Roster,
        options: &ClientOptions,
    ) -> Result<Self> {
        let (sender, requests) = mpsc::channel(MAX_GAMES);
        let link_options = LinkOptions {
            name: "client".into(),
            parallel: u32::MAX,
            grace: None,
            host: Some(sender),
        };
        let port = host.port()?;
        let (invitation, client) = port.add_remote(link_options);
        (options.invite)(&invitation)?;
        Ok(Self {
            client,
            opponents,
            seats: settings.seats,
            requests,
            capacity_changes: host.registry().capacity_changes(),
            pending: None,
            games_started: 0,
        })
    }

    /// Waits until the client's stream ends, or standard input does, as when its process dies.
    pub(super) fn client_left(&self) -> impl Future<Output = Result<Conclusion>> + use<> {
        let client = self.client.clone();
        async move {
            let mut stdin = tokio::io::stdin();
            let mut sink = tokio::io::sink();
            tokio::select! {
                () = client.disconnected() => {}
                _ = tokio::io::copy(&mut stdin, &mut sink) => {}
            }
            Ok(Conclusion::Played)
        }
    }

    fn start_pending(&mut self, games: &mut ActiveGames) -> Result<()> {
        let Some(request) = &self.pending else { return Ok(()) };
        ensure!(games.len() < MAX_GAMES, "a client has at most {MAX_GAMES} games at once");
        let lineup = self.read_lineup(request)?;
        let inbox = Arc::new(GameInbox::default());
        let Some(mut occupants) = self.seat_opponents(&lineup, &inbox)? else { return Ok(()) };
        let mut entrants = Vec::new();
        for (seat, entry) in Seat::first(self.seats).zip(lineup) {
            entrants.push(
                entry.map_or_else(|| Entrant::new("client"), |entry| self.opponents.entrant(entry)),
            );
            if entry.is_none() {
                let place = self.client.take_seat(&inbox, seat).tagged(request.tag);
                occupants.insert(seat.index(), Occupant::Link(place));
            }
        }
        let seed = request.seed;
        self.pending = None;
        self.games_started += 1;
        // No store has these games, so they need no entries.
        let claim = Claim::new(self.games_started, 1, Vec::new());
        games.start(SeatedGame { claim, lineup: entrants, occupants, inbox, seed })
    }

    /// By seat: an opponent, or `None` for the client.
    fn read_lineup(&self, request: &pb::NewGame) -> Result<Vec<Option<EntryId>>> {
        let seats = self.seats;
        ensure!(request.lineup.len() == seats, "a line-up must have {seats} seats (--seats)");
        let bots = self.opponents.entries().count();
        let entry = |&code: &i32| match usize::try_from(code) {
            Ok(index) if index < bots => Ok(Some(EntryId(index))),
            _ if code == CLIENT_SEAT => Ok(None),
            _ => bail!("{code} in a line-up is neither -1 nor the index of one of the {bots} bots"),
        };
        request.lineup.iter().map(entry).collect()
    }

    /// A busy opponent may never have room, since its games wait for the client. So it gets
    /// another process, and this gives `None` until that has started.
    fn seat_opponents(
        &self,
        lineup: &[Option<EntryId>],
        inbox: &Arc<GameInbox>,
    ) -> Result<Option<Vec<Occupant>>> {
        let seats = Seat::first(lineup.len()).zip(lineup);
        let seats: Vec<(Seat, EntryId)> =
            seats.filter_map(|(seat, &entry)| Some((seat, entry?))).collect();
        match self.opponents.seat_some(&seats, inbox, |_| false) {
            Seating::Ready(occupants) => return Ok(Some(occupants)),
            Seating::Missing(entry, reason) => {
                bail!("{} cannot play: {reason}", self.opponents.name(entry))
            }
            Seating::Exhausted(cause) => bail!(cause),
            Seating::Later => {}
        }
        for &(_, entry) in &seats {
            if let Some(Player::Launched(bot)) = self.opponents.player(entry) {
                bot.make_room(seats.iter().filter(|(_, other)| *other == entry).count())?;
            }
        }
        Ok(None)
    }
}
