"""The parameters of `bot.toml`, as a bot sees them."""

import json

import pytest
from conftest import BOTS, command

from arbiter_bot import pb

DECLARED = """
[params]
caution = { value = 0.5, min = 0.3, max = 0.95 }
depth = { value = 2, min = 1, max = 6 }
"""

COUNTING_BOT = """
from arbiter_bot import {base}, Resign, run

class CountingBot({base}):
    def observe(self, position):
        self.count("caution", self.params["caution"])
        self.count("depth", len(range(self.params["depth"])))
        raise Resign("counted")

run(CountingBot)
"""


def test_a_launched_bot_gets_its_values(arbiter, base):
    folder = arbiter.folder / "me"
    folder.mkdir()
    (folder / "bot.py").write_text(COUNTING_BOT.format(base=base.__name__))
    (folder / "bot.toml").write_text(f"run = {json.dumps(command('bot.py'))}\n{DECLARED}")
    rows = arbiter.standings("--bot=me", "--bot=house:turtle", "--games=2", "--param=me:depth=5")
    assert rows["me"]["metrics"] == {"caution": 1, "depth": 10}


def test_a_missing_name_is_explained(base):
    params = base(pb.GameStart(params={"depth": 2, "caution": 0.5})).params
    assert params.get("greed", 3) == 3
    with pytest.raises(KeyError, match=r"'greed'.*\[params\] in bot.toml.*has caution, depth"):
        params["greed"]
    with pytest.raises(KeyError, match="has none"):
        base(pb.GameStart()).params["greed"]


def test_a_bot_keeps_params_of_its_own(base):
    class InClass(base):
        params = "mine"

    class InInstance(base):
        def __init__(self, start):
            self.params = "mine"
            super().__init__(start)

    class InProperty(base):
        def __init__(self, start):
            super().__init__(start)
            self.own = "mine"

        @property
        def params(self):
            return self.own

    start = pb.GameStart(params={"depth": 2})
    for bot in InClass, InInstance, InProperty:
        assert bot(start).params == "mine"


def test_the_stdio_bot_plays_by_its_parameter(arbiter):
    def orders(bot, out, *flags):
        short = "--seed=1", "--time=600+10", "--rule=round_limit=10"
        arbiter.run("play", f"me={bot}", "house:raider", f"--out={out}", *short, *flags)
        rows = arbiter.run("replay", "export", out, "--bot=me", "--to=-")
        return [json.loads(row)["order"] for row in rows.splitlines()]

    folder = BOTS / "stdio"
    usual = orders(folder, "usual")
    assert orders(f"stdio:{command(folder / 'bot.py')}", "bare") == usual
    assert orders(folder, "other", "--param=me:ratio=4") != usual
