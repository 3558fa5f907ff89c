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
mod stream;

use std::time::{Duration, Instant};

use prost::Message;
use tokio::sync::{mpsc, watch};
use tonic::{Code, Status, Streaming};

pub(crate) use dial::Dialler;
use games::Games;

pub use arbiter_risk::bot::{
    Bot, Fault, FaultKind, GameEnd, GameStart, Prompt, Reply, TimeControl,
};
use arbiter_risk::wire::pb::play_request::Kind as Request;
use arbiter_risk::wire::{Encode, PROTOCOL_VERSION, Pen, WireError, pb};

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
    #[error("the arbiter sent a message that this library cannot read: {0}")]
    Protocol(String),
}

/// The sentence, because this is what a `main` that returns the error prints.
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

/// A bot's way to an arbiter.
#[derive(Clone)]
pub struct Client {
    dialler: Dialler,
    hello: pb::Hello,
    is_leaving: watch::Sender<bool>,
}

/// How long to keep dialling an arbiter that has never answered, and one that has gone away.
const FIRST_PATIENCE: Duration = Duration::from_secs(3);
const LATER_PATIENCE: Duration = Duration::from_secs(600);
/// A slow bot's finished replies wait no longer than this for the rest of their list.
const MAX_HOLD: Duration = Duration::from_millis(2);
/// `PlayRequest.replies`, and the list in it.
const REPLIES_FIELDS: (u32, u32) = (2, 1);

impl Client {
    /// For the arbiter at `HOST:PORT`, or at `https://HOST:PORT` with TLS. The variable
    /// `ARBITER_CA` may name a certificate file to trust.
    pub fn new(address: &str, token: &str) -> Result<Self, Error> {
        let hello = pb::Hello { protocol_version: PROTOCOL_VERSION, ..pb::Hello::default() };
        Ok(Self {
            dialler: Dialler::new(address, token)?,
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
        Self::new(&variable("ARBITER_ADDRESS")?, &variable("ARBITER_TOKEN")?)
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

    /// Names this version of the bot. On a ladder each version has its own rating.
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
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        runtime.map_err(|error| Error::Settings(error.to_string()))?.block_on(self.play(new_bot))
    }

    /// As [`Client::run`], on a Tokio runtime of the caller's.
    pub async fn play<B: Bot>(&self, new_bot: impl FnMut(&GameStart) -> B) -> Result<(), Error> {
        let mut games = Games::new(new_bot);
        let mut give_up = Instant::now() + FIRST_PATIENCE;
        let mut pause = Duration::ZERO;
        loop {
            let mut welcomed = false;
            let result = self.converse(&mut games, &mut welcomed).await;
            if welcomed {
                (give_up, pause) = (Instant::now() + LATER_PATIENCE, Duration::ZERO);
            }
            match result {
                Err(Error::Unreachable(cause)) if Instant::now() < give_up => {
                    tracing::debug!("dialling again: {cause}");
                    pause = (pause * 2).clamp(Duration::from_millis(50), Duration::from_secs(1));
                    tokio::time::sleep(pause).await;
                }
                result => return result,
            }
        }
    }

    async fn converse<B: Bot>(
        &self,
        games: &mut Games<B, impl FnMut(&GameStart) -> B>,
        welcomed: &mut bool,
    ) -> Result<(), Error> {
        let (outgoing, requests) = mpsc::channel(16);
        // A send fails only once the stream is gone, and then reading it says why.
        let say = async |kind| {
            let _ = outgoing.send(pb::PlayRequest { kind: Some(kind) }.encode_to_vec()).await;
        };
        say(Request::Hello(self.hello.clone())).await;

        let call = stream::open(&self.dialler, self.dialler.connect().await?, requests);
        let incoming = call.await.map_err(|status| self.explain(&status))?;
        let leaving = async {
            let _ = self.is_leaving.subscribe().wait_for(|&is_leaving| is_leaving).await;
            say(Request::Leave(pb::Leave {})).await;
            std::future::pending().await
        };
        tokio::select! {
            biased;
            answered = self.answer_all(games, welcomed, incoming, &outgoing) => answered,
            never = leaving => never,
        }
    }

    async fn answer_all<B: Bot>(
        &self,
        games: &mut Games<B, impl FnMut(&GameStart) -> B>,
        welcomed: &mut bool,
        mut incoming: Streaming<stream::Response>,
        outgoing: &mpsc::Sender<Vec<u8>>,
    ) -> Result<(), Error> {
        let mut replies = Vec::new();
        while let Some(message) =
            incoming.message().await.map_err(|status| self.explain(&status))?
        {
            if let Some(welcome) = message.welcome {
                *welcomed = true;
                games.keep_only(&welcome.resumed_games);
            }
            let Some(updates) = message.updates else { continue };
            updates.starts.into_iter().try_for_each(|start| games.start(start))?;
            let mut prompts = updates.prompts.iter();
            while prompts.len() > 0 {
                let (due, mut is_late) = (Instant::now() + MAX_HOLD, false);
                replies.clear();
                while !is_late && let Some(prompt) = prompts.next() {
                    let (game_id, decision_id, reply) = games.answer(prompt)?;
                    let reply = (game_id, decision_id, &reply);
                    Pen(&mut replies).nested(REPLIES_FIELDS.1, |pen| reply.encode(pen));
                    is_late = prompts.len() > 0 && Instant::now() > due;
                }
                let mut request = Vec::with_capacity(replies.len() + 6);
                Pen(&mut request).encoded(REPLIES_FIELDS.0, &replies);
                let _ = outgoing.send(request).await;
                if is_late || Instant::now() > due {
                    // Lets the connection write before the bot blocks this thread again.
                    tokio::task::yield_now().await;
                }
            }
            updates.ends.into_iter().try_for_each(|end| games.end(end))?;
        }
        Ok(())
    }

    fn explain(&self, status: &Status) -> Error {
        match status.code() {
            // tonic reports a broken connection under any of these.
            Code::Unavailable | Code::Unknown | Code::Internal | Code::Cancelled => {
                self.dialler.unreachable(status.message())
            }
            _ => Error::Refused(status.message().to_owned()),
        }
    }
}
