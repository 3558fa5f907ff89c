"""Connecting a bot to an arbiter."""

import gc
import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from . import pb
from ._connect import LEAVE, PONG, Backoff, Stream, checked_token, hello_request, setting
from ._fork import Process
from ._frames import FrameStream
from ._games import ActiveGames
from ._log import logger
from ._replies import replies_request
from .bot import Bot
from .errors import ArbiterError, UnreachableError

if TYPE_CHECKING:
    from pathlib import Path

    from ._grpc import GrpcConnector
    from .aio import AsyncBot
    from .outside import AsyncOutsideBot, OutsideBot

# Replies are sent in batches, and a finished one waits at most this many seconds for the rest.
MAX_HOLD = 0.01
# A smaller batch than this saves the arbiter less waiting than it costs to send.
MIN_BATCH = 64


class Client:
    """Plays with a new bot for each game, all on the thread that calls `play`.

    `address`, `token` and `ca` default to ARBITER_ADDRESS, ARBITER_TOKEN and ARBITER_CA.
    `choose_defence` defaults to whether `new_bot` is a class that overrides `defend`.
    """

    def __init__(
        self,
        new_bot: "Callable[[pb.GameStart], Bot | OutsideBot]",
        *,
        max_games: int = 1,
        version: str = "",
        choose_defence: bool | None = None,
        address: str | None = None,
        token: str | None = None,
        ca: "str | Path | None" = None,
    ) -> None:
        if choose_defence is None:
            choose_defence = getattr(new_bot, "defend", Bot.defend) is not Bot.defend
        self._socket_path = os.environ.get("ARBITER_SOCKET") if address is None else None
        self._new_hello = partial(hello_request, max_games, version, choose_defence)
        self._hello = self._new_hello(is_launched=bool(self._socket_path))
        self._address = setting(address, "ARBITER_ADDRESS")
        self._token = checked_token(token)
        self._ca = ca
        self._connector = None if self._socket_path else self._new_connector()
        self._games = ActiveGames(new_bot)
        self._stream: Stream | None = None
        self._is_leaving = False

    def play(self) -> None:
        """Plays until the arbiter has no more games, reconnecting. Raises `ArbiterError`."""
        backoff = Backoff()
        if self._socket_path:
            # The socket may be out of this process's reach, or another arbiter's.
            with suppress(UnreachableError):
                return self._play_stream(FrameStream(self._socket_path, self._token), backoff)
            # A game is played to its end by one version.
            if not backoff.was_welcomed:
                self._hello = self._new_hello()
        connector = self._connector or self._new_connector()
        while True:
            try:
                return self._play_stream(connector.open(), backoff)
            except ArbiterError as error:
                time.sleep(backoff.next_delay(error))

    def leave(self) -> None:
        """Asks for no more games. Any thread or signal handler may call this."""
        self._is_leaving = True
        if stream := self._stream:
            stream.send(LEAVE)

    def _new_connector(self) -> "GrpcConnector":
        # grpcio takes longer to import than all the rest.
        from ._grpc import GrpcConnector

        return GrpcConnector(self._address, self._token, self._ca)

    def _play_stream(self, stream: Stream, backoff: Backoff) -> None:
        process = Process.current
        try:
            stream.send(self._hello.SerializeToString())
            self._stream = stream
            if self._is_leaving:
                self.leave()
            for response in stream.responses():
                if response.HasField("updates"):
                    try:
                        self._handle(response.updates, stream)
                    finally:
                        process.end_any_child()
                elif response.HasField("welcome"):
                    backoff.was_welcomed = True
                    self._games.keep_only(response.welcome.resumed_games)
                elif response.HasField("ping"):
                    stream.send(PONG)
        finally:
            self._stream = None
            stream.close()

    def _handle(self, updates: pb.Updates, stream: Stream) -> None:
        # Iterating over one of protobuf's lists is slow, even an empty one.
        if starts := updates.starts:
            self._games.start(starts)
        self._answer(updates.prompts[:], stream)
        if ends := updates.ends:
            self._games.end(ends)

    def _answer(self, prompts: list[pb.Prompt], stream: Stream) -> None:
        games = self._games
        replies: list[bytes] = []
        send_by = time.perf_counter() + MAX_HOLD
        batch_size = _first_batch_size(len(prompts), len(games), games.max_replies)
        for prompt in prompts:
            game = games.get(prompt.game_id)
            if game is None:
                logger().warning(
                    "ignoring a prompt for game %d, which never started", prompt.game_id
                )
            elif game.decision_id == prompt.decision_id and game.reply is not None:
                replies.append(game.reply)
            else:
                try:
                    bot, position = game.begin_decision(prompt)
                    if game.conversation is not None:
                        game.negotiate(position)
                    replies.append(game.answer(bot.decide(position)))
                except Exception as error:
                    replies.append(game.resign(error))
            if len(replies) == batch_size or time.perf_counter() > send_by:
                stream.send(replies_request(replies))
                replies.clear()
                batch_size = games.max_replies
                send_by = time.perf_counter() + MAX_HOLD
        if replies:
            stream.send(replies_request(replies))


def _first_batch_size(prompts: int, games: int, most: int) -> int:
    """How many replies to send ahead of the rest.

    When most games wait for the bot, the arbiter is idle. Given half of the replies, it plays
    those games on while the bot answers the others.
    """
    half = prompts // 2
    is_arbiter_idle = prompts >= games * 3 // 4
    return half if is_arbiter_idle and MIN_BATCH <= half < most else most


def run(
    new_bot: "Callable[[pb.GameStart], Bot | OutsideBot] | type[AsyncBot | AsyncOutsideBot]",
    *,
    max_games: int = 1,
    version: str = "",
    choose_defence: bool | None = None,
) -> None:
    """A bot's whole `main`: plays for the arbiter that the environment names.

    If it cannot, it prints why and exits with status 1.
    """
    make: Any = new_bot
    try:
        if isinstance(new_bot, type) and getattr(new_bot, "_needs_event_loop", False):
            import asyncio

            from .aio import AsyncClient

            client = AsyncClient(
                make, max_games=max_games, version=version, choose_defence=choose_defence
            )
            asyncio.run(client.play())
        else:
            Client(make, max_games=max_games, version=version, choose_defence=choose_defence).play()
    except ArbiterError as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
    # Collecting garbage is most of the cost of exiting. But it also flushes files that the bot left
    # open, so it is skipped only where no file outlasts the process.
    if os.environ.get("ARBITER_SANDBOX") == "1":
        gc.freeze()
