"""Measures one installation of the wheel beside another, such as the last release's.

Each is the `bin` folder of a Python environment that has Gymnasium too. They take turns, so a
change in the machine's speed hits both. `hosted` needs what `serve --sandbox` does.
"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import Any

TEAMS = 40
LADDER_WARM_UP_SECONDS = 8
LADDER_SECONDS = 25
STEPS = """
import time
from speed import environments, random_actions, step_through
actions = random_actions(environments.RiskVectorEnv(256, threads=1), 1000)
env = environments.RiskVectorEnv(256, threads=1)
started = time.perf_counter()
step_through(env, actions)
print(actions.size / (time.perf_counter() - started))
"""


class Installation:
    def __init__(self, folder: Path, scratch: Path) -> None:
        self.folder = folder
        self.scratch = scratch
        self.env = {**os.environ, "PATH": f"{folder}:{os.environ['PATH']}", "ARBITER_LOG": "error"}

    def start(self, *words: object, **env: str) -> subprocess.Popen[str]:
        command = [str(self.folder / "arbiter"), *map(str, words)]
        return subprocess.Popen(
            command, cwd=self.scratch, env=self.env | env, text=True, stdout=PIPE, stderr=DEVNULL
        )

    def run(self, *words: object, **env: str) -> str:
        process = self.start(*words, **env)
        output, _ = process.communicate()
        if process.returncode != 0:
            raise RuntimeError(f"{self.folder}/arbiter {words} failed")
        return output

    def decisions_per_second(self, bots: list[str], *flags: str) -> float:
        """Over the whole command, with replays and results written."""
        out = tempfile.mkdtemp(dir=self.scratch)
        named = [f"--bot={bot}" for bot in bots]
        started = time.perf_counter()
        rows = json.loads(self.run("tournament", "--json", f"--out={out}", *named, *flags))
        seconds = time.perf_counter() - started
        if any(row["faults"] for row in rows["standings"]):
            raise RuntimeError("a bot faulted, so the figures mean nothing")
        return float(sum(row["decisions"] for row in rows["standings"]) / seconds)

    def starters(self, count: int) -> list[str]:
        names = [f"team{number}" for number in range(count)]
        for name in names:
            if not (self.scratch / name).exists():
                self.run("new", "python", name)
                (self.scratch / name / "team.txt").write_text(name)
        return names


def processes(arbiter: Installation) -> float:
    return arbiter.decisions_per_second([f"{arbiter.folder}/arbiter bot raider"] * 4, "--games=512")


def grpc(arbiter: Installation) -> float:
    bot = f"env -u ARBITER_SOCKET {arbiter.folder}/arbiter bot raider"
    return arbiter.decisions_per_second([bot] * 4, "--games=512")


def inside(arbiter: Installation) -> float:
    return arbiter.decisions_per_second(["house:raider"] * 4, "--games=1024")


def python(arbiter: Installation) -> float:
    return arbiter.decisions_per_second(arbiter.starters(5), "--games=480")


def learning(arbiter: Installation) -> float:
    command = [str(arbiter.folder / "python"), "-c", STEPS]
    return float(subprocess.check_output(command, cwd=Path(__file__).parent))


def hosted(arbiter: Installation) -> float:
    """Games an hour on a ladder of submitted starters, with the daemon's defaults."""
    data = f"--data={tempfile.mkdtemp(dir=arbiter.scratch)}"
    daemon = arbiter.start("serve", "--sandbox", "--listen=127.0.0.1:0", data)
    try:
        address = next(iter(daemon.stdout or [])).split()[-1]
        arbiter.run("admin", "pause", "ladder", data)
        submitting = []
        for name in arbiter.starters(TEAMS):
            token = json.loads(arbiter.run("admin", "add", name, "--json", data))["token"]
            env = {"ARBITER_ADDRESS": address, "ARBITER_TOKEN": token}
            submitting.append(arbiter.start("submit", name, **env))
        if any(process.wait() for process in submitting):
            raise RuntimeError("a submission failed")
        arbiter.run("admin", "resume", "ladder", data)
        time.sleep(LADDER_WARM_UP_SECONDS)
        games_before, started = ladder_games(arbiter, data), time.perf_counter()
        time.sleep(LADDER_SECONDS)
        games = ladder_games(arbiter, data) - games_before
        return 3600 * games / (time.perf_counter() - started)
    finally:
        daemon.terminate()
        daemon.wait()


def ladder_games(arbiter: Installation, data: str) -> int:
    table: Any = json.loads(arbiter.run("standings", data.removeprefix("--data="), "--json"))
    if any(row["faults"] for row in table["standings"]):
        raise RuntimeError("a bot faulted, so the figures mean nothing")
    return int(table["games"])


PARTS: dict[str, tuple[Callable[[Installation], float], str]] = {
    "processes": (processes, "decisions a second by four raider processes"),
    "grpc": (grpc, "the same, over gRPC"),
    "inside": (inside, "decisions a second by four raiders inside the arbiter"),
    "python": (python, "decisions a second by five Python starters"),
    "learning": (learning, "steps a second of RiskVectorEnv(256) on one thread"),
    "hosted": (hosted, "games an hour among submitted starters"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("old", type=Path)
    parser.add_argument("new", type=Path)
    parser.add_argument("--part", action="append", choices=PARTS)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        old = Installation(arguments.old.absolute(), Path(first))
        new = Installation(arguments.new.absolute(), Path(second))
        for part in arguments.part or PARTS:
            measure, what = PARTS[part]
            pairs = [(measure(old), measure(new)) for _ in range(arguments.rounds)]
            old_rate, new_rate = map(statistics.median, zip(*pairs, strict=True))
            ratios = [after / before for before, after in pairs]
            print(
                f"{what}: {old_rate:,.0f}, then {new_rate:,.0f}; {statistics.median(ratios):.2f} "
                f"times ({min(ratios):.2f} to {max(ratios):.2f})",
                flush=True,
            )


if __name__ == "__main__":
    main()
