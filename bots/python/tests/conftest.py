import asyncio
import json
import os
import shlex
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

import pytest

from arbiter_bot import AsyncBot, AsyncClient, Bot, Client

BOTS = Path(__file__).resolve().parents[2]
WAIT_TIMEOUT = 120
# By an arbiter's address: the socket that it would give to a bot that it launched.
SOCKETS = {}


def command(script, *arguments):
    """A script as the arbiter's command line names a bot."""
    return shlex.join([sys.executable, str(script), *arguments])


def short_folder(stack):
    """A test's own folder may have too long a path for a socket."""
    return Path(stack.enter_context(tempfile.TemporaryDirectory()))


class Arbiter:
    """The real binary, run in a test's own folder."""

    def __init__(self, folder, stack):
        self.binary = os.environ["ARBITER"]
        self.folder = folder
        self.stack = stack

    def run(self, *arguments):
        done = subprocess.run(
            [self.binary, *map(str, arguments)],
            cwd=self.folder,
            capture_output=True,
            text=True,
            timeout=WAIT_TIMEOUT,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def json(self, *arguments):
        return json.loads(self.run(*arguments, "--json"))

    def standings(self, *arguments):
        rows = self.json("tournament", "--out=out", "--seed=1", "--time=600+10", *arguments)
        return {row["bot"]: row for row in rows["standings"]}

    def games(self):
        return [json.loads(line) for line in self.run("games", "out", "--json").splitlines()]

    def start(self, *arguments, env=None):
        pipe = subprocess.PIPE
        process = subprocess.Popen(
            [self.binary, *map(str, arguments)],
            cwd=self.folder,
            env=env,
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            text=True,
        )
        self.stack.enter_context(process)
        self.stack.callback(process.kill)
        return process

    def start_with_remote(self, *arguments, time="600+10", out="out"):
        """Starts a tournament with a remote bot `me`. Returns the process, address and token."""
        temporary = short_folder(self.stack)
        flags = f"--out={out}", "--seed=1", f"--time={time}", "--bot=me=remote", *arguments
        process = self.start("tournament", *flags, env=os.environ | {"TMPDIR": str(temporary)})
        for line in process.stderr:
            words = dict(word.split("=", 1) for word in line.split() if "=" in word)
            if "ARBITER_TOKEN" in words:
                [SOCKETS[words["ARBITER_ADDRESS"]]] = temporary.glob("arbiter-bots-*/0")
                return process, {
                    "address": words["ARBITER_ADDRESS"],
                    "token": words["ARBITER_TOKEN"],
                }
        raise AssertionError("the arbiter printed no token")


class Requests:
    """What the arbiter asks a game, for a class that has `ask`."""

    def describe(self, **options):
        return self.ask(describe={"options": options})

    def start(self, game_id=0, seats=2, seed=0, **more):
        return self.ask(game_id, start={"seats": seats, "seed": f"{seed:064x}", **more})

    def play(self, actions, game_id=0):
        moves = [{"seat": seat, "action": action} for seat, action in actions.items()]
        return self.ask(game_id, play={"moves": moves})


class GameProcess(Requests, subprocess.Popen):
    """A game's process, asked one thing at a time."""

    def __init__(self, *arguments, **settings):
        pipe = subprocess.PIPE
        super().__init__([sys.executable, *arguments], stdin=pipe, stdout=pipe, **settings)

    def ask(self, game_id=0, **request):
        self.stdin.write(json.dumps({"id": 7, "game_id": game_id, **request}).encode() + b"\n")
        self.stdin.flush()
        response = json.loads(self.stdout.readline())
        assert response.pop("id") == 7
        return response


@pytest.fixture(autouse=True, scope="session")
def _binary():
    if not os.environ.get("ARBITER"):
        pytest.exit("set ARBITER to the arbiter binary", returncode=2)
    os.environ["ARBITER"] = str(Path(os.environ["ARBITER"]).resolve())
    # So that `{python}` is this one.
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"


@pytest.fixture
def arbiter(tmp_path):
    with ExitStack() as stack:
        yield Arbiter(tmp_path, stack)


@pytest.fixture(params=[Bot, AsyncBot])
def base(request):
    return request.param


class LaunchedBot(Bot):
    """`client_for` connects it as if the arbiter had launched it."""


def launch_variables(address, token):
    socket = str(SOCKETS[address])
    return {"ARBITER_ADDRESS": address, "ARBITER_TOKEN": token, "ARBITER_SOCKET": socket}


def client_for(bot, **settings):
    if issubclass(bot, LaunchedBot):
        variables = launch_variables(settings.pop("address"), settings.pop("token"))
        with patch.dict(os.environ, variables):
            return Client(bot, **settings)
    return (AsyncClient if issubclass(bot, AsyncBot) else Client)(bot, **settings)


def play(client):
    if isinstance(client, AsyncClient):
        asyncio.run(asyncio.wait_for(client.play(), WAIT_TIMEOUT))
    else:
        client.play()
