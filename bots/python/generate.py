"""Writes arbiter_bot/_proto from the .proto files, or with --check says whether it is current.

It needs `pip install -r generate-requirements.txt`, in an environment of its own.
"""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
PROTO = HERE.parent.parent / "proto"
TARGET = HERE / "arbiter_bot" / "_proto"
# protoc would put `risk` and `arbiter` at the top level, where those names may be taken.
MODULE = re.compile(r"(?<![\w.])(?=(risk|arbiter)\.v1(\.\w+_pb2| import))")


def generate() -> dict[Path, str]:
    sources = [*sorted(PROTO.glob("risk/v1/*.proto")), PROTO / "arbiter/v1/play.proto"]
    plugin = Path(sys.executable).with_name("protoc-gen-mypy")
    with tempfile.TemporaryDirectory() as out:
        flags = [f"-I{PROTO}", f"--plugin={plugin}", f"--python_out={out}"]
        flags.append(f"--mypy_out=quiet:{out}")
        subprocess.run([sys.executable, "-m", "grpc_tools.protoc", *flags, *sources], check=True)
        files = {
            path.relative_to(out): MODULE.sub("arbiter_bot._proto.", path.read_text("utf-8"))
            for path in Path(out).rglob("*.py*")
        }
    return files | {folder / "__init__.py": "" for path in files for folder in path.parents}


def committed() -> dict[Path, str]:
    paths = [*TARGET.rglob("*.py"), *TARGET.rglob("*.pyi")]
    return {path.relative_to(TARGET): path.read_text("utf-8") for path in paths}


def main() -> None:
    files = generate()
    if sys.argv[1:] == ["--check"]:
        if files != committed():
            sys.exit(f"{TARGET} does not match {PROTO}; run {Path(__file__).name}")
        print("The generated code is current")
        return
    shutil.rmtree(TARGET, ignore_errors=True)
    for path, text in files.items():
        (TARGET / path).parent.mkdir(parents=True, exist_ok=True)
        (TARGET / path).write_text(text, "utf-8")


if __name__ == "__main__":
    main()
