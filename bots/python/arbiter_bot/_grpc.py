"""Reaching any arbiter through grpcio: its address, TLS, and the `Play` stream."""

import ipaddress
import os
import time
from collections.abc import Iterator
from pathlib import Path
from queue import SimpleQueue
from urllib.parse import urlsplit

import grpc

from . import pb
from ._connect import PLAY_METHOD, checked_token, setting, status_error
from .errors import ArbiterError, SettingsError


class GrpcConnector:
    def __init__(self, address: str | None, token: str | None, ca: str | Path | None) -> None:
        self.address = setting(address, "ARBITER_ADDRESS")
        self.metadata = (("authorization", f"Bearer {checked_token(token)}"),)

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

    def open(self) -> "GrpcStream":
        return GrpcStream(self)

    def to_arbiter_error(self, error: grpc.RpcError) -> ArbiterError:
        details = error.details() or error.code().name
        cause = details.rpartition("last error: ")[2].removeprefix("UNKNOWN: ")
        return status_error(self.address, error.code().value[0], cause)


class GrpcStream:
    """A `Stream` whose messages a thread of grpcio's sends."""

    def __init__(self, connector: GrpcConnector) -> None:
        self._connector = connector
        self._outbox: SimpleQueue[bytes | None] = SimpleQueue()
        self._channel = connector.channel()

    def send(self, request: bytes) -> None:
        self._outbox.put(request)
        # Python would otherwise switch to the sending thread only after 5 ms.
        time.sleep(0)

    def responses(self) -> Iterator[pb.PlayResponse]:
        play: grpc.StreamStreamMultiCallable[bytes, pb.PlayResponse]
        play = self._channel.stream_stream(PLAY_METHOD, None, pb.PlayResponse.FromString)
        try:
            yield from play(iter(self._outbox.get, None), metadata=self._connector.metadata)
        except grpc.RpcError as error:
            raise self._connector.to_arbiter_error(error) from None

    def close(self) -> None:
        self._outbox.put(None)
        self._channel.close()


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
