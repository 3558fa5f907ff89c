//! What bots reach through Unix sockets: the `Play` service, and nothing else that the port has.

use std::convert::Infallible;

use futures_util::StreamExt;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::service::Routes;
use tonic::transport::Server;

use super::{PlayService, frames};
use crate::process::socket::{ConnectionSender, PlaySenders};

const MAX_STREAMS: u32 = 4;

impl PlayService {
    /// Serves the connections that are sent to these, until they are dropped.
    pub(crate) fn serve_locally(&self) -> PlaySenders {
        PlaySenders { grpc: self.serve_grpc(), frames: self.serve_frames() }
    }

    fn serve_grpc(&self) -> ConnectionSender {
        let (sender, connections) = mpsc::channel(1);
        let incoming = ReceiverStream::new(connections).map(Ok::<_, Infallible>);
        let server = Server::builder().max_concurrent_streams(MAX_STREAMS);
        tokio::spawn(server.serve_with_incoming(Routes::from(self.clone().routes()), incoming));
        sender
    }

    fn serve_frames(&self) -> ConnectionSender {
        let (sender, mut connections) = mpsc::channel(1);
        let service = self.clone();
        tokio::spawn(async move {
            while let Some(connection) = connections.recv().await {
                tokio::spawn(frames::serve(service.clone(), connection));
            }
        });
        sender
    }
}
