"""Gymnasium environments: one seat against any bots. Importing this registers `Risk-v1`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from .. import text
from ..errors import SettingsError
from ._episode import Episode, Observation, observation_space
from .encoding import VERSION, Encoding
from .host import CLIENT, MAX_GAMES, Host, HostOptions

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["RiskEnv", "RiskVectorEnv"]

_DEFAULT_OPPONENTS = ("house:raider",) * 3


class _Episodes:
    """The current episode of each of several environments on one host, with the agent's seat."""

    def __init__(self, opponents: Sequence[str], seat: int | None, options: HostOptions) -> None:
        if isinstance(opponents, str) or not 1 <= len(opponents) <= 5:
            raise SettingsError("opponents is a list of 1 to 5 bots, one for each other seat")
        if seat is not None and not 0 <= seat <= len(opponents):
            raise SettingsError(f"there is no seat {seat}; they go from 0 to {len(opponents)}")
        distinct = list(dict.fromkeys(opponents))
        self._opponents = [distinct.index(bot) for bot in opponents]
        self._seat = seat
        self.host = Host(distinct, len(opponents) + 1, options)
        self.encoding = Encoding(self.host.game)
        self.by_env: dict[int, tuple[Episode, int]] = {}

    def start(self, index: int, random: np.random.Generator) -> None:
        if index in self.by_env:
            self.host.abandon(self.by_env[index][0].game)
        lineup = self._opponents.copy()
        seat = int(random.integers(len(lineup) + 1)) if self._seat is None else self._seat
        lineup.insert(seat, CLIENT)
        self.by_env[index] = Episode(self.host, self.encoding, lineup, random), seat

    def wait(self) -> None:
        self.host.wait(episode.game for episode, _ in self.by_env.values())
        for episode, _ in self.by_env.values():
            episode.refresh()

    def __getitem__(self, index: int) -> tuple[Episode, int]:
        if not self.by_env:
            raise gymnasium.error.ResetNeeded("call reset first")
        return self.by_env[index]


class RiskEnv(gymnasium.Env[Observation, np.int64]):
    """One game at a time. `opponents` are named as on the command line, one for each other seat.

    `seat=None` draws a seat for each game. With `strict`, a masked action raises `ValueError`.
    """

    metadata = {"render_modes": ["ansi"], "render_fps": 1}  # noqa: RUF012 (Gymnasium's own form)

    def __init__(
        self,
        opponents: Sequence[str] = _DEFAULT_OPPONENTS,
        *,
        seat: int | None = None,
        strict: bool = False,
        render_mode: str | None = None,
        **host: "Unpack[HostOptions]",
    ) -> None:
        self._episodes = _Episodes(opponents, seat, host)
        self._strict = strict
        self.encoding = self._episodes.encoding
        self.render_mode = render_mode
        self.observation_space = observation_space(self.encoding)
        self.action_space = gymnasium.spaces.Discrete(len(self.encoding.actions))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        self._episodes.start(0, self.np_random)
        self._episodes.wait()
        episode, seat = self._episodes[0]
        return episode.observe(seat), episode.info(seat)

    def step(self, action: np.int64 | int) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        episode, seat = self._episodes[0]
        was_legal = episode.act(action, self._strict)
        self._episodes.wait()
        return (episode.observe(seat), *episode.result(seat), episode.info(seat, was_legal))

    def action_masks(self) -> NDArray[np.bool_]:
        """The mask, under the name that sb3-contrib's MaskablePPO looks for."""
        episode, seat = self._episodes[0]
        return episode.observe(seat)["action_mask"].astype(np.bool_)

    def render(self) -> Any:
        episode, seat = self._episodes[0]
        decision = episode.seen_by(seat)
        return text.render(decision.position) if decision and self.render_mode else None

    def close(self) -> None:
        self._episodes.host.close()


class RiskVectorEnv(VectorEnv[Observation, NDArray[np.int64], NDArray[Any]]):
    """As `RiskEnv`, for many games on one arbiter, with all their orders in one message.

    A game that has ended starts anew at the next step, which ignores its action.
    """

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012 (Gymnasium's own form)

    def __init__(
        self,
        num_envs: int,
        opponents: Sequence[str] = _DEFAULT_OPPONENTS,
        *,
        seat: int | None = None,
        strict: bool = False,
        **host: "Unpack[HostOptions]",
    ) -> None:
        if not 1 <= num_envs <= MAX_GAMES:
            raise SettingsError(f"num_envs is {num_envs}; it goes from 1 to {MAX_GAMES}")
        self._episodes = _Episodes(opponents, seat, host)
        self._strict = strict
        self.num_envs = num_envs
        self.encoding = self._episodes.encoding
        self.single_observation_space = observation_space(self.encoding)
        self.single_action_space = gymnasium.spaces.Discrete(len(self.encoding.actions))
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._randoms = [np.random.default_rng() for _ in range(num_envs)]
        self._has_ended = np.zeros(num_envs, np.bool_)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Game `i` goes as a `RiskEnv` seeded with `seed + i` would."""
        super().reset(seed=seed)
        if seed is not None:
            self._randoms = [np.random.default_rng(seed + i) for i in range(self.num_envs)]
        for index, random in enumerate(self._randoms):
            self._episodes.start(index, random)
        self._has_ended[:] = False
        self._episodes.wait()
        return self._observe(), {}

    def step(
        self, actions: NDArray[np.int64]
    ) -> tuple[Observation, NDArray[Any], NDArray[Any], NDArray[Any], dict[str, Any]]:
        if len(actions) != self.num_envs:
            raise ValueError(f"{len(actions)} actions for {self.num_envs} games")
        if self._strict:
            self._check_masks(actions)
        illegal = np.zeros(self.num_envs, np.bool_)
        for index, action in enumerate(actions):
            if self._has_ended[index]:
                self._episodes.start(index, self._randoms[index])
            else:
                episode, _ = self._episodes[index]
                was_legal = episode.act(action, strict=False)
                illegal[index] = not was_legal
        self._episodes.wait()

        rewards = np.zeros(self.num_envs)
        terminated = np.zeros(self.num_envs, np.bool_)
        truncated = np.zeros(self.num_envs, np.bool_)
        places = np.zeros(self.num_envs, np.int64)
        for index, (episode, seat) in self._episodes.by_env.items():
            if episode.game.is_over and not self._has_ended[index]:
                rewards[index], terminated[index], truncated[index] = episode.result(seat)
                places[index] = episode.info(seat).get("place", 0)
        self._has_ended = terminated | truncated
        info = {
            "illegal_action": illegal,
            "_illegal_action": np.ones_like(illegal),
            "place": places,
            "_place": places > 0,
        }
        return self._observe(), rewards, terminated, truncated, info

    def _check_masks(self, actions: NDArray[np.int64]) -> None:
        """Raises for a masked action before any is played, so that the caller can try again."""
        for index, action in enumerate(actions):
            decision = self._episodes[index][0].decision
            if decision and not (0 <= action < len(decision.mask()) and decision.mask()[action]):
                raise ValueError(f"action {action} is masked out in game {index}")

    def _observe(self) -> Observation:
        observations = [episode.observe(seat) for episode, seat in self._episodes.by_env.values()]
        return {
            key: np.stack([observation[key] for observation in observations])
            for key in observations[0]
        }

    def close_extras(self, **kwargs: Any) -> None:
        self._episodes.host.close()


gymnasium.register(
    f"Risk-v{VERSION}",
    entry_point=f"{__name__}:RiskEnv",
    vector_entry_point=f"{__name__}:RiskVectorEnv",
)
