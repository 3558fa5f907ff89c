"""Positions as arrays, and orders as numbered actions. docs/learning.md has the tables.

Any change to what a number means is a new version, and a new environment id.
"""

from collections import Counter
from typing import Any, Literal, NamedTuple, NoReturn

import numpy as np
from numpy.typing import NDArray

from .. import orders, pb
from ..board import Board
from ..errors import SettingsError
from ..position import Position

VERSION = 1
"""The version that is used unless another is asked for."""
VERSIONS = (1, 2)
MAX_SEATS = 6

Floats = NDArray[np.float32]
Mask = NDArray[np.int8]
Observation = dict[str, NDArray[Any]]
Kind = Literal[
    "done", "claim", "trade", "move_least", "move_half", "move_most",
    "pick", "deploy_all", "deploy_half", "fortify_from", "fortify_all", "fortify_half",
    "attack", "roll",
]  # fmt: skip

_UNTARGETED: tuple[Kind, ...] = ("done", "claim", "trade", "move_least", "move_half", "move_most")
_BY_TERRITORY: tuple[Kind, ...] = (
    "pick", "deploy_all", "deploy_half", "fortify_from", "fortify_all", "fortify_half",
)  # fmt: skip
_BY_BORDER: tuple[Kind, ...] = ("attack", "roll")
_PHASE_COUNT = 8
_PICTURE_COUNT = 4
_PILE_COUNT = 4
_GOAL_COUNT = 7
# A generated map is planar, so it has fewer borders than this, counting each direction.
_BORDERS_PER_TERRITORY = 6
_CONTINENT_COLUMNS = ("bonus", "continent_size", "continent_held")


class Action(NamedTuple):
    """What an action's number means. Actions on one territory have it as their `target`."""

    kind: Kind
    source: int | None = None
    target: int | None = None


class Encoding:
    """The layout of observations and actions, for one map and number of seats.

    Version 2 has the same shape for any number of seats, and for all generated maps of one size.
    """

    def __init__(self, game: pb.Game, version: int = VERSION) -> None:
        if version not in VERSIONS:
            raise SettingsError(f"there is no version {version!r}; there are 1 and 2")
        self.version = version
        board = Board.of(game.map)
        seats = game.seats if version == 1 else MAX_SEATS
        borders = [(s, t) for s in board.territories for t in sorted(board.neighbours[s])]
        room = 0 if version == 1 else _BORDERS_PER_TERRITORY * len(board.territories)
        spare = max(room - len(borders), 0)
        self.borders = np.array(borders + [(-1, -1)] * spare, np.int32)
        """The source and target of each `attack` and `roll` action; -1 for those never used."""
        self.actions = (
            *(Action(kind) for kind in _UNTARGETED),
            *(Action(kind, None, each) for kind in _BY_TERRITORY for each in board.territories),
            *(Action(kind, *border) for kind in _BY_BORDER for border in borders + [()] * spare),
        )
        self.first: dict[Kind, int] = {}
        """The number of each kind's first action."""
        for number, action in enumerate(self.actions):
            self.first.setdefault(action.kind, number)
        self.border_numbers = {border: number for number, border in enumerate(borders)}

        self.board = board
        self.seats = game.seats
        self._seat_slots = seats
        self.columns = (
            *(f"seat+{ahead}" for ahead in range(seats)),
            *("hidden", "neutral", "nobody", "armies", "card", "source", "target", "mission"),
            *(_CONTINENT_COLUMNS if version > 1 else ()),
        )
        """The names of each territory's features. `seat+0` is the observer's own."""
        sizes = {
            "territories": len(board.territories) * len(self.columns),
            "phase": _PHASE_COUNT,
            "counters": 5,
            "hand": _PICTURE_COUNT,
            "seat": seats,
            "seats": 3 * seats,
            "missions": _PILE_COUNT * (3 + _GOAL_COUNT),
        }
        self.size = 0
        self.parts: dict[str, slice] = {}
        """Where each part lies in an observation."""
        for name, size in sizes.items():
            self.parts[name] = slice(self.size, self.size + size)
            self.size += size

    def territories(self, observation: Floats) -> Floats:
        """A view of the territories in an observation or a batch, as (..., territory, column)."""
        shape = (*observation.shape[:-1], -1, len(self.columns))
        return observation[..., self.parts["territories"]].reshape(shape)

    def _arrays(self, observation: Floats, mask: Mask) -> Observation:
        arrays: Observation = {"observation": observation, "action_mask": mask}
        if self.version > 1:
            arrays["borders"] = self.borders.copy()
        return arrays

    def _refuse(self, action: int) -> NoReturn:
        if not 0 <= action < len(self.actions):
            raise ValueError(f"there is no action {action}")
        raise ValueError(f"action {action} is masked out: {self.actions[action]}")


