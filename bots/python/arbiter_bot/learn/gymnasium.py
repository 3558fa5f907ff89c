"""Gymnasium environments. Importing this registers `Risk-v1` and `arbiter/Risk-v2`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from numpy.typing import NDArray

from .. import text
from ..position import Position
from ._episodes import Episodes, EpisodesWithOpponents, Opponent, Policy
from ._games import Flags, Settings, observation_space, read_actions
from ._vector import BaseVectorEnv, Info, check_num_envs, check_reset_options
from .encoding import VERSION, Observation
from .host import HostOptions

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["Opponent", "Policy", "RiskEnv", "RiskSelfPlayEnv", "RiskVectorEnv"]

_DEFAULT_OPPONENTS = ("house:raider",) * 3


class RiskEnv(gymnasium.Env[Observation, np.int64]):
    """One game at a time, against an opponent for each other seat.

    An opponent is a bot as the command line names it, or a `Policy`. `seat=None` draws a seat for
    each game. With `strict`, a masked action raises `ValueError`.
    """

    metadata = {"render_modes": ["ansi"], "render_fps": 1}  # noqa: RUF012 (Gymnasium's own form)

    def __init__(
        self,
        opponents: Sequence[Opponent] = _DEFAULT_OPPONENTS,
        *,
        seat: int | None = None,
        strict: bool = False,
        render_mode: str | None = None,
        version: int = VERSION,
        **host: "Unpack[HostOptions]",
    ) -> None:
        self._episodes = EpisodesWithOpponents(1, opponents, seat, host, version)
        self._strict = strict
        self.encoding = self._episodes.games.encoding
        self.render_mode = render_mode
        self.observation_space = observation_space(self.encoding)
        self.action_space = gymnasium.spaces.Discrete(len(self.encoding.actions))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, Info]:
        check_reset_options(options)
        super().reset(seed=seed)
        self._episodes.start(0, self.np_random)
        illegal = self._episodes.play()
        return self._observe(), self._info(illegal)

    def step(self, action: np.int64 | int) -> tuple[Observation, float, bool, bool, Info]:
        episodes = self._episodes
        episodes.check_ready()
        acting = ~episodes.has_ended()
        actions = read_actions([action], acting)
        if self._strict:
            episodes.games.check_action(acting, actions)
        illegal = episodes.play(acting, actions)
        reward = float(episodes.games.rewards[0, episodes.seats[0]])
        truncated = not reward and bool(episodes.has_ended()[0])
        return self._observe(), reward, bool(reward), truncated, self._info(illegal)

    def _observe(self) -> Observation:
        return {key: rows[0] for key, rows in self._episodes.observe().items()}

    def _info(self, illegal: Flags) -> Info:
        info: Info = {"illegal_action": bool(illegal[0])}
        if place := int(self._episodes.games.places[0, self._episodes.seats[0]]):
            info["place"] = place
        return info

    def set_opponents(self, opponents: Sequence[Opponent]) -> None:
        """Changes the opponents, from the next game on."""
        self._episodes.set_opponents(opponents)

    def position(self) -> Position:
        """What the latest observation was made from."""
        return self._episodes.position(0)

    def action_masks(self) -> NDArray[np.bool_]:
        """The mask, under the name that sb3-contrib's MaskablePPO looks for."""
        return self._observe()["action_mask"].astype(np.bool_)

    def render(self) -> Any:
        position = self.position()
        return text.render(position) if self.render_mode else None

    def close(self) -> None:
        self._episodes.games.close()


class RiskVectorEnv(BaseVectorEnv):
    """As `RiskEnv`, for many games at once, which `threads` threads share.

    By default a game that has ended starts anew at the next step, which ignores its action.
    """

    _episodes: EpisodesWithOpponents

    def __init__(
        self,
        num_envs: int,
        opponents: Sequence[Opponent] = _DEFAULT_OPPONENTS,
        *,
        seat: int | None = None,
        strict: bool = False,
        version: int = VERSION,
        threads: int = 1,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        render_mode: str | None = None,
        **host: "Unpack[HostOptions]",
    ) -> None:
        check_num_envs(num_envs)
        episodes = EpisodesWithOpponents(num_envs, opponents, seat, host, version, threads)
        super().__init__(episodes, strict, autoreset_mode, max_episode_steps, render_mode)

    def set_opponents(self, opponents: Sequence[Opponent]) -> None:
        """Changes the opponents of the games that start from now on."""
        self._episodes.set_opponents(opponents)

    def _is_decided(self, ended: Flags, rewards: NDArray[np.int8]) -> Flags:
        return rewards.astype(np.bool_)

    def _end_info(self, ended: Flags) -> Info:
        places = self._episodes.of_row_seats(self._episodes.games.places) * ended
        return {"place": places.astype(np.int64), "_place": places.astype(np.bool_)}


class RiskSelfPlayEnv(BaseVectorEnv):
    """Many games in which the caller plays every seat. A row shows the seat that is to decide.

    `info["seat"]` says which that is. When a game ends, its row and reward are those of the seat
    that acted last, and `info["rewards"]` and `info["places"]` have every seat's.
    """

    def __init__(
        self,
        num_envs: int,
        seats: int = 4,
        *,
        strict: bool = False,
        version: int = VERSION,
        threads: int = 1,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        render_mode: str | None = None,
        **host: "Unpack[HostOptions]",
    ) -> None:
        check_num_envs(num_envs)
        episodes = Episodes(Settings(num_envs, seats, [], host, version, threads))
        super().__init__(episodes, strict, autoreset_mode, max_episode_steps, render_mode)

    def _is_decided(self, ended: Flags, rewards: NDArray[np.int8]) -> Flags:
        decided = ended.copy()
        decided[ended] = (self._episodes.games.rewards[ended] > 0).any(axis=1)
        return decided

    def _end_info(self, ended: Flags) -> Info:
        games = self._episodes.games
        shape = (self.num_envs, games.settings.seats)
        rewards = np.zeros(shape)
        places = np.zeros(shape, np.int64)
        indices = ended.nonzero()[0]
        rewards[indices] = games.rewards[indices, : shape[1]]
        places[indices] = games.places[indices, : shape[1]]
        return {"rewards": rewards, "_rewards": ended, "places": places, "_places": ended}

    def _row_info(self) -> Info:
        return {"seat": self._episodes.seats.copy(), "_seat": self._all_games.copy()}


# Beside a plain `Risk-v2`, Gymnasium would warn that `Risk-v1` is out of date.
for _name, _version in [("Risk-v1", 1), ("arbiter/Risk-v2", 2)]:
    gymnasium.register(
        _name,
        entry_point=f"{__name__}:RiskEnv",
        vector_entry_point=f"{__name__}:RiskVectorEnv",
        kwargs={"version": _version},
    )
