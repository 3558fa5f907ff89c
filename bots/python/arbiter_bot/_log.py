"""The library's logger."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from logging import Logger


def logger() -> "Logger":
    # Most bots log nothing, and the import would slow every start.
    import logging

    return logging.getLogger("arbiter_bot")