class Decision:
    """One prompt, answered by one action or, for a split deploy or a fortify, by several."""

    def __init__(self, encoding: Encoding, position: Position) -> None:
        self.encoding = encoding
        self.position = position
        self._placed: Counter[int] = Counter()
        self._source: int | None = None
        self._mask: Mask | None = None

    def arrays(self) -> Observation:
        """The observation and the mask, as an environment gives them."""
        return self.encoding._arrays(self.observation(), self.mask().copy())

    def observation(self) -> Floats:
        """`encoding.size` numbers from 0 to 1, with only what the seat may know."""
        encoding = self.encoding
        position = self.position
        view = position.view
        game = position.game
        seats = game.seats
        observation = np.zeros(encoding.size, np.float32)
        self._encode_territories(encoding.territories(observation))

        values = [float(view.phase == phase) for phase in range(1, _PHASE_COUNT + 1)]
        values += (
            min(view.round / game.rules.round_limit, 1.0),
            _squash(view.reserve - self._placed.total()),
            _squash(view.sets_traded),
            _squash(view.so_far.conquests),
            view.so_far.claimed,
        )
        pictures: list[int] = [card.picture for card in position.hand.values()]
        values += [_squash(pictures.count(picture)) for picture in range(1, _PICTURE_COUNT + 1)]
        values += [seat == view.seat for seat in range(encoding._seat_slots)]
        claimers = [claim.seat for claim in view.claimed]
        for ahead in range(seats):
            seat = (view.seat + ahead) % seats
            is_playing = view.statuses[seat] == pb.STATUS_PLAYING
            values += (
                is_playing,
                _squash(view.hand_sizes[seat]),
                claimers.count(seat) / _PILE_COUNT,
            )
        first = encoding.parts["phase"].start
        observation[first : first + len(values)] = values

        slots = observation[encoding.parts["missions"]].reshape(_PILE_COUNT, -1)
        for mission in position.missions:
            slot = slots[(game.missions[mission.id].pile - 1) % _PILE_COUNT]
            progress = min(mission.have / mission.need, 1.0) if mission.need else 1.0
            slot[:3] = 1.0, progress, _squash(mission.need)
            if 1 <= mission.goal.kind <= _GOAL_COUNT:
                slot[2 + mission.goal.kind] = 1.0
        return observation

    def _encode_territories(self, rows: Floats) -> None:
        position = self.position
        seats = position.game.seats
        slots = self.encoding._seat_slots
        armies, card, source, target, in_mission = range(slots + 3, slots + 8)
        owners = np.array(position.owners)
        columns = np.where(owners >= 0, (owners - position.seat) % seats, owners + slots + 3)
        rows[np.arange(len(rows)), columns] = 1.0
        counts = np.array(position.armies, np.float32)
        for territory, placed in self._placed.items():
            counts[territory] += placed
        rows[:, armies] = counts / (counts + 10)
        for held in position.hand.values():
            if held.HasField("territory"):
                rows[held.territory, card] = 1.0
        if position.view.HasField("front"):
            rows[position.view.front.source, source] = 1.0
            rows[position.view.front.target, target] = 1.0
        elif self._source is not None:
            rows[self._source, source] = 1.0
        for mission in position.missions:
            for continent in mission.goal.continents:
                rows[list(position.board.continents[continent].territories), in_mission] = 1.0
        if self.encoding.version == 1:
            return
        for _, bonus, territories, _ in position.board.continents:
            size = len(territories)
            share = sum(map(position.is_mine, territories)) / size
            rows[list(territories), in_mission + 1 :] = _squash(bonus), _squash(size), share

    def mask(self) -> Mask:
        """1 for each action that is legal now. With nothing to decide, that is `done` alone."""
        if self._mask is None:
            self._mask = np.zeros(len(self.encoding.actions), np.int8)
            self._mask[self._legal_actions() or 0] = 1
        return self._mask

    def _legal_actions(self) -> list[int]:
        legal = self.position.legal
        first = self.encoding.first

        def actions_on(territories: list[int], *kinds: Kind) -> list[int]:
            return [first[kind] + territory for kind in kinds for territory in territories]

        if self._source is not None:
            reached = [t for s, t in self.position.fortifications() if s == self._source]
            return actions_on(reached, "fortify_all", "fortify_half")
        actions = actions_on(legal.deploy.territories[:], "deploy_all", "deploy_half")
        if self._placed:
            return actions
        actions += actions_on(legal.picks[:], "pick")
        for group in legal.fortifies:
            targets = group.targets[:]
            actions += actions_on([s for s in group.sources if targets != [s]], "fortify_from")
        numbers = self.encoding.border_numbers
        borders = [numbers[each.source, each.target] for each in legal.attacks]
        actions += actions_on(borders, *_BY_BORDER)
        can_move = legal.HasField("move_in")
        allowed = (legal.done, legal.claims, legal.trades, can_move, can_move, can_move)
        return actions + [number for number, is_allowed in enumerate(allowed) if is_allowed]

    def take(self, action: int) -> pb.Order | None:
        """The order, or `None` if it needs more actions. An illegal one raises `ValueError`."""
        if not 0 <= action < len(self.encoding.actions) or not self.mask()[action]:
            self.encoding._refuse(action)
        kind, source, target = self.encoding.actions[action]
        self._mask = None
        if target is None:
            return self._untargeted_order(kind)
        if source is not None:
            return orders.attack(source, target, floor=1 if kind == "attack" else None)
        if kind == "pick":
            return orders.pick(target)
        if kind in ("deploy_all", "deploy_half"):
            left = self.position.legal.deploy.armies - self._placed.total()
            armies = left if kind == "deploy_all" else (left + 1) // 2
            self._placed[target] += armies
            return orders.deploy(self._placed) if armies == left else None
        if self._source is None:
            self._source = target
            return None
        armies = self.position.armies[self._source]
        return orders.fortify(
            self._source, target, armies - 1 if kind == "fortify_all" else armies // 2
        )

    def nearest_action(self, order: pb.Order) -> int:
        """The next action that comes closest to a legal order. A defence raises `ValueError`."""
        first = self.encoding.first
        match order.WhichOneof("kind"):
            case "done" | "claim" | "trade" as kind:
                return first[kind]
            case "pick":
                return first["pick"] + order.pick.territory
            case "attack":
                border = self.encoding.border_numbers[order.attack.source, order.attack.target]
                return first["attack" if order.attack.HasField("floor") else "roll"] + border
            case "move_in":
                kinds: tuple[Kind, ...] = ("move_most", "move_least", "move_half")
                moves = {kind: self._untargeted_order(kind).move_in.armies for kind in kinds}
                return first[_nearest(moves, order.move_in.armies)]
            case "deploy":
                wanted: Counter[int] = Counter()
                for placement in order.deploy.placements:
                    wanted[placement.territory] += placement.armies
                wanted.subtract(self._placed)
                [(territory, armies)] = wanted.most_common(1)
                left = self.position.legal.deploy.armies - self._placed.total()
                shares: dict[Kind, int] = {"deploy_all": left, "deploy_half": (left + 1) // 2}
                return first[_nearest(shares, armies)] + territory
            case "fortify" if self._source is None:
                return first["fortify_from"] + order.fortify.source
            case "fortify":
                armies = self.position.armies[order.fortify.source]
                shares = {"fortify_all": armies - 1, "fortify_half": armies // 2}
                return first[_nearest(shares, order.fortify.armies)] + order.fortify.target
            case other:
                raise ValueError(f"no action stands for the order {other}")

    def _untargeted_order(self, kind: Kind) -> pb.Order:
        legal = self.position.legal
        least = legal.move_in.least
        most = legal.move_in.most
        match kind:
            case "claim":
                return orders.claim(legal.claims[0])
            case "trade":
                return orders.trade(legal.trades[0].cards)
            case "move_least":
                return orders.move_in(least)
            case "move_half":
                return orders.move_in(max(least, (most + 1) // 2))
            case "move_most":
                return orders.move_in(most)
            case _:
                return orders.done()


def _nearest(armies_by_kind: dict[Kind, int], armies: int) -> Kind:
    return min(armies_by_kind, key=lambda kind: abs(armies_by_kind[kind] - armies))


def _squash(count: int) -> float:
    return count / (count + 10)
