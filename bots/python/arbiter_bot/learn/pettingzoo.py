"""A PettingZoo environment, in which the caller plays every seat."""

from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from .. import text
from ..position import Position
from ._episodes import open_games
from ._games import NOBODY_DECIDES, Settings, observation_space, read_actions
from .encoding import VERSION, Observation
from .host import HostOptions

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["RiskAECEnv"]


class RiskAECEnv(AECEnv[str, Observation, int | None]):
    """Agents `seat_0`, `seat_1` and so on. With `strict`, a masked action raises `ValueError`."""

    metadata = {  # noqa: RUF012 (PettingZoo's own form)
        "name": f"risk_v{VERSION}",
        "render_modes": ["ansi"],
        "is_parallelizable": False,
    }

    def __init__(
        self,
        seats: int = 4,
        *,
        strict: bool = False,
        render_mode: str | None = None,
        version: int = VERSION,
        **host: "Unpack[HostOptions]",
    ) -> None:
        self._games = open_games(Settings(1, seats, [], host, version))
        self._strict = strict
        self.encoding = self._games.encoding
        self.metadata = {**self.metadata, "name": f"risk_v{version}"}
        self.render_mode = render_mode
        self.possible_agents = [f"seat_{seat}" for seat in range(seats)]
        self._seat_of = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        actions = len(self.encoding.actions)
        self.observation_spaces = {each: observation_space(self.encoding) for each in self._seat_of}
        self.action_spaces: dict[str, spaces.Space[Any]] = {
            each: spaces.Discrete(actions) for each in self._seat_of
        }
        self._random = np.random.default_rng()
        self._has_started = False

    def _check_started(self) -> None:
        if not self._has_started:
            raise RuntimeError("call reset first")

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._random = np.random.default_rng(seed)
        self.agents = self.possible_agents.copy()
        game_seed = int(self._random.integers(2**32))
        self._games.start(0, [None] * len(self.agents), game_seed, detailed=True)
        self._games.play()
        self._has_started = True
        self.rewards = {}
        self.terminations = {}
        self.truncations = {}
        self.infos = {}
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self._skip_agent_selection = None  # type: ignore[assignment]
        self._advance()

    def step(self, action: int | None) -> None:
        self._check_started()
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        if action is None:
            raise ValueError(f"{agent} is still playing, so it needs an action")
        acting = np.ones(1, np.bool_)
        actions = read_actions([action], acting)
        if self._strict:
            self._games.check_action(acting, actions)
        illegal = self._games.play(acting, actions)
        self._cumulative_rewards[agent] = 0.0
        self._advance()
        self.infos[agent]["illegal_action"] = bool(illegal[0])

    def _advance(self) -> None:
        deciding = int(self._games.deciding[0])
        for agent in self.agents:
            seat = self._seat_of[agent]
            reward = float(self._games.rewards[0, seat])
            self.rewards[agent] = reward
            self.terminations[agent] = bool(reward)
            self.truncations[agent] = not reward and deciding == NOBODY_DECIDES
            self.infos[agent] = {"illegal_action": False}
            if place := int(self._games.places[0, seat]):
                self.infos[agent]["place"] = place
        self._accumulate_rewards()
        if deciding != NOBODY_DECIDES:
            self.agent_selection = self.possible_agents[deciding]
        self._deads_step_first()

    def observe(self, agent: str) -> Observation:
        """For an agent that is not to move, this is the last position that it was sent."""
        self._check_started()
        rows = self._games.observe(
            np.zeros(1, np.int64), np.array([self._seat_of[agent]], np.int64)
        )
        return {key: values[0] for key, values in rows.items()}

    def position(self, agent: str) -> Position | None:
        """What the agent's observation is made from, or `None` before its first decision."""
        self._check_started()
        return self._games.position(0, self._seat_of[agent])

    def render(self) -> str | None:
        self._check_started()
        position = self.position(self.agent_selection)
        return text.render(position) if position and self.render_mode else None

    def close(self) -> None:
        self._games.close()
