import asyncio
import os
import socket
import subprocess
import sys
import threading
from collections import Counter, defaultdict
from contextlib import closing, suppress

import pytest
from conftest import (
    BOTS,
    SOCKETS,
    WAIT_TIMEOUT,
    LaunchedBot,
    client_for,
    command,
    launch_variables,
    play,
)

from arbiter_bot import (
    AsyncBot,
    AsyncClient,
    Bot,
    Client,
    RefusedError,
    Resign,
    SettingsError,
    _connect,
    orders,
    pb,
)

SHORT = ("--bot=house:turtle", "--rule=round_limit=5", "--rule=setup=auto")


@pytest.fixture(params=[Bot, LaunchedBot, AsyncBot])
def base(request):
    return request.param


class CuttingProxy:
    """Relays an arbiter's port and its socket, and cuts their connections on demand."""

    def __init__(self, address):
        host, port = address.rsplit(":", 1)
        path = SOCKETS[address]
        port_listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{port_listener.getsockname()[1]}"
        SOCKETS[self.address] = path.with_name("proxy")
        path_listener = socket.create_server(str(SOCKETS[self.address]), family=socket.AF_UNIX)
        self.listeners = port_listener, path_listener
        self.sockets = []
        self.connections = 0
        for route in (port_listener, (host, int(port))), (path_listener, str(path)):
            threading.Thread(target=self.accept, args=route, daemon=True).start()

    def accept(self, listener, target):
        with suppress(OSError):
            while True:
                bot_side, _ = listener.accept()
                arbiter_side = socket.socket(listener.family)
                arbiter_side.connect(target)
                self.sockets += bot_side, arbiter_side
                self.connections += 1
                for pair in (bot_side, arbiter_side), (arbiter_side, bot_side):
                    if listener.family == socket.AF_INET:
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
        for each in *self.listeners, *self.sockets:
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
            each.close()


def faults(arbiter, process):
    assert process.wait(WAIT_TIMEOUT) == 0
    seats = [seat for game in arbiter.games() for seat in game["seats"] if seat["bot"] == "me"]
    return Counter(seat["fault"] for seat in seats)


def test_an_exception_costs_one_game(arbiter, base, caplog):
    made = []

    class RaisingBot(base):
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

    process, endpoint = arbiter.start_with_remote(*SHORT, "--games=8")
    play(client_for(RaisingBot, max_games=8, **endpoint))
    assert faults(arbiter, process) == {"resigned": 3, None: 5}
    logged = {type(record.exc_info[1]) for record in caplog.records if record.exc_info}
    assert logged == {KeyError, ZeroDivisionError, OSError}
    replay_text = "".join(arbiter.run("replay", "show", game["replay"]) for game in arbiter.games())
    assert "ZeroDivisionError: in play" in replay_text
    assert "hopeless" in replay_text


@pytest.mark.parametrize("bot", [Bot, LaunchedBot])
def test_many_games_are_answered_in_halves(arbiter, bot):
    process, endpoint = arbiter.start_with_remote(*SHORT, "--games=256")
    client_for(bot, max_games=256, **endpoint).play()
    assert faults(arbiter, process) == {None: 256}


def test_returning_no_order_is_explained(arbiter, caplog):
    class WrongTypeBot(Bot):
        def deploy(self, position):
            return 7

    process, endpoint = arbiter.start_with_remote(*SHORT, "--games=1")
    Client(WrongTypeBot, **endpoint).play()
    assert faults(arbiter, process) == {"resigned": 1}
    assert "returns one of `orders` or None, not 7" in caplog.text


