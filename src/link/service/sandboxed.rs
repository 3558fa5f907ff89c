//! All that sandboxed bots can reach: the `Play` service, and nothing else that the port has.

use std::convert::Infallible;

use futures_util::StreamExt;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::service::Routes;
use tonic::transport::Server;

use super::PlayService;
use crate::process::sandbox::ConnectionSender;

const MAX_STREAMS: u32 = 4;

/// Serves the connections that are sent to it, until it is dropped.
pub(crate) fn open(play: PlayService) -> ConnectionSender {
    let (sender, connections) = mpsc::channel(1);
    let incoming = ReceiverStream::new(connections).map(Ok::<_, Infallible>);
    let server = Server::builder().accept_http1(true).max_concurrent_streams(MAX_STREAMS);
    tokio::spawn(server.serve_with_incoming(Routes::from(play.routes()), incoming));
    sender
}
