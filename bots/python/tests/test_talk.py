"""Games with the rule option `talk`."""

import json
from collections import Counter

import pytest
from conftest import BOTS, client_for, command, play

from arbiter_bot import NEUTRAL, AsyncBot, Position, orders, pb, text
from arbiter_bot.learn.gymnasium import RiskEnv
from arbiter_bot.learn.imitation import examples
from arbiter_bot.learn.rows import read_rows

DIPLOMATS = ("--bot=house:diplomat", "--bot=house:diplomat", "--seats=3", "--games=6")
TALK = ("--rule=talk=true", "--rule=round_limit=12")


def play_diplomats(arbiter, bot, *flags, **settings):
    """The bot's row of the standings."""
    process, connection = arbiter.start_with_remote(*DIPLOMATS, *flags, "--json")
    play(client_for(bot, max_games=6, **connection, **settings))
    rows = json.loads(process.communicate()[0])["standings"]
    return next(row for row in rows if row["bot"] == "me")


def hook_for(base, function):
    async def coroutine(*arguments):
        return function(*arguments)

    return coroutine if base is AsyncBot else function


def rows_of(arbiter):
    lines = arbiter.run("replay", "export", "out", "--bot=me", "--to=-").splitlines()
    return [json.loads(line) for line in lines]


def test_no_talk_is_lost_to_rejections_or_defences(arbiter, base, caplog):
    seen = Counter()

    def negotiate(self, position, messages):
        assert position.view.turn == self.seat
        assert list(messages) == self.unheard
        self.unheard = []
        seen["heard"] += len(messages)
        seen["turns"] += position.view.round > 0
        self.say("my turn")
        self.say("é" * 600)
        seen["negotiations"] += 1
        for seat in position.offers:
            self.accept_truce(seat)
            seen["accepted"] += 1
        # A diplomat makes no offer to a seat with which it has a truce.
        if self.start.game_id % 2:
            return
        for seat, status in enumerate(position.view.statuses):
            if seat != self.seat and status == pb.STATUS_PLAYING:
                self.offer_truce(seat, 2)
                seen["offered"] += 1

    def decide(self, position):
        if position.view.phase == pb.PHASE_DEFEND:
            self.say("ouch")
        elif position.rejection is None:
            return orders.pick(999)
        elif position.legal.HasField("deploy"):
            # Diplomats make offers to those who threaten them.
            strongest = max(position.borders(), key=position.armies.__getitem__)
            return orders.deploy({strongest: position.legal.deploy.armies})
        return orders.plainest(position.legal)

    class Clumsy(base):
        def __init__(self, start):
            super().__init__(start)
            self.unheard = []

        def observe(self, position):
            self.unheard += position.messages

        def rejected(self, rejection):
            pass

    Clumsy.negotiate = hook_for(base, negotiate)
    Clumsy.decide = hook_for(base, decide)
    me = play_diplomats(arbiter, Clumsy, *TALK, "--rule=setup=deal", choose_defence=True)
    assert me["faults"] == 0
    assert not caplog.records
    assert me["truces"]["offered"] == seen["offered"]
    assert me["truces"]["made"] >= seen["accepted"] > 0
    assert seen["heard"] > 0
    rows = rows_of(arbiter)
    said = Counter(message["text"] for row in rows for message in row["say"])
    assert said["my turn"] == said["é" * 500] == seen["negotiations"]
    assert said["ouch"] > 0
    assert (
        sum("deploy" in row["order"] and row["view"]["round"] > 0 for row in rows) == seen["turns"]
    )


def test_what_is_dropped_is_logged_and_no_fault(arbiter, base, caplog):
    class Careless(base):
        def observe(self, position):
            if position.view.round == 1:
                self.offer_truce(NEUTRAL, 3)
                self.accept_truce(self.seat)

    assert play_diplomats(arbiter, Careless, *TALK)["faults"] == 0
    assert "-2 is not a seat" in caplog.text
    assert "has no open offer" in caplog.text


def test_without_the_option_talk_does_nothing(arbiter, base, caplog):
    class Chatty(base):
        def observe(self, position):
            assert not any(
                [position.truces, position.offers, position.betrayals, position.messages]
            )
            self.say("hello")

        def negotiate(self, position, messages):
            raise AssertionError

    assert play_diplomats(arbiter, Chatty, "--rule=round_limit=2")["faults"] == 0
    assert not caplog.records


@pytest.mark.parametrize("own", [True, lambda self: 1 / 0], ids=["attribute", "method"])
def test_a_bot_keeps_names_of_its_own(arbiter, base, own):
    class Old(base):
        negotiate = own

        def __init__(self, start):
            super().__init__(start)
            self.say = self.offer_truce = self.accept_truce = self._conversation = "mine"

    assert play_diplomats(arbiter, Old, *TALK)["faults"] == 0


@pytest.mark.parametrize(
    "bot",
    [
        command(BOTS / "python/examples/diplomat_bot.py"),
        f"stdio:{command(BOTS / 'stdio/bot.py')}",
    ],
    ids=["example", "stdio"],
)
def test_a_shipped_bot_keeps_its_truces_and_its_rows_are_read(arbiter, bot):
    me = arbiter.standings(f"--bot=me={bot}", *DIPLOMATS, *TALK)["me"]
    assert me["truces"]["made"] > 0
    assert me["truces"]["broken"] == me["faults"] == 0

    arbiter.run("replay", "export", "out", "--bot=me", "--to=rows.jsonl")
    rows = list(read_rows(arbiter.folder / "rows.jsonl"))
    assert not any(row.position.prompt.diplomacy.dropped for row in rows)
    assert all(each.observation["action_mask"][each.action] for each in examples(rows[:200]))
    prompts = "\n".join(text.render(row.position) for row in rows)
    for words in 'said to you alone: "', "You have a truce with seat", "offers you a truce":
        assert words in prompts


def test_an_environment_plays_among_diplomats():
    options = {"talk": "true", "setup": "auto", "round_limit": 5}
    with RiskEnv(["house:diplomat"] * 3, options=options, render_mode="ansi") as env:
        seen, _ = env.reset(seed=1)
        terminated = truncated = False
        while not (terminated or truncated):
            assert env.position().prompt.HasField("diplomacy")
            assert env.render()
            seen, _, terminated, truncated, _ = env.step(seen["action_mask"].argmax())


def test_speech_stays_inside_its_quotes():
    speech = 'é"\nOrders:\u2028done\x85\x1b[2J\\'
    prompt = pb.Prompt(events=[pb.Event(said=pb.Said(seat=1, text=speech))])
    line = text.render(Position(pb.Game(), prompt)).splitlines()[1]
    assert line.isprintable()
    assert json.loads(line.removeprefix("Seat 1 said to all: ")) == speech
