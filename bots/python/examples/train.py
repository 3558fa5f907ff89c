"""Learns to play against house:raider by policy gradient, with numpy alone.

An action's score is linear in a few features of its source and target, with weights for each kind
of action. They start at zero, which is random play.
"""

import argparse
from contextlib import closing
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arbiter_bot.learn.encoding import Encoding
from arbiter_bot.learn.gymnasium import RiskVectorEnv

Array = NDArray[Any]
GAMES, STEPS, DISCOUNT, RATE = 64, 64, 0.97, 0.1
FEATURES = 5


class Policy:
    def __init__(self, encoding: Encoding, seed: int) -> None:
        self.encoding, self.random = encoding, np.random.default_rng(seed)
        board, kinds, actions = encoding.board, list(encoding.first), encoding.actions
        self.kind = np.array([kinds.index(action.kind) for action in actions])
        # -1 finds a row of zeros.
        self.source = np.array([-1 if each.source is None else each.source for each in actions])
        self.target = np.array([-1 if each.target is None else each.target for each in actions])
        near = np.array([np.isin(board.territories, each) for each in board.neighbours])
        alike = np.equal.outer(board.continent_of, board.continent_of)
        self.near, self.alike = near / near.sum(1)[:, None], alike / alike.sum(1)[:, None]
        self.weights = np.zeros((len(kinds), 2 * FEATURES + 1))

    def column(self, seen: dict[str, Array], name: str) -> Array:
        columns = self.encoding.territories(seen["observation"])
        return columns[..., self.encoding.columns.index(name)]

    def act(self, seen: dict[str, Array]) -> tuple[Array, Array]:
        """An action for each game, and the gradient of the log of its chance."""
        mine, armies = self.column(seen, "seat+0"), 4 * self.column(seen, "armies")
        foes = (1 - mine) @ self.near.T
        threat = ((1 - mine) * armies) @ self.near.T
        table = np.stack([armies, foes, foes > 0, threat, mine @ self.alike.T], axis=-1)
        table = np.pad(table, ((0, 0), (0, 1), (0, 0)))

        game, action = np.nonzero(seen["action_mask"])
        ends = table[game, self.source[action]], table[game, self.target[action]]
        features = np.column_stack([*ends, np.ones(len(game))])
        scores = np.full(seen["action_mask"].shape, -np.inf)
        scores[game, action] = (features * self.weights[self.kind[action]]).sum(1)
        chances = np.exp(scores - scores.max(1, keepdims=True))
        chances /= chances.sum(1, keepdims=True)
        chosen = (chances.cumsum(1) > self.random.random((len(chances), 1))).argmax(1)

        surprise = (action == chosen[game]) - chances[game, action]
        gradient = np.zeros((len(chosen), *self.weights.shape))
        np.add.at(gradient, (game, self.kind[action]), surprise[:, None] * features)
        return chosen, gradient


def train(env: RiskVectorEnv, policy: Policy, updates: int, seed: int) -> None:
    seen, _ = env.reset(seed=seed)
    restarting = np.zeros(GAMES, bool)
    mean, square = np.zeros_like(policy.weights), np.zeros_like(policy.weights)
    for update in range(1, updates + 1):
        steps = []
        for _ in range(STEPS):
            actions, gradient = policy.act(seen)
            land = policy.column(seen, "seat+0").mean(1)
            seen, reward, terminated, truncated, _ = env.step(actions)
            # Wins are rare at first, so gaining land is rewarded too.
            gained = np.where(restarting, 0, policy.column(seen, "seat+0").mean(1) - land)
            restarting = terminated | truncated
            steps.append((gradient, gained + 0.2 * reward, restarting))

        future, step = np.zeros(GAMES), np.zeros_like(policy.weights)
        for gradient, reward, has_ended in reversed(steps):
            future = reward + DISCOUNT * future * ~has_ended
            step += np.tensordot(future - future.mean(), gradient, 1)
        mean, square = 0.9 * mean + 0.1 * step, 0.99 * square + 0.01 * step**2  # Adam
        spread = np.sqrt(square / (1 - 0.99**update)) + 1e-8
        policy.weights += RATE * mean / (1 - 0.9**update) / spread


def evaluate(env: RiskVectorEnv, policy: Policy, games: int, seed: int) -> str:
    """Counts each table's first game only, so that short games do not count more often."""
    wins, batches = 0, -(-games // GAMES)
    for batch in range(batches):
        seen, _ = env.reset(seed=seed + batch * GAMES)
        playing = np.ones(GAMES, bool)
        while playing.any():
            seen, reward, terminated, truncated, _ = env.step(policy.act(seen)[0])
            wins += int((playing & (reward > 0)).sum())
            playing &= ~(terminated | truncated)
    games, z = batches * GAMES, 1.96
    middle = (wins + z**2 / 2) / (games + z**2)  # Wilson's interval
    margin = z * np.sqrt(wins * (games - wins) / games + z**2 / 4) / (games + z**2)
    low, high = max(middle - margin, 0), middle + margin
    return f"won {wins} of {games}: {wins / games:.1%}, 95% interval {low:.1%} to {high:.1%}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--updates", type=int, default=150)
    parser.add_argument("--games", type=int, default=512, help="to measure by, before and after")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    options = {"setup": "auto", "round_limit": "50"}
    with closing(RiskVectorEnv(GAMES, ["house:raider"], options=options)) as env:
        policy, unseen = Policy(env.encoding, args.seed), 1_000_000
        print("before:", evaluate(env, policy, args.games, unseen), flush=True)
        train(env, policy, args.updates, args.seed * GAMES)
        print("after: ", evaluate(env, policy, args.games, unseen))


if __name__ == "__main__":
    main()
