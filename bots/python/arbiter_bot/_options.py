"""Options of the rules, as the arbiter reads them."""

from collections.abc import Mapping


def option_texts(options: Mapping[str, str | int | bool] | None) -> list[tuple[str, str]]:
    if not isinstance(options, Mapping | None):
        raise TypeError(f"options is a dictionary such as {{'fog': True}}, not {options!r}")
    return [(str(key), str(value).lower()) for key, value in (options or {}).items()]
