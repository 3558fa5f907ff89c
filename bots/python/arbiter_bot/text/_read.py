"""Reading the order in a model's answer."""

import re
from functools import lru_cache

from .. import orders, pb
from ..board import Board
from ._answer import MAX_LINE, OrderTextError, after_label, answer_lines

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
_LINE = re.compile(rf"[\W_]*({'|'.join(_FORMS)})(?![^\W_])(.*)")
# A question, a line that is struck out, or an arrow that points backwards.
_DOUBT = re.compile(r"\?|~~|<-|←|[❌✗✘]")
# Anything else that is not punctuation makes the line unreadable, so that nothing is guessed.
_WORD = re.compile(r"(?<![\w-])-\d+|\d+\.\d+|\0?[^\W_]+")

# What may follow each verb, as words that each end in a space. A name has become NUL and its id.
_PARTS = {
    "N": r"[0-9]{1,9} ",
    "NAME": r"\0[0-9]+ ",
    "T": r"\0?[0-9]{1,9} ",
    "ARMIES": r"(?:armies |army )",
}
_OPTIONS = "(?P<options>(?:(?:with )?(?:once |(?:floor|move|dice) (?:in |to )?{N}{ARMIES}?))*)"
_ROUTE = "(?:from )?(?P<source>{T})(?:to )?(?P<target>{T})"
_GRAMMAR = {
    "pick": ["(?P<territory>{T})"],
    "trade": ["(?:in )?(?P<cards>{N}{N}{N})(?:(?:with )?bonus (?:to |in )?(?P<bonus>{T}))?"],
    "deploy": [
        "(?:to |in |on )?(?P<territory>{T})(?:with )?(?P<armies>{N}){ARMIES}?",
        "(?P<armies>{N}){ARMIES}(?:to |in |on )(?P<territory>{T})",
        "(?P<armies>{N})(?:to |in |on )(?P<territory>{NAME})",
    ],
    "attack": [_ROUTE + _OPTIONS, "(?P<target>{T})from (?P<source>{T})" + _OPTIONS],
    "defend": ["(?:with )?(?P<dice>{N})"],
    "move": ["(?:in )?(?:with )?(?P<armies>{N}){ARMIES}?(?:in )?"],
    "fortify": [
        _ROUTE + "(?:with )?(?P<armies>{N}){ARMIES}?",
        "(?:with )?(?P<armies>{N}){ARMIES}?from (?P<source>{T})to (?P<target>{T})",
        "(?P<target>{T})from (?P<source>{T})(?:with )?(?P<armies>{N}){ARMIES}?",
    ],
    "claim": ["(?P<mission>{N})"],
    "done": [""],
}
_PATTERNS = {
    verb: [re.compile(form.format(**_PARTS)) for form in forms] for verb, forms in _GRAMMAR.items()
}


def parse_order(text: str, board: Board) -> pb.Order:
    """The order on the last line. It is not checked for legality.

    Case and Markdown do not matter, and a territory may be given by its name. Reasoning between
    tags such as `<think>` is ignored. If an earlier line is another order, the last one needs a
    label such as "Final answer:".
    """
    *earlier, last = answer_lines(text) or [""]
    labelled = after_label(last)
    order = _read_line(last if labelled is None else labelled, board)
    # The label may have a line of its own.
    label_line = after_label(earlier[-1]) if earlier else None
    if labelled is not None or (label_line is not None and not _WORD.search(label_line)):
        return order
    for line in earlier:
        try:
            other = _read_line(after_label(line) or line, board)
        except OrderTextError:
            continue
        if other != order:
            raise OrderTextError("there are several orders; give one, after `Final answer:`")
    return order


def _read_line(line: str, board: Board) -> pb.Order:
    found = _LINE.match(line)
    if not found:
        raise OrderTextError(
            f"no line begins with an order at the end of the answer: {', '.join(_FORMS)}"
        )
    verb, rest = found.groups()
    order = None
    if len(line) <= MAX_LINE and not _DOUBT.search(line):
        words = _words(rest, board)
        order = _read_deploy(words) if verb == "deploy" else _read_order(verb, words)
    if order is None:
        raise OrderTextError(f"cannot read {line[:100]!r}; the form is `{_FORMS[verb]}`")
    return order


def _words(text: str, board: Board) -> str:
    pattern, ids = _name_matcher(board)
    text = " ".join(text.replace("\0", " ").split())
    text = pattern.sub(lambda found: f" \0{ids[found[0]]} ", text)
    return "".join(f"{word} " for word in _WORD.findall(text))


@lru_cache(maxsize=32)
def _name_matcher(board: Board) -> tuple[re.Pattern[str], dict[str, int]]:
    ids = {" ".join(name.casefold().split()): each for each, name in enumerate(board.names)}
    # The longest first, or Western Australia would be read as a word and Australia.
    names = sorted((name for name in ids if not name.isdigit()), key=len, reverse=True)
    return re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, names)) or '(?!)'})(?!\w)"), ids


def _numbers(words: str) -> list[int]:
    return [int(number) for number in re.findall("[0-9]+", words)]


def _read_deploy(words: str) -> pb.Order | None:
    order = pb.Order()
    while words:
        found = next(filter(None, (form.match(words) for form in _PATTERNS["deploy"])), None)
        if not found:
            return None
        territory, armies = _numbers(found["territory"] + found["armies"])
        order.deploy.placements.add(territory=territory, armies=armies)
        words = words[found.end() :].removeprefix("and ")
    return order if order.deploy.placements else None


def _read_order(verb: str, words: str) -> pb.Order | None:
    found = next(filter(None, (form.fullmatch(words) for form in _PATTERNS[verb])), None)
    if not found:
        return None

    def numbers(*names: str) -> list[int]:
        return _numbers("".join(found[name] or "" for name in names))

    match verb:
        case "pick":
            return orders.pick(*numbers("territory"))
        case "trade":
            return orders.trade(numbers("cards"), *numbers("bonus"))
        case "attack":
            pairs = re.findall("(floor|move|dice)[a-z ]+([0-9]+)", found["options"])
            options = {name: int(value) for name, value in pairs}
            floor = None if "once" in found["options"] else options.get("floor", 1)
            source, target = numbers("source", "target")
            move_in = options.get("move")
            dice = options.get("dice")
            return orders.attack(source, target, floor=floor, move_in=move_in, dice=dice)
        case "defend":
            return orders.defend(*numbers("dice"))
        case "move":
            return orders.move_in(*numbers("armies"))
        case "fortify":
            return orders.fortify(*numbers("source", "target", "armies"))
        case "claim":
            return orders.claim(*numbers("mission"))
        case _:
            return orders.done()
