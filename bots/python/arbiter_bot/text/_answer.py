"""Finding the line of a model's answer that is its order, and not one that it only weighed."""

import re

MAX_LINE = 4000

_REASONING = r"(?:think|thinking|thought|reasoning|analysis|scratchpad|reflection)"
_REASONING_START = re.compile(rf"[<\[]{_REASONING}[>\]]|<\|channel\|>analysis")
_REASONING_END = re.compile(rf"[<\[]/{_REASONING}[>\]]|<\|channel\|>final<\|message\|>")
# Fences, tags and LaTeX around an answer.
_DRESSING = re.compile(r"^\s*```\w*\s*$|</?[a-z_]+>|<\|\w+\|>|\\(?:boxed|text\w*|math\w+)\b")
# It begins a sentence, so that "a bad order:" is none.
_LABEL = re.compile(
    r"(?:^|[.!] )[\W_]{0,20}(?:(?:so|therefore|thus|my|the|final)[\W_]{1,9}){0,4}"
    r"(?:(?:order|answer|decision|action)(?:[*_]* is)?(?![^\W_])|move[*_]*:(?=[\W_]*[a-z]{4}))"
)


class OrderTextError(ValueError):
    """The text holds no order. The message is meant to be shown to the model."""


def answer_lines(text: str) -> list[str]:
    """The lines that say something, in lower case, with no reasoning and no dressing."""
    answer = _REASONING_END.split(text.casefold())[-1]
    if _REASONING_START.search(answer):
        raise OrderTextError("the answer was cut off in its reasoning")
    lines = (_DRESSING.sub(" ", line[: 2 * MAX_LINE]).strip() for line in answer.splitlines())
    return [line for line in lines if any(map(str.isalnum, line))]


def after_label(line: str) -> str | None:
    """What follows the last label such as "Final answer:", if the line has one."""
    labels = list(_LABEL.finditer(line))
    return line[labels[-1].end() :] if labels else None
