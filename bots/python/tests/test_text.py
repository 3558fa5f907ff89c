import json
import os
import subprocess
import sys
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from conftest import BOTS, WAIT_TIMEOUT, command

from arbiter_bot import orders
from arbiter_bot.learn.host import Host
from arbiter_bot.learn.rows import read_rows
from arbiter_bot.text import OrderTextError, describe_game, format_order, parse_order, render

LLM_BOT = BOTS / "python/examples/llm_bot.py"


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


class FakeModelHandler(BaseHTTPRequestHandler):
    """Answers from the server's script, and then always with `done`."""

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers["Authorization"], body))
        line = self.server.script.pop(0) if self.server.script else "done"
        if line == "slow":
            self.server.finished.wait(WAIT_TIMEOUT)
            return
        status, line = line if isinstance(line, tuple) else (200, line)
        self.send_response(line if isinstance(line, int) else status)
        self.send_header("Retry-After", "0")
        self.end_headers()
        if isinstance(line, bytes):
            self.wfile.write(line)
        elif not isinstance(line, int):
            self.server.answers += 1
            content = line(body) if callable(line) else line
            usage = {"prompt_tokens": 100, "completion_tokens": 7}
            answer = {"choices": [{"message": {"content": content}}], "usage": usage}
            self.wfile.write(json.dumps(answer).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def model(arbiter, monkeypatch):
    """Plays one round with a script. Returns the server, the bot's seat and the game's text."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), FakeModelHandler)
    server.requests = []
    server.answers = 0
    server.finished = threading.Event()
    threading.Thread(target=server.serve_forever, daemon=True).start()
    monkeypatch.setenv("LLM_URL", f"http://127.0.0.1:{server.server_port}/v1")
    monkeypatch.setenv("LLM_MODEL", "stand-in")
    monkeypatch.setenv("LLM_KEY", "sesame")
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    def play(*script):
        server.script = list(script)
        flags = "--rule=setup=auto", "--rule=round_limit=1", "--time=none", "--out=out", "--seed=1"
        game = arbiter.json("play", f"me={command(LLM_BOT)}", "house:turtle", *flags)
        exported = json.loads(arbiter.run("replay", "export", game["replay"], "--to=-"))
        number = [seat["bot"] for seat in game["seats"]].index("me")
        metrics = exported["outcome"]["seats"][number]["metrics"]
        seat = game["seats"][number] | {each["name"]: each["total"] for each in metrics}
        return server, seat, arbiter.run("replay", "show", game["replay"])

    yield play
    server.finished.set()
    server.shutdown()
    server.server_close()


def deploy_well(body):
    prompt = body["messages"][1]["content"]
    territory = prompt.split("(you")[1].split("): ")[1].split()[0]
    armies = prompt.split("add up to ")[1].split(")")[0]
    return f"This front is thin.\ndeploy {territory}:{armies}"


def test_the_model_recovers_from_a_429_nonsense_and_a_rejection(model):
    server, seat, replay_text = model(429, "Bananas!", "done", b"<html>", deploy_well)
    assert seat["fault"] is None
    assert "fallbacks" not in seat
    assert (seat["input_tokens"], seat["output_tokens"]) == (
        100 * server.answers,
        7 * server.answers,
    )
    assert "the endpoint answered 429" in replay_text
    assert "This front is thin." in replay_text
    assert "sesame" not in replay_text
    path, authorization, body = server.requests[4]
    assert (path, authorization) == ("/v1/chat/completions", "Bearer sesame")
    assert body["model"] == "stand-in"
    said = [message["content"] for message in body["messages"][2:]]
    assert said[0] == "Bananas!"
    assert "no line begins with an order" in said[1]
    assert said[3].startswith("Refused: `done` does not answer the deploy phase")


def test_a_slow_model_costs_one_decision(model, monkeypatch):
    monkeypatch.setenv("LLM_SECONDS", "2")
    _, seat, replay_text = model("slow")
    assert seat["fault"] is None
    assert "no answer in 2.0 s" in replay_text


def test_a_model_that_repeats_an_illegal_order_does_not_forfeit(model):
    _, seat, _ = model()
    assert (seat["fault"], seat["fallbacks"]) == (None, 1)


def test_a_wrong_key_resigns(model):
    _, seat, replay_text = model(401)
    assert seat["fault"] == "resigned"
    assert "the endpoint answered 401" in replay_text


@pytest.mark.parametrize("status", [400, 429])
def test_the_providers_words_reach_the_user(model, status):
    _, seat, replay_text = model((status, b'{"error": "insufficient_quota for sesame"}'))
    assert seat["fault"] == "resigned"
    assert "insufficient_quota for [key]" in replay_text


def test_parts_are_read_and_an_answer_that_was_cut_off_is_not(model):
    def completion(content, finish_reason):
        choice = {"message": {"content": content}, "finish_reason": finish_reason}
        return json.dumps({"choices": [choice], "usage": {"prompt_tokens": None}}).encode()

    parts = [{"type": "thinking", "thinking": "pick 1"}, {"type": "text", "text": "done"}]
    server, _, _ = model(completion("pick 1", "length"), completion(parts, "stop"))
    said = [message["content"] for message in server.requests[2][2]["messages"][3:]]
    assert "cut off" in said[0]
    assert said[2].startswith("Refused: `done`")


def test_there_is_no_default_endpoint():
    env = {key: value for key, value in os.environ.items() if not key.startswith("LLM_")}
    done = subprocess.run([sys.executable, LLM_BOT], env=env, capture_output=True, text=True)
    assert done.returncode == 1
    assert "set LLM_URL" in done.stderr
