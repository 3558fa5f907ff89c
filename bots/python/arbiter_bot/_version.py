"""A bot's default version: a hash of its code, so that a ladder rates changed code anew."""

import functools
import hashlib
import itertools
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

_SOURCE = {".py", ".pyx", ".so"}
_DATA = {
    *(".bin", ".ckpt", ".gguf", ".h5", ".keras", ".npy", ".npz", ".onnx", ".pt", ".pth"),
    *(".safetensors", ".tflite", ".cfg", ".ini", ".toml", ".yaml", ".yml"),
    *(".joblib", ".pickle", ".pkl", ".zip"),
}
_DATA_WORDS = re.compile(r"weight|model|checkpoint|ckpt|policy|param|config")
_OWN_OUTPUT = re.compile(r"cache|\.(log|tmp|swp)$|~$")
_MARKS_OF_OUTPUT = ("pyvenv.cfg", "CACHEDIR.TAG", "results.db")
# The script may be in a folder that holds much else, and the bot must still start at once.
_MAX_FILES = 20_000
_MAX_READ_BYTES = 256 << 20


@functools.cache
def code_version() -> str:
    """The version of the code, weights and settings in the main script's folder."""
    script = getattr(sys.modules.get("__main__"), "__file__", None)
    folder = Path(script).resolve().parent if script else Path.cwd()
    digest = hashlib.sha256(Path(script or "").name.encode(errors="replace"))
    bytes_left = _MAX_READ_BYTES
    for path in itertools.islice(_files_in(folder), _MAX_FILES):
        name = path.relative_to(folder).as_posix()
        if not _is_code(name):
            continue
        try:
            file = path.stat()
            if file.st_size <= bytes_left:
                bytes_left -= file.st_size
                contents = path.read_bytes()
            else:
                contents = f"{file.st_size} {file.st_mtime_ns}".encode()
        except OSError:
            continue
        digest.update(os.fsencode(name) + b"\0" + hashlib.sha256(contents).digest())
    return digest.hexdigest()[:12]


def _is_code(name: str) -> bool:
    name = name.lower()
    suffix = Path(name).suffix
    if suffix in _SOURCE:
        return True
    is_data = suffix in _DATA or _DATA_WORDS.search(name) is not None
    return is_data and _OWN_OUTPUT.search(name) is None


def _files_in(top: Path) -> Iterator[Path]:
    """The nearest come first. Links are followed."""
    folders = [top]
    seen = {top}
    for folder in folders:
        try:
            for path in sorted(folder.iterdir()):
                if path.name.startswith(".") or path.name == "node_modules":
                    continue
                if path.is_file():
                    yield path
                elif path.is_dir() and path.resolve() not in seen and not _is_output(path):
                    seen.add(path.resolve())
                    folders.append(path)
        except OSError:
            continue


def _is_output(folder: Path) -> bool:
    return any((folder / mark).exists() for mark in _MARKS_OF_OUTPUT)
