"""The asyncio form, for bots that wait on something else. Other games go on meanwhile."""

import asyncio
import contextlib
import inspect
from collections.abc import Callable, Sequence
from pathlib import Path

import grpc

from . import orders, pb
from ._connect import LEAVE, PLAY_METHOD, PONG, Backoff, hello_request
from ._fork import Process
from ._games import ActiveGame, ActiveGames
from ._grpc import GrpcConnector
from ._log import logger
from ._replies import replies_request
from .bot import Seat, methods_for
from .outside import AsyncOutsideBot
from .position import Position


class AsyncBot(Seat):
    """As `Bot`, with the same defaults, but each decision is a coroutine.

    A decision that is still under way when its game ends is cancelled.
    """

    _needs_event_loop = True

    async def decide(self, position: Position) -> pb.Order:
        """Hands a prompt to the methods below. Override it to take every prompt yourself."""
        for method in methods_for(position, self._has_missions):
            order: pb.Order | None = await getattr(self, method)(position)
            if order is not None:
                return order
        return orders.plainest(position.legal)

    async def negotiate(self, position: Position, messages: Sequence[pb.Said]) -> None:
        """As `Bot.negotiate`."""

    async def claim(self, position: Position) -> pb.Order | None:
        """As `Bot.claim`."""
        return orders.claim(position.legal.claims[0])

    async def pick(self, position: Position) -> pb.Order | None:
        """As `Bot.pick`."""
        return orders.pick(self.random.choice(position.legal.picks))

    async def place(self, position: Position) -> pb.Order | None:
        """As `Bot.place`."""
        return await self.deploy(position)

    async def trade(self, position: Position) -> pb.Order | None:
        """As `Bot.trade`."""
        return None

    async def deploy(self, position: Position) -> pb.Order | None:
        """As `Bot.deploy`."""
        return None

    async def attack(self, position: Position) -> pb.Order | None:
        """As `Bot.attack`."""
        return None

    async def defend(self, position: Position) -> pb.Order | None:
        """As `Bot.defend`."""
        return None

    async def move_in(self, position: Position) -> pb.Order | None:
        """As `Bot.move_in`."""
        return orders.move_in(position.legal.move_in.most)

    async def fortify(self, position: Position) -> pb.Order | None:
        """As `Bot.fortify`."""
        return None


class AsyncClient:
    """As `Client`, for an `AsyncBot` or `AsyncOutsideBot`, on the caller's event loop."""

    def __init__(
        self,
        new_bot: Callable[[pb.GameStart], AsyncBot | AsyncOutsideBot],
        *,
        max_games: int = 1,
        version: str = "",
        choose_defence: bool | None = None,
        address: str | None = None,
        token: str | None = None,
        ca: str | Path | None = None,
    ) -> None:
        if choose_defence is None:
            choose_defence = getattr(new_bot, "defend", AsyncBot.defend) is not AsyncBot.defend
        self._hello = hello_request(max_games, version, choose_defence).SerializeToString()
        self._connector = GrpcConnector(address, token, ca)
        self._games = ActiveGames(new_bot)
        self._decision_tasks: dict[int, asyncio.Task[None]] = {}
        self._unsent: list[bytes] = []
        self._wake_writer = asyncio.Event()
        self._is_leaving = False
        self._owes_pong = False

    async def play(self) -> None:
        """Plays until the arbiter has no more games, reconnecting. Raises `ArbiterError`."""
        backoff = Backoff()
        try:
            while True:
                try:
                    return await self._play_stream(backoff)
                except grpc.RpcError as error:
                    delay = backoff.next_delay(self._connector.to_arbiter_error(error))
                    await asyncio.sleep(delay)
        finally:
            tasks = list(self._decision_tasks.values())
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    def leave(self) -> None:
        """Asks for no more games. Call it on the event loop's thread."""
        self._is_leaving = True
        self._wake_writer.set()

    async def _play_stream(self, backoff: Backoff) -> None:
        process = Process.current
        async with self._connector.aio_channel() as channel:
            play: grpc.aio.StreamStreamMultiCallable[bytes, pb.PlayResponse]
            play = channel.stream_stream(PLAY_METHOD, None, pb.PlayResponse.FromString)
            call = play(metadata=self._connector.metadata)
            welcomed = asyncio.Event()
            writer = asyncio.create_task(self._write(call, welcomed))
            try:
                async for response in call:
                    if response.HasField("welcome"):
                        backoff.was_welcomed = True
                        self._resume(response.welcome)
                        welcomed.set()
                    elif response.HasField("ping"):
                        self._owes_pong = True
                        self._wake_writer.set()
                    else:
                        try:
                            self._handle(response.updates)
                        finally:
                            process.end_any_child()
            finally:
                writer.cancel()

    async def _write(
        self,
        call: "grpc.aio.StreamStreamCall[bytes, pb.PlayResponse]",
        welcomed: asyncio.Event,
    ) -> None:
        # A write fails only when the stream has ended, and the reader then gets the error.
        with contextlib.suppress(grpc.RpcError, asyncio.InvalidStateError):
            await call.write(self._hello)
            await welcomed.wait()
            has_left = False
            while True:
                self._wake_writer.clear()
                if self._owes_pong:
                    self._owes_pong = False
                    await call.write(PONG)
                if self._is_leaving and not has_left:
                    has_left = True
                    await call.write(LEAVE)
                unsent = self._unsent
                self._unsent = []
                max_replies = self._games.max_replies
                for first in range(0, len(unsent), max_replies):
                    await call.write(replies_request(unsent[first : first + max_replies]))
                await self._wake_writer.wait()

    def _resume(self, welcome: pb.Welcome) -> None:
        self._games.keep_only(welcome.resumed_games)
        for game_id in self._decision_tasks.keys() - self._games.keys():
            self._cancel_decision(game_id)
        # Unsent replies are dropped, because the arbiter repeats its open prompts. If it has
        # restarted, an old reply could otherwise match the id of a new game.
        self._unsent = []

    def _handle(self, updates: pb.Updates) -> None:
        self._games.start(updates.starts)
        for prompt in updates.prompts:
            game = self._games.get(prompt.game_id)
            if game is None:
                logger().warning(
                    "ignoring a prompt for game %d, which never started", prompt.game_id
                )
            elif game.decision_id != prompt.decision_id:
                self._cancel_decision(prompt.game_id)
                task = asyncio.create_task(self._answer(game, prompt))
                self._decision_tasks[prompt.game_id] = task
            elif game.reply is not None:
                self._unsent.append(game.reply)
                self._wake_writer.set()
        for end in updates.ends:
            self._cancel_decision(end.game_id)
        self._games.end(updates.ends)

    async def _answer(
        self, game: ActiveGame[AsyncBot | AsyncOutsideBot], prompt: pb.Prompt
    ) -> None:
        process = Process.current
        try:
            bot, position = game.begin_decision(prompt)
            if game.conversation is not None:
                negotiation = game.negotiate(position)
                if inspect.isawaitable(negotiation):
                    await negotiation
            decision = await bot.decide(position)
            reply = game.answer(decision)
        except Exception as error:
            reply = game.resign(error)
        finally:
            process.end_any_child()
        self._unsent.append(reply)
        self._wake_writer.set()

    def _cancel_decision(self, game_id: int) -> None:
        if task := self._decision_tasks.pop(game_id, None):
            task.cancel()