def test_a_cut_connection_repeats_and_skips_no_decision(arbiter, base):
    process, endpoint = arbiter.start_with_remote(*SHORT, "--games=6", "--rule=round_limit=12")
    seen = defaultdict(list)
    ends = []

    class CuttingBot(base):
        def observe(self, position):
            seen[self].append(position.prompt.decision_id)
            if sum(map(len, seen.values())) % 20 == 0:
                proxy.cut()

        def game_over(self, end):
            ends.append(end.ending)

    with closing(CuttingProxy(endpoint["address"])) as proxy:
        play(client_for(CuttingBot, max_games=3, address=proxy.address, token=endpoint["token"]))
    assert proxy.connections > 3
    assert faults(arbiter, process) == {None: 6}
    assert len(seen) == 6
    assert all(ids == list(range(len(ids))) for ids in seen.values())
    assert ends


def test_async_games_wait_together(arbiter):
    waiting = set()
    all_here = asyncio.Event()

    class WaitingBot(AsyncBot):
        async def deploy(self, position):
            waiting.add(self)
            if len(waiting) == 4:
                all_here.set()
            await all_here.wait()

    # With a clock, the arbiter would hold the other prompts back.
    process, endpoint = arbiter.start_with_remote(*SHORT, "--games=4", time="none")
    play(AsyncClient(WaitingBot, max_games=4, **endpoint))
    assert faults(arbiter, process) == {None: 4}


def test_notes_and_metrics_reach_the_replay(arbiter, base):
    prompts = []

    class NotingBot(base):
        def observe(self, position):
            self.note("thinking \ud800")
            self.note("x" * 5_000_000)
            self.count("tokens", 2)
            self.count("tokens")
            prompts.append(None)

    process, endpoint = arbiter.start_with_remote(*SHORT, "--games=1")
    play(client_for(NotingBot, **endpoint))
    assert faults(arbiter, process) == {None: 1}
    replay = arbiter.games()[0]["replay"]
    assert "notes: thinking ?" in arbiter.run("replay", "show", replay)
    exported = "".join(arbiter.run("replay", "export", replay, "--to=-").split())
    assert f'"name":"tokens","total":{3 * len(prompts)}' in exported


def test_a_bot_is_told_of_a_rejection_and_asked_to_defend(arbiter):
    codes = []
    defences = []

    class IllegalDeployBot(Bot):
        def deploy(self, position):
            return None if position.rejection else orders.done()

        def rejected(self, rejection):
            codes.append(rejection.code)

        def defend(self, position):
            defences.append(position.view.turn != self.seat)
            return orders.defend(1)

    process, endpoint = arbiter.start_with_remote("--bot=house:raider", "--games=2")
    Client(IllegalDeployBot, **endpoint).play()
    assert faults(arbiter, process) == {None: 2}
    assert set(codes) == {pb.REJECTION_CODE_WRONG_PHASE}
    assert set(defences) == {True}


def test_leaving_finishes_the_game_under_way(arbiter, base):
    ends = []

    class LeavingBot(base):
        def observe(self, position):
            client.leave()

        def game_over(self, end):
            ends.append(end.HasField("fault"))

    _, endpoint = arbiter.start_with_remote(*SHORT, "--games=50")
    client = client_for(LeavingBot, **endpoint)
    play(client)
    assert ends == [False]


def test_a_wrong_token_or_version_is_named(arbiter, base, monkeypatch):
    _, endpoint = arbiter.start_with_remote(*SHORT)
    with pytest.raises(RefusedError, match="token is wrong"):
        play(client_for(base, address=endpoint["address"], token="wrong"))
    monkeypatch.setattr(_connect, "PROTOCOL_VERSION", 99)
    with pytest.raises(RefusedError, match=r"protocol.* 99"):
        play(client_for(base, **endpoint))


