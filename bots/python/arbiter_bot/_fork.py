"""A child that a bot forks shares its parent's connection, and must never use it."""

import os
import sys

from ._log import logger


class Process:
    current: "Process"

    def __init__(self) -> None:
        # Every decision reads this, which is quicker than asking for the process's id.
        self.is_ancestor = False

    def end_any_child(self) -> None:
        """Ends a child that has come back from the bot's code, whichever way."""
        if not self.is_ancestor:
            return
        error = sys.exc_info()[1]
        if isinstance(error, SystemExit) and isinstance(error.code, int | None):
            status = error.code or 0
        else:
            logger().error("a forked child ends here; it should call os._exit", exc_info=error)
            status = 1
        # A usual exit would close what the parent still uses, and can hang on grpcio's locks.
        try:
            sys.stdout.flush()
        finally:
            os._exit(status)


def _become_child() -> None:
    Process.current.is_ancestor = True
    Process.current = Process()


Process.current = Process()
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_become_child)
