from contextlib import closing

import pytest

from arbiter_bot import orders
from arbiter_bot.learn.host import Host
from arbiter_bot.learn.rows import read_rows
from arbiter_bot.text import OrderTextError, describe_game, format_order, parse_order, render


@pytest.fixture(scope="module")
def board():
    with closing(Host([], 2, {})) as host:
        return host.board


def test_a_whole_game_goes_through_text(arbiter, tmp_path):
    bots = "house:random", "house:strategist", "house:raider"
    game = arbiter.json("play", *bots, "--seed=2", "--rules=mission", "--out=out")
    for seat in range(3):
        arbiter.run("replay", "export", game["replay"], "--to=rows.jsonl", f"--seat={seat}")
        for position, order, _ in read_rows(tmp_path / "rows.jsonl"):
            words = format_order(order)
            shown = render(position)
            assert format_order(parse_order(words, position.board)) == words
            assert f"\n{words.split()[0]}" in shown.split("Orders:")[1]
            assert all(mission.text in shown for mission in position.missions)
            assert len(shown) < 3000
    assert all(name in describe_game(position.game) for name in position.board.names)


@pytest.mark.parametrize(
    ("text", "order"),
    [
        ("Attack 1 2 looks risky.\n\n**Order: Done.**", orders.done()),
        ("```\nattack 3 -> 4, floor 2, move 5\n```", orders.attack(3, 4, floor=2, move_in=5)),
        ("attack from 3 to 4 once dice 2\r\n", orders.attack(3, 4, floor=None, dice=2)),
        ("- deploy 1:2, 7:1", orders.deploy({1: 2, 7: 1})),
        ("trade 1 2 3 bonus 0", orders.trade([1, 2, 3], 0)),
        ("move_in 3", orders.move_in(3)),
        ("attack 4 6\nNo, too risky.\nFinal answer: done", orders.done()),
        ("attack 4 6\nNo. So my **final order** is: `done`.", orders.done()),
        ("attack 4 6\n## Final answer\n```text\ndone\n```", orders.done()),
        ("attack 4 6\nMy move: $\\boxed{\\text{done}}$", orders.done()),
        ("<think>\nattack 4 6\n</think>\n<answer>done</answer>", orders.done()),
        ("attack 4 6\n</think>done", orders.done()),
        ("attack 6 from 4", orders.attack(4, 6)),
        ("deploy 3 armies to 40 and 1 army on 2", orders.deploy({40: 3, 2: 1})),
        ("fortify 3 armies from 4 to 6", orders.fortify(4, 6, 3)),
    ],
)
def test_an_order_is_found_among_words(board, text, order):
    assert parse_order(text, board) == order


def test_territories_go_by_name_too(board):
    east = board.find("Eastern Australia")
    west = board.find("Western Australia")
    order = parse_order("fortify eastern  australia to WESTERN AUSTRALIA 4", board)
    assert order == orders.fortify(east, west, 4)
    for text in ("deploy 3 to New Guinea", "deploy New Guinea: 3"):
        assert parse_order(text, board) == orders.deploy({board.find("New Guinea"): 3})


@pytest.mark.parametrize(
    "text",
    ["<think>attack 4 6</think>", "done\n<think>\nattack 4 6", "attack 4 6\nDone.", "attack 4 6?",
     "attack 4 6\nNo, too risky.", "~~attack 4 6~~", "A bad order: attack 4 6", "deploy 3 to 40",
     "move Peru", "fortify 3 Peru Brazil"],
)  # fmt: skip
def test_an_order_in_doubt_is_not_played(board, text):
    with pytest.raises(OrderTextError):
        parse_order(text, board)


def test_the_description_has_the_rules_of_this_game():
    with closing(Host([], 3, {"options": {"fog": True}})) as host:
        domination = describe_game(host.game)
    with closing(Host([], 3, {"rules": "mission"})) as host:
        mission = describe_game(host.game)
    for words in ("4, 6, 8, 10, 15", "Fog"):
        assert (words in domination, words in mission) == (True, False)
    for words in ("mission", "6 for cavalry"):
        assert (words in domination, words in mission) == (False, True)


@pytest.mark.parametrize(
    "text",
    ["", "I pass", "attack 1", "pick Atlantis", "move -3", "deploy 1.5", "move 99999999999",
     "attack 1 2 floor", "deploy 1:2 3", "done 4", "move ²", "deploy " + "1:1 " * 2000],
    ids=lambda text: text[:20],
)  # fmt: skip
def test_nonsense_is_refused(board, text):
    with pytest.raises(OrderTextError):
        parse_order(text, board)
