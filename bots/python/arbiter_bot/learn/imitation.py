"""Recorded decisions as observations and actions, for a policy to imitate. It needs numpy."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from .encoding import VERSION, Decision, Encoding, Observation
from .rows import Outcome, Row

__all__ = ["Example", "examples"]


class Example(NamedTuple):
    """One step of an environment, with the action that is nearest to what the bot did."""

    observation: Observation
    action: int
    outcome: Outcome


def examples(rows: Iterable[Row], version: int = VERSION) -> Iterator[Example]:
    """The steps of each row: several for a split deployment or a fortify, none for a defence."""
    game = encoding = None
    for position, order, outcome in rows:
        if order.HasField("defend"):
            continue
        if encoding is None or position.game is not game:
            game = position.game
            encoding = Encoding(game, version)
        decision = Decision(encoding, position)
        while True:
            action = decision.nearest_action(order)
            yield Example(decision.arrays(), action, outcome)
            if decision.take(action) is not None:
                break
