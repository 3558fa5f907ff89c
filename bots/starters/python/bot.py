"""A first bot: it piles armies on its strongest border, and fights when well ahead.

The library claims missions and makes forced trades. A method that returns None passes.
"""

from collections.abc import Sequence

from arbiter_bot import Bot, Order, Position, orders, pb, run


class MyBot(Bot):
    """One of these is made for each game."""

    def deploy(self, position: Position) -> Order | None:
        borders = position.borders() or position.territories()
        strongest = max(borders, key=position.armies.__getitem__)
        return orders.deploy({strongest: position.legal.deploy.armies})

    def attack(self, position: Position) -> Order | None:
        # From [params] in bot.toml. A remote bot is sent none.
        ratio = self.params.get("ratio", 2)
        # For a few look-ups this is quicker than position.armies, which copies them all.
        armies = position.view.armies
        for option in position.legal.attacks:
            source = option.source
            target = option.target
            is_ahead = armies[source] > ratio * armies[target] + 1
            if is_ahead and position.view.owners[target] not in position.truces:
                return orders.attack(source, target, move_in=armies[source] - 1)
        return None

    def fortify(self, position: Position) -> Order | None:
        # This bot never fortifies. Try moving armies from the interior to a border.
        return None

    def negotiate(self, position: Position, messages: Sequence[pb.Said]) -> None:
        # Called once a turn, with `--rule talk=true`. Try self.offer_truce(seat, rounds).
        for seat in position.offers:
            self.accept_truce(seat)
            self.say("Agreed.", to=seat)


if __name__ == "__main__":
    run(MyBot, max_games=256)
