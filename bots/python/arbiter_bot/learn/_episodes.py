"""Who plays each game of a Gymnasium environment, and whose eyes its row has."""

from collections.abc import Callable, Sequence
from importlib.util import find_spec
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..errors import SettingsError
from ..position import Position
from ._games import NOBODY_DECIDES, Flags, Games, Numbers, Settings, is_program, read_actions
from ._hosted import HostedGames
from .encoding import MAX_SEATS, Observation
from .host import HostOptions

Policy = Callable[[Observation], ArrayLike]
"""Takes a batch of observations, and gives an action for each."""
Opponent = str | Policy


def open_games(settings: Settings) -> Games:
    """In this process if they can be. They are the same games either way."""
    needs_arbiter = settings.options.get("arbiter") or "replays" in settings.options
    has_engine = find_spec("arbiter_bot._native") is not None
    if needs_arbiter or any(map(is_program, settings.bots)) or not has_engine:
        return HostedGames(settings)
    from ._in_process import InProcessGames

    return InProcessGames(settings)


class Episodes:
    """The current episode of each of several environments, in which the caller has every seat."""

    def __init__(self, settings: Settings) -> None:
        self.games = open_games(settings)
        self.indices: Numbers = np.arange(settings.games, dtype=np.int64)
        self.seats: Numbers = np.zeros(settings.games, np.int64)
        """By game: the seat that its row shows."""
        self._row_starts = self.indices * MAX_SEATS
        self.is_ready = False
        """False before the first reset, and after a step that was interrupted."""

    def start(self, index: int, random: np.random.Generator) -> None:
        self.is_ready = False
        self.games.start(index, [None] * self.games.settings.seats, int(random.integers(2**32)))

    def play(self, acting: Flags | None = None, actions: Numbers | None = None) -> Flags:
        """As `Games.play`."""
        self.is_ready = False
        illegal = self.games.play(acting, actions)
        self._play_on()
        self.is_ready = True
        return illegal

    def _play_on(self) -> None:
        deciding = self.games.deciding
        np.copyto(self.seats, deciding, where=deciding != NOBODY_DECIDES)

    def check_ready(self) -> None:
        if not self.is_ready:
            self.games.check_open()
            raise gymnasium.error.ResetNeeded("call reset first")

    def has_ended(self) -> Flags:
        ended: Flags = self.games.deciding != self.seats
        return ended

    def of_row_seats(self, by_game_and_seat: NDArray[Any]) -> NDArray[Any]:
        values: NDArray[Any] = by_game_and_seat.take(self._row_starts + self.seats)
        return values

    def observe(self) -> Observation:
        self.check_ready()
        return self.games.observe(self.indices, self.seats)

    def position(self, index: int) -> Position:
        self.check_ready()
        if not 0 <= index < len(self.seats):
            raise IndexError(f"there is no game {index}; they go from 0 to {len(self.seats) - 1}")
        position = self.games.position(index, int(self.seats[index]))
        if position is None:
            raise ValueError(f"the agent was out of game {index} before its first decision")
        return position


class EpisodesWithOpponents(Episodes):
    """Episodes in which the caller has one seat."""

    def __init__(
        self,
        count: int,
        opponents: Sequence[Opponent],
        seat: int | None,
        options: HostOptions,
        version: int,
        threads: int = 1,
    ) -> None:
        self._opponents = _read_opponents(opponents)
        if seat is not None and not 0 <= seat <= len(opponents):
            raise SettingsError(f"there is no seat {seat}; they go from 0 to {len(opponents)}")
        bots = list(dict.fromkeys(bot for bot in opponents if isinstance(bot, str)))
        super().__init__(Settings(count, len(opponents) + 1, bots, options, version, threads))
        self._seat = seat
        self._policies: dict[int, dict[int, Policy]] = {}
        """By game and seat, for the games that have any."""

    def set_opponents(self, opponents: Sequence[Opponent]) -> None:
        checked = _read_opponents(opponents)
        if len(checked) != len(self._opponents):
            raise SettingsError(f"{len(checked)} opponents for {len(self._opponents)} other seats")
        for bot in checked:
            if isinstance(bot, str):
                self.games.check_bot(bot)
        self._opponents = checked

    def start(self, index: int, random: np.random.Generator) -> None:
        self.is_ready = False
        players: list[Opponent | None] = [*self._opponents]
        seat = int(random.integers(len(players) + 1)) if self._seat is None else self._seat
        players.insert(seat, None)
        policies = {other: player for other, player in enumerate(players) if callable(player)}
        lineup = [player if isinstance(player, str) else None for player in players]
        self.games.start(index, lineup, int(random.integers(2**32)), detailed=bool(policies))
        self.seats[index] = seat
        self._policies.pop(index, None)
        if policies:
            self._policies[index] = policies

    def _play_on(self) -> None:
        """Asks the policies until the agent is to decide in every game, or is out of it."""
        games = self.games
        while self._policies:
            waiting = (games.deciding != NOBODY_DECIDES) & (games.deciding != self.seats)
            waiting &= self.of_row_seats(games.rewards) == 0
            if not waiting.any():
                return
            actions = self._ask_policies(np.flatnonzero(waiting).tolist())
            index = games.find_illegal(waiting, actions)
            if index is not None:
                raise ValueError(f"an opponent's action {actions[index]} is masked out")
            games.play(waiting, actions)

    def _ask_policies(self, waiting: list[int]) -> Numbers:
        """Each policy is called once, with all the games that wait for it."""
        deciding = self.games.deciding
        seats = deciding.tolist()
        batches: dict[int, tuple[Policy, list[int]]] = {}
        for index in waiting:
            policy = self._policies[index][seats[index]]
            batches.setdefault(id(policy), (policy, []))[1].append(index)
        actions = np.zeros(len(seats), np.int64)
        for policy, batch in batches.values():
            indices = np.array(batch, np.int64)
            chosen = policy(self.games.observe(indices, deciding[indices]))
            actions[indices] = read_actions(chosen, np.ones(len(batch), np.bool_))
        return actions


def _read_opponents(opponents: Sequence[Opponent]) -> list[Opponent]:
    if isinstance(opponents, str) or callable(opponents) or not 1 <= len(opponents) < MAX_SEATS:
        raise SettingsError("opponents is a list of 1 to 5 bots, one for each other seat")
    for opponent in opponents:
        if not isinstance(opponent, str) and not callable(opponent):
            raise TypeError(f"an opponent is a bot's name or a function, not {opponent!r}")
    return list(opponents)
