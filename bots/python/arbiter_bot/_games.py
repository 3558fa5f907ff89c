"""The games that a client is playing, each with its own bot. No I/O."""

from collections.abc import Callable, Iterable
from typing import Any, Generic, TypeVar

from . import pb
from ._fork import Process
from ._log import logger
from ._replies import game_field, reply_entry
from ._talk import Conversation
from .bot import BaseBot, Resign, as_note, conversation_of
from .position import Position

B = TypeVar("B", bound=BaseBot)

# With the longest notes, this many replies stay well within a message's 4 MiB.
MAX_REPLIES = 1024
# And this many, with the longest messages as well.
MAX_REPLIES_WITH_TALK = 128

# Looking a method up on a message takes as long as calling it.
_has_field = pb.Prompt.HasField


class ActiveGame(Generic[B]):
    """One game and its bot. The last reply is kept, as a reconnection may repeat its prompt."""

    __slots__ = (
        "_game_field",
        "_process",
        "bot",
        "conversation",
        "decision_id",
        "failure",
        "game_id",
        "is_risk",
        "reply",
    )

    def __init__(self, new_bot: Callable[[pb.GameStart], B], start: pb.GameStart) -> None:
        self.game_id = start.game_id
        self._game_field = game_field(start.game_id)
        self._process = Process.current
        self.is_risk = not start.HasField("outside_game")
        self.decision_id = -1
        self.reply: bytes | None = None
        self.bot: B | None = None
        self.conversation: Conversation | None = None
        self.failure = ""
        try:
            bot = new_bot(start)
            if not hasattr(bot, "_remarks"):
                raise TypeError(f"{type(bot).__name__} must call super().__init__(start)")
            self.bot = bot
            self.conversation = conversation_of(bot)
        except Exception as error:
            self.failure = self._report_error(error)
        self._process.end_any_child()

    def begin_decision(self, prompt: pb.Prompt) -> tuple[B, Any]:
        """Shows the bot a new prompt, and returns it with what its `decide` takes.

        Any exception from the bot is passed on.
        """
        self.decision_id = prompt.decision_id
        self.reply = None
        bot: Any = self.bot
        if bot is None:
            raise Resign(self.failure)
        position: Any = Position(bot.game, prompt, bot.board) if self.is_risk else prompt
        if self.conversation is not None:
            self.conversation.follow(position)
        if _has_field(prompt, "rejection"):
            bot.rejected(prompt.rejection)
        if self.is_risk:
            bot.observe(position)
        return bot, position

    def negotiate(self, position: Position) -> object:
        """Calls the bot's `negotiate` if that is due. An `AsyncBot`'s result is to be awaited."""
        conversation = self.conversation
        if conversation is None or not conversation.is_time_to_negotiate(position):
            return None
        messages = conversation.begin_negotiating(position)
        hook: Any = getattr(self.bot, "negotiate", None)
        # Slow to import, and only a game with talk needs it.
        import inspect

        try:
            inspect.signature(hook).bind(position, messages)
        except (TypeError, ValueError):
            # A bot from before there was talk may use the name for something else.
            logger().warning(
                "game %d: `negotiate` does not take (position, messages)", self.game_id
            )
            return None
        return hook(position, messages)

    def answer(self, decision: pb.Order | str) -> bytes:
        """The reply, for `replies_request`."""
        self._process.end_any_child()
        if self.is_risk:
            if type(decision) is not pb.Order:
                raise TypeError(f"a decision returns one of `orders` or None, not {decision!r}")
            bot: Any = self.bot
            if bot._remarks is not None or self.conversation is not None:
                return self._reply_with(b"", decision)
            self.reply = reply_entry(self._game_field, self.decision_id, decision)
            return self.reply
        if not isinstance(decision, str):
            raise TypeError(f"`decide` returns an action, which is a string, not {decision!r}")
        return self._reply_with(pb.Reply(action=decision).SerializeToString())

    def resign(self, error: Exception) -> bytes:
        """The reply, for `replies_request`."""
        remarks = None if self.bot is None else self.bot._remarks
        earlier_note = "" if remarks is None else remarks.note
        note = as_note(f"{self._report_error(error)}\n{earlier_note}".strip())
        return self._reply_with(pb.Reply(resign=True, note=note).SerializeToString())

    def end(self, end: pb.GameEnd) -> None:
        try:
            if self.bot is not None:
                self.bot.game_over(end)
        except Exception:
            logger().exception("game %d: game_over raised an exception", self.game_id)
        self._process.end_any_child()

    def _reply_with(self, fields: bytes, order: pb.Order | None = None) -> bytes:
        bot = self.bot
        if bot is not None and bot._remarks is not None:
            # First, so that a resignation's note replaces theirs.
            fields = bot._remarks.SerializeToString() + fields
            bot._remarks = None
        if self.conversation is not None:
            fields += self.conversation.take_talk()
        self.reply = reply_entry(self._game_field + fields, self.decision_id, order)
        return self.reply

    def _report_error(self, error: Exception) -> str:
        """The note for a resignation. Any exception but `Resign` is also logged."""
        self._process.end_any_child()
        if isinstance(error, Resign):
            return str(error)
        logger().error("game %d: resigning after an exception", self.game_id, exc_info=error)
        return f"{type(error).__name__}: {error} (the bot's log has the traceback)"


class ActiveGames(dict[int, ActiveGame[B]]):
    """By game id."""

    def __init__(self, new_bot: Callable[[pb.GameStart], B]) -> None:
        self._new_bot = new_bot
        self.max_replies = MAX_REPLIES
        """The most replies to send in one message."""

    def keep_only(self, resumed: Iterable[int]) -> None:
        for game_id in self.keys() - set(resumed):
            del self[game_id]

    def start(self, starts: Iterable[pb.GameStart]) -> None:
        """Makes a bot for each new game. A start that a reconnection repeats is ignored."""
        for start in starts:
            if start.game_id not in self:
                # A copy, or the game would keep alive the whole message that it came in.
                start_copy = pb.GameStart()
                start_copy.CopyFrom(start)
                self[start.game_id] = ActiveGame(self._new_bot, start_copy)
                if start.game.rules.talk:
                    self.max_replies = MAX_REPLIES_WITH_TALK

    def end(self, ends: Iterable[pb.GameEnd]) -> None:
        for end in ends:
            if game := self.pop(end.game_id, None):
                game.end(end)
