"""Reading what `arbiter replay export FILE --to rows.jsonl --seat N` writes."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from google.protobuf.json_format import ParseDict, ParseError

from .. import pb
from ..board import Board
from ..position import Position


class Outcome(NamedTuple):
    """How the game came out for the seat."""

    place: int
    won: bool
    end: str
    """`conquest`, `missions`, `forfeit` or `adjudicated`."""


class Row(NamedTuple):
    """One decision: what the seat was sent, what it did, and how the game came out."""

    position: Position
    order: pb.Order
    outcome: Outcome


def read_rows(path: str | Path) -> Iterator[Row]:
    """The rows of one export, or of several joined together. A bad line raises `ValueError`."""
    game = board = None
    with Path(path).open("rb") as lines:
        for number, line in enumerate(lines, 1):
            if not line.strip():
                continue
            try:
                row = json.loads(line)
                if "game" in row:
                    game = ParseDict(row["game"], pb.Game(), ignore_unknown_fields=True)
                    board = Board.of(game.map)
                if game is None:
                    raise KeyError("game")
                seen = {key: row[key] for key in ("view", "legal", "events")}
                seen["diplomacy"] = row.get("diplomacy")
                prompt = ParseDict(seen, pb.Prompt(), ignore_unknown_fields=True)
                order = ParseDict(row["order"], pb.Order(), ignore_unknown_fields=True)
                outcome = Outcome(*(row["outcome"][key] for key in Outcome._fields))
            except KeyError as error:
                raise ValueError(f"{path}, line {number}: the row has no {error}") from None
            except (ValueError, TypeError, IndexError, RecursionError, ParseError) as error:
                raise ValueError(f"{path}, line {number}: this is not a row: {error}") from None
            yield Row(Position(game, prompt, board), order, outcome)
