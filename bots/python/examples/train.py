"""Learns to play against house:raider by policy gradient, with numpy alone.

An action's score is linear in a few features of its source and target, with weights for each kind
of action. They start at zero, which is random play.
"""

import argparse
import math
from contextlib import closing
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arbiter_bot.learn.encoding import Encoding
from arbiter_bot.learn.gymnasium import RiskVectorEnv

Array = NDArray[Any]
NUM_ENVS = 64
STEPS_PER_UPDATE = 64
DISCOUNT = 0.97
LEARNING_RATE = 0.1
FEATURES_PER_TERRITORY = 5


class Policy:
    def __init__(self, encoding: Encoding, seed: int) -> None:
        self.encoding = encoding
        self.random = np.random.default_rng(seed)
        board = encoding.board
        kinds = list(encoding.first)
        actions = encoding.actions
        self.kind = np.array([kinds.index(action.kind) for action in actions])
        # An action with no source or target gets -1, which indexes a row of zeros in `act`.
        self.source = np.array([-1 if each.source is None else each.source for each in actions])
        self.target = np.array([-1 if each.target is None else each.target for each in actions])
        is_neighbour = np.array([np.isin(board.territories, each) for each in board.neighbours])
        same_continent = np.equal.outer(board.continent_of, board.continent_of)
        # Multiplying by these averages over a territory's neighbours, or over its continent.
        self.neighbour_mean = is_neighbour / is_neighbour.sum(1)[:, None]
        self.continent_mean = same_continent / same_continent.sum(1)[:, None]
        self.weights = np.zeros((len(kinds), 2 * FEATURES_PER_TERRITORY + 1))

    def column(self, observation: dict[str, Array], name: str) -> Array:
        columns = self.encoding.territories(observation["observation"])
        return columns[..., self.encoding.columns.index(name)]

    def act(self, observation: dict[str, Array]) -> tuple[Array, Array]:
        """An action for each game, and the gradient of the log of its chance."""
        mine = self.column(observation, "seat+0")
        armies = 4 * self.column(observation, "armies")
        enemy_share = (1 - mine) @ self.neighbour_mean.T
        threat = ((1 - mine) * armies) @ self.neighbour_mean.T
        continent_share = mine @ self.continent_mean.T
        by_territory = np.stack(
            [armies, enemy_share, enemy_share > 0, threat, continent_share], axis=-1
        )
        by_territory = np.pad(by_territory, ((0, 0), (0, 1), (0, 0)))

        game, action = np.nonzero(observation["action_mask"])
        ends = by_territory[game, self.source[action]], by_territory[game, self.target[action]]
        features = np.column_stack([*ends, np.ones(len(game))])
        scores = np.full(observation["action_mask"].shape, -np.inf)
        scores[game, action] = (features * self.weights[self.kind[action]]).sum(1)
        chances = np.exp(scores - scores.max(1, keepdims=True))
        chances /= chances.sum(1, keepdims=True)
        chosen = (chances.cumsum(1) > self.random.random((len(chances), 1))).argmax(1)

        score_gradient = (action == chosen[game]) - chances[game, action]
        gradient = np.zeros((len(chosen), *self.weights.shape))
        np.add.at(gradient, (game, self.kind[action]), score_gradient[:, None] * features)
        return chosen, gradient


def train(env: RiskVectorEnv, policy: Policy, updates: int, seed: int) -> None:
    observation, _ = env.reset(seed=seed)
    restarting = np.zeros(NUM_ENVS, bool)
    mean = np.zeros_like(policy.weights)
    mean_square = np.zeros_like(policy.weights)
    for update in range(1, updates + 1):
        steps = []
        for _ in range(STEPS_PER_UPDATE):
            actions, gradient = policy.act(observation)
            share_held = policy.column(observation, "seat+0").mean(1)
            observation, reward, terminated, truncated, _ = env.step(actions)
            # Wins are rare at first, so gaining land is rewarded too.
            share_now = policy.column(observation, "seat+0").mean(1)
            gained = np.where(restarting, 0, share_now - share_held)
            restarting = terminated | truncated
            steps.append((gradient, gained + 0.2 * reward, restarting))

        returns = np.zeros(NUM_ENVS)
        total_gradient = np.zeros_like(policy.weights)
        for gradient, reward, has_ended in reversed(steps):
            returns = reward + DISCOUNT * returns * ~has_ended
            total_gradient += np.tensordot(returns - returns.mean(), gradient, 1)
        # One step of the Adam optimiser.
        mean = 0.9 * mean + 0.1 * total_gradient
        mean_square = 0.99 * mean_square + 0.01 * total_gradient**2
        scale = np.sqrt(mean_square / (1 - 0.99**update)) + 1e-8
        policy.weights += LEARNING_RATE * mean / (1 - 0.9**update) / scale


def evaluate(env: RiskVectorEnv, policy: Policy, games: int, seed: int) -> str:
    """Counts only each environment's first game, so that short games do not count more often."""
    wins = 0
    batches = math.ceil(games / NUM_ENVS)
    for batch in range(batches):
        observation, _ = env.reset(seed=seed + batch * NUM_ENVS)
        playing = np.ones(NUM_ENVS, bool)
        while playing.any():
            observation, reward, terminated, truncated, _ = env.step(policy.act(observation)[0])
            wins += int((playing & (reward > 0)).sum())
            playing &= ~(terminated | truncated)
    games = batches * NUM_ENVS
    z = 1.96
    middle = (wins + z**2 / 2) / (games + z**2)  # Wilson's interval
    margin = z * np.sqrt(wins * (games - wins) / games + z**2 / 4) / (games + z**2)
    low = max(middle - margin, 0)
    high = middle + margin
    return f"won {wins} of {games}: {wins / games:.1%}, 95% interval {low:.1%} to {high:.1%}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--updates", type=int, default=150)
    parser.add_argument("--games", type=int, default=512, help="to measure by, before and after")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    options = {"setup": "auto", "round_limit": "50"}
    with closing(RiskVectorEnv(NUM_ENVS, ["house:raider"], options=options)) as env:
        policy = Policy(env.encoding, args.seed)
        evaluation_seed = 1_000_000
        print("before:", evaluate(env, policy, args.games, evaluation_seed), flush=True)
        train(env, policy, args.updates, args.seed * NUM_ENVS)
        print("after: ", evaluate(env, policy, args.games, evaluation_seed))


if __name__ == "__main__":
    main()
