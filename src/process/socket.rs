//! Unix sockets for the programs that the arbiter starts. They are a sandbox's only way out.

use std::io;
use std::path::{Path, PathBuf};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::{UnixListener, UnixStream};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};
use tokio::task::JoinHandle;
use tonic::transport::server::Connected;

const ACCEPT_RETRY_DELAY: Duration = Duration::from_millis(100);

/// Where connections go, to be served.
pub(crate) type ConnectionSender = mpsc::Sender<BotConnection>;

/// The two ways to the `Play` service.
#[derive(Debug)]
pub(crate) struct PlaySenders {
    pub grpc: ConnectionSender,
    pub frames: ConnectionSender,
}

#[derive(Debug)]
pub(crate) struct BotSocket {
    path: PathBuf,
    accepting: JoinHandle<()>,
}

impl BotSocket {
    /// Connections past `limit` wait their turn, so that none can use up the arbiter's open files.
    pub(crate) fn open(path: PathBuf, sender: &ConnectionSender, limit: usize) -> io::Result<Self> {
        let listener = UnixListener::bind(&path).map_err(|error| {
            io::Error::new(error.kind(), format!("cannot listen on {}: {error}", path.display()))
        })?;
        Ok(Self { path, accepting: tokio::spawn(accept(listener, sender.clone(), limit)) })
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for BotSocket {
    fn drop(&mut self) {
        self.accepting.abort();
        let _ = std::fs::remove_file(&self.path);
    }
}

async fn accept(listener: UnixListener, sender: ConnectionSender, limit: usize) {
    let permits = Arc::new(Semaphore::new(limit));
    while let Ok(permit) = permits.clone().acquire_owned().await {
        match listener.accept().await {
            Ok((stream, _)) => drop(sender.send(BotConnection { stream, permit }).await),
            Err(_) => tokio::time::sleep(ACCEPT_RETRY_DELAY).await,
        }
    }
}

#[derive(Debug)]
pub(crate) struct BotConnection {
    pub stream: UnixStream,
    /// Its place among those that its socket may have open.
    pub permit: OwnedSemaphorePermit,
}

impl Connected for BotConnection {
    type ConnectInfo = ();

    fn connect_info(&self) {}
}

impl AsyncRead for BotConnection {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        buffer: &mut ReadBuf,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(context, buffer)
    }
}

impl AsyncWrite for BotConnection {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write(context, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}
