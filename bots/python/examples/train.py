"""Trains policy.py against house:raider by proximal policy optimisation (PPO), with numpy alone."""

import argparse
import math
from contextlib import closing
from typing import NamedTuple

import numpy as np
from policy import BOARD_FEATURES, Array, Choices, Network, Policy, best_rows, log_chances

from arbiter_bot.learn.gymnasium import RiskVectorEnv

NUM_ENVS = 512
STEPS_PER_UPDATE = 32
DISCOUNT = 0.995
TRACE_DECAY = 0.9
LEARNING_RATE = 0.004
CLIP = 0.2
ENTROPY_BONUS = 0.01
OPTIONS = {"setup": "auto", "round_limit": "50"}


class Step(NamedTuple):
    """One step of every game."""

    choices: Choices
    chosen_rows: Array
    log_chance: Array
    value: Array
    reward: Array
    has_ended: Array


class Adam:
    def __init__(self, network: Network) -> None:
        self.weights = network.weights
        self.means = [np.zeros_like(each) for each in self.weights]
        self.squares = [np.zeros_like(each) for each in self.weights]
        self.steps = 0

    def climb(self, gradients: list[Array], rate: float) -> None:
        self.steps += 1
        layers = zip(self.weights, self.means, self.squares, gradients, strict=True)
        for weights, mean, square, gradient in layers:
            mean += 0.1 * (gradient - mean)
            square += 0.001 * (gradient**2 - square)
            scale = np.sqrt(square / (1 - 0.999**self.steps)) + 1e-8
            weights += rate * mean / (1 - 0.9**self.steps) / scale


class Trainer:
    def __init__(self, env: RiskVectorEnv, policy: Policy, seed: int) -> None:
        self.env = env
        self.policy = policy
        self.random = np.random.default_rng(seed)
        self.critic = Network(BOARD_FEATURES, 1, self.random)
        self.critic_kind = np.zeros(env.num_envs, np.int64)
        self.policy_optimiser = Adam(policy.network)
        self.critic_optimiser = Adam(self.critic)
        self.choices = policy.choices(env.reset(seed=seed * env.num_envs)[0])

    def update(self, rate: float) -> None:
        steps = [self.step() for _ in range(STEPS_PER_UPDATE)]
        advantages = self.advantages(steps)
        for index in self.random.permutation(len(steps)):
            step = steps[index]
            advantage = advantages[index]
            self.improve_policy(step, (advantage - advantages.mean()) / advantages.std(), rate)
            self.improve_critic(step.choices.board, step.value + advantage, rate)

    def step(self) -> Step:
        choices = self.choices
        scores, _ = self.policy.network.forward(choices.features, choices.kind)
        # The best row after Gumbel noise is a sample from the softmax.
        rows = best_rows(choices, scores + self.random.gumbel(size=len(scores)))
        observation, reward, terminated, truncated, _ = self.env.step(choices.action[rows])
        self.choices = self.policy.choices(observation)
        has_ended = terminated | truncated
        # Wins are rare at first, so a growing lead is rewarded too.
        gain = np.where(has_ended, 0, self.choices.board[:, 0] - choices.board[:, 0])
        value, _ = self.critic.forward(choices.board, self.critic_kind)
        log_chance = log_chances(choices, scores)[rows]
        return Step(choices, rows, log_chance, value, reward + gain / 2, has_ended)

    def advantages(self, steps: list[Step]) -> Array:
        """By step and game: how much better things went than the critic expected."""
        next_value, _ = self.critic.forward(self.choices.board, self.critic_kind)
        advantage = np.zeros_like(next_value)
        advantages = []
        for step in reversed(steps):
            discount = DISCOUNT * ~step.has_ended
            surprise = step.reward + discount * next_value - step.value
            advantage = surprise + discount * TRACE_DECAY * advantage
            advantages.append(advantage)
            next_value = step.value
        return np.array(advantages[::-1])

    def improve_policy(self, step: Step, advantage: Array, rate: float) -> None:
        choices = step.choices
        network = self.policy.network
        scores, hidden = network.forward(choices.features, choices.kind)
        logarithms = log_chances(choices, scores)
        chances = np.exp(logarithms)
        ratio = np.exp(logarithms[step.chosen_rows] - step.log_chance)
        has_moved_enough = np.sign(advantage) * (ratio - 1) > CLIP
        weight = np.where(has_moved_enough, 0, ratio * advantage)
        entropy = -np.add.reduceat(chances * logarithms, choices.first_rows)
        slopes = -chances * weight[choices.game]
        slopes -= ENTROPY_BONUS * chances * (logarithms + entropy[choices.game])
        slopes[step.chosen_rows] += weight
        gradients = network.backward(choices.features, choices.kind, hidden, slopes)
        self.policy_optimiser.climb(gradients, rate)

    def improve_critic(self, board: Array, target: Array, rate: float) -> None:
        value, hidden = self.critic.forward(board, self.critic_kind)
        gradients = self.critic.backward(board, self.critic_kind, hidden, target - value)
        self.critic_optimiser.climb(gradients, rate)


def evaluate(env: RiskVectorEnv, policy: Policy, games: int, seed: int) -> str:
    """Counts only each environment's first game, so that short games do not count more often."""
    wins = 0
    batches = math.ceil(games / env.num_envs)
    for batch in range(batches):
        observation, _ = env.reset(seed=seed + batch * env.num_envs)
        playing = np.ones(env.num_envs, bool)
        while playing.any():
            observation, reward, terminated, truncated, _ = env.step(policy(observation))
            wins += int((playing & (reward > 0)).sum())
            playing &= ~(terminated | truncated)
    games = batches * env.num_envs
    z = 1.96
    middle = (wins + z**2 / 2) / (games + z**2)  # Wilson's interval
    margin = z * np.sqrt(wins * (games - wins) / games + z**2 / 4) / (games + z**2)
    low = max(middle - margin, 0)
    high = middle + margin
    return f"won {wins} of {games}: {wins / games:.1%}, 95% interval {low:.1%} to {high:.1%}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--updates", type=int, default=300)
    parser.add_argument("--games", type=int, default=1024, help="to measure by, before and after")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--save", default="policy.npz", help="the file for the weights")
    args = parser.parse_args()
    num_envs = min(NUM_ENVS, args.games)
    env = RiskVectorEnv(num_envs, ["house:raider"], options=OPTIONS, autoreset_mode="SameStep")
    with closing(env):
        policy = Policy(env.encoding, np.random.default_rng(args.seed))
        evaluation_seed = 1_000_000
        print("before:", evaluate(env, policy, args.games, evaluation_seed), flush=True)
        trainer = Trainer(env, policy, args.seed)
        for update in range(args.updates):
            trainer.update(LEARNING_RATE * (1 - update / args.updates))
        np.savez(args.save, *policy.network.weights)
        print("after: ", evaluate(env, policy, args.games, evaluation_seed))


if __name__ == "__main__":
    main()
