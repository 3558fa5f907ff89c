"""Bots that play Risk under the arbiter. Subclass `Bot`, and hand the class to `run`."""

from . import odds, orders, pb
from .aio import AsyncBot, AsyncClient
from .board import Board, Continent
from .bot import Bot, Resign
from .client import Client, run
from .errors import ArbiterError, RefusedError, SettingsError, UnreachableError
from .pb import GameEnd, GameStart, Order
from .position import HIDDEN, NEUTRAL, NOBODY, MissionState, Position

__all__ = [
    "HIDDEN",
    "NEUTRAL",
    "NOBODY",
    "ArbiterError",
    "AsyncBot",
    "AsyncClient",
    "Board",
    "Bot",
    "Client",
    "Continent",
    "GameEnd",
    "GameStart",
    "MissionState",
    "Order",
    "Position",
    "RefusedError",
    "Resign",
    "SettingsError",
    "UnreachableError",
    "odds",
    "orders",
    "pb",
    "run",
]
