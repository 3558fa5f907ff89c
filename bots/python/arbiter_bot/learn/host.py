"""Games on demand, played by an `arbiter host` process that this one starts."""

import json
import os
import shutil
import subprocess
import sysconfig
import tempfile
import threading
import weakref
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import IO, TypedDict

import grpc

from .. import pb
from .._connect import PLAY_METHOD, hello_request
from .._grpc import GrpcConnector
from .._options import option_texts
from ..board import Board
from ..errors import ArbiterError, SettingsError
from ..position import Position

CLIENT = -1
"""In a line-up, a seat that the caller plays."""
# Half of the host's limit, since a reset starts new games before the old ones have ended.
MAX_GAMES = 2048
NEEDS_SAME_MAP = "an environment needs the same map in every game, unless it has version=2"


class HostOptions(TypedDict, total=False):
    """What every environment takes."""

    rules: str
    """`domination` (the default), `mission` or `secret-mission`."""
    options: Mapping[str, str | int | bool]
    """Options of the rules, such as `{"round_limit": 50}`."""
    map: str | Path
    """A map file or `random:N`, instead of the classic map."""
    missions: str | Path
    """A mission file, instead of the usual cards."""
    replays: str | Path
    """A folder to keep replays in. By default there are none."""
    budget: float | str
    """The dollars that `llm:` opponents may cost, or `"none"`. By default 5."""
    arbiter: str | Path
    """The binary. By default $ARBITER, or `arbiter` on the PATH or beside Python."""


@dataclass
class HostedGame:
    """A game as the client knows it. The dictionaries are by seat, for the client's seats."""

    tag: int
    seat_count: int
    starts: dict[int, pb.GameStart] = field(default_factory=dict)
    ends: dict[int, pb.GameEnd] = field(default_factory=dict)
    position: Position | None = None
    """The decision that waits for the client, if one does."""

    @property
    def is_over(self) -> bool:
        return len(self.ends) == self.seat_count


