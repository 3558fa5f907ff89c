"""Battle odds, when both sides roll the most dice.

Armies are counted as they stand on the board, so `attackers` includes the one that stays behind.
"""

import math
import threading
from array import array
from collections import defaultdict
from functools import cache

__all__ = ["EXACT_UP_TO", "outcomes", "roll", "win_chance"]

EXACT_UP_TO = 300
"""The largest army for which `win_chance` is exact. A long game can have tens of thousands."""

# By (attack dice, defence dice): in how many of the throws the attacker loses 0, 1 and 2 armies.
# Counting them would cost every process more than a whole game's decisions do.
_THROWS = {
    (1, 1): (15, 21),
    (1, 2): (55, 161),
    (2, 1): (125, 91),
    (2, 2): (295, 420, 581),
    (3, 1): (855, 441),
    (3, 2): (2890, 2611, 2275),
}


@cache
def roll(attack_dice: int, defence_dice: int) -> tuple[tuple[int, int, float], ...]:
    """Each way that one roll can go: (attackers lost, defenders lost, chance)."""
    if not (1 <= attack_dice <= 3 and 1 <= defence_dice <= 2):
        raise ValueError(f"no roll has {attack_dice} dice against {defence_dice}")
    pairs = min(attack_dice, defence_dice)
    throws = _THROWS[attack_dice, defence_dice]
    return tuple((lost, pairs - lost, count / sum(throws)) for lost, count in enumerate(throws))


# By floor, then attackers, then defenders. Rows grow as they are asked for.
_tables: "defaultdict[int, list[array[float]]]" = defaultdict(list)
_tables_lock = threading.Lock()


def win_chance(attackers: int, defenders: int, floor: int = 1) -> float:
    """The chance that an attack takes its target before it is down to `floor` armies.

    It is exact up to `EXACT_UP_TO` armies a side, and within 0.002 beyond.
    """
    _check(attackers, defenders, floor)
    if floor > 3:
        # Three dice are rolled all the way down, so only the distance to the floor matters.
        attackers = max(attackers - floor + 3, 0)
        floor = 3
    if attackers > EXACT_UP_TO or defenders > EXACT_UP_TO:
        return _estimate(attackers - floor, defenders, floor)
    table = _tables[floor]
    if attackers >= len(table) or defenders >= len(table[attackers]):
        with _tables_lock:
            _grow(table, attackers, defenders, floor)
    return table[attackers][defenders]


# A battle's last rolls use fewer dice. This corrects the estimate for that, in armies, by floor.
# The values are fitted to the exact table.
_LAST_ROLLS_CORRECTION = {1: -0.4, 2: 0.0, 3: 0.15}


def _estimate(spare: int, defenders: int, floor: int) -> float:
    """A normal approximation: a large battle is the sum of many rolls of three against two."""
    if defenders == 0 or spare <= 0:
        return float(defenders == 0)
    mean = sum(killed * roll_chance for _, killed, roll_chance in roll(3, 2))
    variance = sum((killed - mean) ** 2 * roll_chance for _, killed, roll_chance in roll(3, 2))
    rolls = (spare + defenders) / 2
    lead = mean * rolls - defenders + _LAST_ROLLS_CORRECTION[floor]
    return math.erfc(-lead / math.sqrt(2 * variance * rolls)) / 2


def _grow(table: "list[array[float]]", attackers: int, defenders: int, floor: int) -> None:
    table.extend(array("d", [1.0]) for _ in range(len(table), attackers + 1))
    for own, row in enumerate(table[: attackers + 1]):
        for other in range(len(row), defenders + 1):
            chance = 0.0
            if own > floor:
                for lost, killed, roll_chance in roll(min(own - 1, 3), min(other, 2)):
                    chance += roll_chance * table[own - lost][other - killed]
            row.append(chance)


def outcomes(attackers: int, defenders: int, floor: int = 1) -> dict[tuple[int, int], float]:
    """The chance of each way that an attack can end, by (attackers left, defenders left).

    It is exact, and takes `attackers * defenders` steps.
    """
    _check(attackers, defenders, floor)
    reached = defaultdict(float, {(attackers, defenders): 1.0})
    for own in range(attackers, floor, -1):
        for other in range(defenders, 0, -1):
            if chance := reached.pop((own, other), 0.0):
                for lost, killed, roll_chance in roll(min(own - 1, 3), min(other, 2)):
                    reached[own - lost, other - killed] += chance * roll_chance
    return dict(reached)


def _check(attackers: int, defenders: int, floor: int) -> None:
    if attackers < 0 or defenders < 0 or floor < 1:
        raise ValueError(
            f"no battle has {attackers} armies against {defenders} with a floor of {floor}"
        )
