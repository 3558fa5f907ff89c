"""A PettingZoo environment, in which the caller plays every seat."""

from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from .. import text
from ._episode import Episode, Observation, observation_space
from .encoding import VERSION, Encoding
from .host import CLIENT, Host, HostOptions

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
        **host: "Unpack[HostOptions]",
    ) -> None:
        self._host = Host([], seats, host)
        self._strict = strict
        self.encoding = Encoding(self._host.game)
        self.render_mode = render_mode
        self.possible_agents = [f"seat_{seat}" for seat in range(seats)]
        self._seat_of = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        actions = len(self.encoding.actions)
        self.observation_spaces = {each: observation_space(self.encoding) for each in self._seat_of}
        self.action_spaces: dict[str, spaces.Space[Any]] = {
            each: spaces.Discrete(actions) for each in self._seat_of
        }
        self._random = np.random.default_rng()
        self._current: Episode | None = None

    @property
    def _episode(self) -> Episode:
        if self._current is None:
            raise RuntimeError("call reset first")
        return self._current

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._random = np.random.default_rng(seed)
        if self._current is not None:
            self._host.abandon(self._current.game)
        self.agents = self.possible_agents.copy()
        lineup = [CLIENT] * len(self.agents)
        self._current = Episode(self._host, self.encoding, lineup, self._random)
        self.rewards = {}
        self.terminations = {}
        self.truncations = {}
        self.infos = {}
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self._skip_agent_selection = None  # type: ignore[assignment]
        self._advance()

    def step(self, action: int | None) -> None:
        episode = self._episode
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        if action is None:
            raise ValueError(f"{agent} is still playing, so it needs an action")
        was_legal = episode.act(action, self._strict)
        self._cumulative_rewards[agent] = 0.0
        self._advance()
        self.infos[agent]["illegal_action"] = not was_legal

    def _advance(self) -> None:
        episode = self._episode
        self._host.wait([episode.game])
        episode.refresh()
        for agent in self.agents:
            seat = self._seat_of[agent]
            result = episode.result(seat)
            self.rewards[agent], self.terminations[agent], self.truncations[agent] = result
            self.infos[agent] = episode.info(seat)
        self._accumulate_rewards()
        if episode.decision is not None:
            self.agent_selection = self.possible_agents[episode.decision.position.seat]
        self._deads_step_first()

    def observe(self, agent: str) -> Observation:
        """For an agent that is not to move, this is the last position that it was sent."""
        return self._episode.observe(self._seat_of[agent])

    def render(self) -> str | None:
        decision = self._episode.seen_by(self._seat_of[self.agent_selection])
        return text.render(decision.position) if decision and self.render_mode else None

    def close(self) -> None:
        self._host.close()
