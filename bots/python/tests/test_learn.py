import os
import re
import signal
import subprocess
import sys
from contextlib import closing

import gymnasium
import numpy as np
import pytest
from conftest import BOTS, WAIT_TIMEOUT, command
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode
from pettingzoo.test import api_test, seed_test

from arbiter_bot import ArbiterError, SettingsError
from arbiter_bot.learn.encoding import Decision, Encoding
from arbiter_bot.learn.gymnasium import RiskEnv, RiskVectorEnv
from arbiter_bot.learn.host import CLIENT, Host
from arbiter_bot.learn.imitation import examples
from arbiter_bot.learn.pettingzoo import RiskAECEnv
from arbiter_bot.learn.rows import read_rows

AUTO = {"setup": "auto"}


def sample(random, mask):
    return (random.random(mask.shape) * mask).argmax(-1)


def finish(env, seed):
    random = np.random.default_rng(seed)
    observation, _ = env.reset(seed=seed)
    while True:
        observation, *result, info = env.step(sample(random, observation["action_mask"]))
        if any(result):
            return tuple(result), info


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("name", "map"), [("Risk-v1", "classic"), ("arbiter/Risk-v2", "random:20")]
)
def test_gymnasium_accepts_it(name, map):
    with gymnasium.make(name, map=map) as env:
        check_env(env.unwrapped)


@pytest.mark.parametrize("rules", ["domination", "mission"])
def test_pettingzoo_accepts_it(rules):
    with closing(RiskAECEnv(3, rules=rules, options={"round_limit": 6})) as env:
        api_test(env, num_cycles=1000)
    seed_test(lambda: RiskAECEnv(rules=rules), num_cycles=100)


def test_the_layout_is_as_documented():
    with closing(RiskEnv(seat=2, options=AUTO, render_mode="ansi")) as env:
        observation, _ = env.reset(seed=1)
        assert (observation["observation"].shape, observation["action_mask"].shape) == (
            (577,),
            (590,),
        )
        assert list(env.encoding.first.values())[5:] == [5, 6, 48, 90, 132, 174, 216, 258, 424]
        rows = env.encoding.territories(observation["observation"])
        assert (rows[:, :7].sum(1) == 1).all()
        assert (rows[:, 0] == observation["action_mask"][48:90]).all()
        assert observation["observation"][env.encoding.parts["seat"]].tolist() == [0, 0, 1, 0]
        assert "You are seat 2" in env.render()


@pytest.mark.parametrize(
    ("seats", "settings"),
    [
        (2, {"options": {"fog": True, "fortify": "adjacent"}}),
        (3, {"rules": "mission", "map": BOTS.parent / "tests/data/maps/isles.toml"}),
        (5, {"rules": "secret-mission", "options": {"setup": "deal"}}),
    ],
)
def test_no_unmasked_action_is_refused(seats, settings):
    random = np.random.default_rng(0)
    kinds = set()
    with closing(Host([], seats, settings)) as host:
        encoding = Encoding(host.game)
        games = [host.start([CLIENT] * seats, seed) for seed in range(8)]
        for _ in range(400):
            host.wait(games)
            for game in filter(lambda game: game.position, games):
                assert game.position.rejection is None
                decision = Decision(encoding, game.position)
                order = None
                while order is None:
                    observation = decision.observation()
                    assert 0 <= observation.min() <= observation.max() <= 1
                    action = sample(random, decision.mask())
                    kinds.add(encoding.actions[action].kind)
                    order = decision.take(action)
                host.answer(game, order)
    assert set(encoding.first) - kinds <= {"claim", "pick"}


def test_a_round_limit_truncates_and_a_loss_terminates():
    with closing(RiskEnv(["house:turtle"], options=AUTO | {"round_limit": 2})) as env:
        result, info = finish(env, 1)
        assert result == (0, False, True)
        assert info["place"] in (1, 2)
    with closing(RiskEnv(["house:strategist"], options=AUTO)) as env:
        assert finish(env, 1)[0] == (-1, True, False)


