//! A build's one way out of a sandbox that has no network: HTTPS to public addresses, where package
//! registries are. This machine's own services and its private networks stay out of reach.

use std::io;
use std::net::{IpAddr, SocketAddr, UdpSocket};

use axum::body::Body;
use hyper::body::Incoming;
use hyper::service::service_fn;
use hyper::{Method, Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use tokio::net::{TcpStream, lookup_host};
use tokio::sync::mpsc;

use super::ConnectionSender;

const HTTPS_PORT: u16 = 443;

/// Serves the connections that are sent to it, until it is dropped.
pub(super) fn open() -> ConnectionSender {
    let (sender, mut connections) = mpsc::channel(1);
    tokio::spawn(async move {
        while let Some(connection) = connections.recv().await {
            let server = hyper::server::conn::http1::Builder::new();
            tokio::spawn(
                server
                    .serve_connection(TokioIo::new(connection), service_fn(tunnel))
                    .with_upgrades(),
            );
        }
    });
    sender
}

async fn tunnel(request: Request<Incoming>) -> Result<Response<Body>, hyper::http::Error> {
    let mut server = match connect(&request).await {
        Ok(server) => server,
        Err(error) => {
            return Response::builder()
                .status(StatusCode::FORBIDDEN)
                .body(error.to_string().into());
        }
    };
    tokio::spawn(async move {
        let build = hyper::upgrade::on(request).await.map_err(io::Error::other)?;
        tokio::io::copy_bidirectional(&mut TokioIo::new(build), &mut server).await
    });
    Ok(Response::new(Body::empty()))
}

fn connect(request: &Request<Incoming>) -> impl Future<Output = io::Result<TcpStream>> + use<> {
    let refusal = || io::Error::other("a build reaches only HTTPS on public addresses");
    let is_https =
        request.method() == Method::CONNECT && request.uri().port_u16() == Some(HTTPS_PORT);
    let authority = request.uri().authority().filter(|_| is_https).map(ToString::to_string);
    async move {
        // The addresses that were checked are the ones dialled, whatever the name means later.
        let addresses: Vec<SocketAddr> =
            lookup_host(authority.ok_or_else(refusal)?).await?.collect();
        if !addresses.iter().all(|address| is_public(address.ip()) && !is_own(address.ip())) {
            return Err(refusal());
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
