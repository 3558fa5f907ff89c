"""The bots that are shipped, run as their users run them."""

import json

import pytest
from conftest import BOTS, command

STARTER = BOTS / "starters/python/bot.py"
STDIO = BOTS / "stdio/bot.py"
TUTORIAL = BOTS / "python/examples/tutorial_bot.py"
SIMPLE = {"starter": command(STARTER), "stdio": f"stdio:{command(STDIO)}"}


@pytest.mark.parametrize("bot", [*SIMPLE.values(), command(TUTORIAL)], ids=[*SIMPLE, "tutorial"])
def test_it_passes_the_check(arbiter, bot):
    assert "passed all" in arbiter.run("check", bot, "--time=600+10")


@pytest.mark.parametrize("rules", ["domination", "mission"])
@pytest.mark.parametrize("bot", SIMPLE)
def test_it_beats_random(arbiter, bot, rules):
    rows = arbiter.standings(
        f"--bot=me={SIMPLE[bot]}", "--bot=house:random", "--games=10", f"--rules={rules}"
    )
    assert rows["me"]["wins"] >= 8
    assert rows["me"]["faults"] == 0


def test_a_bot_of_protocol_1_plays_among_seats_that_talk_to_it(arbiter):
    old = command(BOTS.parent / "tests/data/frozen/protocol-1-bot.py")
    bots = f"--bot=me=stdio:{old}", "--bot=house:diplomat", "--bot=house:diplomat"
    rows = arbiter.standings(*bots, "--games=6", "--rule=talk=true", "--rule=round_limit=15")
    assert (rows["me"]["games"], rows["me"]["faults"]) == (6, 0)
    assert rows["diplomat"]["truces"]["offered"] > 0


@pytest.mark.parametrize("rules", ["domination", "mission"])
def test_the_tutorial_bot_beats_raider(arbiter, rules):
    flags = "--games=100", f"--rules={rules}", "--rule=round_limit=30"
    rows = arbiter.standings(f"--bot=me={command(TUTORIAL)}", "--bot=house:raider", *flags)
    assert rows["me"]["wins"] > rows["raider"]["wins"]
    assert rows["me"]["faults"] == 0


def test_the_tunable_bot_beats_raider(arbiter):
    tunable = BOTS / "python/examples/tunable"
    folder = arbiter.folder / "me"
    folder.mkdir()
    run = json.dumps(command(tunable / "bot.py"))
    params = (tunable / "bot.toml").read_text().partition("\n")[2]
    (folder / "bot.toml").write_text(f"run = {run}\n{params}")
    rows = arbiter.standings("--bot=me", "--bot=house:raider", "--games=20")
    assert rows["me"]["wins"] >= 15
    assert rows["me"]["faults"] == 0


def test_the_tutorial_shows_the_bot_as_it_is():
    page = (BOTS.parent / "docs/bots.md").read_text()
    body = TUTORIAL.read_text().split("class MyBot(Bot):\n")[1].split("\n\n\n")[0]
    for method in body.split("\n\n    def "):
        assert method in page
