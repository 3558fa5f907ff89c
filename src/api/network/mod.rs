//! The daemon's port: TLS, and the limits on connections that carry no token.

mod connections;
mod tls;

use std::convert::Infallible;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::Body;
use hyper::body::Incoming;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use hyper_util::server::conn::auto;
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

pub(super) use connections::{ConnectionGuard, Connections};
pub(super) use tls::Tls;

use super::auth::{hold_until_sent, too_many_requests};

const STREAMS_PER_CONNECTION: u32 = 32;
const HEADER_BYTES: usize = 16 * 1024;
/// For the TLS handshake, and between requests.
const IDLE_TIMEOUT: Duration = Duration::from_secs(20);
/// How long a connection gets to read its last response.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(1);
const PING_INTERVAL: Duration = Duration::from_secs(10);
/// A bot that is blocked in thought answers no ping, though its machine acknowledges one. So it
/// is the acknowledgement that must come soon.
const PING_TIMEOUT: Duration = Duration::from_secs(3600);
#[cfg(target_os = "linux")]
const ACK_TIMEOUT: Duration = Duration::from_secs(30);

/// Serves until `closing`, and for a moment more.
pub(super) async fn serve(
    listener: TcpListener,
    tls: Option<Tls>,
    routes: Router,
    connections: Arc<Connections>,
    closing: CancellationToken,
) {
    let mut open = JoinSet::new();
    while let Some(accepted) = closing.run_until_cancelled(listener.accept()).await {
        while open.try_join_next().is_some() {}
        let (socket, peer) = match accepted {
            Ok(accepted) => accepted,
            Err(error) => {
                tracing::warn!(%error, "a connection could not be accepted");
                tokio::time::sleep(Duration::from_millis(100)).await;
                continue;
            }
        };
        let Some(guard) = connections.admit(peer.ip()) else { continue };
        let tls = tls.clone();
        let routes = routes.clone();
        let closing = closing.clone();
        open.spawn(async move {
            set_socket_options(&socket);
            let Some(tls) = tls else {
                return serve_connection(socket, routes, guard, closing).await;
            };
            let limit = if guard.refusal.is_some() { CLOSE_TIMEOUT } else { IDLE_TIMEOUT };
            match timeout(limit, Box::pin(tls.accept(socket))).await {
                Ok(Ok(stream)) => serve_connection(Box::new(stream), routes, guard, closing).await,
                Ok(Err(error)) => tracing::debug!(%peer, %error, "a TLS handshake failed"),
                Err(_) => tracing::debug!(%peer, "a TLS handshake took too long"),
            }
        });
    }
    drop(listener);
    let _ = timeout(CLOSE_TIMEOUT, async { while open.join_next().await.is_some() {} }).await;
}

/// A socket that refuses these has been closed already, which its first read will show.
fn set_socket_options(socket: &TcpStream) {
    let _ = socket.set_nodelay(true);
    #[cfg(target_os = "linux")]
    let _ = socket2::SockRef::from(socket).set_tcp_user_timeout(Some(ACK_TIMEOUT));
}

async fn serve_connection(
    stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
    routes: Router,
    guard: Arc<ConnectionGuard>,
    closing: CancellationToken,
) {
    let routes = TowerToHyperService::new(routes);
    let service_guard = guard.clone();
    let service = service_fn(move |request: hyper::Request<Incoming>| {
        let routes = routes.clone();
        let guard = service_guard.clone();
        let call = service_guard.begin_call();
        async move {
            let mut request = request.map(Body::new);
            if let Some(cause) = &guard.refusal {
                return Ok(too_many_requests(&request, cause.clone()));
            }
            request.extensions_mut().insert(guard);
            Ok::<_, Infallible>(hold_until_sent(routes.call(request).await?, call))
        }
    });
    let mut builder = auto::Builder::new(TokioExecutor::new());
    builder.http1().max_buf_size(HEADER_BYTES);
    builder
        .http2()
        .timer(TokioTimer::new())
        .initial_connection_window_size(crate::web::CONNECTION_WINDOW)
        .max_concurrent_streams(STREAMS_PER_CONNECTION)
        .max_header_list_size(HEADER_BYTES as u32)
        .keep_alive_interval(PING_INTERVAL)
        .keep_alive_timeout(PING_TIMEOUT);
    let mut connection = pin!(builder.serve_connection(TokioIo::new(stream), service));
    tokio::select! {
        _ = connection.as_mut() => return,
        () = tokio::time::sleep(CLOSE_TIMEOUT), if guard.refusal.is_some() => {}
        () = guard.idle_for(IDLE_TIMEOUT) => {}
        () = closing.cancelled() => {}
    }
    connection.as_mut().graceful_shutdown();
    let _ = timeout(CLOSE_TIMEOUT, connection).await;
}
