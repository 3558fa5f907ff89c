"""The games that a client is playing, each with its own bot. No I/O."""

from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

from . import pb
from .bot import Resign, Seat, as_note, log
from .position import Position

B = TypeVar("B", bound=Seat)


class Table(Generic[B]):
    """One game. It remembers its last reply, which a reconnection may ask for again."""

    __slots__ = ("bot", "decision_id", "failure", "game_id", "reply")

    def __init__(self, new_bot: Callable[[pb.GameStart], B], start: pb.GameStart) -> None:
        self.game_id = start.game_id
        self.decision_id = -1
        self.reply: pb.Reply | None = None
        self.bot: B | None = None
        self.failure = ""
        try:
            bot = new_bot(start)
            if not hasattr(bot, "_remarks"):
                raise TypeError(f"{type(bot).__name__} must call super().__init__(start)")
            self.bot = bot
        except Exception as error:
            self.failure = self._report(error)

    def open(self, prompt: pb.Prompt) -> tuple[B, Position]:
        """Begins a decision. It raises whatever the bot does."""
        self.decision_id, self.reply, bot = prompt.decision_id, None, self.bot
        if bot is None:
            raise Resign(self.failure)
        position = Position(bot.game, prompt, bot.board)
        if prompt.HasField("rejection"):
            bot.rejected(prompt.rejection)
        bot.observe(position)
        return bot, position

    def answer(self, order: pb.Order, replies: pb.Replies) -> None:
        if type(order) is not pb.Order:
            raise TypeError(f"a decision returns one of `orders` or None, not {order!r}")
        self._add(replies).order.CopyFrom(order)

    def resign(self, error: Exception, replies: pb.Replies) -> None:
        reply = self._add(replies)
        reply.resign = True
        reply.note = as_note(f"{self._report(error)}\n{reply.note}".strip())

    def end(self, end: pb.GameEnd) -> None:
        try:
            if self.bot is not None:
                self.bot.game_over(end)
        except Exception:
            log.exception("game %d: game_over raised an exception", self.game_id)

    def _add(self, replies: pb.Replies) -> pb.Reply:
        reply = self.reply = replies.replies.add()
        reply.game_id = self.game_id
        reply.decision_id = self.decision_id
        bot = self.bot
        if bot is not None and bot._remarks is not None:
            reply.MergeFrom(bot._remarks)
            bot._remarks = None
        return reply

    def _report(self, error: Exception) -> str:
        if isinstance(error, Resign):
            return str(error)
        log.error("game %d: resigning after an exception", self.game_id, exc_info=error)
        return f"{type(error).__name__}: {error} (the bot's log has the traceback)"


class Games(dict[int, Table[B]]):
    """By game id."""

    def __init__(self, new_bot: Callable[[pb.GameStart], B]) -> None:
        self._new_bot = new_bot

    def keep_only(self, resumed: Iterable[int]) -> None:
        for game_id in self.keys() - set(resumed):
            del self[game_id]

    def start(self, starts: Iterable[pb.GameStart]) -> None:
        """A start that comes again after a reconnection leaves the bot as it is."""
        for start in starts:
            if start.game_id not in self:
                # A copy, or the game would keep alive the whole message that it came in.
                own = pb.GameStart()
                own.CopyFrom(start)
                self[start.game_id] = Table(self._new_bot, own)

    def end(self, ends: Iterable[pb.GameEnd]) -> None:
        for end in ends:
            if table := self.pop(end.game_id, None):
                table.end(end)
