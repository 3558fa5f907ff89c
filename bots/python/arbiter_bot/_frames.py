"""The `Play` stream on the socket of the arbiter that launched this bot.

It needs no grpcio, which is slow to import and hands each message from thread to thread.
"""

# `socket` adds nothing that is needed here, and takes milliseconds to import.
import _socket
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import suppress

from google.protobuf.message import DecodeError

from . import pb
from ._connect import not_an_arbiter, refused, unreachable

MAX_MESSAGE_BYTES = 4 << 20
_LENGTH_BYTES = 4
_READ_BYTES = 64 << 10


class FrameStream:
    """A `Stream` on one blocking socket, with no thread of its own."""

    def __init__(self, path: str, token: str) -> None:
        self._path = path
        self._socket = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
        try:
            # The bot may have set a default timeout for sockets of its own.
            self._socket.settimeout(None)
            self._socket.connect(path)
        except OSError as error:
            self._socket.close()
            raise unreachable(path, error.strerror or str(error)) from None
        self._reader = open(self._socket.fileno(), "rb", _READ_BYTES, closefd=False)  # noqa: SIM115
        self._unsent: deque[bytes] = deque()
        self._sending = threading.Lock()
        self.send(token.encode())

    def send(self, request: bytes) -> None:
        unsent = self._unsent
        unsent.append(len(request).to_bytes(_LENGTH_BYTES, "big") + request)
        # A signal handler cannot wait for the send that it interrupted. Whoever has the lock
        # sends this frame too.
        while unsent and self._sending.acquire(False):
            try:
                while unsent:
                    self._socket.sendall(unsent.popleft())
            except OSError:
                # The responses say why, or are cut short.
                unsent.clear()
            finally:
                self._sending.release()

    def responses(self) -> Iterator[pb.PlayResponse]:
        try:
            while frame := self._read_frame():
                yield pb.PlayResponse.FromString(frame)
            refusal = self._read_frame()
        except OSError as error:
            raise unreachable(self._path, error.strerror or str(error)) from None
        except DecodeError as error:
            raise not_an_arbiter(self._path, str(error)) from None
        if refusal:
            raise refused(refusal.decode(errors="replace"))

    def close(self) -> None:
        self._reader.close()
        # This ends another thread's send, and the connection even if a forked child shares it.
        with suppress(OSError):
            self._socket.shutdown(_socket.SHUT_RDWR)
        # Ctrl-C in `send` can leave the lock held for ever.
        self._sending.acquire(timeout=1)
        self._socket.close()

    def _read_frame(self) -> bytes:
        prefix = self._reader.read(_LENGTH_BYTES)
        length = int.from_bytes(prefix, "big")
        if length > MAX_MESSAGE_BYTES:
            raise not_an_arbiter(self._path, "it sent a message of over 4 MiB")
        frame = self._reader.read(length)
        if len(prefix) + len(frame) < _LENGTH_BYTES + length:
            raise ConnectionError("the connection was closed")
        return frame
