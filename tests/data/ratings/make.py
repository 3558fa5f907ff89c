"""Writes games.json, a table of simulated games, and expected.json, two independent fits of it.

pip install choix scipy
python tests/data/ratings/make.py
"""

import json
import math
import random
from pathlib import Path

import choix
import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

Game = tuple[list[int], list[int]]  # the bot and the place of each seat
Vector = NDArray[np.float64]

ELO = 400 / math.log(10)
BOT_PRIOR = 600 / ELO
SEAT_PRIOR = 150 / ELO
TRUE_ELO = [250, 140, 90, 0, -20, -110, -200, -350]
BOTS = len(TRUE_ELO)
SEAT_COUNTS = [2, 3, 4, 6]


def simulate() -> list[Game]:
    """Games in which early seats are better, some wins are shared and some bots sit twice."""
    rng = random.Random(1)
    games = []
    for number in range(240):
        seats = rng.choice(SEAT_COUNTS)
        lineup = rng.sample(range(BOTS), seats)
        if seats > 2 and number % 8 == 0:
            lineup[-1] = lineup[0]
        luck = [-math.log(rng.expovariate(1)) for _ in lineup]
        form = [(TRUE_ELO[bot] - 40 * seat) / ELO + luck[seat] for seat, bot in enumerate(lineup)]
        places = [1 + sum(other > own for other in form) for own in form]
        sharing = rng.choice([1] * 10 + [2, 3])
        games.append((lineup, [1 if place <= sharing else place for place in places]))
    return games


def winners(places: list[int]) -> list[int]:
    """The seats in first place."""
    return [seat for seat, place in enumerate(places) if place == 1]


def in_elo(strengths: Vector) -> list[float]:
    """Strengths as Elo with a mean of 1500."""
    return rounded(1500 + ELO * (strengths - strengths.mean()))


def rounded(values: Vector) -> list[float]:
    """Without the digits that the optimisers do not settle."""
    return [round(float(value), 3) for value in values]


def fit_choix(games: list[Game]) -> list[float]:
    """Without seat effects, and without the games in which a bot sits twice: choix has neither."""
    copies = 6  # choix has no weights, so each game is entered six times, split among its winners
    data = [
        (lineup[seat], tuple(lineup[:seat] + lineup[seat + 1 :]))
        for lineup, places in games
        if len(set(lineup)) == len(lineup)
        for seat in winners(places) * (copies // len(winners(places)))
    ]
    return in_elo(choix.opt_top1(BOTS, data, alpha=copies / (2 * BOT_PRIOR**2), tol=1e-10))


def fit_scipy(games: list[Game]) -> dict[str, object]:
    """The whole model, from its loss alone: every derivative is taken numerically."""
    first = {seats: BOTS + sum(SEAT_COUNTS[:i]) for i, seats in enumerate(SEAT_COUNTS)}
    prior = np.array([BOT_PRIOR] * BOTS + [SEAT_PRIOR] * sum(SEAT_COUNTS))

    def loss(x: Vector) -> float:
        total = float(np.sum((x / prior) ** 2) / 2)
        for lineup, places in games:
            form = [x[bot] + x[first[len(lineup)] + seat] for seat, bot in enumerate(lineup)]
            won = [form[seat] for seat in winners(places)]
            total += math.log(sum(map(math.exp, form))) - sum(won) / len(won)
        return total

    x = minimize(loss, np.zeros(len(prior)), method="BFGS", jac="3-point", tol=1e-7).x
    size = 1e-3
    steps = np.eye(len(x)) * size
    differences = [
        [loss(x + a + b) - loss(x + a - b) - loss(x - a + b) + loss(x - a - b) for b in steps]
        for a in steps
    ]
    covariance = np.linalg.inv(np.array(differences) / (4 * size**2))[:BOTS, :BOTS]
    centring = np.eye(BOTS) - 1 / BOTS
    return {
        "elo": in_elo(x[:BOTS]),
        "deviation": rounded(ELO * np.sqrt(np.diag(centring @ covariance @ centring))),
        "seat_effects": {n: rounded(ELO * x[start : start + n]) for n, start in first.items()},
    }


def main() -> None:
    """Writes both files beside this script."""
    folder = Path(__file__).parent
    games = simulate()
    rows = ",\n".join(json.dumps(game) for game in games)
    (folder / "games.json").write_text(f"[\n{rows}\n]\n")
    expected = {"choix": fit_choix(games), **fit_scipy(games)}
    (folder / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")


if __name__ == "__main__":
    main()
