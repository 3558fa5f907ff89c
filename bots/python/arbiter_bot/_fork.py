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
        """Ends a child that has come back from the bot's code, by a return or an exception."""
        if not self.is_ancestor:
            return
        logger().error(
            "a forked child came back from the bot's method, and ends here; "
            "it should call os._exit",
            exc_info=sys.exc_info()[1],
        )
        # Unwinding would close what the parent still uses.
        os._exit(1)


def _become_child() -> None:
    Process.current.is_ancestor = True
    Process.current = Process()


Process.current = Process()
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_become_child)
