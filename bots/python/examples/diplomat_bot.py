"""A bot that negotiates: it seeks peace with its most dangerous neighbour, and fights the others.

arbiter play '{python} diplomat_bot.py' house:diplomat house:diplomat --rule talk=true
"""

from collections import Counter
from collections.abc import Sequence

from arbiter_bot import Bot, Order, Position, orders, pb, run


class DiplomatBot(Bot):
    def negotiate(self, position: Position, messages: Sequence[pb.Said]) -> None:
        for message in messages:
            self.note(f"seat {message.seat} said {message.text!r}")
        facing = armies_facing(position)
        traitors = {betrayal.seat for betrayal in position.betrayals}
        trusted = [seat for seat in facing if seat not in traitors]
        # One truce at a time, and never with the only seat that there is to attack.
        if position.truces or len(facing) < 2 or not trusted:
            return
        partner = max(trusted, key=lambda seat: (seat in position.offers, facing[seat]))
        if partner in position.offers:
            self.accept_truce(partner)
            self.say("Agreed.", to=partner)
        else:
            self.offer_truce(partner, rounds=3)
            self.say("We both have better things to do. Three rounds of peace?", to=partner)

    def deploy(self, position: Position) -> Order | None:
        def has_enemy(territory: int) -> bool:
            targets = position.targets(territory)
            return any(position.owners[each] not in position.truces for each in targets)

        fronts = list(filter(has_enemy, position.borders())) or position.territories()
        strongest = max(fronts, key=position.armies.__getitem__)
        return orders.deploy({strongest: position.legal.deploy.armies})

    def attack(self, position: Position) -> Order | None:
        for option in position.legal.attacks:
            is_partner = position.owners[option.target] in position.truces
            if not is_partner and position.win_chance(option.source, option.target) > 0.7:
                return orders.attack(option.source, option.target)
        return None


def armies_facing(position: Position) -> Counter[int]:
    """By seat that still plays: its armies next to our territories."""
    facing: Counter[int] = Counter()
    for target in {each for border in position.borders() for each in position.targets(border)}:
        owner = position.owners[target]
        if owner >= 0 and position.view.statuses[owner] == pb.STATUS_PLAYING:
            facing[owner] += position.armies[target]
    return facing


if __name__ == "__main__":
    run(DiplomatBot, max_games=256)
