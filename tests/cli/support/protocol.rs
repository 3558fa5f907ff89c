//! The protocol's generated types and clients, and a `Play` stream that a test drives itself.

use std::collections::VecDeque;

use prost::Message;
use prost::bytes::{Buf, BufMut};
use tokio::runtime::Runtime;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::codec::{Codec, DecodeBuf, Decoder, EncodeBuf, Encoder};
use tonic::transport::Endpoint;
use tonic::{Status, Streaming};

use super::TIMEOUT;
use pb::play_request::Kind as Request;
use pb::play_response::Kind as Response;
use pb::risk::order::Kind as Order;

/// `pb` is the package `arbiter.v1`, and `pb::risk` is `risk.v1`.
#[allow(clippy::all, dead_code)]
pub mod pb {
    pub use arbiter_risk::wire::pb::*;

    include!(concat!(env!("OUT_DIR"), "/arbiter.v1.rs"));
}

/// One item of an `Updates` message.
#[derive(Clone, Debug, PartialEq)]
pub enum Update {
    Start(Box<pb::GameStart>),
    Prompt(Box<pb::Prompt>),
    End(Box<pb::GameEnd>),
}

/// One `Play` stream, with blocking calls. Dropping it cuts the connection.
pub struct PlayStream {
    outgoing: mpsc::Sender<Vec<u8>>,
    incoming: Streaming<Vec<u8>>,
    waiting: VecDeque<Update>,
    /// Every message that has been read, as it was sent.
    pub received: Vec<u8>,
    /// Without this it skips them, as a bot that does not know them would.
    pub answers_pings: bool,
    runtime: Runtime,
}

impl PlayStream {
    /// Opens the stream to `HOST:PORT`, and says nothing yet.
    pub fn dial(address: &str, token: &str) -> Result<Self, Status> {
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(1)
            .enable_all()
            .build()
            .unwrap();
        let (outgoing, requests) = mpsc::channel(16);
        let mut request = tonic::Request::new(ReceiverStream::new(requests));
        request.metadata_mut().insert("authorization", format!("Bearer {token}").parse().unwrap());
        let call = async {
            let endpoint = Endpoint::from_shared(format!("http://{address}")).unwrap();
            let unavailable = |error| Status::unavailable(format!("{error:?}"));
            let channel = endpoint.connect().await.map_err(unavailable)?;
            let mut grpc = tonic::client::Grpc::new(channel);
            grpc.ready().await.map_err(unavailable)?;
            grpc.streaming(request, "/arbiter.v1.PlayService/Play".parse().unwrap(), Bytes).await
        };
        let incoming = runtime.block_on(call)?.into_inner();
        Ok(Self {
            outgoing,
            incoming,
            waiting: VecDeque::new(),
            received: Vec::new(),
            answers_pings: false,
            runtime,
        })
    }

    /// Dials, and offers to play this many games at once.
    pub fn join(address: &str, token: &str, max_games: u32) -> Result<(Self, pb::Welcome), Status> {
        let mut stream = Self::dial(address, token)?;
        let hello = pb::Hello { protocol_version: 1, max_games, ..pb::Hello::default() };
        stream.send(Request::Hello(hello));
        match stream.response()? {
            Some(Response::Welcome(welcome)) => Ok((stream, welcome)),
            other => Err(Status::unknown(format!("no welcome, but {other:?}"))),
        }
    }

    /// Sends any bytes as one message. Returns whether the stream was still open.
    pub fn send_bytes(&self, bytes: Vec<u8>) -> bool {
        self.outgoing.blocking_send(bytes).is_ok()
    }

    pub fn send(&self, kind: Request) -> bool {
        self.send_bytes(pb::PlayRequest { kind: Some(kind) }.encode_to_vec())
    }

    pub fn reply(&self, reply: pb::Reply) -> bool {
        self.send(Request::Replies(pb::Replies { replies: vec![reply] }))
    }

    /// Sends the reply from another thread, once `think` has returned there.
    pub fn reply_after(&self, think: impl FnOnce() + Send + 'static, reply: pb::Reply) {
        let kind = Some(Request::Replies(pb::Replies { replies: vec![reply] }));
        let outgoing = self.outgoing.clone();
        std::thread::spawn(move || {
            think();
            let _ = outgoing.blocking_send(pb::PlayRequest { kind }.encode_to_vec());
        });
    }

    /// The next message other than a ping, or `None` if the stream has ended with OK.
    pub fn response(&mut self) -> Result<Option<Response>, Status> {
        loop {
            match self.message()? {
                Some(Response::Ping(_)) if self.answers_pings => {
                    self.send(Request::Pong(pb::Pong {}));
                }
                Some(Response::Ping(_)) => {}
                other => return Ok(other),
            }
        }
    }

