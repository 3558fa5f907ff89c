"""Plays the policy that train.py saved.

arbiter play '{python} policy_bot.py policy.npz' house:raider --rule setup=auto
"""

import sys

import numpy as np
from policy import Policy

from arbiter_bot import Bot, GameStart, Order, Position, run
from arbiter_bot.learn.encoding import Decision, Encoding

WEIGHTS = list(np.load(sys.argv[1] if len(sys.argv) > 1 else "policy.npz").values())


class PolicyBot(Bot):
    def __init__(self, start: GameStart) -> None:
        super().__init__(start)
        self.policy = Policy(Encoding(start.game), np.random.default_rng(0))
        self.policy.network.weights = WEIGHTS

    def decide(self, position: Position) -> Order:
        decision = Decision(self.policy.encoding, position)
        while True:
            batch = {key: values[None] for key, values in decision.arrays().items()}
            order = decision.take(int(self.policy(batch)[0]))
            if order is not None:
                return order


if __name__ == "__main__":
    run(PolicyBot, max_games=64)
