//! Reaching an arbiter: the address, TLS and the token.

use std::error::Error as _;
use std::time::Duration;

use tonic::metadata::{Ascii, MetadataValue};
use tonic::transport::{Certificate, Channel, ClientTlsConfig, Endpoint};

use super::Error;

/// How long a connection may be silent before a ping, and how long the answer may take. The two
/// together must leave a bot time to reconnect within the usual clock of 20 s.
const PING_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub(crate) struct Dialler {
    address: String,
    endpoint: Endpoint,
    authorization: MetadataValue<Ascii>,
}

impl Dialler {
    pub(crate) fn new(address: &str, token: &str) -> Result<Self, Error> {
        let address = address.trim();
        let url =
            if address.contains("://") { address.to_owned() } else { format!("http://{address}") };
        let mut endpoint = Endpoint::from_shared(url)
            .map_err(|_| Error::Settings(format!("{address:?} is no address; give HOST:PORT")))?
            .connect_timeout(Duration::from_secs(10));
        // A connection within one machine is never lost in silence. Pings would only make the
        // bot give up on an arbiter that is suspended, and so forfeit its games.
        if !endpoint.uri().host().is_some_and(is_loopback) {
            endpoint =
                endpoint.http2_keep_alive_interval(PING_TIMEOUT).keep_alive_timeout(PING_TIMEOUT);
        }
        if address.starts_with("https://") {
            let tls = endpoint.tls_config(tls_config()?);
            endpoint =
                tls.map_err(|error| Error::Settings(format!("TLS: {}", root_cause(&error))))?;
        }
        let mut authorization: MetadataValue<Ascii> = format!("Bearer {}", token.trim())
            .parse()
            .map_err(|_| Error::Settings("the token has characters that no token has".into()))?;
        authorization.set_sensitive(true);
        Ok(Self { address: address.to_owned(), endpoint, authorization })
    }

    pub(crate) async fn connect(&self) -> Result<Channel, Error> {
        self.endpoint.connect().await.map_err(|error| self.unreachable(&root_cause(&error)))
    }

    pub(crate) fn request<T>(&self, message: T) -> tonic::Request<T> {
        let mut request = tonic::Request::new(message);
        request.metadata_mut().insert("authorization", self.authorization.clone());
        request
    }

    pub(super) fn unreachable(&self, cause: &str) -> Error {
        Error::Unreachable(format!("no arbiter can be reached at {}: {cause}", self.address))
    }
}

pub(crate) fn is_loopback(host: &str) -> bool {
    let ip = host.trim_matches(['[', ']']).parse::<std::net::IpAddr>();
    host == "localhost" || ip.is_ok_and(|ip| ip.is_loopback())
}

fn tls_config() -> Result<ClientTlsConfig, Error> {
    let Some(path) = std::env::var_os("ARBITER_CA") else {
        return Ok(ClientTlsConfig::new().with_native_roots());
    };
    let pem = std::fs::read(&path).map_err(|error| {
        Error::Settings(format!("cannot read ARBITER_CA {}: {error}", path.display()))
    })?;
    Ok(ClientTlsConfig::new().ca_certificate(Certificate::from_pem(pem)))
}

/// tonic's own message is only "transport error".
fn root_cause(error: &tonic::transport::Error) -> String {
    let deepest = std::iter::successors(error.source(), |&cause| cause.source()).last();
    deepest.map_or_else(|| error.to_string(), ToString::to_string)
}
