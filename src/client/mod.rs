//! The library for bots in Rust. Write a [`Bot`], and hand [`Client::run`] a way to make one
//! for each game.
//!
//! ```no_run
//! use arbiter::client::{Bot, Client, Prompt, Reply};
//! use arbiter::risk::Attack;
//!
//! struct Bully;
//!
//! impl Bot for Bully {
//!     fn decide(&mut self, prompt: &Prompt) -> Reply {
//!         let armies = |territory| prompt.view.board.armies(territory);
//!         let mut attacks = prompt.legal.attacks.iter();
//!         match attacks.find(|attack| armies(attack.source) > 2 * armies(attack.target)) {
//!             Some(attack) => Attack::down_to(attack.source, attack.target, 1).into(),
//!             None => prompt.legal.plainest().into(),
//!         }
//!     }
//! }
//!
//! fn main() -> Result<(), arbiter::client::Error> {
//!     Client::from_env()?.max_games(64).run(|_start| Bully)
//! }
//! ```

mod dial;
mod games;
pub mod outside;
#[cfg(unix)]
pub(crate) mod socket;
mod stream;
mod transport;
mod version;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use prost::Message;
use prost::bytes::Bytes;
use tokio::sync::{mpsc, watch};
use tonic::{Code, Status};

pub(crate) use dial::{Dialler, is_loopback};
use games::ActiveBots;
pub(crate) use games::{Games, never_started};
use transport::{Incoming, Outgoing};

pub use arbiter_risk::bot::{
    Bot, Diplomacy, Fault, FaultKind, GameEnd, GameStart, Params, Prompt, Reply, TimeControl, Truce,
};
use arbiter_risk::wire::pb::play_request::Kind as Request;
use arbiter_risk::wire::{Decoded, PROTOCOL_VERSION, ProtoWriter, WireError, pb};

/// Why a bot stopped before the arbiter was done with it.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The address, token or certificate is missing or unusable.
    #[error("{0}")]
    Settings(String),
    /// No arbiter answers.
    #[error("{0}")]
    Unreachable(String),
    /// The arbiter turned the bot away, as for a wrong token.
    #[error("the arbiter refused this bot: {0}")]
    Refused(String),
    /// The arbiter sent something that this library cannot read.
    #[error("this bot cannot take what the arbiter sent: {0}")]
    Protocol(String),
}

/// The same as `Display`, because a `main` that returns the error prints it with `Debug`.
impl std::fmt::Debug for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, f)
    }
}

impl From<WireError> for Error {
    fn from(error: WireError) -> Self {
        Self::Protocol(error.0)
    }
}

/// Connects a bot to an arbiter.
#[derive(Clone)]
pub struct Client {
    dialler: Dialler,
    /// The socket of the arbiter that launched this process, and the token to give there.
    launcher: Option<(PathBuf, String)>,
    hello: pb::Hello,
    is_leaving: watch::Sender<bool>,
}

/// How long to keep dialling an arbiter that has never answered.
const FIRST_CONNECT_TIMEOUT: Duration = Duration::from_secs(3);
/// How long to keep dialling one that has gone away.
const RECONNECT_TIMEOUT: Duration = Duration::from_secs(600);
/// A slow bot's finished replies wait no longer than this for the rest of their list.
const MAX_REPLY_DELAY: Duration = Duration::from_millis(2);
const USUAL_REPLY_BYTES: usize = 32;
/// The number of the field `PlayRequest.replies`.
const REPLIES_FIELD: u32 = 2;
/// The number of the field `Replies.replies`.
const REPLY_FIELD: u32 = 1;

impl Client {
    /// For the arbiter at `HOST:PORT`, or at `https://HOST:PORT` with TLS. The variable
    /// `ARBITER_CA` may name a certificate file to trust.
    pub fn new(address: &str, token: &str) -> Result<Self, Error> {
        let hello = pb::Hello { protocol_version: PROTOCOL_VERSION, ..pb::Hello::default() };
        Ok(Self {
            dialler: Dialler::new(address, token)?,
            launcher: None,
            hello,
            is_leaving: watch::Sender::new(false),
        })
    }

    /// For the arbiter that `ARBITER_ADDRESS` and `ARBITER_TOKEN` name.
    pub fn from_env() -> Result<Self, Error> {
        let variable = |name| {
            std::env::var(name).map_err(|_| {
                Error::Settings(format!(
                    "{name} is not set; the arbiter sets it for a bot that it launches"
                ))
            })
        };
        let address = variable("ARBITER_ADDRESS")?;
        let token = variable("ARBITER_TOKEN")?;
        let client = Self::new(&address, &token)?;
        let launcher = std::env::var_os("ARBITER_SOCKET").map(|path| (path.into(), token));
        Ok(Self { launcher, ..client })
    }

    /// Takes up to this many games at once, instead of one.
    #[must_use]
    pub fn max_games(mut self, games: u32) -> Self {
        self.hello.max_games = games;
        self
    }

    /// Asks to choose defence dice, instead of always rolling the most.
    #[must_use]
    pub fn choose_defence(mut self, choose: bool) -> Self {
        self.hello.choose_defence = choose;
        self
    }

    /// Names this version of the bot. On a ladder each version has its own rating. The default is
    /// a hash of the running program, which does not cover the files that it loads.
    #[must_use]
    pub fn version(mut self, version: impl Into<String>) -> Self {
        self.hello.version = version.into();
        self
    }

    /// Asks for no more games, so that [`Client::run`] returns once those under way are over.
    /// Any thread may call it, on this client or on a clone.
    pub fn leave(&self) {
        self.is_leaving.send_replace(true);
    }

