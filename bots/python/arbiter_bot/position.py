"""One prompt, with answers to the questions that bots ask of it."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from . import odds, pb
from .board import Board

if TYPE_CHECKING:
    from .engine import State

NOBODY = -1
"""The owner of a territory that is not picked yet."""
NEUTRAL = -2
"""The owner that only defends, in a game of two seats."""
HIDDEN = -3
"""The owner of a territory that fog hides."""

# Looking a method up on a message takes as long as calling it.
_has_field = pb.Prompt.HasField


class MissionState(NamedTuple):
    """One of the seat's missions that it has not claimed. It is complete when `have >= need`."""

    id: int
    text: str
    goal: pb.Goal
    have: int
    need: int


class Position:
    """What a seat knows at one decision. Nothing is converted until it is asked for."""

    __slots__ = ("_armies", "_owners", "board", "game", "legal", "prompt", "seat", "view")

    def __init__(self, game: pb.Game, prompt: pb.Prompt, board: Board | None = None) -> None:
        self.game = game
        self.board = board or Board.of(game.map)
        self.prompt = prompt
        view = prompt.view
        self.view = view
        self.legal = prompt.legal
        self.seat = view.seat
        self._owners: list[int] | None = None
        self._armies: list[int] | None = None

    @property
    def owners(self) -> list[int]:
        """By territory: a seat, `NOBODY`, `NEUTRAL` or `HIDDEN`."""
        if self._owners is None:
            self._owners = self.view.owners[:]
        return self._owners

    @property
    def armies(self) -> list[int]:
        """By territory: its armies, or 0 under fog."""
        if self._armies is None:
            self._armies = self.view.armies[:]
        return self._armies

    @property
    def events(self) -> Sequence[pb.Event]:
        """What happened since the last prompt that this seat answered."""
        return self.prompt.events

    @property
    def rejection(self) -> pb.Rejection | None:
        """Why the last order was refused, if this is the same decision again."""
        return self.prompt.rejection if self.prompt.HasField("rejection") else None

    @property
    def time_left(self) -> float | None:
        """The seconds on the seat's clock when the prompt was sent, if there is a clock."""
        return self.prompt.time_left_ms / 1000 if self.prompt.HasField("time_left_ms") else None

    @property
    def truces(self) -> dict[int, int]:
        """By seat with which this one has a truce: the last round in which our turn is under it."""
        # Bots ask this before each attack, and reading an absent message is slow.
        if not _has_field(self.prompt, "diplomacy"):
            return {}
        return {truce.seat: truce.last_round for truce in self.prompt.diplomacy.truces}

    @property
    def offers(self) -> dict[int, int]:
        """By seat that has offered this one a truce: for how many rounds."""
        offers = self.prompt.diplomacy.offers
        return {offer.seat: offer.rounds for offer in offers if offer.to == self.seat}

    @property
    def betrayals(self) -> Sequence[pb.TruceEnd]:
        """Each `seat` that has broken a truce in this game, and the `other` that it attacked."""
        return self.prompt.diplomacy.betrayals

    @property
    def messages(self) -> list[pb.Said]:
        """What other seats said since the last prompt. It need not be true."""
        said = (event.said for event in self.prompt.events if event.HasField("said"))
        return [message for message in said if message.seat != self.seat]

    def sample(self, seed: int | None = None) -> "State":
        """A whole game that fits what this seat knows, at this decision. It needs the engine.

        Hidden cards, missions and territories are drawn from `seed`, as are the dice to come.
        """
        from .engine import _sample

        return _sample(self, seed)

    def is_mine(self, territory: int) -> bool:
        """Whether this seat holds the territory."""
        return self.owners[territory] == self.seat

    def territories(self, seat: int | None = None) -> list[int]:
        """The territories that a seat holds; by default, this one."""
        seat = self.seat if seat is None else seat
        return [territory for territory, owner in enumerate(self.owners) if owner == seat]

    def targets(self, territory: int) -> list[int]:
        """The neighbours of a territory that this seat does not hold."""
        owners = self.owners
        seat = self.seat
        return [other for other in self.board.neighbours[territory] if owners[other] != seat]

    def borders(self) -> list[int]:
        """This seat's territories that have a neighbour which it does not hold."""
        owners = self.owners
        seat = self.seat
        neighbours = self.board.neighbours
        borders = []
        for territory, owner in enumerate(owners):
            if owner == seat:
                for other in neighbours[territory]:
                    if owners[other] != seat:
                        borders.append(territory)
                        break
        return borders

    def threat(self, territory: int) -> int:
        """How many armies other seats could attack a territory with, as they stand."""
        owners = self.owners
        armies = self.armies
        statuses = self.view.statuses
        return sum(
            armies[other] - 1
            for other in self.board.approaches[territory]
            if (owner := owners[other]) >= 0
            and owner != self.seat
            and statuses[owner] == pb.STATUS_PLAYING
        )

    def holder(self, continent: int) -> int | None:
        """The seat that holds the whole of a continent, if one does."""
        owners = {self.owners[each] for each in self.board.continents[continent].territories}
        return owners.pop() if len(owners) == 1 and min(owners) >= 0 else None

    def missing(self, continent: int) -> list[int]:
        """The territories of a continent that this seat does not hold."""
        owners = self.owners
        seat = self.seat
        territories = self.board.continents[continent].territories
        return [territory for territory in territories if owners[territory] != seat]

    def income(self, seat: int | None = None) -> int:
        """The armies per turn from a seat's territories and continents that this seat can see."""
        seat = self.seat if seat is None else seat
        continents = enumerate(self.board.continents)
        bonus = sum(each.bonus for number, each in continents if self.holder(number) == seat)
        return max(3, self.owners.count(seat) // 3) + bonus

    def win_chance(self, source: int, target: int, floor: int = 1) -> float:
        """The chance that `orders.attack(source, target, floor=floor)` takes `target`."""
        armies = self.armies
        return odds.win_chance(armies[source], armies[target], floor)

    def fortifications(self) -> Iterator[tuple[int, int]]:
        """Each (source, target) that a fortifying move may name now."""
        for group in self.legal.fortifies:
            targets = group.targets[:]
            for source in group.sources:
                yield from ((source, target) for target in targets if target != source)

    @property
    def hand(self) -> dict[int, pb.Card]:
        """This seat's cards, by id."""
        cards = self.game.map.cards
        return {card: cards[card] for card in self.view.hand}

    @property
    def sets(self) -> Sequence[pb.TradeOption]:
        """The sets that may be traded now, most valuable first."""
        return self.legal.trades

    @property
    def missions(self) -> list[MissionState]:
        """This seat's unclaimed missions, and how near each is to done."""
        cards = self.game.missions
        return [
            MissionState(
                each.mission,
                cards[each.mission].text,
                cards[each.mission].goal,
                each.have,
                each.need,
            )
            for each in self.view.missions
        ]
