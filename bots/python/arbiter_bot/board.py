"""The map, in plain Python values that are quick to read."""

from collections import deque
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from . import pb


class Continent(NamedTuple):
    """A group of territories that pays `bonus` armies a turn to a seat that holds them all."""

    name: str
    bonus: int
    territories: tuple[int, ...]
    entrances: tuple[int, ...]
    """Its territories that can be attacked from outside it."""


class Board:
    """A map. Territories and continents are ids that count from 0 and index these tuples."""

    def __init__(self, source: pb.Map) -> None:
        self.name = source.name
        self.territories = range(len(source.territories))
        self.names = tuple(territory.name for territory in source.territories)
        self.continent_of = tuple(territory.continent for territory in source.territories)
        self.neighbours = tuple(tuple(territory.neighbours) for territory in source.territories)
        """By territory: where its armies can go."""

        inward: list[list[int]] = [[] for _ in self.territories]
        for territory, neighbours in enumerate(self.neighbours):
            for neighbour in neighbours:
                inward[neighbour].append(territory)
        self.approaches = tuple(map(tuple, inward))
        """By territory: where armies can come from. As `neighbours`, but for one-way borders."""

        def is_entrance(territory: int) -> bool:
            continent = self.continent_of[territory]
            return any(self.continent_of[other] != continent for other in inward[territory])

        self.continents = tuple(
            Continent(
                continent.name,
                continent.bonus,
                tuple(continent.territories),
                tuple(filter(is_entrance, continent.territories)),
            )
            for continent in source.continents
        )
        self._ids = {name.casefold(): territory for territory, name in enumerate(self.names)}

    @staticmethod
    def of(source: pb.Map) -> "Board":
        """The board for a map, shared between the games that use it."""
        return _board_of(source.SerializeToString())

    def find(self, name: str) -> int:
        """The id of the territory with this name, in any case. Raises `KeyError`."""
        return self.names.index(name) if name in self.names else self._ids[name.casefold()]

    def path(
        self, source: int, target: int, through: Callable[[int], bool] | None = None
    ) -> list[int] | None:
        """A shortest way from `source` to `target`, both included, or `None` if there is none.

        `through` says which territories may lie between the two.
        """
        came_from = self._search(source, through)
        if target not in came_from:
            return None
        path = [target]
        while path[-1] != source:
            path.append(came_from[path[-1]])
        return path[::-1]

    def distances(
        self, source: int, through: Callable[[int], bool] | None = None
    ) -> dict[int, int]:
        """How many borders away each territory that `source` reaches is, nearest first."""
        distances: dict[int, int] = {}
        for territory, previous in self._search(source, through).items():
            distances[territory] = distances.get(previous, -1) + 1
        return distances

    def _search(self, source: int, through: Callable[[int], bool] | None) -> dict[int, int]:
        came_from = {source: source}
        queue = deque([source])
        while queue:
            territory = queue.popleft()
            for neighbour in self.neighbours[territory]:
                if neighbour not in came_from:
                    came_from[neighbour] = territory
                    if through is None or through(neighbour):
                        queue.append(neighbour)
        return came_from


@lru_cache(maxsize=32)
def _board_of(encoded: bytes) -> Board:
    return Board(pb.Map.FromString(encoded))