    /// Plays, with a bot from `new_bot` for each game, until the arbiter has no more. It
    /// reconnects if the connection drops. This blocks; in async code, use [`Client::play`].
    pub fn run<B: Bot>(&self, new_bot: impl FnMut(&GameStart) -> B) -> Result<(), Error> {
        self.run_games(ActiveBots::new(new_bot))
    }

    pub(crate) fn run_games(&self, games: impl Games) -> Result<(), Error> {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .map_err(|error| Error::Settings(error.to_string()))?;
        runtime.block_on(self.play_games(games))
    }

    /// As [`Client::run`], on a Tokio runtime of the caller's.
    pub async fn play<B: Bot>(&self, new_bot: impl FnMut(&GameStart) -> B) -> Result<(), Error> {
        self.play_games(ActiveBots::new(new_bot)).await
    }

    pub(crate) async fn play_games(&self, mut games: impl Games) -> Result<(), Error> {
        // The socket may be out of this process's reach, or another arbiter's.
        match self.play_on_socket(&mut games).await {
            Some(Err(Error::Unreachable(cause))) => tracing::debug!("dialling instead: {cause}"),
            Some(result) => return result,
            None => {}
        }
        let mut deadline = Instant::now() + FIRST_CONNECT_TIMEOUT;
        let mut backoff = Duration::ZERO;
        loop {
            let mut welcomed = false;
            let result = self.play_on_grpc(&mut games, &mut welcomed).await;
            if welcomed {
                deadline = Instant::now() + RECONNECT_TIMEOUT;
                backoff = Duration::ZERO;
            }
            match result {
                Err(Error::Unreachable(cause)) if Instant::now() < deadline => {
                    tracing::debug!("dialling again: {cause}");
                    backoff =
                        (backoff * 2).clamp(Duration::from_millis(50), Duration::from_secs(1));
                    tokio::time::sleep(backoff).await;
                }
                result => return result,
            }
        }
    }

    fn hello_request(&self) -> Vec<u8> {
        let mut hello = self.hello.clone();
        if hello.version.is_empty() {
            hello.version.clone_from(&version::OF_PROGRAM);
        }
        encode(Request::Hello(hello))
    }

    async fn play_on_socket(&self, games: &mut impl Games) -> Option<Result<(), Error>> {
        let (path, token) = self.launcher.as_ref()?;
        let (incoming, outgoing) = transport::open_socket(path, token).await?;
        outgoing.send(self.hello_request()).await;
        Some(self.converse(games, &mut false, incoming, &outgoing).await)
    }

    async fn play_on_grpc(&self, games: &mut impl Games, welcomed: &mut bool) -> Result<(), Error> {
        let (outgoing, requests) = mpsc::channel(16);
        Outgoing::send(&outgoing, self.hello_request()).await;

        let channel = self.dialler.connect().await?;
        let call = stream::open(&self.dialler, channel, requests);
        let responses = call.await.map_err(|status| self.error_of(&status))?;
        self.converse(games, welcomed, responses, &outgoing).await
    }

    async fn converse(
        &self,
        games: &mut impl Games,
        welcomed: &mut bool,
        incoming: impl Incoming,
        outgoing: &impl Outgoing,
    ) -> Result<(), Error> {
        let leaving = async {
            let _ = self.is_leaving.subscribe().wait_for(|&is_leaving| is_leaving).await;
            outgoing.send(encode(Request::Leave(pb::Leave {}))).await;
            std::future::pending().await
        };
        tokio::select! {
            biased;
            answered = self.answer_all(games, welcomed, incoming, outgoing) => answered,
            never = leaving => never,
        }
    }

    async fn answer_all(
        &self,
        games: &mut impl Games,
        welcomed: &mut bool,
        mut incoming: impl Incoming,
        outgoing: &impl Outgoing,
    ) -> Result<(), Error> {
        while let Some(message) =
            incoming.receive().await.map_err(|status| self.error_of(&status))?
        {
            if let Some(welcome) = message.welcome {
                *welcomed = true;
                games.keep_only(&welcome.resumed_games);
            }
            if message.ping.is_some() {
                outgoing.send(encode(Request::Pong(pb::Pong {}))).await;
                outgoing.flush().await;
            }
            let Some(updates) = message.updates else { continue };
            for start in updates.starts {
                games.start(start)?;
            }
            let mut prompts = &updates.prompts[..];
            while !prompts.is_empty() {
                let due = Instant::now() + MAX_REPLY_DELAY;
                outgoing.send(answer_until(due, games, &mut prompts)?).await;
                if Instant::now() > due {
                    outgoing.flush().await;
                }
            }
            for end in updates.ends {
                games.end(end)?;
            }
        }
        Ok(())
    }

    fn error_of(&self, status: &Status) -> Error {
        match status.code() {
            // tonic reports a broken connection under any of these.
            Code::Unavailable | Code::Unknown | Code::Internal | Code::Cancelled => {
                self.dialler.unreachable(status.message())
            }
            _ => Error::Refused(status.message().to_owned()),
        }
    }
}

fn encode(request: Request) -> Vec<u8> {
    pb::PlayRequest { kind: Some(request) }.encode_to_vec()
}

/// Takes prompts off the list until it is `due`, and returns a request with their replies.
fn answer_until(due: Instant, games: &mut impl Games, prompts: &mut &[Bytes]) -> Decoded<Vec<u8>> {
    let mut request = Vec::with_capacity(USUAL_REPLY_BYTES * prompts.len());
    let mut answered = Ok(());
    ProtoWriter(&mut request).nested(REPLIES_FIELD, |replies| {
        while let Some(prompt) = prompts.split_off_first() {
            replies.nested(REPLY_FIELD, |reply| answered = games.answer(prompt, reply));
            if answered.is_err() || prompts.is_empty() || Instant::now() > due {
                break;
            }
        }
    });
    answered.map(|()| request)
}
