"""The bot that docs/bots.md arrives at."""

from arbiter_bot import NEUTRAL, Bot, Order, Position, odds, orders, run


class MyBot(Bot):
    def worth(self, position: Position, territory: int) -> float:
        """More if it helps to complete our continent, or breaks a rival's."""
        number = self.board.continent_of[territory]
        bonus = self.board.continents[number].bonus
        gain = 2 * bonus / len(position.missing(number)) ** 2
        if position.owners[territory] == NEUTRAL:
            return gain
        return 1 + gain + (bonus if position.holder(number) is not None else 0)

    def attack(self, position: Position) -> Order | None:
        best, best_score = None, 0.0
        for option in position.legal.attacks:
            chance = position.win_chance(option.source, option.target)
            score = chance * self.worth(position, option.target)
            if chance > 0.6 and score > best_score:
                best, best_score = option, score
        if best is None:
            return None
        self.note(f"{self.board.names[best.target]} scores {best_score:.2f}")
        return orders.attack(best.source, best.target)

    def pick(self, position: Position) -> Order | None:
        return orders.pick(max(position.legal.picks, key=lambda each: self.worth(position, each)))

    def deploy(self, position: Position) -> Order | None:
        armies, fresh = position.armies, position.legal.deploy.armies

        def promise(source: int) -> float:
            return max(
                self.worth(position, target)
                * odds.win_chance(armies[source] + fresh, armies[target])
                for target in position.targets(source)
            )

        best = max(position.borders(), key=promise, default=position.territories()[0])
        return orders.deploy({best: fresh})

    def trade(self, position: Position) -> Order | None:
        return orders.trade(position.sets[0].cards)

    def move_in(self, position: Position) -> Order | None:
        move = position.legal.move_in
        return orders.move_in(move.most if position.targets(move.target) else move.least)

    def fortify(self, position: Position) -> Order | None:
        armies, borders = position.armies, set(position.borders())
        moves = [(s, t) for s, t in position.fortifications() if s not in borders and t in borders]
        if not moves:
            return None
        source, target = max(moves, key=lambda move: (armies[move[0]], armies[move[1]]))
        return orders.fortify(source, target, armies[source] - 1)


if __name__ == "__main__":
    run(MyBot, max_games=256)
