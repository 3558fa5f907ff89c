"""A bot for `arbiter tune`: its judgement is in the eight [params] of bot.toml."""

from collections import Counter

from arbiter_bot import Bot, Order, Position, odds, orders, run


class TunableBot(Bot):
    def observe(self, position: Position) -> None:
        """Finds the seats that our largest army could eliminate, which would win us their cards."""
        cost: Counter[int] = Counter()
        for owner, armies in zip(position.owners, position.armies, strict=True):
            cost[owner] += armies + 1
        largest = max((position.armies[each] for each in position.territories()), default=0)
        force = largest + position.view.reserve
        self.prey = {seat for seat in cost if cost[seat] < force}

    def worth(self, position: Position, territory: int) -> float:
        """What conquering a territory brings. A plain one brings 1."""
        number = self.board.continent_of[territory]
        bonus = self.board.continents[number].bonus
        owner = position.owners[territory]
        worth = 1 + self.params["complete"] * bonus / len(position.missing(number)) ** 2
        if owner >= 0:
            if owner in self.prey:
                worth += self.params["hunt"] * position.view.hand_sizes[owner]
            if position.holder(number) == owner:
                worth += self.params["spoil"] * bonus
        return float(worth)

    def guard(self, position: Position, territory: int) -> int:
        """How many armies should stay on a territory. Only a whole continent is worth guarding."""
        if position.missing(self.board.continent_of[territory]):
            return 1
        return 1 + int(self.params["guard"] * position.threat(territory))

    def pick(self, position: Position) -> Order | None:
        def promise(territory: int) -> float:
            number = self.board.continent_of[territory]
            continent = self.board.continents[number]
            missing = position.missing(number)
            taken = sum(position.owners[each] >= 0 for each in missing)
            return continent.bonus / (len(missing) + 2 * taken + len(continent.entrances)) ** 2

        return orders.pick(max(position.legal.picks, key=promise))

    def trade(self, position: Position) -> Order | None:
        best = position.sets[0]
        return orders.trade(best.cards) if best.armies >= self.params["trade_at"] else None

    def deploy(self, position: Position) -> Order | None:
        armies = position.armies
        fresh = position.legal.deploy.armies

        def promise(source: int) -> float:
            return max(
                self.worth(position, target)
                * odds.win_chance(armies[source] + fresh, armies[target])
                for target in position.targets(source)
            )

        best = max(position.borders(), key=promise, default=position.territories()[0])
        return orders.deploy({best: fresh})

    def attack(self, position: Position) -> Order | None:
        # The turn's first conquest also earns a card.
        card = 0 if position.view.so_far.conquests else self.params["card"]
        best = None
        best_score = 0.0
        for option in position.legal.attacks:
            chance = position.win_chance(option.source, option.target)
            if chance < self.params["least_odds"]:
                continue
            cost = self.params["army_cost"] * position.armies[option.target]
            score = chance * (card + self.worth(position, option.target)) - cost
            if score > best_score:
                best = option
                best_score = score
        return None if best is None else orders.attack(best.source, best.target)

    def move_in(self, position: Position) -> Order | None:
        move = position.legal.move_in
        if not position.targets(move.target) and position.targets(move.source):
            return orders.move_in(move.least)
        spare = position.armies[move.source] - self.guard(position, move.source)
        return orders.move_in(max(move.least, spare))

    def fortify(self, position: Position) -> Order | None:
        """Moves the largest idle army to the border that is furthest short of its guard."""
        armies = position.armies
        need = {each: self.guard(position, each) - armies[each] for each in position.borders()}
        moves = [(s, t) for s, t in position.fortifications() if s not in need and t in need]
        if not moves:
            return None
        source, target = max(moves, key=lambda move: (armies[move[0]], need[move[1]]))
        return orders.fortify(source, target, armies[source] - 1)


if __name__ == "__main__":
    run(TunableBot, max_games=256)
