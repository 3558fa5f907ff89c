//! The `Play` service, which joins a bot's stream to its link.

mod codec;
mod frames;
mod local;

use std::future::{Ready, ready};
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::State;
use axum::response::IntoResponse;
use axum::routing::post;
use futures_util::stream::{self, BoxStream};
use futures_util::{FutureExt, Stream, StreamExt, TryStreamExt};
use tokio::sync::oneshot;
use tonic::metadata::MetadataMap;
use tonic::server::{Grpc, StreamingService};
use tonic::{Code, Request, Response, Status, Streaming};

use codec::{Inbound, PlayCodec};

use crate::game;
use crate::link::{CloseReason, Connection, LinkRegistry, Outbound};
use crate::wire::MAX_MESSAGE_BYTES;

const TOO_LARGE: &str = "it sent a message over the limit of 4 MiB";

/// What comes of a stream's first message.
type Greeting = Result<Outbound, CloseReason>;

/// Takes a stream's first message to its bot's link. A request that has been let in already
/// carries one as an extension.
pub(crate) type Connector =
    Arc<dyn Fn(game::Request) -> Result<(Connection, Outbound), CloseReason> + Send + Sync>;

#[derive(Clone)]
pub(crate) struct PlayService {
    pub registry: Arc<LinkRegistry>,
    /// How long a stream may stay open without a `Hello`.
    pub hello_limit: Duration,
}

impl PlayService {
    pub(crate) fn routes(self) -> Router {
        let call = async |State(service): State<Self>, request: axum::extract::Request| {
            let mut grpc = Grpc::new(PlayCodec).max_decoding_message_size(MAX_MESSAGE_BYTES);
            grpc.streaming(service, request).await.into_response()
        };
        Router::new().route("/arbiter.v1.PlayService/Play", post(call)).with_state(self)
    }

    fn connector_for<T>(&self, request: &Request<T>) -> Result<Connector, Status> {
        if let Some(connector) = request.extensions().get::<Connector>() {
            return Ok(connector.clone());
        }
        let link = self.registry.find(bearer_token(request.metadata())?);
        let link = link.ok_or_else(wrong_token)?;
        Ok(Arc::new(move |first| link.connect(first)))
    }
}

pub(crate) fn wrong_token() -> Status {
    Status::unauthenticated("the token is wrong, or no longer good")
}

pub(crate) fn bearer_token(metadata: &MetadataMap) -> Result<&str, Status> {
    let header =
        metadata.get("authorization").and_then(|value| value.to_str().ok()?.split_once(' '));
    let token = header
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        .map(|(_, token)| token.trim());
    token.ok_or_else(|| {
        Status::unauthenticated(
            "no token was sent; send the metadata `authorization: Bearer TOKEN`",
        )
    })
}

impl StreamingService<Inbound> for PlayService {
    type Response = Vec<u8>;
    type ResponseStream = BoxStream<'static, Result<Vec<u8>, Status>>;
    type Future = Ready<Result<Response<Self::ResponseStream>, Status>>;

    /// Answers at once: some clients send nothing until they have the response's headers.
    fn call(&mut self, request: Request<Streaming<Inbound>>) -> Self::Future {
        ready(self.connector_for(&request).map(|connector| {
            let (accepted, greeting) = oneshot::channel();
            let requests = request.into_inner().map(request_in);
            tokio::spawn(read(self.clone(), connector, requests, accepted));
            let responses = greeting.map(|greeting| match greeting {
                Ok(Ok(outbound)) => outbound.map_err(status).left_stream(),
                Ok(Err(reason)) => stream::iter(Some(Err(status(reason)))).right_stream(),
                Err(_) => stream::iter(None).right_stream(),
            });
            Response::new(responses.flatten_stream().boxed())
        }))
    }
}

fn status(reason: CloseReason) -> Status {
    match reason {
        CloseReason::Done => Status::ok(""),
        CloseReason::Restarting => Status::unavailable("the arbiter is stopping"),
        CloseReason::Silent => Status::unavailable("nothing has come on this stream for too long"),
        CloseReason::Replaced => {
            Status::aborted("another connection with the same token has replaced this one")
        }
        CloseReason::Revoked => Status::unauthenticated("the token is no longer good"),
        CloseReason::ProtocolError(cause) => Status::invalid_argument(cause),
    }
}

/// `None` if the stream has been lost.
fn request_in(message: Result<Inbound, Status>) -> Option<Inbound> {
    match message {
        Ok(inbound) => Some(inbound),
        Err(status) if status.code() == Code::OutOfRange => Some(Err(TOO_LARGE.into())),
        // HTTP/2 ends a connection that has thousands of tiny frames unread.
        Err(status) if status.code() == Code::ResourceExhausted => {
            Some(Err("it flooded the arbiter with small messages".into()))
        }
        Err(_) => None,
    }
}

async fn read(
    service: PlayService,
    connector: Connector,
    mut requests: impl Stream<Item = Option<Inbound>> + Unpin,
    accepted: oneshot::Sender<Greeting>,
) {
    let first = tokio::select! {
        first = requests.next() => first.flatten(),
        () = service.registry.clock().sleep(service.hello_limit) => {
            Some(Err(format!("no `hello` came within {} s", service.hello_limit.as_secs_f64())))
        }
    };
    let Some(first) = first else { return };
    let mut connection =
        match first.map_err(CloseReason::ProtocolError).and_then(|(hello, _)| connector(hello)) {
            Ok((connection, outbound)) => {
                let _ = accepted.send(Ok(outbound));
                connection
            }
            Err(reason) => return drop(accepted.send(Err(reason))),
        };
    let mut ended = pin!(connection.ended());
    loop {
        let inbound = tokio::select! {
            biased;
            inbound = requests.next() => inbound.flatten(),
            () = &mut ended => None,
        };
        let goes_on = match inbound {
            Some(Ok((request, bytes))) => connection.receive(request, bytes).await,
            Some(Err(cause)) => return connection.protocol_error(&cause),
            None => false,
        };
        if !goes_on {
            return;
        }
        // Messages that are buffered already would otherwise keep this thread for themselves.
        tokio::task::consume_budget().await;
    }
}