def test_every_seat_gets_one_reward():
    random = np.random.default_rng(0)
    rewards = {}
    isles = BOTS.parent / "tests/data/maps/isles.toml"
    with closing(RiskAECEnv(3, map=isles, options=AUTO, strict=True)) as env:
        env.reset(seed=3)
        fights = np.array(
            [action.kind in ("attack", "move_most") for action in env.encoding.actions]
        )
        for agent in env.agent_iter():
            observation, reward, terminated, truncated, _ = env.last()
            rewards[agent] = rewards.get(agent, 0) + reward
            mask = observation["action_mask"]
            preferred = mask * fights if (mask * fights).any() else mask
            env.step(None if terminated or truncated else sample(random, preferred))
    assert sorted(rewards.values()) == [-1, -1, 1]


def test_a_masked_action_is_reported_or_raised():
    with closing(RiskEnv()) as env:
        env.reset(seed=0)
        assert env.step(0)[4]["illegal_action"]
    with closing(RiskEnv(strict=True)) as env:
        env.reset(seed=0)
        with pytest.raises(ValueError, match="masked out"):
            env.step(0)


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
@pytest.mark.parametrize(("seed", "limit"), [(5, None), ([3, 5, 7], 20)])
def test_the_vector_plays_as_single_environments_do(mode, seed, limit):
    settings = {"opponents": ["house:raider"], "options": AUTO | {"round_limit": 3}}
    settings |= {"max_episode_steps": limit, "render_mode": "ansi"}
    random = np.random.default_rng(0)
    endings = 0
    with (
        closing(gymnasium.make_vec("Risk-v1", 3, autoreset_mode=mode, **settings)) as ours,
        closing(
            gymnasium.make_vec("Risk-v1", 3, "sync", {"autoreset_mode": mode}, **settings)
        ) as theirs,
    ):
        assert isinstance(ours, RiskVectorEnv)
        observation = ours.reset(seed=seed)[0]
        np.testing.assert_equal(observation, theirs.reset(seed=seed)[0])
        for _ in range(200):
            actions = sample(random, observation["action_mask"])
            observation, *results, info = ours.step(actions)
            *expected, their_info = theirs.step(actions)
            np.testing.assert_equal([observation, *results], expected)
            np.testing.assert_equal(
                *(list(each.get("final_obs", [])) for each in (info, their_info))
            )
            assert observation in ours.observation_space
            endings += (results[1] | results[2]).sum()
        assert ours.render() == theirs.render()
    assert endings >= 3


def test_with_no_autoreset_the_caller_resets_each_game():
    with closing(RiskVectorEnv(2, autoreset_mode="Disabled", max_episode_steps=1)) as env:
        first, _ = env.reset(seed=1)
        second, _, _, truncated, _ = env.step(first["action_mask"].argmax(1))
        assert truncated.all()
        third, _ = env.reset(seed=1, options={"reset_mask": np.array([True, False])})
        np.testing.assert_equal(third["observation"][0], first["observation"][0])
        np.testing.assert_equal(third["observation"][1], second["observation"][1])
        with pytest.raises(gymnasium.error.ResetNeeded, match="game 1"):
            env.step([0, 0])
        with pytest.raises(ValueError, match="no option 'fog'"):
            env.reset(options={"fog": True})


def test_after_ctrl_c_in_a_step_a_reset_works(tmp_path):
    # The opponent stands for a user: it interrupts the wait for its own first decision.
    (tmp_path / "slow.py").write_text(f"""
import asyncio, os, signal
from arbiter_bot import AsyncBot, run
class Slow(AsyncBot):
    has_hung = False
    async def pick(self, position):
        if not Slow.has_hung:
            Slow.has_hung = True
            os.kill({os.getpid()}, signal.SIGUSR1)
            await asyncio.Event().wait()
run(Slow, max_games=8)
""")
    previous = signal.signal(signal.SIGUSR1, signal.default_int_handler)
    with closing(RiskEnv([command(tmp_path / "slow.py")], seat=0)) as env:
        action = env.reset(seed=1)[0]["action_mask"].argmax()
        with pytest.raises(KeyboardInterrupt):
            env.step(action)
        env.reset(seed=1)
        assert not env.step(action)[4]["illegal_action"]
    signal.signal(signal.SIGUSR1, previous)


