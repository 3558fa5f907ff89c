import asyncio
import os
import socket
import subprocess
import sys
import threading
from collections import Counter, defaultdict
from contextlib import closing, suppress

import pytest
from conftest import BOTS, PATIENCE, client_for, play

from arbiter_bot import (
    AsyncBot,
    AsyncClient,
    Bot,
    Client,
    RefusedError,
    Resign,
    SettingsError,
    _dial,
    orders,
    pb,
)

SHORT = ("--bot=house:turtle", "--rule=round_limit=5", "--rule=setup=auto")


class CuttingProxy:
    """Relays loopback connections, and cuts them on demand."""

    def __init__(self, address):
        host, port = address.rsplit(":", 1)
        self.target = host, int(port)
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self.listener.getsockname()[1]}"
        self.sockets, self.connections = [], 0
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self):
        with suppress(OSError):
            while True:
                near, _ = self.listener.accept()
                far = socket.create_connection(self.target)
                self.sockets += near, far
                self.connections += 1
                for pair in (near, far), (far, near):
                    pair[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self.relay, args=pair, daemon=True).start()

    @staticmethod
    def relay(source, sink):
        with suppress(OSError):
            while data := source.recv(65536):
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)

    def cut(self):
        for each in self.sockets[:]:
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)

    def close(self):
        for each in self.listener, *self.sockets:
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
            each.close()


def faults(arbiter, process):
    assert process.wait(PATIENCE) == 0
    seats = [seat for game in arbiter.games() for seat in game["seats"] if seat["bot"] == "me"]
    return Counter(seat["fault"] for seat in seats)


def test_an_exception_costs_one_game(arbiter, base, caplog):
    made = []

    class Fragile(base):
        def __init__(self, start):
            super().__init__(start)
            made.append(self)
            if len(made) == 1:
                raise KeyError("at birth")

        def observe(self, position):
            if self is made[1]:
                raise ZeroDivisionError("in play")
            if self is made[2]:
                raise Resign("hopeless")

        def game_over(self, end):
            raise OSError("at the end")

    process, door = arbiter.await_remote(*SHORT, "--games=8")
    play(client_for(Fragile, max_games=8, **door))
    assert faults(arbiter, process) == {"resigned": 3, None: 5}
    logged = {type(record.exc_info[1]) for record in caplog.records if record.exc_info}
    assert logged == {KeyError, ZeroDivisionError, OSError}
    told = "".join(arbiter.run("replay", "show", game["replay"]) for game in arbiter.games())
    assert "ZeroDivisionError: in play" in told
    assert "hopeless" in told


def test_returning_no_order_is_explained(arbiter, caplog):
    class Muddled(Bot):
        def deploy(self, position):
            return 7

    process, door = arbiter.await_remote(*SHORT, "--games=1")
    Client(Muddled, **door).play()
    assert faults(arbiter, process) == {"resigned": 1}
    assert "returns one of `orders` or None, not 7" in caplog.text


def test_a_cut_connection_repeats_and_skips_no_decision(arbiter, base):
    process, door = arbiter.await_remote(*SHORT, "--games=6", "--rule=round_limit=12")
    seen, ends = defaultdict(list), []

    class Counting(base):
        def observe(self, position):
            seen[self].append(position.prompt.decision_id)
            if sum(map(len, seen.values())) % 20 == 0:
                proxy.cut()

        def game_over(self, end):
            ends.append(end.ending)

    with closing(CuttingProxy(door["address"])) as proxy:
        play(client_for(Counting, max_games=3, address=proxy.address, token=door["token"]))
    assert proxy.connections > 3
    assert faults(arbiter, process) == {None: 6}
    assert len(seen) == 6
    assert all(ids == list(range(len(ids))) for ids in seen.values())
    assert ends


def test_async_games_wait_together(arbiter):
    waiting, all_here = set(), asyncio.Event()

    class Sociable(AsyncBot):
        async def deploy(self, position):
            waiting.add(self)
            if len(waiting) == 4:
                all_here.set()
            await all_here.wait()

    process, door = arbiter.await_remote(*SHORT, "--games=4")
    play(AsyncClient(Sociable, max_games=4, **door))
    assert faults(arbiter, process) == {None: 4}