    fn message(&mut self) -> Result<Option<Response>, Status> {
        let next = async { tokio::time::timeout(TIMEOUT, self.incoming.message()).await };
        let message = self.runtime.block_on(next).expect("the arbiter has gone silent")?;
        let Some(bytes) = message else { return Ok(None) };
        self.received.extend(&bytes);
        Ok(pb::PlayResponse::decode(&bytes[..]).unwrap().kind)
    }

    /// The next start, prompt or end, or `None` if the stream has ended with OK.
    pub fn update(&mut self) -> Result<Option<Update>, Status> {
        while self.waiting.is_empty() {
            let Some(response) = self.response()? else { return Ok(None) };
            if let Response::Updates(pb::Updates { starts, prompts, ends }) = response {
                self.waiting.extend(starts.into_iter().map(Box::new).map(Update::Start));
                self.waiting.extend(prompts.into_iter().map(Box::new).map(Update::Prompt));
                self.waiting.extend(ends.into_iter().map(Box::new).map(Update::End));
            }
        }
        Ok(self.waiting.pop_front())
    }

    /// Skips to the next prompt, which must come.
    #[track_caller]
    pub fn prompt(&mut self) -> pb::Prompt {
        loop {
            if let Update::Prompt(prompt) = self.update().unwrap().expect("a prompt") {
                return *prompt;
            }
        }
    }

    /// Answers every prompt with [`plain_reply`] until the stream ends. Returns the games' ends.
    pub fn play_to_end(&mut self) -> Result<Vec<pb::GameEnd>, Status> {
        let mut ends = Vec::new();
        while let Some(update) = self.update()? {
            match update {
                Update::Start(_) => {}
                Update::Prompt(prompt) => _ = self.reply(plain_reply(&prompt)),
                Update::End(end) => ends.push(*end),
            }
        }
        Ok(ends)
    }
}

pub fn reply_with(prompt: &pb::Prompt, order: Order) -> pb::Reply {
    pb::Reply {
        game_id: prompt.game_id,
        decision_id: prompt.decision_id,
        order: Some(pb::risk::Order { kind: Some(order) }),
        ..pb::Reply::default()
    }
}

/// An order to place these numbers of armies, all on one territory.
pub fn deploy(territory: u32, armies: &[u32]) -> Order {
    let place = |&armies| pb::risk::Placement { territory: Some(territory), armies };
    Order::Deploy(pb::risk::Deploy { placements: armies.iter().map(place).collect() })
}

/// A legal answer that never attacks.
pub fn plain_reply(prompt: &pb::Prompt) -> pb::Reply {
    let legal = prompt.legal.as_ref().unwrap();
    let order = if let Some(&territory) = legal.picks.first() {
        Order::Pick(pb::risk::Pick { territory: Some(territory) })
    } else if let Some(range) = &legal.deploy {
        deploy(range.territories[0], &[range.armies])
    } else if let Some(range) = &legal.move_in {
        Order::MoveIn(pb::risk::MoveIn { armies: range.most })
    } else if legal.defend_dice > 0 {
        Order::Defend(pb::risk::Defend { dice: legal.defend_dice })
    } else if legal.done {
        Order::Done(pb::risk::Done {})
    } else {
        Order::Trade(pb::risk::Trade {
            cards: legal.trades[0].cards.clone(),
            bonus_territory: None,
        })
    };
    reply_with(prompt, order)
}

/// Leaves messages as they are, so that a test can send what no real client would.
struct Bytes;

impl Codec for Bytes {
    type Encode = Vec<u8>;
    type Decode = Vec<u8>;
    type Encoder = Self;
    type Decoder = Self;

    fn encoder(&mut self) -> Self {
        Self
    }

    fn decoder(&mut self) -> Self {
        Self
    }
}

impl Encoder for Bytes {
    type Item = Vec<u8>;
    type Error = Status;

    fn encode(&mut self, item: Vec<u8>, buffer: &mut EncodeBuf<'_>) -> Result<(), Status> {
        buffer.put_slice(&item);
        Ok(())
    }
}

impl Decoder for Bytes {
    type Item = Vec<u8>;
    type Error = Status;

    fn decode(&mut self, buffer: &mut DecodeBuf<'_>) -> Result<Option<Vec<u8>>, Status> {
        Ok(Some(buffer.copy_to_bytes(buffer.remaining()).to_vec()))
    }
}
