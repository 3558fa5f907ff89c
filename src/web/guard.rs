//! What every request must pass, and every response carries.

use std::net::IpAddr;

use axum::extract::{Request, State};
use axum::http::header::{self, HeaderName};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::ApiError;

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
const HEADERS: [(HeaderName, &str); 4] = [
    (header::CONTENT_SECURITY_POLICY, POLICY),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "no-referrer"),
    (header::CACHE_CONTROL, "no-store"),
];

/// The hosts that a request may name. Another site can point a name of its own at this machine,
/// and a browser would then let it read the answers. The port does not count, for tunnels' sake.
#[derive(Clone, Debug)]
pub(crate) enum Hosts {
    /// These names or addresses, with IPv6 addresses in brackets.
    Only(Vec<String>),
    /// Any address but no name except `localhost`: for a server on all of a machine's addresses.
    Addresses,
    Any,
}

impl Hosts {
    /// Those of a server that was asked to listen on `asked`, and is bound to `bound`.
    pub(crate) fn own(asked: &str, bound: IpAddr) -> Self {
        let address = match bound {
            _ if bound.is_unspecified() => return Self::Addresses,
            IpAddr::V4(address) => address.to_string(),
            IpAddr::V6(address) => format!("[{address}]"),
        };
        let name = asked.rsplit_once(':').map(|(host, _)| host.to_owned());
        Self::Only([address, "localhost".into()].into_iter().chain(name).collect())
    }

    fn allow(&self, host: &str) -> bool {
        match self {
            Self::Only(hosts) => hosts.iter().any(|own| own.eq_ignore_ascii_case(host)),
            Self::Addresses => {
                host == "localhost" || host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
            }
            Self::Any => true,
        }
    }
}

pub(super) async fn guard(State(hosts): State<Hosts>, request: Request, next: Next) -> Response {
    let named = request.headers().get(header::HOST);
    let named = named.and_then(|host| Authority::try_from(host.as_bytes()).ok());
    let host = request.uri().authority().or(named.as_ref()).map_or("", Authority::host);
    let mut response = if hosts.allow(host) {
        next.run(request).await
    } else {
        let why = "this server answers only requests for its own host";
        ApiError(StatusCode::MISDIRECTED_REQUEST, why.into()).into_response()
    };
    let headers = HEADERS.map(|(name, value)| (name, HeaderValue::from_static(value)));
    response.headers_mut().extend(headers);
    response
}

/// The request's token, or nothing.
pub(super) fn bearer(headers: &HeaderMap) -> &str {
    let value = headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok());
    value.and_then(|value| value.strip_prefix("Bearer ")).unwrap_or_default()
}
