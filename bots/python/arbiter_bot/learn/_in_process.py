"""Games that the native engine plays, among the caller and house bots."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from .. import _native, pb
from .._options import option_texts
from ..engine import _game_of
from ..errors import SettingsError
from ..position import Position
from ._games import Flags, Games, Lineup, Numbers, Settings, is_program
from .encoding import Encoding, Observation
from .host import NEEDS_SAME_MAP, check_option_names


@contextmanager
def _as_settings_error() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise SettingsError(str(error)) from None


class InProcessGames(Games):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        options = settings.options
        check_option_names(options)
        texts = option_texts(options.get("options"))
        rules = options.get("rules", "domination")
        with _as_settings_error():
            self._setup = _native.Setup(
                settings.seats, rules, texts, options.get("map", "classic"), options.get("missions")
            )
            game = self._setup.game(0)
        for bot in settings.bots:
            self.check_bot(bot)
        self._shared_game = None if self._setup.generates_maps() else _game_of(game.encode())
        self.encoding = Encoding(pb.Game.FromString(game.encode()), settings.version)
        self._batch = _native.Batch(game, settings.version, settings.threads)
        self._keeps_events = False

    def check_bot(self, bot: str) -> None:
        if is_program(bot):
            raise SettingsError(f"{bot} was not an opponent when this environment was made")
        with _as_settings_error():
            _native.check_house_bot(bot)

    def _start(self, index: int, lineup: Lineup, seed: int, detailed: bool) -> None:
        if self._shared_game is None and self.settings.version == 1:
            raise SettingsError(NEEDS_SAME_MAP)
        detailed = detailed or self._keeps_events
        self._batch.start(index, self._setup.game(seed), lineup, seed, detailed)

    def find_illegal(self, acting: Flags, actions: Numbers) -> int | None:
        return self._batch.find_illegal(acting, actions)

    def _play(self, acting: Flags, actions: Numbers) -> Flags:
        illegal = np.empty(len(acting), np.bool_)
        self._batch.play(acting, actions, illegal)
        self._batch.write_status(self.deciding, self.rewards, self.places)
        return illegal

    def _actions(self, index: int) -> list[int]:
        return self._batch.actions(index)

    def observe(self, indices: Numbers, seats: Numbers) -> Observation:
        encoding = self.encoding
        observations = np.empty((len(indices), encoding.size), np.float32)
        masks = np.empty((len(indices), len(encoding.actions)), np.int8)
        self._batch.observe(indices, seats, observations, masks)
        rows: Observation = {"observation": observations, "action_mask": masks}
        if encoding.version > 1:
            rows["borders"] = np.empty((len(indices), *encoding.borders.shape), np.int32)
            self._batch.write_borders(indices, rows["borders"])
        return rows

    def position(self, index: int, seat: int) -> Position | None:
        if not self._keeps_events:
            self._begin_keeping_events()
        prompt = self._batch.prompt(index, seat)
        if prompt is None:
            return None
        game = self._shared_game or _game_of(self._batch.game(index).encode())
        return Position(game.message, pb.Prompt.FromString(prompt), game.board)

    def _begin_keeping_events(self) -> None:
        """They slow a step down and only positions have them, so they wait for the first one."""
        # In a copy, so that an interruption changes nothing.
        detailed = InProcessGames(self.settings)
        detailed._keeps_events = True
        detailed._replay(self._starts, [self._actions(index) for index in self._starts])
        self._batch = detailed._batch
        self._keeps_events = True