def test_mistakes_are_named():
    with pytest.raises(SettingsError, match="round_limt"):
        RiskEnv(options={"round_limt": 3})
    with pytest.raises(SettingsError, match="is no program"):
        RiskEnv(arbiter="./missing")
    with pytest.raises(TypeError, match="unknown setting 'rule'"):
        RiskEnv(rule="mission")
    with closing(RiskEnv(map="random:20")) as env, pytest.raises(SettingsError, match="same map"):
        env.reset(seed=1)
    with pytest.raises(ArbiterError, match="closed"):
        env.reset()


def test_rows_are_read_however_they_were_saved(arbiter, tmp_path):
    game = arbiter.json("play", "house:raider", "house:random", "--seed=1", "--out=out")
    arbiter.run("replay", "export", game["replay"], "--to=rows.jsonl", "--seat=1")
    file = tmp_path / "rows.jsonl"
    rows = list(read_rows(file))
    lines = file.read_text().splitlines()
    assert len(rows) == len(lines)
    assert {row.position.seat for row in rows} == {1}
    assert rows[0].order.pick.territory in rows[0].position.legal.picks
    assert rows[-1].outcome.place == game["seats"][1]["place"]
    assert Decision(Encoding(rows[0].position.game), rows[-1].position).observation().any()

    file.write_text("\r\n".join([*lines, "", *lines]), encoding="utf-8-sig")
    assert [row.order for row in read_rows(file)] == [row.order for row in rows] * 2
    for bad, message in [
        (lines[1:], "line 1: .* no 'game'"),
        ([lines[0], "[1"], "line 2: this is"),
    ]:
        file.write_text("\n".join(bad))
        with pytest.raises(ValueError, match=message):
            list(read_rows(file))


def test_the_training_example_saves_a_policy_that_plays(arbiter):
    script = [sys.executable, BOTS / "python/examples/train.py", "--updates=2", "--games=64"]
    printed = subprocess.check_output(script, text=True, timeout=WAIT_TIMEOUT, cwd=arbiter.folder)
    assert re.fullmatch(r"before: won \d+ of 64.*\nafter: +won \d+ of 64.*\n", printed)
    bot = command(BOTS / "python/examples/policy_bot.py")
    rows = arbiter.standings(f"--bot=me={bot}", "--bot=house:raider", "--games=2")
    assert (rows["me"]["games"], rows["me"]["faults"]) == (2, 0)


def test_a_results_folder_becomes_examples(arbiter):
    bots = ["--bot=house:strategist", "--bot=house:random", "--bot=house:raider"]
    arbiter.standings(*bots, "--games=6", "--rules=mission")
    arbiter.run("replay", "export", "out", "--to=rows.jsonl")
    rows = list(read_rows(arbiter.folder / "rows.jsonl"))
    assert len(rows) == sum(game["decisions"] for game in arbiter.games())

    encoding = Encoding(rows[0].position.game, 2)
    kinds = set()
    for row in rows:
        steps = list(examples([row], version=2))
        decision = Decision(encoding, row.position)
        assert all(step.observation["action_mask"][step.action] for step in steps)
        *_, order = (decision.take(step.action) for step in steps)
        kind = order.WhichOneof("kind")
        kinds.add(kind)
        assert kind == row.order.WhichOneof("kind")
        if kind in ("attack", "fortify"):
            ends = [getattr(each, kind) for each in (order, row.order)]
            assert (ends[0].source, ends[0].target) == (ends[1].source, ends[1].target)
        elif kind == "pick" or len(row.order.deploy.placements) == 1:
            assert order == row.order
    assert kinds >= {"pick", "deploy", "attack", "fortify", "trade", "claim", "done"}
