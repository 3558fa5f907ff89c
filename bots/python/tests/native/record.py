"""Prints a digest of all that seeded environments return."""

import hashlib
import json
import sys
from contextlib import closing

import numpy as np

from arbiter_bot.learn.gymnasium import RiskEnv, RiskVectorEnv
from arbiter_bot.learn.pettingzoo import RiskAECEnv

settings = json.loads(sys.argv[1])
opponents = settings.pop("opponents")
random = np.random.default_rng(0)


def choose(env, masks):
    """Mostly legal, and keen to fight, so that games end."""
    fights = np.array([action.kind in ("attack", "move_most") for action in env.encoding.actions])
    actions = ((random.random(masks.shape) + 0.5 * fights) * masks).argmax(-1)
    return np.where(random.random(actions.shape) < 0.02, 1, actions)


def record(name, value):
    with np.printoptions(threshold=sys.maxsize):
        text = repr((value[1:], {key: (each.dtype, each.shape) for key, each in value[0].items()}))
    arrays = b"".join(each.tobytes() for each in value[0].values())
    print(name, hashlib.sha256(arrays).hexdigest()[:12], " ".join(text.split()))


with closing(RiskVectorEnv(8, opponents, **settings)) as env:
    result = env.reset(seed=1)
    for _ in range(500):
        record("vector", result)
        result = env.step(choose(env, result[0]["action_mask"]))

with closing(RiskEnv(opponents, **settings)) as env:
    result = env.reset(seed=2)
    for _ in range(800):
        record("single", result)
        has_ended = len(result) > 2 and (result[2] or result[3])
        result = env.reset() if has_ended else env.step(choose(env, result[0]["action_mask"])[()])

with closing(RiskAECEnv(len(opponents) + 1, **settings)) as env:
    env.reset(seed=3)
    for agent in env.agent_iter(1200):
        result = env.last()
        record(agent, result)
        for other in env.agents:
            record(other, (env.observe(other),))
        env.step(None if result[2] or result[3] else int(choose(env, result[0]["action_mask"])))
