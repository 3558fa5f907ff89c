"""Games that `arbiter host` plays, in which any bot can take a seat."""

from dataclasses import dataclass, field

import numpy as np

from .. import orders, pb
from ..errors import SettingsError
from ..position import Position
from ._games import NOBODY_DECIDES, Flags, Games, Lineup, Numbers, Settings
from .encoding import Decision, Encoding, Observation
from .host import CLIENT, Host, HostedGame


@dataclass
class _Episode:
    game: HostedGame
    encoding: Encoding
    decision: Decision | None = None
    views: dict[int, pb.View] = field(default_factory=dict)
    """By seat: the last view that it was sent."""
    actions: list[int] = field(default_factory=list)

    def refresh(self) -> None:
        position = self.game.position
        if position is None:
            self.decision = None
            self.views.update({seat: end.view for seat, end in self.game.ends.items()})
        elif self.decision is None or self.decision.position is not position:
            self.decision = Decision(self.encoding, position)
            self.views[position.seat] = position.view

    def is_legal(self, action: int) -> bool:
        if self.decision is None:
            return True
        mask = self.decision.mask()
        return 0 <= action < len(mask) and bool(mask[action])

    def seen_by(self, seat: int) -> Decision | None:
        """The seat's open decision, or else its last view with nothing to decide."""
        if self.decision is not None and self.decision.position.seat == seat:
            return self.decision
        if seat not in self.views:
            return None
        game = self.game.starts[seat].game
        prompt = pb.Prompt(view=self.views[seat])
        return Decision(self.encoding, Position(game, prompt, self.encoding.board))

    def observe(self, seat: int) -> Observation:
        if decision := self.seen_by(seat):
            return decision.arrays()
        mask = np.eye(1, len(self.encoding.actions), dtype=np.int8)[0]
        return self.encoding._arrays(np.zeros(self.encoding.size, np.float32), mask)

    def reward(self, seat: int) -> int:
        end = self.game.ends.get(seat)
        view = self.decision.position.view if self.decision else self.views[seat]
        if view.statuses[seat] != pb.STATUS_PLAYING:
            return -1
        if end is None or end.ending in (pb.ENDING_ADJUDICATED, pb.ENDING_ABANDONED):
            return 0
        return 1 if end.places[seat] == 1 else -1


class HostedGames(Games):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        same_map = settings.version == 1
        self._host = Host(settings.bots, settings.seats, settings.options, same_map=same_map)
        self.encoding = Encoding(self._host.game, settings.version)
        self._episodes: dict[int, _Episode] = {}
        self._started: list[int] = []

    def check_bot(self, bot: str) -> None:
        if bot not in self.settings.bots:
            raise SettingsError(f"{bot} was not an opponent when this environment was made")

    def _start(self, index: int, lineup: Lineup, seed: int, detailed: bool) -> None:
        if index in self._episodes:
            self._host.abandon(self._episodes[index].game)
        numbers = [CLIENT if bot is None else self.settings.bots.index(bot) for bot in lineup]
        self._episodes[index] = _Episode(self._host.start(numbers, seed), self.encoding)
        self._started.append(index)

    def find_illegal(self, acting: Flags, actions: Numbers) -> int | None:
        indices: list[int] = np.flatnonzero(acting).tolist()
        illegal = (i for i in indices if not self._episodes[i].is_legal(int(actions[i])))
        return next(illegal, None)

    def _play(self, acting: Flags, actions: Numbers) -> Flags:
        illegal = np.zeros_like(acting)
        changed = np.flatnonzero(acting).tolist()
        for index in changed:
            illegal[index] = not self._act(self._episodes[index], int(actions[index]))
        self._host.wait(episode.game for episode in self._episodes.values())
        for index in self._started:
            self._adopt_map(self._episodes[index])
        for index in changed + self._started:
            self._refresh(index)
        self._started = []
        return illegal

    def _act(self, episode: _Episode, action: int) -> bool:
        if episode.decision is None:
            return True
        episode.actions.append(action)
        if not episode.is_legal(action):
            self._host.answer(episode.game, orders.plainest(episode.decision.position.legal))
            return False
        order = episode.decision.take(action)
        if order is not None:
            self._host.answer(episode.game, order)
        return True

    def _adopt_map(self, episode: _Episode) -> None:
        game = next(iter(episode.game.starts.values())).game
        if self.settings.version > 1 and game.map != self._host.game.map:
            episode.encoding = Encoding(game, self.settings.version)

    def _refresh(self, index: int) -> None:
        episode = self._episodes[index]
        episode.refresh()
        decision = episode.decision
        self.deciding[index] = decision.position.seat if decision else NOBODY_DECIDES
        self.rewards[index] = 0
        self.places[index] = 0
        for seat in episode.game.starts:
            self.rewards[index, seat] = episode.reward(seat)
        for end in episode.game.ends.values():
            self.places[index, : len(end.places)] = end.places

    def _actions(self, index: int) -> list[int]:
        return self._episodes[index].actions

    def observe(self, indices: Numbers, seats: Numbers) -> Observation:
        observers = zip(indices.tolist(), seats.tolist(), strict=True)
        rows = [self._episodes[index].observe(seat) for index, seat in observers]
        return {key: np.stack([row[key] for row in rows]) for key in rows[0]}

    def position(self, index: int, seat: int) -> Position | None:
        decision = self._episodes[index].seen_by(seat)
        return decision.position if decision else None

    def close(self) -> None:
        super().close()
        self._host.close()
