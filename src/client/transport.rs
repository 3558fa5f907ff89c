//! What carries a client's messages: gRPC, or the socket of the arbiter that launched the bot.

use std::path::Path;

use tokio::sync::mpsc;
use tonic::{Status, Streaming};

use super::stream::RawResponse;

pub(super) trait Incoming {
    /// `None` once the arbiter has no more games.
    async fn receive(&mut self) -> Result<Option<RawResponse>, Status>;
}

pub(super) trait Outgoing {
    /// This fails only once the stream is gone, and then reading it says why.
    async fn send(&self, request: Vec<u8>);

    /// Lets the connection write, before the bot blocks this thread again.
    async fn flush(&self) {}
}

impl Incoming for Streaming<RawResponse> {
    async fn receive(&mut self) -> Result<Option<RawResponse>, Status> {
        self.message().await
    }
}

impl Outgoing for mpsc::Sender<Vec<u8>> {
    async fn send(&self, request: Vec<u8>) {
        let _ = Self::send(self, request).await;
    }

    async fn flush(&self) {
        tokio::task::yield_now().await;
    }
}

#[cfg(not(unix))]
pub(super) async fn open_socket(
    _: &Path,
    _: &str,
) -> Option<(Streaming<RawResponse>, mpsc::Sender<Vec<u8>>)> {
    None
}

#[cfg(unix)]
pub(super) use unix::open_socket;

#[cfg(unix)]
mod unix {
    use prost::Message;
    use prost::bytes::Bytes;
    use tokio::net::UnixStream;
    use tokio::sync::Mutex;
    use tokio_stream::StreamExt;

    use super::{Incoming, Outgoing, Path, RawResponse, Status};
    use crate::client::socket::{FrameReader, FrameWriter, split};

    pub(crate) async fn open_socket(
        path: &Path,
        token: &str,
    ) -> Option<(FrameReader, Mutex<FrameWriter>)> {
        let socket = UnixStream::connect(path).await.ok()?;
        let (reader, mut writer) = socket.into_std().and_then(split).ok()?;
        writer.write(token.as_bytes()).await.ok()?;
        Some((reader, Mutex::new(writer)))
    }

    impl Incoming for FrameReader {
        async fn receive(&mut self) -> Result<Option<RawResponse>, Status> {
            let response = next_frame(self).await?;
            if !response.is_empty() {
                let decoded = RawResponse::decode(response);
                return decoded.map(Some).map_err(|error| Status::internal(error.to_string()));
            }
            let refusal = next_frame(self).await?;
            if refusal.is_empty() {
                return Ok(None);
            }
            Err(Status::aborted(String::from_utf8_lossy(&refusal)))
        }
    }

    impl Outgoing for Mutex<FrameWriter> {
        async fn send(&self, request: Vec<u8>) {
            let _ = self.lock().await.write(&request).await;
        }
    }

    async fn next_frame(reader: &mut FrameReader) -> Result<Bytes, Status> {
        let frame = reader.next().await.ok_or_else(|| Status::unavailable("it has gone"))?;
        frame.map(Bytes::from).map_err(|error| Status::unavailable(error.to_string()))
    }
}
