"""What the vector environments share: seeds, steps and starting ended games anew."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from ..errors import SettingsError
from ..position import Position
from ._episodes import Episodes
from ._games import Flags, observation_space, read_actions
from .encoding import Observation
from .host import MAX_GAMES

Info = dict[str, Any]
_AUTORESET_MODES = (AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP)


def check_num_envs(num_envs: int) -> None:
    if not 1 <= num_envs <= MAX_GAMES:
        raise SettingsError(f"num_envs is {num_envs}; it goes from 1 to {MAX_GAMES}")


class BaseVectorEnv(VectorEnv[Observation, NDArray[np.int64], NDArray[Any]]):
    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012 (Gymnasium's own form)

    def __init__(self, episodes: Episodes, strict: bool, autoreset: AutoresetMode | str) -> None:
        self._episodes = episodes
        self._strict = strict
        modes = [mode for mode in _AUTORESET_MODES if autoreset in (mode, mode.value)]
        if not modes:
            episodes.games.close()
            raise SettingsError(f"autoreset_mode is NextStep or SameStep, not {autoreset}")
        self.metadata = {**self.metadata, "autoreset_mode": modes[0]}
        self.num_envs = len(episodes.indices)
        self.encoding = episodes.games.encoding
        self.single_observation_space = observation_space(self.encoding)
        self.single_action_space = gymnasium.spaces.Discrete(len(self.encoding.actions))
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._randoms = [np.random.default_rng() for _ in range(self.num_envs)]
        self._has_ended = np.zeros(self.num_envs, np.bool_)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, Info]:
        """Game `i` goes as a single environment seeded with `seed + i` would."""
        super().reset(seed=seed)
        if seed is not None:
            self._randoms = [np.random.default_rng(seed + i) for i in range(self.num_envs)]
        self._start(np.ones(self.num_envs, np.bool_))
        self._has_ended[:] = False
        self._episodes.play()
        return self._episodes.observe(), self._row_info()

    def step(
        self, actions: NDArray[np.int64]
    ) -> tuple[Observation, NDArray[Any], NDArray[Any], NDArray[Any], Info]:
        episodes = self._episodes
        episodes.check_ready()
        acting = ~self._has_ended
        actions = read_actions(actions, acting)
        # Before any is played, so that the caller can try again.
        if self._strict and (index := episodes.games.find_illegal(acting, actions)) is not None:
            raise ValueError(f"action {actions[index]} is masked out in game {index}")
        self._start(self._has_ended)
        illegal = episodes.play(acting, actions)

        ended = episodes.has_ended() & acting
        rewards = episodes.of_row_seats(episodes.games.rewards) * ended
        terminated = self._is_decided(ended)
        info = {"illegal_action": illegal, "_illegal_action": np.ones_like(illegal)}
        info |= self._end_info(ended)
        if self.metadata["autoreset_mode"] == AutoresetMode.NEXT_STEP:
            self._has_ended = ended
        elif ended.any():
            info |= self._final_info(ended, info | self._row_info())
            self._start(ended)
            episodes.play()
        info |= self._row_info()
        return episodes.observe(), rewards.astype(np.float64), terminated, ended ^ terminated, info

    def _start(self, games: Flags) -> None:
        for index in games.nonzero()[0].tolist():
            self._episodes.start(index, self._randoms[index])

    def _final_info(self, ended: Flags, info: Info) -> Info:
        indices = np.flatnonzero(ended)
        rows = self._episodes.games.observe(indices, self._episodes.seats[indices])
        final = np.full(self.num_envs, None, object)
        for row, index in enumerate(indices):
            final[index] = {key: values[row] for key, values in rows.items()}
        masks = {key: mask & ended for key, mask in info.items() if key.startswith("_")}
        return {
            "final_obs": final,
            "_final_obs": ended,
            "final_info": info | masks,
            "_final_info": ended,
        }

    def _is_decided(self, ended: Flags) -> Flags:
        """Which of the games that ended were not cut short by the round limit."""
        raise NotImplementedError

    def _end_info(self, ended: Flags) -> Info:
        raise NotImplementedError

    def _row_info(self) -> Info:
        return {}

    def position(self, index: int) -> Position:
        """What row `index` of the latest observation was made from."""
        return self._episodes.position(index)

    def action_masks(self) -> NDArray[np.bool_]:
        """The masks of the latest observation."""
        return self._episodes.observe()["action_mask"].astype(np.bool_)

    def close_extras(self, **kwargs: Any) -> None:
        self._episodes.games.close()