class Host:
    """`start` games, `wait` until each needs an order or is over, and `answer`."""

    def __init__(
        self, opponents: Sequence[str], seats: int, options: HostOptions, *, same_map: bool = True
    ) -> None:
        command = _command(opponents, seats, options)
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (it is closed with the process)
        pipe = subprocess.PIPE
        # In a session of its own, so that Ctrl-C interrupts a step and leaves the host running.
        self._process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=self._log, start_new_session=True
        )
        self._outbox: SimpleQueue[pb.PlayRequest | None] = SimpleQueue()
        channels: list[grpc.Channel] = []
        self.close = weakref.finalize(self, _stop, self._process, self._log, self._outbox, channels)
        """Stops the host. That also happens when this object is collected, or Python exits."""

        assert self._process.stdout is not None
        line = self._process.stdout.readline()
        if not line:
            self._process.wait()
            raise SettingsError(f"`arbiter host` did not start: {self._close_and_read_log()}")
        endpoint = json.loads(line)
        connector = GrpcConnector(endpoint["address"], endpoint["token"], None)
        channels.append(connector.channel())
        play = channels[0].stream_stream(
            PLAY_METHOD, pb.PlayRequest.SerializeToString, pb.PlayResponse.FromString
        )
        self._outbox.put(hello_request(2**32 - 1, version="learner"))
        responses = play(iter(self._outbox.get, None), metadata=connector.metadata)
        self._inbox: SimpleQueue[pb.Updates | str] = SimpleQueue()
        threading.Thread(target=_read, args=(responses, self._inbox), daemon=True).start()
        self._replies = pb.Replies()
        self._last_tag = 0
        self._by_tag: dict[int, HostedGame] = {}
        self._by_id: dict[int, tuple[HostedGame, int]] = {}

        # The host sends the map and the rules only at a game's start, so start one and drop it.
        sample = self.start([CLIENT] * seats, seed=0)
        self._game: pb.Game | None = None
        self.wait([sample])
        self.game = sample.starts[0].game
        self._game = self.game if same_map else None
        self.board = Board.of(self.game.map)
        self.abandon(sample)

    def start(self, lineup: Sequence[int], seed: int) -> HostedGame:
        """`lineup` has, by seat, `CLIENT` or the index of an opponent."""
        self._last_tag += 1
        game = HostedGame(self._last_tag, lineup.count(CLIENT))
        self._by_tag[game.tag] = game
        request = pb.NewGame(tag=game.tag, seed=seed, lineup=lineup)
        self._outbox.put(pb.PlayRequest(new_game=request))
        return game

    def answer(self, game: HostedGame, order: pb.Order) -> None:
        """The order goes out with the others at the next `wait`."""
        assert game.position is not None
        prompt = game.position.prompt
        game.position = None
        self._replies.replies.add(
            game_id=prompt.game_id, decision_id=prompt.decision_id, order=order
        )

    def abandon(self, game: HostedGame) -> None:
        """Drops a game, unless it is over already."""
        if self._by_tag.pop(game.tag, None) is not None:
            for start in game.starts.values():
                self._by_id.pop(start.game_id, None)
                request = pb.AbandonGame(game_id=start.game_id)
                self._outbox.put(pb.PlayRequest(abandon_game=request))

    def wait(self, games: Iterable[HostedGame]) -> None:
        """Returns once each of the games has a position to decide, or is over."""
        if not self.close.alive:
            raise ArbiterError("the environment is closed")
        if self._replies.replies:
            self._outbox.put(pb.PlayRequest(replies=self._replies))
            self._replies = pb.Replies()
        for game in games:
            while len(game.starts) < game.seat_count or not (game.position or game.is_over):
                self._apply(self._receive())

    def _receive(self) -> pb.Updates:
        received = None
        while received is None:
            # Ctrl-C may reach another thread, which does not wake this one.
            with suppress(Empty):
                received = self._inbox.get(timeout=0.2)
        if isinstance(received, str):
            log = self._close_and_read_log()
            raise ArbiterError(f"`arbiter host` stopped: {received}\n{log}".strip())
        return received

    def _apply(self, updates: pb.Updates) -> None:
        for start in updates.starts:
            if game := self._by_tag.get(start.tag):
                if self._game is not None and start.game.map != self._game.map:
                    raise SettingsError(NEEDS_SAME_MAP)
                game.starts[start.seat] = start
                self._by_id[start.game_id] = game, start.seat
        for prompt in updates.prompts:
            if prompt.game_id in self._by_id:
                game, seat = self._by_id[prompt.game_id]
                board = None if self._game is None else self.board
                game.position = Position(game.starts[seat].game, prompt, board)
        for end in updates.ends:
            if end.game_id in self._by_id:
                game, seat = self._by_id.pop(end.game_id)
                game.position = None
                game.ends[seat] = end
                if game.is_over:
                    del self._by_tag[game.tag]

    def _close_and_read_log(self) -> str:
        """Closes the host, and returns the end of its standard error."""
        self._log.seek(0)
        tail = self._log.read()[-2000:].decode(errors="replace").strip()
        self.close()
        return tail


def check_option_names(options: HostOptions) -> None:
    if unknown := options.keys() - HostOptions.__annotations__.keys():
        known = ", ".join(HostOptions.__annotations__)
        raise TypeError(f"unknown setting {min(unknown)!r}; there are {known}")


def _command(opponents: Sequence[str], seats: int, options: HostOptions) -> list[str]:
    check_option_names(options)
    name = options.get("arbiter") or os.environ.get("ARBITER") or "arbiter"
    binary = shutil.which(name) or shutil.which(name, path=sysconfig.get_path("scripts"))
    if binary is None:
        raise SettingsError(f"{name} is no program; put arbiter on the PATH, or name it in ARBITER")
    command = [str(binary), "host", f"--seats={seats}"]
    command += [f"--{flag}={value}" for flag, value in options.items() if flag in _FLAGS]
    command += [f"--rule={key}={value}" for key, value in option_texts(options.get("options"))]
    return [*command, "--", *opponents]


_FLAGS = ("rules", "map", "missions", "replays", "budget")


def _read(responses: Iterator[pb.PlayResponse], inbox: "SimpleQueue[pb.Updates | str]") -> None:
    """Ends by saying why. It has a thread, because gRPC cannot go on after an interrupted read."""
    try:
        for response in responses:
            inbox.put(response.updates)
        inbox.put("it ended the stream")
    except grpc.RpcError as error:
        inbox.put(str(error.details()))


def _stop(
    process: "subprocess.Popen[bytes]",
    log: IO[bytes],
    outbox: "SimpleQueue[pb.PlayRequest | None]",
    channels: list[grpc.Channel],
) -> None:
    outbox.put(None)
    for channel in channels:
        channel.close()
    try:
        # This closes its standard input, which ends it.
        process.communicate(timeout=10)
    except subprocess.TimeoutExpired:
        process.kill()
        process.communicate()
    log.close()