@pytest.mark.parametrize(
    ("settings", "message"),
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
def test_bad_settings_are_named_before_dialling(settings, message):
    with pytest.raises(SettingsError, match=message):
        Client(Bot, **{"address": "localhost:1", "token": "t"} | settings)


@pytest.fixture
def closed_address():
    """A port of this test's own, on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"


def run_starter(**variables):
    env = {key: value for key, value in os.environ.items() if "proxy" not in key.lower()}
    script = [sys.executable, BOTS / "starters/python/bot.py"]
    return subprocess.run(
        script, env=env | variables, capture_output=True, text=True, timeout=WAIT_TIMEOUT
    )


@pytest.mark.parametrize("path", ["", "missing.sock"])
def test_an_unreachable_arbiter_gives_an_error_and_no_traceback(closed_address, path):
    done = run_starter(ARBITER_ADDRESS=closed_address, ARBITER_TOKEN="t", ARBITER_SOCKET=path)
    assert done.returncode == 1
    assert f"error: no arbiter can be reached at {closed_address}" in done.stderr
    assert "Traceback" not in done.stderr


def test_another_arbiters_socket_is_passed_over(arbiter):
    _, other = arbiter.start_with_remote(*SHORT, out="other")
    process, endpoint = arbiter.start_with_remote(*SHORT, "--games=1")
    path = str(SOCKETS[other["address"]])
    done = run_starter(**launch_variables(**endpoint) | {"ARBITER_SOCKET": path})
    assert done.returncode == 0, done.stderr
    assert faults(arbiter, process) == {None: 1}


@pytest.mark.parametrize(
    ("base", "method", "ending"),
    [
        ("Bot", "def deploy", "sys.exit()"),
        ("Bot", "def deploy", "raise ValueError"),
        ("Bot", "def deploy", "return orders.done()"),
        ("Bot", "def game_over", "raise ValueError"),
        ("AsyncBot", "def game_over", "sys.exit()"),
        ("AsyncBot", "async def deploy", "sys.exit()"),
        ("AsyncBot", "async def deploy", "raise ValueError"),
        ("AsyncBot", "async def deploy", "return orders.done()"),
    ],
)
@pytest.mark.parametrize("launcher", ["", "env -u ARBITER_SOCKET "])
def test_a_forked_child_that_ends_leaves_its_parent_playing(
    arbiter, launcher, base, method, ending
):
    script = arbiter.folder / "forking.py"
    forks = arbiter.folder / "forks"
    script.write_text(f"""
import os, sys
from arbiter_bot import {base}, orders, run
class ForkingBot({base}):
    has_forked = False
    {method}(self, _):
        if not self.has_forked:
            self.has_forked = True
            with open({str(forks)!r}, "a") as forks:
                print(os.getpid(), file=forks)
            if os.fork() == 0:
                {ending}
            os.wait()
run(ForkingBot, max_games=16)
""")
    bot = f"--bot=me={launcher}{command(script)}"
    row = arbiter.standings(bot, *SHORT, "--games=16")["me"]
    assert (row["games"], row["faults"]) == (16, 0)
    # No child went on to another game's prompt in its batch.
    assert len(set(forks.read_text().split())) == 1


def test_a_launched_bot_imports_nothing_slow(arbiter):
    process, endpoint = arbiter.start_with_remote(*SHORT, "--games=1")
    done = run_starter(**launch_variables(**endpoint), PYTHONPROFILEIMPORTTIME="1")
    assert done.returncode == 0, done.stderr
    assert faults(arbiter, process) == {None: 1}
    # What comes before `site` is the interpreter's and the environment's.
    lines = done.stderr.rpartition("| site\n")[2].splitlines()
    imported = {line.split()[-1] for line in lines}
    assert "arbiter_bot._frames" in imported
    assert not imported & {"asyncio", "grpc", "hashlib", "inspect", "logging", "pathlib", "socket"}


def test_loopback_ignores_a_proxy(arbiter, closed_address):
    process, endpoint = arbiter.start_with_remote(*SHORT, "--games=1")
    done = run_starter(
        ARBITER_ADDRESS=endpoint["address"],
        ARBITER_TOKEN=endpoint["token"],
        http_proxy=f"http://{closed_address}",
    )
    assert done.returncode == 0, done.stderr
    assert faults(arbiter, process) == {None: 1}
