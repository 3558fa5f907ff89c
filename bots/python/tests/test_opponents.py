"""What the environments have besides one seat against bots. It passes with either wheel."""

import copy
import pickle
from contextlib import closing
from importlib.util import find_spec

import gymnasium
import numpy as np
import pytest
from conftest import BOTS, command

from arbiter_bot import SettingsError
from arbiter_bot.learn.encoding import Decision, Encoding
from arbiter_bot.learn.gymnasium import RiskEnv, RiskSelfPlayEnv, RiskVectorEnv

SHORT = {"setup": "auto", "round_limit": 2}


def first(observation):
    """It ends its turn as soon as it may."""
    return observation["action_mask"].argmax(-1)


def fighter(observation):
    """Its last legal action is a roll, if it has one."""
    masks = observation["action_mask"]
    return masks.shape[-1] - 1 - masks[..., ::-1].argmax(-1)


def play(env, observation, steps, policy=first):
    results = []
    for _ in range(steps):
        results.append(env.step(policy(observation)))
        observation = results[-1][0]
    return results


def test_policies_are_called_on_batches_and_swapped_between_games():
    batches = {"old": [], "new": []}

    def recorder(name):
        return lambda batch: batches[name].append(len(batch["observation"])) or first(batch)

    opponents = [recorder("old"), "house:raider"]
    with closing(RiskVectorEnv(8, opponents, seat=0, options=SHORT)) as env:
        observation, _ = env.reset(seed=1)
        env.set_opponents([recorder("new"), "house:raider"])
        ended = np.zeros(8, bool)
        while not ended.any():
            assert not batches["new"]
            observation, _, terminated, truncated, _ = env.step(first(observation))
            assert {env.position(index).seat for index in range(8)} == {0}
            ended = terminated | truncated
        assert max(batches["old"]) > 1
        play(env, observation, 10)
        assert batches["new"]


def test_a_game_against_policies_ends_when_the_agent_is_out():
    with closing(RiskEnv(["house:strategist", first, first], options={"setup": "auto"})) as env:
        for seed in range(10):
            observation, _ = env.reset(seed=seed)
            reward = truncated = False
            while not (reward or truncated):
                observation, reward, terminated, truncated, info = env.step(first(observation))
            if reward and "place" not in info:
                assert (reward, terminated) == (-1, True)
                return
    pytest.fail("the agent was never out before the end")


def test_a_policy_that_fails_leaves_the_environment_in_need_of_a_reset():
    answers = [lambda batch: [0] * len(batch["observation"])]
    with closing(RiskVectorEnv(2, [lambda batch: answers[0](batch)], seat=1)) as env:
        with pytest.raises(ValueError, match="opponent's action 0 is masked out"):
            env.reset(seed=1)
        with pytest.raises(gymnasium.error.ResetNeeded):
            env.step([6, 6])
        answers[0] = first
        assert len(play(env, env.reset()[0], 5)) == 5


def test_self_play_shows_the_seat_that_decides_and_rewards_all_at_the_end():
    settings = {"map": "random:12", "version": 2, "options": {"round_limit": 12}}
    with closing(RiskSelfPlayEnv(8, 3, strict=True, **settings)) as env:
        observation, info = env.reset(seed=1)
        endings = set()
        while len(endings) < 2:
            seats = info["seat"]
            assert (
                observation["observation"][:, env.encoding.parts["seat"]].argmax(1) == seats
            ).all()
            observation, rewards, terminated, truncated, info = env.step(fighter(observation))
            assert (rewards == info["rewards"][range(8), seats]).all()
            assert not info["rewards"][~(terminated | truncated)].any()
            for index in np.flatnonzero(terminated):
                assert (info["rewards"][index] == np.where(info["places"][index] == 1, 1, -1)).all()
                endings.add("won")
            for index in np.flatnonzero(truncated):
                assert info["rewards"][index].max() == 0
                endings.add("cut short")


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_goes_on_as_the_original_does(duplicate):
    with closing(RiskVectorEnv(3, ["house:strategist", fighter], options=SHORT)) as env:
        observation = play(env, env.reset(seed=2)[0], 25, fighter)[-1][0]
        with closing(duplicate(env)) as twin:
            np.testing.assert_equal(play(twin, observation, 30), play(env, observation, 30))


def test_games_against_a_program_cannot_be_copied():
    with closing(RiskEnv([command(BOTS / "starters/python/bot.py")])) as env:
        env.reset()
        with pytest.raises(TypeError, match="another program"):
            copy.deepcopy(env)


def test_version_2_has_one_shape_and_a_new_map_for_each_game():
    spaces = []
    for seats in (2, 6):
        with closing(RiskEnv(["house:raider"] * (seats - 1), map="random:30", version=2)) as env:
            spaces.append((env.observation_space, env.action_space))
            borders = set()
            for seed in range(3):
                observation, _ = env.reset(seed=seed)
                borders.add(observation["borders"].tobytes())
                position = env.position()
                decision = Decision(Encoding(position.game, 2), position)
                np.testing.assert_equal(decision.arrays(), observation)
            assert len(borders) == 3
    assert spaces[0] == spaces[1]


@pytest.mark.parametrize(
    ("actions", "error", "message"),
    [
        ([1], ValueError, "1 actions for 2 games"),
        (np.zeros((2, 2), int), TypeError, "one whole number"),
        (np.zeros(2), TypeError, "one whole number"),
        (3, TypeError, "3 is not a list"),
        ([2**70, 0], ValueError, "masked out in game 0"),
    ],
)
def test_wrong_actions_are_named_and_change_nothing(actions, error, message):
    with closing(RiskVectorEnv(2, strict=True)) as env:
        observation, _ = env.reset(seed=1)
        with pytest.raises(error, match=message):
            env.step(actions)
        assert (env.action_masks() == observation["action_mask"]).all()
        assert not env.step(first(observation))[4]["illegal_action"].any()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"opponents": ["house:raidr"]}, "raidr"),
        ({"opponents": first}, "a list"),
        ({"version": 3}, "no version 3"),
        ({"threads": 0}, "threads is 0"),
        ({"autoreset_mode": "never"}, "never"),
    ],
)
def test_wrong_settings_are_named(settings, message):
    with pytest.raises(SettingsError, match=message):
        RiskVectorEnv(2, **settings)


@pytest.mark.skipif(find_spec("arbiter_bot._native") is not None, reason="for the pure wheel")
def test_a_missing_engine_says_how_to_get_it():
    with closing(RiskEnv()) as env:
        env.reset()
        with pytest.raises(ImportError, match="platform wheel"):
            env.position().sample()


def test_both_wheels_describe_the_same_project():
    texts = [(folder / "pyproject.toml").read_text() for folder in (BOTS.parent, BOTS / "python")]
    projects = [text.split("\n[project]\n")[1].split("\n[tool")[0] for text in texts]
    assert projects[0] == projects[1]
