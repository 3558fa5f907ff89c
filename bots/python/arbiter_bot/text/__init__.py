"""Prompts as compact text, and orders from text, for language models."""

from ._answer import OrderTextError
from ._read import parse_order
from ._write import describe_game, format_order, render

__all__ = ["OrderTextError", "describe_game", "format_order", "parse_order", "render"]
