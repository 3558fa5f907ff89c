"""The native environments against the released ones, and against the Python encoder."""

import json
import os
import subprocess
import sys
import tarfile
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
    "settings",
    [
        {"opponents": ["house:raider"] * 3},
        {"opponents": ["house:strategist"], "options": {"fog": True, "round_limit": 8}},
        {"opponents": ["house:random", "house:turtle"], "rules": "mission", "map": ISLES},
        {
            "opponents": ["house:raider"] * 5,
            "rules": "secret-mission",
            "options": {"setup": "deal"},
        },
    ],
)
def test_they_return_what_the_release_did(settings, tmp_path):
    with tarfile.open(BOTS.parent / "tests/data/frozen/libraries.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    script = [sys.executable, Path(__file__).with_name("record.py"), json.dumps(settings)]

    def record(**variables):
        env = os.environ | variables
        return subprocess.check_output(script, env=env, text=True, timeout=WAIT_TIMEOUT).split("\n")

    released = record(PYTHONPATH=str(tmp_path / "bots/python"))
    # With no program to start, these games can only be played in the process.
    assert record(ARBITER="none") == released
    assert len(released) > 1500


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
