import subprocess
import sys
from pathlib import Path

import pytest

BOT = "from arbiter_bot._connect import hello_request\nprint(hello_request(1).hello.version)\n"


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def version(folder: Path) -> str:
    return subprocess.check_output([sys.executable, folder / "bot.py"], text=True).strip()


@pytest.fixture
def folder(tmp_path: Path) -> Path:
    write(tmp_path / "bot/bot.py", BOT)
    write(tmp_path / "shared/a.py", "")
    (tmp_path / "bot/linked").symlink_to("../shared")
    (tmp_path / "bot/loop").symlink_to(".")
    return tmp_path / "bot"


def test_the_default_version_follows_code_and_weights(folder: Path) -> None:
    versions = [version(folder)]
    for name in ["bot.py", "lib/b.py", "net.pt", "checkpoints/2.json", "../shared/a.py"]:
        write(folder / name, BOT + "# changed")
        versions.append(version(folder))
    assert all(versions)
    assert len(set(versions)) == len(versions)


def test_logs_caches_results_and_a_move_keep_it(folder: Path) -> None:
    before = version(folder)
    for name in ["model.log", "moves.txt", "cache/table.npy", "cup/results.db", "cup/model.json"]:
        write(folder / name, "x")
    assert version(folder.rename(folder.with_name("moved"))) == before
