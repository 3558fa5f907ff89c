"""Connecting to an arbiter: the address, TLS, the token, and when to try again."""

import ipaddress
import os
import time
from pathlib import Path
from urllib.parse import urlsplit

import grpc

from . import pb
from ._version import code_version
from .errors import ArbiterError, RefusedError, SettingsError, UnreachableError

PROTOCOL_VERSION = 1
PLAY_METHOD = "/arbiter.v1.PlayService/Play"

# How many seconds to keep trying an arbiter that has never answered.
CONNECT_TIMEOUT = 3.0
# How many seconds to keep trying after a connection is lost.
RECONNECT_TIMEOUT = 600.0

# A broken connection shows up under any of these.
_CONNECTION_LOST_CODES = {
    grpc.StatusCode.UNAVAILABLE,
    grpc.StatusCode.UNKNOWN,
    grpc.StatusCode.INTERNAL,
    grpc.StatusCode.CANCELLED,
}


class Connector:
    def __init__(self, address: str | None, token: str | None, ca: str | Path | None) -> None:
        self.address = _setting(address, "ARBITER_ADDRESS")
        token = _setting(token, "ARBITER_TOKEN")
        if not (token.isascii() and token.isprintable()):
            raise SettingsError("the token has characters that no token has")
        self.metadata = (("authorization", f"Bearer {token}"),)

        host, port, is_secure = _parse_address(self.address)
        # Without `dns:`, a host with a name such as `unix` would be read as a scheme.
        self.target = f"dns:///[{host}]:{port}" if ":" in host else f"dns:///{host}:{port}"
        ca = ca or os.environ.get("ARBITER_CA")
        self.credentials = _tls_credentials(ca) if is_secure else None
        self.options = [
            # Pings would only make the bot give up on a local arbiter that is suspended.
            ("grpc.keepalive_time_ms", 2**31 - 1 if _is_loopback(host) else 5_000),
            # A dead connection must be noticed well within the usual clock of 20 s.
            ("grpc.keepalive_timeout_ms", 5_000),
            ("grpc.http2.ping_timeout_ms", 5_000),
            ("grpc.http2.max_pings_without_data", 0),
            # A shared pool would carry gRPC's own long back-off into each new channel.
            ("grpc.use_local_subchannel_pool", 1),
            ("grpc.enable_retries", 0),
            ("grpc.enable_http_proxy", int(not _is_loopback(host))),
        ]

    def channel(self) -> grpc.Channel:
        if self.credentials is None:
            return grpc.insecure_channel(self.target, self.options)
        return grpc.secure_channel(self.target, self.credentials, self.options)

    def aio_channel(self) -> grpc.aio.Channel:
        if self.credentials is None:
            return grpc.aio.insecure_channel(self.target, self.options)
        return grpc.aio.secure_channel(self.target, self.credentials, self.options)

    def to_arbiter_error(self, error: grpc.RpcError) -> ArbiterError:
        details = error.details() or error.code().name
        if error.code() in _CONNECTION_LOST_CODES:
            cause = details.rpartition("last error: ")[2].removeprefix("UNKNOWN: ")
            return UnreachableError(f"no arbiter can be reached at {self.address}: {cause}")
        if error.code() == grpc.StatusCode.UNIMPLEMENTED:
            return RefusedError(f"what answers at {self.address} is not an arbiter: {details}")
        return RefusedError(f"the arbiter refused this bot: {details}")


class Backoff:
    """Decides whether to connect again after an error, and how soon."""

    def __init__(self) -> None:
        self.was_welcomed = False
        self._deadline = time.monotonic() + CONNECT_TIMEOUT
        self._delay = 0.0

    def next_delay(self, error: ArbiterError) -> float:
        """The seconds to wait before the next try. Raises `error` if there is to be none."""
        if self.was_welcomed:
            self.was_welcomed = False
            self._deadline = time.monotonic() + RECONNECT_TIMEOUT
            self._delay = 0.0
        if not isinstance(error, UnreachableError) or time.monotonic() >= self._deadline:
            raise error from None
        self._delay = min(max(self._delay * 2, 0.05), 1.0)
        return self._delay


def hello_request(
    max_games: int, version: str = "", choose_defence: bool = False
) -> pb.PlayRequest:
    if not 1 <= max_games < 2**32:
        raise SettingsError(f"max_games is {max_games}; it must be at least 1, and fit 32 bits")
    return pb.PlayRequest(
        hello=pb.Hello(
            protocol_version=PROTOCOL_VERSION,
            max_games=max_games,
            choose_defence=choose_defence,
            version=version or code_version(),
        )
    )


def _setting(given: str | None, variable: str) -> str:
    value = (os.environ.get(variable, "") if given is None else given).strip()
    if not value:
        raise SettingsError(
            f"{variable} is not set; the arbiter sets it for a bot that it launches"
        )
    return value


def _parse_address(address: str) -> tuple[str, int, bool]:
    problem = SettingsError(f"{address!r} is no address; give HOST:PORT or https://HOST:PORT")
    try:
        url = urlsplit(address if "://" in address else f"http://{address}")
        port = url.port or (443 if url.scheme == "https" else None)
    except ValueError:
        raise problem from None
    if url.scheme not in ("http", "https") or not url.hostname or not port or url.path.strip("/"):
        raise problem
    return url.hostname, port, url.scheme == "https"


def _tls_credentials(ca: str | Path | None) -> grpc.ChannelCredentials:
    if not ca:
        return grpc.ssl_channel_credentials()
    try:
        pem = Path(ca).read_bytes()
    except OSError as error:
        raise SettingsError(f"cannot read ARBITER_CA {ca}: {error.strerror}") from None
    if b"-----BEGIN CERTIFICATE-----" not in pem:
        raise SettingsError(f"ARBITER_CA {ca} holds no PEM certificate")
    return grpc.ssl_channel_credentials(pem)


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
