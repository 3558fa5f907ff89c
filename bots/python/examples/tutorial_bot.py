"""The bot that docs/bots.md arrives at."""

from arbiter_bot import Bot, Order, Position, orders, run


class MyBot(Bot):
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

    def worth(self, position: Position, territory: int) -> float:
        """More, the nearer its continent is to being ours."""
        number = self.board.continent_of[territory]
        return 1 + 2 * self.board.continents[number].bonus / len(position.missing(number)) ** 2

    def pick(self, position: Position) -> Order | None:
        return orders.pick(max(position.legal.picks, key=lambda each: self.worth(position, each)))

    def deploy(self, position: Position) -> Order | None:
        def promise(territory: int) -> float:
            best = max(self.worth(position, target) for target in position.targets(territory))
            return best + position.armies[territory] / 20

        best = max(position.borders(), key=promise, default=position.territories()[0])
        return orders.deploy({best: position.legal.deploy.armies})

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
