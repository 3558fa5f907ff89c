"""A child that a bot forks shares its parent's connection, and must never use it."""

import os
import sys

from ._log import logger


class Process:
    """The process in which this was made."""

    def __init__(self) -> None:
        self._id = os.getpid()

    def is_current(self) -> bool:
        return os.getpid() == self._id

    def end_any_child(self) -> None:
        """Ends a child that has come back from the bot's code, by a return or an exception."""
        if self.is_current():
            return
        logger().error(
            "a forked child came back from the bot's method, and ends here; "
            "it should call os._exit",
            exc_info=sys.exc_info()[1],
        )
        # Unwinding would close what the parent still uses.
        os._exit(1)
