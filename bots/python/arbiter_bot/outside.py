"""Bots for any game but Risk. Their prompts and actions are text."""

from abc import ABC, abstractmethod

from . import pb
from .bot import BaseBot, refuse_game


class OutsideSeat(BaseBot, ABC):
    """What `OutsideBot` and `AsyncOutsideBot` share."""

    def __init__(self, start: pb.GameStart) -> None:
        if not start.HasField("outside_game"):
            refuse_game(
                "this bot is an OutsideBot, and the game is Risk; name its game with --rules"
            )
        super().__init__(start)
        self.game = start.outside_game
        """Its `name`, `rules`, `seats` and `options`."""


class OutsideBot(OutsideSeat):
    """Plays one seat of one game that is not Risk."""

    @abstractmethod
    def decide(self, prompt: pb.Prompt) -> str:
        """Returns an action, given `prompt.observation`.

        It must be one of `prompt.legal_actions`, unless the game lists none.
        """


class AsyncOutsideBot(OutsideSeat):
    """As `OutsideBot`, but `decide` is a coroutine, which is cancelled if its game ends first."""

    _needs_event_loop = True

    @abstractmethod
    async def decide(self, prompt: pb.Prompt) -> str:
        """As `OutsideBot.decide`."""
