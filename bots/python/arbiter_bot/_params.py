"""The values that one game has for the parameters in a bot's `bot.toml`."""

from collections.abc import Mapping
from typing import Any, NoReturn


# The values are `Any`, so that a type checker accepts both `range(depth)` and `odds > caution`.
class Params(dict[str, Any]):
    """By name. A whole number is an `int`, although the protocol has only floats."""

    @staticmethod
    def of(values: Mapping[str, float]) -> "Params":
        params = Params()
        # The protocol's maps have no fixed order.
        for name, value in sorted(values.items()):
            params[name] = int(value) if value.is_integer() else value
        return params

    def __missing__(self, name: str) -> NoReturn:
        names = ", ".join(self)
        known = names or "none, as for any bot that the arbiter does not launch from its folder"
        raise KeyError(
            f"there is no parameter {name!r}: declare it under [params] in bot.toml. "
            f"This game has {known}"
        )
