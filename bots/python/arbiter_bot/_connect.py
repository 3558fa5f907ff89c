"""What every connection to an arbiter has: the token, the hello, errors, and when to try again."""

import os
import time
from collections.abc import Iterator
from typing import Protocol

from . import pb
from .errors import ArbiterError, RefusedError, SettingsError, UnreachableError

PROTOCOL_VERSION = 1
PLAY_METHOD = "/arbiter.v1.PlayService/Play"
LEAVE = pb.PlayRequest(leave=pb.Leave()).SerializeToString()
PONG = pb.PlayRequest(pong=pb.Pong()).SerializeToString()

# How many seconds to keep trying an arbiter that has never answered.
CONNECT_TIMEOUT = 3.0
# How many seconds to keep trying after a connection is lost.
RECONNECT_TIMEOUT = 600.0

# gRPC's status codes. A broken connection is CANCELLED, UNKNOWN, INTERNAL or UNAVAILABLE.
_CONNECTION_LOST_CODES = (1, 2, 13, 14)
_UNIMPLEMENTED_CODE = 12


class Stream(Protocol):
    """One `Play` call."""

    def send(self, request: bytes) -> None:
        """Sends an encoded `PlayRequest`. Any thread or signal handler may, even after `close`.

        It never fails: `responses` reports a broken connection.
        """

    def responses(self) -> Iterator[pb.PlayResponse]:
        """Ends when the arbiter has no more games. Raises `ArbiterError`."""

    def close(self) -> None: ...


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
    max_games: int, version: str = "", choose_defence: bool = False, *, is_launched: bool = False
) -> pb.PlayRequest:
    if not 1 <= max_games < 2**32:
        raise SettingsError(f"max_games is {max_games}; it must be at least 1, and fit 32 bits")
    # The arbiter itself hashes the code of a bot that it launches.
    if not version and not is_launched:
        from ._version import code_version

        version = code_version()
    return pb.PlayRequest(
        hello=pb.Hello(
            protocol_version=PROTOCOL_VERSION,
            max_games=max_games,
            choose_defence=choose_defence,
            version=version,
        )
    )


def setting(given: str | None, variable: str) -> str:
    value = (os.environ.get(variable, "") if given is None else given).strip()
    if not value:
        raise SettingsError(
            f"{variable} is not set; the arbiter sets it for a bot that it launches"
        )
    return value


def checked_token(given: str | None) -> str:
    token = setting(given, "ARBITER_TOKEN")
    if not (token.isascii() and token.isprintable()):
        raise SettingsError("the token has characters that no token has")
    return token


def status_error(address: str, code: int, details: str) -> ArbiterError:
    """The error for a call that ended with a gRPC status other than OK."""
    if code in _CONNECTION_LOST_CODES:
        return unreachable(address, details)
    if code == _UNIMPLEMENTED_CODE:
        return not_an_arbiter(address, details)
    return refused(details)


def refused(details: str) -> RefusedError:
    return RefusedError(f"the arbiter refused this bot: {details}")


def unreachable(address: str, cause: str) -> UnreachableError:
    return UnreachableError(f"no arbiter can be reached at {address}: {cause}")


def not_an_arbiter(address: str, details: str) -> RefusedError:
    return RefusedError(f"what answers at {address} is not an arbiter: {details}")