def test_notes_and_metrics_reach_the_replay(arbiter, base):
    prompts = []

    class Talkative(base):
        def observe(self, position):
            self.note("thinking \ud800")
            self.note("x" * 5_000_000)
            self.count("tokens", 2)
            self.count("tokens")
            prompts.append(None)

    process, door = arbiter.await_remote(*SHORT, "--games=1")
    play(client_for(Talkative, **door))
    assert faults(arbiter, process) == {None: 1}
    replay = arbiter.games()[0]["replay"]
    assert "notes: thinking ?" in arbiter.run("replay", "show", replay)
    exported = "".join(arbiter.run("replay", "export", replay, "--to=-").split())
    assert f'"name":"tokens","total":{3 * len(prompts)}' in exported


def test_a_rejection_is_heard_and_defence_is_asked_for(arbiter):
    codes, defences = [], []

    class Clumsy(Bot):
        def deploy(self, position):
            return None if position.rejection else orders.done()

        def rejected(self, rejection):
            codes.append(rejection.code)

        def defend(self, position):
            defences.append(position.view.turn != self.seat)
            return orders.defend(1)

    process, door = arbiter.await_remote("--bot=house:raider", "--games=2")
    Client(Clumsy, **door).play()
    assert faults(arbiter, process) == {None: 2}
    assert set(codes) == {pb.REJECTION_CODE_WRONG_PHASE}
    assert set(defences) == {True}


def test_leaving_finishes_the_game_under_way(arbiter, base):
    ends = []

    class Tired(base):
        def observe(self, position):
            client.leave()

        def game_over(self, end):
            ends.append(end.HasField("fault"))

    _, door = arbiter.await_remote(*SHORT, "--games=50")
    client = client_for(Tired, **door)
    play(client)
    assert ends == [False]


def test_a_wrong_token_or_version_is_named(arbiter, base, monkeypatch):
    _, door = arbiter.await_remote(*SHORT)
    with pytest.raises(RefusedError, match="token is wrong"):
        play(client_for(base, address=door["address"], token="wrong"))
    monkeypatch.setattr(_dial, "PROTOCOL_VERSION", 99)
    with pytest.raises(RefusedError, match=r"protocol.* 99"):
        play(client_for(base, **door))


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"address": ""}, "ARBITER_ADDRESS is not set"),
        ({"token": " "}, "ARBITER_TOKEN is not set"),
        ({"token": "a\nb"}, "characters"),
        ({"address": "localhost"}, "give HOST:PORT"),
        ({"address": "localhost:99999"}, "give HOST:PORT"),
        ({"address": "ftp://localhost:1"}, "give HOST:PORT"),
        ({"address": "https://localhost:1", "ca": "missing.pem"}, "cannot read ARBITER_CA"),
        ({"address": "https://localhost:1", "ca": BOTS / "stdio/bot.py"}, "no PEM certificate"),
        ({"max_games": 0}, "at least 1"),
    ],
)
def test_bad_settings_are_named_before_dialling(settings, words):
    with pytest.raises(SettingsError, match=words):
        Client(Bot, **{"address": "localhost:1", "token": "t"} | settings)


@pytest.fixture
def deaf_address():
    """A port of this test's own, on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"


def run_starter(**variables):
    env = {key: value for key, value in os.environ.items() if "proxy" not in key.lower()}
    script = [sys.executable, BOTS / "starters/python/bot.py"]
    return subprocess.run(
        script, env=env | variables, capture_output=True, text=True, timeout=PATIENCE
    )


def test_no_arbiter_is_a_sentence(deaf_address):
    done = run_starter(ARBITER_ADDRESS=deaf_address, ARBITER_TOKEN="t")
    assert done.returncode == 1
    assert f"error: no arbiter can be reached at {deaf_address}" in done.stderr
    assert "Traceback" not in done.stderr


def test_loopback_ignores_a_proxy(arbiter, deaf_address):
    process, door = arbiter.await_remote(*SHORT, "--games=1")
    done = run_starter(
        ARBITER_ADDRESS=door["address"],
        ARBITER_TOKEN=door["token"],
        http_proxy=f"http://{deaf_address}",
    )
    assert done.returncode == 0, done.stderr
    assert faults(arbiter, process) == {None: 1}
