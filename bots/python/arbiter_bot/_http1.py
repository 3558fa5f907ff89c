"""The `Play` call as one full-duplex HTTP/1.1 request, to the arbiter that launched this bot.

It needs no grpcio, which is slow to import and hands each message from thread to thread.
"""

# `socket` adds nothing that is needed here, and takes milliseconds to import.
import _socket
import os
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import suppress

from google.protobuf.message import DecodeError

from . import pb
from ._connect import PLAY_METHOD, authorization, not_an_arbiter, status_error, unreachable

MAX_MESSAGE_BYTES = 4 << 20
# Before each message: a byte that says whether it is compressed, and four with its length.
_PREFIX_BYTES = 5
_MAX_LINE_BYTES = 64 << 10
_MAX_HEADERS = 100
_READ_BYTES = 64 << 10


class Http1Connector:
    def __init__(self, host: str, port: int, token: str | None) -> None:
        self._host = host
        self._port = port
        self._authorization = authorization(token)

    @staticmethod
    def to_launcher(token: str | None) -> "Http1Connector | None":
        """A connector, if the environment names a plain port and says that it takes HTTP/1.1."""
        host, _, port = os.environ.get("ARBITER_ADDRESS", "").rpartition(":")
        is_plain = host.isascii() and host.replace(".", "").isalnum()
        is_port = port.isdecimal() and len(port) <= 5 and 0 < int(port) < 2**16
        if os.environ.get("ARBITER_HTTP1") == "1" and is_plain and is_port:
            return Http1Connector(host, int(port), token)
        return None

    def open(self) -> "Http1Stream":
        address = f"{self._host}:{self._port}"
        head = (
            f"POST {PLAY_METHOD} HTTP/1.1\r\n"
            f"host: {address}\r\n"
            f"authorization: {self._authorization}\r\n"
            "content-type: application/grpc\r\n"
            "te: trailers\r\n"
            "transfer-encoding: chunked\r\n\r\n"
        )
        # In the sandbox, the port is only relayed to this.
        path = os.environ.get("ARBITER_SOCKET")
        socket = _socket.socket(_socket.AF_UNIX if path else _socket.AF_INET, _socket.SOCK_STREAM)
        try:
            # The bot may have set a default timeout for sockets of its own.
            socket.settimeout(None)
            if not path:
                socket.setsockopt(_socket.IPPROTO_TCP, _socket.TCP_NODELAY, 1)
            socket.connect(path or (self._host.encode(), self._port))
            socket.sendall(head.encode())
        except OSError as error:
            socket.close()
            raise unreachable(address, error.strerror or str(error)) from None
        return Http1Stream(socket, address)


class Http1Stream:
    """A `Stream` on one blocking socket, with no thread of its own."""

    def __init__(self, socket: _socket.socket, address: str) -> None:
        self._socket = socket
        self._address = address
        self._reader = open(socket.fileno(), "rb", _READ_BYTES, closefd=False)  # noqa: SIM115
        self._unsent: deque[bytes] = deque()
        self._sending = threading.Lock()

    def send(self, request: bytes) -> None:
        size = len(request)
        unsent = self._unsent
        unsent.append(
            b"%x\r\n\0%b%b\r\n" % (_PREFIX_BYTES + size, size.to_bytes(4, "big"), request)
        )
        # A signal handler cannot wait for the send that it interrupted. Whoever has the lock
        # sends this chunk too.
        while unsent and self._sending.acquire(False):
            try:
                while unsent:
                    self._socket.sendall(unsent.popleft())
            except OSError:
                # The response says why, or is cut short.
                unsent.clear()
            finally:
                self._sending.release()

    def responses(self) -> Iterator[pb.PlayResponse]:
        try:
            yield from self._read_response()
        except OSError as error:
            raise unreachable(self._address, error.strerror or str(error)) from None
        except (ValueError, DecodeError) as error:
            raise not_an_arbiter(self._address, str(error)) from None

    def close(self) -> None:
        self._reader.close()
        # This ends another thread's send, and the connection even if a forked child shares it.
        with suppress(OSError):
            self._socket.shutdown(_socket.SHUT_RDWR)
        # Ctrl-C in `send` can leave the lock held for ever.
        self._sending.acquire(timeout=1)
        self._socket.close()

    def _read_response(self) -> Iterator[pb.PlayResponse]:
        status_line = self._read_line()
        if not status_line.startswith(b"HTTP/1.1 200"):
            raise ValueError(f"it answered {status_line[:80].decode(errors='replace')!r}")
        headers = self._read_headers()
        if "grpc-status" in headers:
            return self._check_status(headers)
        if headers.get("transfer-encoding") != "chunked":
            raise ValueError("its answer is no stream")
        # A chunk may have several messages, or part of one.
        unread = b""
        while chunk := self._read_chunk():
            unread += chunk
            while len(unread) >= _PREFIX_BYTES:
                # The first byte counts too, so a compressed message is refused as too large.
                end = _PREFIX_BYTES + int.from_bytes(unread[:_PREFIX_BYTES], "big")
                if end > _PREFIX_BYTES + MAX_MESSAGE_BYTES:
                    raise ValueError("it sent a message that is compressed, or over 4 MiB")
                if end > len(unread):
                    break
                yield pb.PlayResponse.FromString(unread[_PREFIX_BYTES:end])
                unread = unread[end:]
        self._check_status(self._read_headers())
        if unread:
            raise ConnectionError("the stream ended within a message")

    def _read_chunk(self) -> bytes:
        """Empty after the last."""
        size = int(self._read_line(), 16)
        if not 0 <= size <= 2 * MAX_MESSAGE_BYTES:
            raise ValueError(f"it sent a chunk of {size} bytes")
        if size == 0:
            return b""
        chunk = self._reader.read(size)
        if self._read_line():
            raise ValueError("it sent a chunk that is longer than it said")
        return chunk

    def _read_headers(self) -> dict[str, str]:
        headers: dict[str, str] = {}
        for _count in range(_MAX_HEADERS):
            line = self._read_line().decode(errors="replace")
            if not line:
                return headers
            name, _, value = line.partition(":")
            headers[name.lower()] = value.strip()
        raise ValueError("it sent too many headers")

    def _read_line(self) -> bytes:
        line = self._reader.readline(_MAX_LINE_BYTES)
        if line[-2:] == b"\r\n":
            return line[:-2]
        if line.endswith(b"\n") or len(line) == _MAX_LINE_BYTES:
            raise ValueError("its answer is not HTTP/1.1")
        raise ConnectionError("the connection was closed")

    def _check_status(self, headers: dict[str, str]) -> None:
        code = int(headers.get("grpc-status", "0"))
        if code != 0:
            from urllib.parse import unquote

            details = unquote(headers.get("grpc-message", "")) or f"gRPC status {code}"
            raise status_error(self._address, code, details)
