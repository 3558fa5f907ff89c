"""What the environments ask of the games under them, wherever those are played."""

import operator
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from ..errors import ArbiterError, SettingsError
from ..position import Position
from .encoding import MAX_SEATS, Encoding, Observation
from .host import HostOptions

Flags = NDArray[np.bool_]
Numbers = NDArray[np.int64]
Lineup = Sequence[str | None]
"""By seat: a bot, or `None` for the caller."""
Start = tuple[Lineup, int, bool]
"""The arguments of `Games.start`, after the index."""

NOBODY_DECIDES = -1
MAX_THREADS = 256


class Settings(NamedTuple):
    """All that it takes to make the same games again."""

    games: int
    seats: int
    bots: Sequence[str]
    """Those that a line-up may name."""
    options: HostOptions
    version: int
    threads: int = 1


class Games(ABC):
    """Numbered games in terms of observations and actions. Call `play` after `start`."""

    encoding: Encoding

    def __init__(self, settings: Settings) -> None:
        if not 1 <= settings.threads <= MAX_THREADS:
            raise SettingsError(f"threads is {settings.threads}; it goes from 1 to {MAX_THREADS}")
        self.settings = settings
        self.deciding: Numbers = np.full(settings.games, NOBODY_DECIDES, np.int64)
        """By game: the caller's seat that is to decide. Nobody is, when the game is over."""
        self.rewards = np.zeros((settings.games, MAX_SEATS), np.int8)
        """By game and seat: 1 once it has won, and -1 once it has lost."""
        self.places = np.zeros((settings.games, MAX_SEATS), np.int8)
        """By game and seat: its place, once the game is over."""
        self._starts: dict[int, Start] = {}
        self._is_closed = False

    def start(self, index: int, lineup: Lineup, seed: int, detailed: bool = False) -> None:
        """Replaces a game. Unless it is `detailed`, a seat that waits has no observation."""
        self.check_open()
        self._start(index, lineup, seed, detailed)
        self._starts[index] = lineup, seed, detailed

    def play(self, acting: Flags | None = None, actions: Numbers | None = None) -> Flags:
        """Takes the actions of the games that are `acting`, and plays on until the caller is due.

        Returns which were masked out. The plainest order is played for those.
        """
        self.check_open()
        if acting is None or actions is None:
            acting = np.zeros(self.settings.games, np.bool_)
            actions = np.zeros(self.settings.games, np.int64)
        return self._play(acting, actions)

    def close(self) -> None:
        self._is_closed = True

    def check_open(self) -> None:
        if self._is_closed:
            raise ArbiterError("the environment is closed")

    @abstractmethod
    def _start(self, index: int, lineup: Lineup, seed: int, detailed: bool) -> None: ...

    @abstractmethod
    def _play(self, acting: Flags, actions: Numbers) -> Flags: ...

    @abstractmethod
    def _actions(self, index: int) -> list[int]:
        """All that the caller has played in a game."""

    @abstractmethod
    def check_bot(self, bot: str) -> None:
        """Raises `SettingsError` unless a line-up may name this bot."""

    @abstractmethod
    def find_illegal(self, acting: Flags, actions: Numbers) -> int | None:
        """The first of the games that are `acting` whose action is masked out."""

    @abstractmethod
    def observe(self, indices: Numbers, seats: Numbers) -> Observation:
        """A row for each of these games, as the seat beside it sees that game."""

    @abstractmethod
    def position(self, index: int, seat: int) -> Position | None:
        """The seat's open decision, or else the last view that it was sent, if any."""

    def check_action(self, acting: Flags, actions: Numbers) -> None:
        """Raises `ValueError` if the action of the only game is masked out."""
        if self.find_illegal(acting, actions) is not None:
            self.encoding._refuse(int(actions[0]))

    def __getstate__(self) -> tuple[Any, ...]:
        """A copy is made by playing the same games again."""
        if self._starts and (programs := [bot for bot in self.settings.bots if is_program(bot)]):
            raise TypeError(f"games against {programs[0]} cannot be copied; it is another program")
        return self.settings, self._starts, [self._actions(index) for index in self._starts]

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        settings, starts, histories = state
        type(self).__init__(self, settings)
        if starts:
            self._replay(starts, histories)

    def _replay(self, starts: Mapping[int, Start], histories: Sequence[Sequence[int]]) -> None:
        """Starts every game anew, and plays the caller's actions in it."""
        for index, start in starts.items():
            self.start(index, *start)
        self.play()
        for step in range(max(map(len, histories))):
            acting = np.array([step < len(history) for history in histories])
            actions = [history[step] if step < len(history) else 0 for history in histories]
            self.play(acting, np.array(actions, np.int64))


def is_program(bot: str) -> bool:
    return not bot.startswith("house:")


def observation_space(encoding: Encoding) -> spaces.Space[Any]:
    parts: dict[str, spaces.Space[Any]] = {
        "observation": spaces.Box(0.0, 1.0, (encoding.size,), np.float32),
        "action_mask": spaces.MultiBinary(len(encoding.actions)),
    }
    if encoding.version > 1:
        last = len(encoding.board.territories) - 1
        parts["borders"] = spaces.Box(-1, last, encoding.borders.shape, np.int32)
    return spaces.Dict(list(parts.items()))


def read_actions(actions: Any, acting: Flags) -> Numbers:
    """Anything may stand for the action of a game that is not `acting`."""
    if not hasattr(actions, "__len__") or getattr(actions, "ndim", 1) == 0:
        raise TypeError(f"{actions!r} is not a list of actions, one for each game")
    if len(actions) != len(acting):
        raise ValueError(f"{len(actions)} actions for {len(acting)} games")
    if isinstance(actions, np.ndarray) and actions.ndim == 1 and actions.dtype.kind in "iu":
        return np.ascontiguousarray(actions, np.int64)
    pairs = zip(actions, acting, strict=True)
    return np.array([_read_action(action) if acts else 0 for action, acts in pairs], np.int64)


def _read_action(action: Any) -> int:
    try:
        number = operator.index(action)
    except TypeError:
        raise TypeError(f"an action is one whole number, not {action!r}") from None
    # No such action is legal, but it has to fit in an array.
    return number if abs(number) < 2**63 else -1
