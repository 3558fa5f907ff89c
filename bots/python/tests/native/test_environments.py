"""The native environments against a record of them, and against the Python encoder."""

import hashlib
import json
import os
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from conftest import BOTS, WAIT_TIMEOUT

from arbiter_bot.learn.gymnasium import RiskSelfPlayEnv, RiskVectorEnv

ISLES = str(BOTS.parent / "tests/data/maps/isles.toml")


def sample(random, observation):
    masks = observation["action_mask"]
    return (random.random(masks.shape) * masks).argmax(-1)


def assert_same_games(envs, steps):
    random = np.random.default_rng(0)
    results = [env.reset(seed=1) for env in envs]
    endings = 0
    for step in range(steps):
        actions = sample(random, results[0][0])
        results = [env.step(actions) for env in envs]
        np.testing.assert_equal(*results)
        endings += (results[0][2] | results[0][3]).sum()
        # Late, since the first position changes how the games are kept.
        if step > steps // 2:
            positions = [env.position(0) for env in envs]
            assert positions[0].view == positions[1].view
            assert positions[0].events == positions[1].events
    assert endings


@pytest.mark.parametrize(
    ("digest", "settings"),
    [
        ("053591238b192681", {"opponents": ["house:raider"] * 3}),
        (
            "c03df7b2ef5a0174",
            {"opponents": ["house:strategist"], "options": {"fog": True, "round_limit": 8}},
        ),
        (
            "bc76d29433677f02",
            {"opponents": ["house:random", "house:turtle"], "rules": "mission", "map": ISLES},
        ),
        (
            "c449996778df2d8a",
            {
                "opponents": ["house:raider"] * 5,
                "rules": "secret-mission",
                "options": {"setup": "deal"},
            },
        ),
    ],
)
def test_observations_stay_what_policies_were_trained_on(digest, settings):
    def record(more, **variables):
        script = [
            sys.executable,
            Path(__file__).with_name("record.py"),
            json.dumps(settings | more),
        ]
        env = os.environ | variables
        printed = subprocess.check_output(script, env=env, text=True, timeout=WAIT_TIMEOUT)
        return printed.splitlines()

    # With no program to start, these games can only be played in the process.
    native = record({}, ARBITER="none")
    assert native == record({"arbiter": os.environ["ARBITER"]})
    observations = "".join(line.split()[1] for line in native)
    assert hashlib.sha256(observations.encode()).hexdigest()[:16] == digest


@pytest.mark.parametrize(
    ("seats", "settings"),
    [
        (2, {"map": "random:20", "options": {"fog": True, "round_limit": 4}}),
        (4, {"rules": "mission", "options": {"setup": "auto", "round_limit": 4}}),
        (6, {"rules": "mission", "map": "random:42", "options": {"round_limit": 2}}),
    ],
)
def test_version_2_is_the_same_through_the_arbiter(seats, settings):
    with (
        closing(RiskSelfPlayEnv(4, seats, version=2, **settings)) as native,
        closing(
            RiskSelfPlayEnv(4, seats, version=2, arbiter=os.environ["ARBITER"], **settings)
        ) as hosted,
    ):
        assert_same_games([native, hosted], 500)


def test_threads_change_nothing():
    assert_same_games([RiskVectorEnv(64, threads=threads) for threads in (1, 3)], 400)
