"""Finding the order in a model's answer."""

import re
from functools import lru_cache

from .. import orders, pb
from ..board import Board

MAX_LINE = 4000

_FORMS = {
    "pick": "pick T",
    "trade": "trade C C C [bonus T]",
    "deploy": "deploy T:N T:N ...",
    "attack": "attack S T [floor N | once] [move N] [dice N]",
    "defend": "defend N",
    "move": "move N",
    "fortify": "fortify S T N",
    "claim": "claim M",
    "done": "done",
}
_LINE = re.compile(rf"[\W_]*(?:(?:order|answer)[\W_]+)?({'|'.join(_FORMS)})(?![^\W_])(.*)")
# Anything else that is not punctuation makes the line unreadable, so that nothing is guessed.
_WORD = re.compile(r"(?<![\w-])-\d+|\d+\.\d+|[^\W_]+")
_IGNORED_WORDS = {"from", "to", "with", "in", "armies", "army"}
_OPTIONS = {"attack": ("floor", "move", "dice"), "trade": ("bonus",)}


class OrderTextError(ValueError):
    """The text holds no order. The message is meant to be shown to the model."""


def parse_order(text: str, board: Board) -> pb.Order:
    """The order on the last line that begins with one. It is not checked for legality.

    Case and Markdown do not matter, and a territory may be given by its name.
    """
    for line in reversed(text.splitlines()):
        if found := _LINE.match(line[: MAX_LINE + 1].casefold()):
            verb, rest = found.groups()
            order = _build_order(verb, _split_words(rest, board)) if len(line) <= MAX_LINE else None
            if order is None:
                raise OrderTextError(f"cannot read {line[:100]!r}; the form is `{_FORMS[verb]}`")
            return order
    raise OrderTextError(f"no line begins with an order: {', '.join(_FORMS)}")


def _split_words(text: str, board: Board) -> list[str]:
    pattern, ids = _name_matcher(board)
    text = pattern.sub(lambda found: f" {ids[found[0]]} ", " ".join(text.split()))
    return [word for word in _WORD.findall(text) if word not in _IGNORED_WORDS]


@lru_cache(maxsize=32)
def _name_matcher(board: Board) -> tuple[re.Pattern[str], dict[str, int]]:
    ids = {" ".join(name.casefold().split()): each for each, name in enumerate(board.names)}
    # The longest first, or Western Australia would be read as a word and Australia.
    names = sorted((name for name in ids if not name.isdigit()), key=len, reverse=True)
    return re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, names)) or '(?!)'})(?!\w)"), ids


def _build_order(verb: str, words: list[str]) -> pb.Order | None:
    once = verb == "attack" and "once" in words
    if once:
        words.remove("once")
    options: dict[str, int] = {}
    numbers: list[int] = []
    option = None
    for word in words:
        if word in _OPTIONS.get(verb, ()) and option is None:
            option = word
        elif not (word.isascii() and word.isdigit() and len(word) <= 9):
            return None
        elif option is None:
            numbers.append(int(word))
        else:
            options[option] = int(word)
            option = None
    if option is not None:
        return None

    match verb, numbers:
        case "pick", [territory]:
            return orders.pick(territory)
        case "trade", [_, _, _]:
            return orders.trade(numbers, options.get("bonus"))
        case "deploy", [_, _, *_] if len(numbers) % 2 == 0:
            pairs = zip(numbers[::2], numbers[1::2], strict=True)
            placements = [
                pb.Placement(territory=territory, armies=armies) for territory, armies in pairs
            ]
            return pb.Order(deploy=pb.Deploy(placements=placements))
        case "attack", [source, target]:
            floor = None if once else options.get("floor", 1)
            move_in = options.get("move")
            dice = options.get("dice")
            return orders.attack(source, target, floor=floor, move_in=move_in, dice=dice)
        case "defend", [dice]:
            return orders.defend(dice)
        case "move", [armies]:
            return orders.move_in(armies)
        case "fortify", [source, target, armies]:
            return orders.fortify(source, target, armies)
        case "claim", [mission]:
            return orders.claim(mission)
        case "done", []:
            return orders.done()
        case _:
            return None
