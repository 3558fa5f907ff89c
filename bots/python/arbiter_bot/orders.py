"""The orders that a bot can give."""

from collections.abc import Iterable, Mapping

from .pb import Done, Legal, Order

_read_order = Order.FromString
_DONE = Order(done=Done()).SerializeToString()


# Setting fields is about twice as fast as passing nested messages to a constructor.
def pick(territory: int) -> Order:
    """Take an empty territory in the set-up."""
    order = Order()
    order.pick.territory = territory
    return order


def trade(cards: Iterable[int], bonus_territory: int | None = None) -> Order:
    """Trade three cards, such as `position.legal.trades[0].cards`."""
    order = Order()
    order.trade.cards.extend(cards)
    if bonus_territory is not None:
        order.trade.bonus_territory = bonus_territory
    return order


def deploy(placements: Mapping[int, int]) -> Order:
    """Place all the armies that are due, as `{territory: armies}`. Zeros are left out."""
    order = Order()
    add = order.deploy.placements.add
    for territory, armies in placements.items():
        if armies:
            placement = add()
            placement.territory = territory
            placement.armies = armies
    return order


def attack(
    source: int,
    target: int,
    *,
    floor: int | None = 1,
    move_in: int | None = None,
    dice: int | None = None,
) -> Order:
    """Roll until `target` falls or `source` is down to `floor` armies. `floor=None` rolls once.

    `move_in` says at once how many armies follow a win, which saves a prompt.
    """
    order = Order()
    fields = order.attack
    fields.source = source
    fields.target = target
    if floor is not None:
        fields.floor = floor
    if move_in is not None:
        fields.move_in = move_in
    if dice is not None:
        fields.dice = dice
    return order


def defend(dice: int) -> Order:
    """Roll one die or two in defence."""
    order = Order()
    order.defend.dice = dice
    return order


def move_in(armies: int) -> Order:
    """Move into the territory just conquered."""
    order = Order()
    order.move_in.armies = armies
    return order


def fortify(source: int, target: int, armies: int) -> Order:
    """Make the turn's one move between the seat's own territories."""
    order = Order()
    fields = order.fortify
    fields.source = source
    fields.target = target
    fields.armies = armies
    return order


def claim(mission: int) -> Order:
    """Turn a completed mission face up."""
    order = Order()
    order.claim.mission = mission
    return order


def done() -> Order:
    """Stop attacking, or decline to fortify or to claim."""
    return _read_order(_DONE)


def plainest(legal: Legal) -> Order:
    """An order that is always accepted: it trades only when forced, and starts nothing."""
    if legal.done:
        return done()
    if legal.picks:
        return pick(legal.picks[0])
    if legal.HasField("deploy"):
        return deploy({legal.deploy.territories[0]: legal.deploy.armies})
    if legal.trades:
        return trade(legal.trades[0].cards)
    if legal.defend_dice:
        return defend(legal.defend_dice)
    return move_in(legal.move_in.least)
