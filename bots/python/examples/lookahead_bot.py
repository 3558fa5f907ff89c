"""A bot that looks ahead: it tries a few orders in sampled games, and keeps the best.

    arbiter tournament --bot '{python} lookahead_bot.py' --bot house:strategist

It needs the engine, which comes with the platform wheel.
"""

from collections.abc import Iterator

from arbiter_bot import Bot, Order, Position, orders, pb, run
from arbiter_bot.engine import State

GUIDE = "house:strategist"
"""The house bot that suggests an order, and plays every seat in the games that are tried."""
MAX_CANDIDATES = 8
SAMPLES = 4
"""How many games each order is tried in at first. Half the orders then go on to twice as many."""
MIN_ATTACK_CHANCE = 0.6


class LookaheadBot(Bot):
    def decide(self, position: Position) -> Order:
        # A sample is a whole game. What this seat cannot see, and the dice, are drawn at random.
        candidates = [self.sample(position).house_order(GUIDE)]
        for order in alternatives(position):
            if order not in candidates and len(candidates) < MAX_CANDIDATES:
                candidates.append(order)
        return self.best_of(candidates, position)

    def sample(self, position: Position) -> State:
        return position.sample(seed=self.random.getrandbits(64))

    def best_of(self, candidates: list[Order], position: Position) -> Order:
        totals = dict.fromkeys(range(len(candidates)), 0.0)
        samples = SAMPLES
        while len(totals) > 1:
            for _ in range(samples):
                # All orders meet the same cards and dice, so that luck favours none of them.
                state = self.sample(position)
                for index in totals:
                    totals[index] += self.chance_after(candidates[index], state.clone())
            ranked = sorted(totals, key=totals.__getitem__, reverse=True)
            totals = {index: totals[index] for index in ranked[: (len(ranked) + 1) // 2]}
            samples *= 2
        return candidates[next(iter(totals))]

    def chance_after(self, order: Order, state: State) -> float:
        """This seat's chance to win at the start of its next turn."""
        state.apply(order)
        state.play_out(GUIDE, rounds=1)
        return state.win_chances()[self.seat]


def alternatives(position: Position) -> Iterator[Order]:
    """Other orders that are worth a try, the likeliest first."""
    legal = position.legal
    armies = position.armies
    if position.view.phase == pb.PHASE_DEPLOY and legal.HasField("deploy"):
        for border in sorted(position.borders(), key=lambda each: -armies[each]):
            yield orders.deploy({border: legal.deploy.armies})
    elif legal.attacks:
        yield orders.done()
        pairs = [(attack.source, attack.target) for attack in legal.attacks]
        for source, target in sorted(pairs, key=lambda pair: -position.win_chance(*pair)):
            if position.win_chance(source, target) >= MIN_ATTACK_CHANCE:
                yield orders.attack(source, target)
    elif legal.HasField("move_in"):
        yield orders.move_in(legal.move_in.most)
        yield orders.move_in(legal.move_in.least)


if __name__ == "__main__":
    run(LookaheadBot)
