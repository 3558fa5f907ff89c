"""The asyncio form, for bots that wait on something else. One game's wait holds up no other."""

import asyncio
import contextlib
from collections.abc import Callable
from pathlib import Path

import grpc

from . import orders, pb
from ._dial import PLAY, Dialler, Patience, hello_for
from ._games import Games, Table
from .bot import Seat, log, methods_for
from .position import Position

# With the longest notes, this many replies stay well within a message's 4 MiB.
MAX_REPLIES = 1024


class AsyncBot(Seat):
    """As `Bot`, with the same defaults, but each decision is a coroutine.

    A decision that is still under way when its game ends is cancelled.
    """

    async def decide(self, position: Position) -> pb.Order:
        """Hands a prompt to the methods below. Override it to take every prompt yourself."""
        for method in methods_for(position, self._has_missions):
            order: pb.Order | None = await getattr(self, method)(position)
            if order is not None:
                return order
        return orders.plainest(position.legal)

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
    """As `Client`, for an `AsyncBot`, on the caller's event loop."""

    def __init__(
        self,
        new_bot: Callable[[pb.GameStart], AsyncBot],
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
        self._hello = hello_for(max_games, version, choose_defence)
        self._dialler = Dialler(address, token, ca)
        self._games = Games(new_bot)
        self._thinking: dict[int, asyncio.Task[None]] = {}
        self._ready = pb.Replies()
        self._has_news = asyncio.Event()
        self._is_leaving = False

    async def play(self) -> None:
        """Plays until the arbiter has no more games, reconnecting. Raises `ArbiterError`."""
        patience = Patience()
        try:
            while True:
                try:
                    return await self._converse(patience)
                except grpc.RpcError as error:
                    await asyncio.sleep(patience.pause_after(self._dialler.explain(error)))
        finally:
            tasks = list(self._thinking.values())
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    def leave(self) -> None:
        """Asks for no more games. Call it on the event loop's thread."""
        self._is_leaving = True
        self._has_news.set()

    async def _converse(self, patience: Patience) -> None:
        async with self._dialler.aio_channel() as channel:
            play: grpc.aio.StreamStreamMultiCallable[pb.PlayRequest, pb.PlayResponse]
            play = channel.stream_stream(
                PLAY, pb.PlayRequest.SerializeToString, pb.PlayResponse.FromString
            )
            call = play(metadata=self._dialler.metadata)
            welcomed = asyncio.Event()
            writer = asyncio.create_task(self._write(call, welcomed))
            try:
                async for response in call:
                    if response.HasField("welcome"):
                        patience.was_welcomed = True
                        self._resume(response.welcome)
                        welcomed.set()
                    else:
                        self._handle(response.updates)
            finally:
                writer.cancel()

    async def _write(
        self,
        call: "grpc.aio.StreamStreamCall[pb.PlayRequest, pb.PlayResponse]",
        welcomed: asyncio.Event,
    ) -> None:
        # A write fails only once the stream is gone, and then reading it says why.
        with contextlib.suppress(grpc.RpcError, asyncio.InvalidStateError):
            await call.write(self._hello)
            await welcomed.wait()
            has_left = False
            while True:
                self._has_news.clear()
                if self._is_leaving and not has_left:
                    has_left = True
                    await call.write(pb.PlayRequest(leave=pb.Leave()))
                ready, self._ready = self._ready.replies, pb.Replies()
                for first in range(0, len(ready), MAX_REPLIES):
                    replies = pb.Replies(replies=ready[first : first + MAX_REPLIES])
                    await call.write(pb.PlayRequest(replies=replies))
                await self._has_news.wait()

    def _resume(self, welcome: pb.Welcome) -> None:
        self._games.keep_only(welcome.resumed_games)
        for game_id in self._thinking.keys() - self._games.keys():
            self._stop_thinking(game_id)
        # Open prompts come again. After a restart, old replies could match new games' ids.
        self._ready = pb.Replies()

    def _handle(self, updates: pb.Updates) -> None:
        self._games.start(updates.starts)
        for prompt in updates.prompts:
            table = self._games.get(prompt.game_id)
            if table is None:
                log.warning("ignoring a prompt for game %d, which never started", prompt.game_id)
            elif table.decision_id != prompt.decision_id:
                self._stop_thinking(prompt.game_id)
                self._thinking[prompt.game_id] = asyncio.create_task(self._answer(table, prompt))
            elif table.reply is not None:
                self._ready.replies.append(table.reply)
                self._has_news.set()
        for end in updates.ends:
            self._stop_thinking(end.game_id)
        self._games.end(updates.ends)

    async def _answer(self, table: Table[AsyncBot], prompt: pb.Prompt) -> None:
        try:
            bot, position = table.open(prompt)
            order = await bot.decide(position)
            table.answer(order, self._ready)
        except Exception as error:
            table.resign(error, self._ready)
        self._has_news.set()

    def _stop_thinking(self, game_id: int) -> None:
        if task := self._thinking.pop(game_id, None):
            task.cancel()
