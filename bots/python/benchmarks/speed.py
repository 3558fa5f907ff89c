"""Measures the engine and the environments, each beside what it is to be compared with.

It needs the platform wheel and Gymnasium, and an idle machine with two cores or more.
"""

import json
import os
import resource
import shutil
import statistics
import subprocess
import tempfile
import timeit
from collections.abc import Callable
from contextlib import closing
from typing import Any

import numpy as np

from arbiter_bot.learn import gymnasium as environments

RUNS = 3
SEED = 1


def cpu_seconds() -> float:
    """Of this process, and of the children that it has waited for."""
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def random_actions(env: Any, steps: int) -> Any:
    """They are found beforehand, so that choosing them is not timed."""
    random = np.random.default_rng(SEED)
    observation, _ = env.reset(seed=SEED)
    actions = []
    for _ in range(steps):
        games, legal = np.nonzero(observation["action_mask"])
        counts = np.bincount(games)
        actions.append(legal[counts.cumsum() - 1 - random.integers(counts)])
        observation, *_ = env.step(actions[-1])
    return np.array(actions)


def step_through(env: Any, actions: Any) -> None:
    with closing(env):
        env.reset(seed=SEED)
        for each in actions:
            env.step(each)


def vector_steps_per_cpu_second(actions: Any, **options: Any) -> float:
    env = environments.RiskVectorEnv(256, **options)
    started = cpu_seconds()
    step_through(env, actions)
    return float(actions.size / (cpu_seconds() - started))


def measure_vector() -> None:
    actions = random_actions(environments.RiskVectorEnv(256), 400)
    hosted = vector_steps_per_cpu_second(actions, arbiter="arbiter")
    native = median(lambda: vector_steps_per_cpu_second(actions))
    print(f"RiskVectorEnv(256): {native:,.0f} steps a CPU-second", end=", ")
    print(f"{native / hosted:.1f} times the {hosted:,.0f} through `arbiter host`")


def referee_decisions_per_second(scratch: str) -> float:
    """A tournament of four raiders, on one core."""
    out = f"{scratch}/results"
    shutil.rmtree(out, ignore_errors=True)
    command = ["arbiter", "tournament", "--games=4800", "--seed=1", f"--out={out}"]
    command += ["--bot=house:raider"] * 4
    started = cpu_seconds()
    subprocess.run(command, capture_output=True, check=True, preexec_fn=use_one_core)
    seconds = cpu_seconds() - started
    games = subprocess.check_output(["arbiter", "games", out, "--json"]).splitlines()
    return sum(int(json.loads(game)["decisions"]) for game in games) / seconds


def use_one_core() -> None:
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])


def steps_per_second(make: Callable[[int], Any], steps: int) -> tuple[float, float]:
    """With one thread and with two, taking turns."""
    actions = random_actions(make(1), steps)

    def rate(threads: int) -> float:
        env = make(threads)
        return float(actions.size / timeit.timeit(lambda: step_through(env, actions), number=1))

    one, two = np.median([(rate(1), rate(2)) for _ in range(RUNS)], axis=0)
    return one, two


def measure_threads(scratch: str) -> None:
    referee = median(lambda: referee_decisions_per_second(scratch))
    print(f"the referee: {referee:,.0f} decisions a second on one core")
    for kind in (environments.RiskSelfPlayEnv, environments.RiskVectorEnv):
        for games in (256, 2048):
            one, two = steps_per_second(lambda threads: kind(games, threads=threads), 1000)  # noqa: B023 (it is called at once)
            print(f"{kind.__name__}({games}): {one:,.0f} steps a second", end=", ")
            print(f"{one / referee:.2f} of the referee's; two threads give {two / one:.2f} times")


def measure_engine() -> None:
    from arbiter_bot.engine import State

    state = State.new(4, seed=SEED)
    steps = []
    while state.seat is not None:
        steps.append((state.clone(), state.house_order()))
        state.apply(steps[-1][1])

    def clone_and_apply() -> None:
        for before, order in steps:
            before.clone().apply(order)

    seconds = median(lambda: timeit.timeit(clone_and_apply, number=100)) / 100 / len(steps)
    print(f"clone and apply: {seconds * 1e6:.2f} µs, over the {len(steps)} orders of a game")
    games = [State.new(4, seed=seed) for seed in range(500)]

    def play_out() -> None:
        for game in games:
            game.clone().play_out()

    seconds = median(lambda: timeit.timeit(play_out, number=1))
    print(f"a playout of four strategists: {seconds / len(games) * 1e6:,.0f} µs")


def median(measure: Callable[[], float]) -> float:
    return statistics.median(measure() for _ in range(RUNS))


if __name__ == "__main__":
    measure_engine()
    measure_vector()
    with tempfile.TemporaryDirectory() as folder:
        measure_threads(folder)
