"""What the environments share: one game in terms of observations, actions and rewards."""

import operator
from collections.abc import Sequence
from typing import Any, NamedTuple, SupportsIndex

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from .. import orders, pb
from ..position import Position
from .encoding import Decision, Encoding
from .host import Host

Observation = dict[str, NDArray[Any]]


class StepResult(NamedTuple):
    reward: float = 0.0
    terminated: bool = False
    truncated: bool = False


LOSS = StepResult(-1.0, terminated=True)


def observation_space(encoding: Encoding) -> spaces.Space[Any]:
    return spaces.Dict(
        observation=spaces.Box(0.0, 1.0, (encoding.size,), np.float32),
        action_mask=spaces.MultiBinary(len(encoding.actions)),
    )


class Episode:
    """One game. After creating it and after each `act`, call `host.wait` and then `refresh`."""

    def __init__(
        self, host: Host, encoding: Encoding, lineup: Sequence[int], random: np.random.Generator
    ) -> None:
        self.host = host
        self.encoding = encoding
        self.game = host.start(lineup, int(random.integers(2**32)))
        self.decision: Decision | None = None
        self.views: dict[int, pb.View] = {}
        """By seat: the last view that it was sent."""

    def refresh(self) -> None:
        position = self.game.position
        if position is None:
            self.decision = None
            self.views.update({seat: end.view for seat, end in self.game.ends.items()})
        elif self.decision is None or self.decision.position is not position:
            self.decision = Decision(self.encoding, position)
            self.views[position.seat] = position.view

    def act(self, action: SupportsIndex, strict: bool) -> bool:
        """Returns whether the action was legal. If not, `orders.plainest` is played instead."""
        if self.decision is None:
            return True
        try:
            order = self.decision.take(operator.index(action))
        except ValueError:
            if strict:
                raise
            self.host.answer(self.game, orders.plainest(self.decision.position.legal))
            return False
        if order is not None:
            self.host.answer(self.game, order)
        return True

    def seen_by(self, seat: int) -> Decision | None:
        """The seat's open decision, or else its last view with nothing to decide."""
        if self.decision is not None and self.decision.position.seat == seat:
            return self.decision
        if seat not in self.views:
            return None
        game = self.game.starts[seat].game
        prompt = pb.Prompt(view=self.views[seat])
        return Decision(self.encoding, Position(game, prompt, self.host.board))

    def observe(self, seat: int) -> Observation:
        if decision := self.seen_by(seat):
            return {"observation": decision.observation(), "action_mask": decision.mask().copy()}
        return {
            "observation": np.zeros(self.encoding.size, np.float32),
            "action_mask": np.eye(1, len(self.encoding.actions), dtype=np.int8)[0],
        }

    def result(self, seat: int) -> StepResult:
        end = self.game.ends.get(seat)
        view = self.decision.position.view if self.decision else self.views[seat]
        if view.statuses[seat] != pb.STATUS_PLAYING:
            return LOSS
        if end is None:
            return StepResult()
        if end.ending in (pb.ENDING_ADJUDICATED, pb.ENDING_ABANDONED):
            return StepResult(truncated=True)
        return StepResult(1.0, terminated=True) if end.places[seat] == 1 else LOSS

    def info(self, seat: int, was_legal: bool = True) -> dict[str, Any]:
        info: dict[str, Any] = {"illegal_action": not was_legal}
        if (end := self.game.ends.get(seat)) and end.places:
            info["place"] = end.places[seat]
        return info
