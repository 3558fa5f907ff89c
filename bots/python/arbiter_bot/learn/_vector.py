"""What the vector environments share: seeds, steps and starting ended games anew."""

from collections.abc import Mapping, Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from .. import text
from ..errors import SettingsError
from ..position import Position
from ._episodes import Episodes
from ._games import Flags, observation_space, read_actions
from .encoding import Observation
from .host import MAX_GAMES

Info = dict[str, Any]


def check_num_envs(num_envs: int) -> None:
    if not 1 <= num_envs <= MAX_GAMES:
        raise SettingsError(f"num_envs is {num_envs}; it goes from 1 to {MAX_GAMES}")


def check_reset_options(options: Mapping[str, Any] | None, *known: str) -> None:
    if unknown := [key for key in options or {} if key not in known]:
        raise ValueError(f"reset has no option {unknown[0]!r}; rules are set in the constructor")


class BaseVectorEnv(VectorEnv[Observation, NDArray[np.int64], NDArray[Any]]):
    metadata = {  # noqa: RUF012 (Gymnasium's own form)
        "autoreset_mode": AutoresetMode.NEXT_STEP,
        "render_modes": ["ansi"],
        "render_fps": 1,
    }

    def __init__(
        self,
        episodes: Episodes,
        strict: bool,
        autoreset_mode: AutoresetMode | str,
        max_episode_steps: int | None,
        render_mode: str | None,
    ) -> None:
        self._episodes = episodes
        self._strict = strict
        try:
            self._autoreset = AutoresetMode(autoreset_mode)
        except ValueError as error:
            modes = ", ".join(mode.value for mode in AutoresetMode)
            raise SettingsError(f"{error}; there are {modes}") from None
        if max_episode_steps is not None and max_episode_steps < 1:
            raise SettingsError(f"max_episode_steps is {max_episode_steps}; the least is 1")
        if render_mode not in (None, "ansi"):
            raise SettingsError(f"there is no render_mode {render_mode!r}, only 'ansi'")
        self._max_steps = max_episode_steps
        self.render_mode = render_mode
        self.metadata = {**self.metadata, "autoreset_mode": self._autoreset}
        self.num_envs = len(episodes.indices)
        self.encoding = episodes.games.encoding
        self.single_observation_space = observation_space(self.encoding)
        self.single_action_space = gymnasium.spaces.Discrete(len(self.encoding.actions))
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._randoms = [np.random.default_rng() for _ in range(self.num_envs)]
        self._all_games = np.ones(self.num_envs, np.bool_)
        self._has_ended = np.zeros(self.num_envs, np.bool_)
        self._steps = np.zeros(self.num_envs, np.int64)

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Observation, Info]:
        """Game `i` goes as a single environment seeded with `seed + i`, or `seed[i]`, would.

        `options={"reset_mask": mask}` resets only some of the games.
        """
        check_reset_options(options, "reset_mask")
        games = self._all_games
        if options:
            self._episodes.check_ready()
            games = np.asarray(options["reset_mask"])
            if games.shape != (self.num_envs,) or games.dtype != np.bool_:
                raise ValueError(f"reset_mask must be {self.num_envs} booleans")
        for index, game_seed in enumerate(self._read_seeds(seed)):
            if games[index] and game_seed is not None:
                self._randoms[index] = np.random.default_rng(game_seed)
        self._start(games)
        self._has_ended = self._has_ended & ~games
        self._episodes.play()
        return self._episodes.observe(), self._row_info()

    def _read_seeds(self, seed: int | Sequence[int | None] | None) -> Sequence[int | None]:
        if seed is None:
            return []
        if isinstance(seed, Sequence | np.ndarray):
            if len(seed) != self.num_envs:
                raise ValueError(f"{len(seed)} seeds for {self.num_envs} games")
            return seed
        super().reset(seed=seed)
        return range(seed, seed + self.num_envs)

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
        if self._autoreset == AutoresetMode.DISABLED and self._has_ended.any():
            raise gymnasium.error.ResetNeeded(f"game {self._has_ended.argmax()} has ended")
        self._start(self._has_ended)
        illegal = episodes.play(acting, actions)

        ended = episodes.has_ended() & acting
        if self._max_steps is not None:
            self._steps += acting
            ended |= self._steps >= self._max_steps
        rewards = episodes.of_row_seats(episodes.games.rewards) * ended
        terminated = self._is_decided(ended, rewards)
        info = {"illegal_action": illegal, "_illegal_action": self._all_games.copy()}
        info |= self._end_info(ended)
        if self._autoreset != AutoresetMode.SAME_STEP:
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
            self._steps[index] = 0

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

    def _is_decided(self, ended: Flags, rewards: NDArray[np.int8]) -> Flags:
        """Which of the games that ended were not cut short by a limit."""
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

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        return tuple(text.render(self.position(index)) for index in range(self.num_envs))

    def close_extras(self, **kwargs: Any) -> None:
        self._episodes.games.close()
