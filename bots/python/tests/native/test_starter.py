import zipfile

import pytest


def write_wheel(folder):
    """The smallest package that pip installs, so that a build needs no network."""
    path = folder / "extra-1-py3-none-any.whl"
    with zipfile.ZipFile(path, "w") as wheel:
        wheel.writestr("extra.py", "")
        wheel.writestr(
            "extra-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: extra\nVersion: 1"
        )
        wheel.writestr("extra-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true")
        wheel.writestr("extra-1.dist-info/RECORD", "")
    return path


@pytest.mark.parametrize("flags", [[], ["--sandbox"]])
@pytest.mark.parametrize("has_requirements", [False, True])
def test_the_starter_has_the_engine(arbiter, flags, has_requirements):
    arbiter.run("new", "python", "my bot")
    folder = arbiter.folder / "my bot"
    source = "from arbiter_bot.engine import State\nState.new().play_out()\n"
    if has_requirements:
        requirement = f"./{write_wheel(folder).name}\r\n"
        (folder / "requirements.txt").write_text(requirement, encoding="utf-16")
        source += "import extra\n"
    (folder / "bot.py").write_text(source + (folder / "bot.py").read_text())
    rows = arbiter.standings("--bot=me=my bot", "--bot=house:random", "--games=2", *flags)
    assert (rows["me"]["games"], rows["me"]["faults"]) == (2, 0)
    assert (folder / ".venv").exists() == has_requirements
