"""A small neural policy in numpy, which train.py trains and policy_bot.py plays.

One network scores every legal action, from features of its source, its target and the whole board.
So what it learns in one corner of the map holds in all the others.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arbiter_bot.learn.encoding import Encoding, Observation

Array = NDArray[Any]
HIDDEN = 48
TERRITORY_FEATURES = 12
BOARD_FEATURES = 14
# Leaving out single rolls and halves makes games shorter, and learning quicker.
UNUSED_KINDS = ("roll", "deploy_half", "fortify_half")


class Choices(NamedTuple):
    """The legal actions of a batch of games, with a row for each, in the order of the games."""

    game: Array
    action: Array
    kind: Array
    features: Array
    first_rows: Array
    """By game: its first row."""
    board: Array
    """By game: the features of the whole board. The first is the seat's lead in land and armies."""


class Network:
    """One hidden layer, and an output for each kind of row."""

    def __init__(self, inputs: int, kinds: int, random: np.random.Generator) -> None:
        first = random.normal(0, inputs**-0.5, (inputs, HIDDEN))
        self.weights = [first.astype(np.float32), np.zeros((kinds, HIDDEN), np.float32)]

    def forward(self, inputs: Array, kind: Array) -> tuple[Array, Array]:
        """The outputs, and the hidden layer."""
        hidden = np.maximum(inputs @ self.weights[0], 0)
        return (hidden @ self.weights[1].T)[np.arange(len(kind)), kind], hidden

    def backward(self, inputs: Array, kind: Array, hidden: Array, slopes: Array) -> list[Array]:
        """The gradient of the weights, given that of the outputs."""
        by_kind = np.zeros((len(kind), len(self.weights[1])), np.float32)
        by_kind[np.arange(len(kind)), kind] = slopes
        return [inputs.T @ (by_kind @ self.weights[1] * (hidden > 0)), by_kind.T @ hidden]


class Policy:
    """Call it with a batch of observations, for the action that it likes best in each."""

    def __init__(self, encoding: Encoding, random: np.random.Generator) -> None:
        self.encoding = encoding
        kinds = list(encoding.first)
        actions = encoding.actions
        self.kind = np.array([kinds.index(action.kind) for action in actions])
        self.is_used = np.array([action.kind not in UNUSED_KINDS for action in actions])
        # An action with no source or target gets those of the move in hand, in two extra rows.
        self.source = np.array([-2 if each.source is None else each.source for each in actions])
        self.target = np.array([-1 if each.target is None else each.target for each in actions])
        self.one_hot = np.eye(len(kinds), dtype=np.float32)

        board = encoding.board
        neighbours = [np.isin(board.territories, each) for each in board.neighbours]
        self.neighbours = np.array(neighbours, np.float32).T
        same_continent = np.equal.outer(board.continent_of, board.continent_of)
        self.continent_mean = (same_continent / same_continent.sum(0)).astype(np.float32)
        bonuses = [board.continents[each].bonus for each in board.continent_of]
        self.bonus_share = (bonuses / same_continent.sum(0)).astype(np.float32)

        inputs = 2 * TERRITORY_FEATURES + BOARD_FEATURES + len(kinds)
        self.network = Network(inputs, len(kinds), random)

    def __call__(self, observation: Observation) -> Array:
        choices = self.choices(observation)
        scores, _ = self.network.forward(choices.features, choices.kind)
        best: Array = choices.action[best_rows(choices, scores)]
        return best

    def choices(self, observation: Observation) -> Choices:
        territories, board = self.describe(observation["observation"])
        game, action = np.nonzero(observation["action_mask"].view(np.bool_) & self.is_used)
        kind = self.kind[action]
        ends = territories[game, self.source[action]], territories[game, self.target[action]]
        features = np.concatenate([*ends, board[game], self.one_hot[kind]], axis=1)
        first_rows = np.searchsorted(game, np.arange(len(board)))
        return Choices(game, action, kind, features, first_rows, board)

    def describe(self, observation: Array) -> tuple[Array, Array]:
        """Features by game and territory, and by game."""
        encoding = self.encoding
        rows = encoding.territories(observation)
        column = dict(zip(encoding.columns, np.moveaxis(rows, 2, 0), strict=True))
        mine = column["seat+0"]
        theirs = 1 - mine - column["neutral"] - column["nobody"]
        armies = 10 * column["armies"] / np.maximum(1 - column["armies"], 1e-4)
        my_armies = mine * armies
        their_armies = theirs * armies
        my_share = mine @ self.continent_mean
        their_share = theirs @ self.continent_mean
        features = [
            np.log1p(armies),
            armies < 1.5,
            theirs,
            np.log1p((their_armies - theirs).clip(0) @ self.neighbours),
            np.log1p((my_armies - mine).clip(0) @ self.neighbours),
            np.minimum((1 - mine) @ self.neighbours, 1),
            theirs @ self.neighbours / 2,
            # How much of the opponents' land around it is weakly held.
            (theirs / np.maximum(armies, 1)) @ self.neighbours / 2,
            2 * my_share**2,
            2 * their_share**4,
            np.log1p((armies - my_armies) @ self.continent_mean),
            np.broadcast_to(self.bonus_share, mine.shape),
        ]
        territories = np.stack(features, axis=2, dtype=np.float32)
        in_hand = np.stack([column["source"], column["target"]], axis=1) @ territories

        land_lead = (mine - theirs).mean(1)
        army_lead = np.log((my_armies.sum(1) + 5) / (their_armies.sum(1) + 5))
        _, reserve, sets_traded, conquests, _ = observation[:, encoding.parts["counters"]].T
        seats = observation[:, encoding.parts["seats"]]
        summary = [
            land_lead + np.tanh(army_lead) / 2,
            np.ones_like(land_lead),
            army_lead,
            (my_share > 0.99) @ self.bonus_share / 5,
            (their_share > 0.99) @ self.bonus_share / 5,
            np.log1p(my_armies.max(1)) / 2,
            np.log1p(their_armies.max(1)) / 2,
            2 * reserve,
            2 * sets_traded,
            conquests > 0,
            4 * seats[:, 1],
            4 * seats[:, 4],
            observation[:, encoding.parts["phase"]][:, 2],
            observation[:, encoding.parts["phase"]][:, 6],
        ]
        board = np.stack(summary, axis=1, dtype=np.float32)
        return np.concatenate([territories, in_hand], axis=1), board


def best_rows(choices: Choices, scores: Array) -> Array:
    """By game: its row with the highest score."""
    highest = np.maximum.reduceat(scores, choices.first_rows)
    rows = np.flatnonzero(scores == highest[choices.game])
    best: Array = rows[np.searchsorted(rows, choices.first_rows)]
    return best


def log_chances(choices: Choices, scores: Array) -> Array:
    """The logarithm of a softmax over each game's rows."""
    scores = scores - np.maximum.reduceat(scores, choices.first_rows)[choices.game]
    totals = np.add.reduceat(np.exp(scores), choices.first_rows)
    logarithms: Array = scores - np.log(totals)[choices.game]
    return logarithms
