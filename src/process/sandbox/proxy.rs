//! A build's one way out of a sandbox that has no network: HTTPS to public addresses, where package
//! registries are. This machine's own services and its private networks stay out of reach, but
//! for the mirrors that the organiser names.

use std::io;
use std::net::{IpAddr, SocketAddr, UdpSocket};
use std::sync::Arc;

use axum::body::Body;
use hyper::body::Incoming;
use hyper::http::uri::Authority;
use hyper::service::service_fn;
use hyper::{Method, Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use parking_lot::Mutex;
use tokio::net::{TcpStream, lookup_host};
use tokio::sync::mpsc;

use crate::process::socket::ConnectionSender;

const HTTPS_PORT: u16 = 443;
const REFUSAL: &str = "a build reaches only HTTPS on public addresses";

pub(super) struct Proxy {
    /// Each is `HOST:PORT`.
    mirrors: Vec<String>,
    last_refusal: Mutex<Option<String>>,
}

impl Proxy {
    pub(super) fn new(mirrors: Vec<String>) -> Self {
        Self { mirrors, last_refusal: Mutex::default() }
    }

    /// Serves the connections that are sent to it, until the sender is dropped.
    pub(super) fn open(self: &Arc<Self>) -> ConnectionSender {
        let (sender, mut connections) = mpsc::channel(1);
        let proxy = self.clone();
        tokio::spawn(async move {
            while let Some(connection) = connections.recv().await {
                let proxy = proxy.clone();
                let service = service_fn(move |request| proxy.clone().tunnel(request));
                let server = hyper::server::conn::http1::Builder::new();
                tokio::spawn(
                    server.serve_connection(TokioIo::new(connection), service).with_upgrades(),
                );
            }
        });
        sender
    }

    /// The last host that could not be reached, and why.
    pub(super) fn last_refusal(&self) -> Option<String> {
        self.last_refusal.lock().clone()
    }

    async fn tunnel(
        self: Arc<Self>,
        request: Request<Incoming>,
    ) -> hyper::http::Result<Response<Body>> {
        let refused = Response::builder().status(StatusCode::FORBIDDEN);
        let authority = request.uri().authority().filter(|_| request.method() == Method::CONNECT);
        let Some(authority) = authority.cloned() else { return refused.body(REFUSAL.into()) };
        let mut server = match self.connect(&authority).await {
            Ok(server) => server,
            Err(error) => {
                *self.last_refusal.lock() = Some(format!("{:.255} ({error})", authority.as_str()));
                return refused.body(error.to_string().into());
            }
        };
        tokio::spawn(async move {
            let build = hyper::upgrade::on(request).await.map_err(io::Error::other)?;
            tokio::io::copy_bidirectional(&mut TokioIo::new(build), &mut server).await
        });
        Ok(Response::new(Body::empty()))
    }

    async fn connect(&self, authority: &Authority) -> io::Result<TcpStream> {
        if self.mirrors.iter().any(|mirror| mirror.eq_ignore_ascii_case(authority.as_str())) {
            return TcpStream::connect(authority.as_str()).await;
        }
        if authority.port_u16() != Some(HTTPS_PORT) {
            return Err(io::Error::other(REFUSAL));
        }
        // The addresses that were checked are the ones dialled, whatever the name means later.
        let addresses: Vec<SocketAddr> = lookup_host(authority.as_str()).await?.collect();
        if !addresses.iter().all(|address| is_public(address.ip()) && !is_own(address.ip())) {
            return Err(io::Error::other(REFUSAL));
        }
        TcpStream::connect(&addresses[..]).await
    }
}

fn is_public(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(v4) => {
            // Also "this network", carriers' shared range, protocol assignments and multicast.
            let is_reserved =
                matches!(v4.octets(), [0 | 224..=255, ..] | [100, 64..=127, ..] | [192, 0, 0, _]);
            !(is_reserved || v4.is_loopback() || v4.is_private() || v4.is_link_local())
        }
        // Global unicast, less the ranges that have an IPv4 address inside.
        IpAddr::V6(v6) => {
            matches!(v6.segments(), [0x2000..=0x3fff, ..])
                && !matches!(v6.segments(), [0x2002, ..] | [0x2001, 0, ..])
        }
    }
}

fn is_own(address: IpAddr) -> bool {
    UdpSocket::bind((address.to_canonical(), 0)).is_ok()
}

#[test]
fn only_public_addresses_are_let_through() {
    let is_let_through = |text: &str| is_public(text.parse().unwrap());
    let closed = "127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.0.9 100.64.0.1 255.255.255.255 \
        ::1 :: fe80::1 fd00::1 ::ffff:127.0.0.1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1::";
    assert_eq!(closed.split_whitespace().find(|address| is_let_through(address)), None);
    assert!(["198.51.100.7", "2001:db8::7"].into_iter().all(is_let_through));
    assert!(is_own([127, 0, 0, 1].into()));
}
