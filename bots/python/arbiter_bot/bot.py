"""The class that a bot's author extends."""

import random
from collections.abc import Mapping, Sequence
from typing import Any, NoReturn

from . import orders, pb
from ._log import logger
from ._params import Params
from ._talk import Conversation
from .board import Board
from .position import Position

MAX_NOTE_BYTES = 1000


class Resign(Exception):  # noqa: N818 (it is an act, not an error)
    """Raise this from a decision to give up that game. Its message goes into the replay."""


class BaseBot:
    """What every bot has, whatever its game: one seat of one game."""

    def __init__(self, start: pb.GameStart) -> None:
        self.start = start
        self.seat = start.seat
        self.random = random.Random(start.seed)
        """Seeded by the arbiter, so that a seeded tournament repeats."""
        # A subclass may have a `params` of its own, even a property that cannot be read yet.
        if not hasattr(type(self), "params") and not hasattr(self, "params"):
            self.params: Mapping[str, Any] = Params.of(start.params)
            """This game's values of the `[params]` in `bot.toml`. A whole number is an `int`."""
        # The note and the metrics that go with the next reply.
        self._remarks: pb.Reply | None = None

    def note(self, text: str) -> None:
        """Keep a line with this decision in the replay. No other seat sees it."""
        reply = self._remarks or pb.Reply()
        self._remarks = reply
        reply.note = as_note(f"{reply.note}\n{text}" if reply.note else text)

    def count(self, name: str, amount: float = 1) -> None:
        """Add to a number, such as tokens or cost, that the standings total for this bot."""
        reply = self._remarks or pb.Reply()
        self._remarks = reply
        reply.metrics[name] += amount

    def rejected(self, rejection: pb.Rejection) -> None:
        """Called when the last order was illegal, before the same decision is asked again."""
        logger().warning("game %d: order refused: %s", self.start.game_id, rejection.message)

    def game_over(self, end: pb.GameEnd) -> None:
        """Called when the game has ended."""


class Seat(BaseBot):
    """What `Bot` and `AsyncBot` share: one seat of one game of Risk."""

    def __init__(self, start: pb.GameStart) -> None:
        if start.HasField("outside_game"):
            refuse_game(
                f"this bot plays Risk, and the game is {start.outside_game.name}; "
                "a bot for that extends OutsideBot"
            )
        super().__init__(start)
        self.game = start.game
        self.board = Board.of(start.game.map)
        self._has_missions = bool(start.game.missions)
        # The name is mangled, so that it cannot clash with one of a subclass.
        self.__conversation = Conversation() if start.game.rules.talk else None

    def say(self, text: str, to: int | None = None) -> None:
        """Say up to 500 characters to one seat, or to all. A seat may send 10 messages a turn.

        All talk goes with this seat's next accepted order in its own turn. Without the rule option
        `talk`, it does nothing.
        """
        if self.__conversation is not None:
            self.__conversation.say(text, to)

    def offer_truce(self, seat: int, rounds: int) -> None:
        """Offer a truce of 1 to 10 rounds, which `seat` may accept during its next turn."""
        if self.__conversation is not None:
            self.__conversation.offer_truce(seat, rounds)

    def accept_truce(self, seat: int) -> None:
        """Accept one of `position.offers`. It is in `position.truces` from the next prompt."""
        if self.__conversation is not None:
            self.__conversation.accept_truce(seat)

    def observe(self, position: Position) -> None:
        """Called once for every prompt, before the decision. The place to read events."""


class Bot(Seat):
    """Plays one seat of one game. Override the decisions that you care about.

    Each returns an order, or `None` to pass. If every method that is asked passes, the bot plays
    `orders.plainest`.
    """

    def decide(self, position: Position) -> pb.Order:
        """Hands a prompt to the methods below. Override it to take every prompt yourself."""
        for method in methods_for(position, self._has_missions):
            order: pb.Order | None = getattr(self, method)(position)
            if order is not None:
                return order
        return orders.plainest(position.legal)

    def negotiate(self, position: Position, messages: Sequence[pb.Said]) -> None:
        """With the rule option `talk`: called once in each of this seat's turns, before `decide`.

        `messages` has all that other seats have said since the last call. In the set-up, it is
        called only when there is an offer to answer.
        """

    def claim(self, position: Position) -> pb.Order | None:
        """A mission is complete. By default it is claimed at once."""
        return orders.claim(position.legal.claims[0])

    def pick(self, position: Position) -> pb.Order | None:
        """Set-up: take one of `position.legal.picks`. By default, any."""
        return orders.pick(self.random.choice(position.legal.picks))

    def place(self, position: Position) -> pb.Order | None:
        """Set-up: place starting armies. By default, as `deploy` would."""
        return self.deploy(position)

    def trade(self, position: Position) -> pb.Order | None:
        """The hand has a set. By default it is kept until a trade is forced."""
        return None

    def deploy(self, position: Position) -> pb.Order | None:
        """Place `position.legal.deploy.armies` armies. By default, on the lowest territory."""
        return None

    def attack(self, position: Position) -> pb.Order | None:
        """Make one of `position.legal.attacks`, or pass to stop attacking."""
        return None

    def defend(self, position: Position) -> pb.Order | None:
        """Choose the defence dice. Only a bot that overrides this is asked."""
        return None

    def move_in(self, position: Position) -> pb.Order | None:
        """Move into a conquered territory. By default, with as many armies as are allowed."""
        return orders.move_in(position.legal.move_in.most)

    def fortify(self, position: Position) -> pb.Order | None:
        """Make one of `position.fortifications()`, or pass to end the turn."""
        return None


_METHODS_BY_PHASE: dict[int, tuple[str, ...]] = {
    pb.PHASE_PICK: ("pick",),
    pb.PHASE_PLACE: ("place",),
    pb.PHASE_ATTACK: ("attack",),
    pb.PHASE_DEFEND: ("defend",),
    pb.PHASE_MOVE_IN: ("move_in",),
    pb.PHASE_FORTIFY: ("fortify",),
}


def methods_for(position: Position, has_missions: bool) -> tuple[str, ...]:
    """The names of the methods that may answer a prompt, in the order in which they are asked."""
    legal = position.legal
    methods = _METHODS_BY_PHASE.get(position.view.phase)
    if methods is None:
        methods = ("trade",) if legal.trades else ()
        if legal.HasField("deploy"):
            methods += ("deploy",)
    return ("claim", *methods) if has_missions and legal.claims else methods


def refuse_game(why: str) -> NoReturn:
    """Resigns a game of the wrong kind."""
    logger().error("%s", why)
    raise Resign(why)


def conversation_of(bot: BaseBot) -> Conversation | None:
    """The bot's talk, if its game has any."""
    conversation: Conversation | None = getattr(bot, "_Seat__conversation", None)
    return conversation


def as_note(text: str) -> str:
    """Cuts a note to the length that the arbiter keeps, and replaces what UTF-8 cannot encode."""
    return text.encode(errors="replace")[:MAX_NOTE_BYTES].decode(errors="ignore")
