//! Games on request, for the one trusted client of `arbiter host`.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use arbiter_referee::{Entrant, Seat};
use tokio::sync::{mpsc, watch};

use super::signals;
use crate::arena::{ActiveGames, Arena, GameSource, SeatedGame};
use crate::files;
use crate::link::{GameInbox, HostRequest, Link, LinkOptions};
use crate::process::{Build, build_bots};
use crate::seat::{Linked, Lobby, Occupant, Roster, Seating};
use crate::spec::{FormatSettings, Invitation, RunOptions};
use crate::store::{Claim, EntryId, Withdrawals};
use crate::usage::OrUsage;
use crate::wire::pb;

const MAX_GAMES: usize = 4096;
/// In a requested line-up, a seat that the client plays itself.
const CLIENT_SEAT: i32 = -1;

/// Plays the games that a client asks for, until its stream or standard input ends. `invite` is
/// called once the opponents have started.
pub(crate) async fn host_games(
    options: RunOptions,
    seats: usize,
    replays: Option<PathBuf>,
    invite: fn(&Invitation) -> Result<()>,
) -> Result<()> {
    let mut settings = options.settings_of_named_bots(FormatSettings::Single, seats).or_usage()?;
    files::make_new_files_private();
    if let Some(folder) = &replays {
        std::fs::create_dir_all(folder).context("cannot make the folder for replays").or_usage()?;
    }
    let scratch = files::temporary_folder()?;
    let logs = replays.as_deref().unwrap_or(scratch.path()).join("logs");
    build_bots(&mut settings, &Withdrawals::new(), Build::AndFingerprint, logs.parent())?;

    let stop = signals::interruption()?;
    let lobby = Lobby::open(settings, logs, options.launch.listen, true).await?;
    let playing = async {
        let (withdrawn, ready) = Default::default();
        let starting = stop.run_until_cancelled(lobby.start_bots(&withdrawn, &ready));
        let Some(opponents) = starting.await.transpose()? else { return Ok(None) };
        let games = ClientGames::invite(&lobby, opponents, invite).await?;
        let client_left = games.client_left();
        Arena::of_loose_games(games, &lobby, replays)?
            .play_until(Box::pin(client_left), &stop)
            .await
    };
    let played = playing.await;
    lobby.close().await;
    played.map(drop)
}

struct ClientGames {
    client: Arc<Link>,
    opponents: Roster,
    seats: usize,
    requests: mpsc::Receiver<HostRequest>,
    capacity_changes: watch::Receiver<()>,
    /// The request whose opponents have had no room yet. Later ones wait behind it.
    pending: Option<pb::NewGame>,
    games_started: u32,
}

#[async_trait::async_trait]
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
    async fn invite(
        lobby: &Lobby,
        opponents: Roster,
        invite: fn(&Invitation) -> Result<()>,
    ) -> Result<Self> {
        let (sender, requests) = mpsc::channel(MAX_GAMES);
        let link_options = LinkOptions {
            name: "client".into(),
            parallel: u32::MAX,
            grace: None,
            host: Some(sender),
        };
        let port = lobby.port().await?;
        let (invitation, client) = port.add_remote(link_options);
        invite(&invitation)?;
        Ok(Self {
            client,
            opponents,
            seats: lobby.settings.seats,
            requests,
            capacity_changes: lobby.registry.capacity_changes(),
            pending: None,
            games_started: 0,
        })
    }

    /// Waits until the client's stream ends, or standard input does, as when its process dies.
    fn client_left(&self) -> impl Future<Output = Result<()>> + use<> {
        let client = self.client.clone();
        async move {
            let mut stdin = tokio::io::stdin();
            let mut sink = tokio::io::sink();
            tokio::select! {
                () = client.disconnected() => {}
                _ = tokio::io::copy(&mut stdin, &mut sink) => {}
            }
            Ok(())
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
                let mut client = Linked::new(self.client.take_seat(&inbox, seat), seat);
                client.tag = request.tag;
                occupants.insert(seat.index(), Box::new(client));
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
    ) -> Result<Option<Vec<Box<dyn Occupant>>>> {
        let seats = Seat::first(lineup.len()).zip(lineup);
        let seats: Vec<(Seat, EntryId)> =
            seats.filter_map(|(seat, &entry)| Some((seat, entry?))).collect();
        match self.opponents.seat(seats.iter().copied(), inbox, |_| false) {
            Seating::Ready(occupants) => return Ok(Some(occupants)),
            Seating::Missing(entry, _, reason) => {
                bail!("{} cannot play: {reason}", self.opponents.name(entry))
            }
            Seating::Exhausted(cause) => bail!(cause),
            Seating::Later => {}
        }
        for &(_, entry) in &seats {
            let own_seats = seats.iter().filter(|(_, other)| *other == entry).count();
            self.opponents.player(entry).make_room(own_seats)?;
        }
        Ok(None)
    }
}
