import { Bot, type DeployRange, type Position } from "arbiter-bot";

/** Piles its armies up in one place, and attacks while the odds are good. */
export class Strategy extends Bot {
  /** From `[params]` in bot.toml. A remote bot is sent none. */
  readonly caution = this.param("caution", 0.6);

  override pick(position: Position) {
    const ownNeighbours = (id: number) => position.neighbours(id).filter((n) => position.isMine(n));
    return best(position.legal.picks, (id) => ownNeighbours(id).length) ?? super.pick(position);
  }

  override trade(position: Position) {
    return position.legal.trades[0];
  }

  override deploy(position: Position, range: DeployRange) {
    return [{ territory: strongestBorder(position, range.territories), armies: range.armies }];
  }

  override attack(position: Position) {
    const truces = position.truces();
    const options = position.legal.attacks.filter((o) => !truces.has(position.owner(o.target)));
    const option = best(options, (o) => position.odds(o.source, o.target));
    if (!option) return undefined;
    const { source, target } = option;
    const odds = position.odds(source, target);
    if (odds < this.caution) return undefined;
    this.note(`${position.name(target)} falls ${Math.round(100 * odds)}% of the time`);
    return { source, target, floor: 1, moveIn: position.armies(source) - 1 };
  }

  /** Moves armies from an interior territory to the strongest border. */
  override fortify(position: Position) {
    for (const range of position.legal.fortifies) {
      const source = range.sources.find((id) => position.targets(id).length === 0);
      const target = strongestBorder(position, range.targets);
      if (source !== undefined && source !== target) {
        return { source, target, armies: position.armies(source) - 1 };
      }
    }
    return undefined;
  }

  /** Called once a turn, with `--rule talk=true`. Try `this.offerTruce(seat, rounds)`. */
  override negotiate(position: Position) {
    for (const seat of position.offers().keys()) {
      this.acceptTruce(seat);
      this.say("Agreed.", seat);
    }
  }
}

/** The strongest of `territories` that has something to attack. */
function strongestBorder(position: Position, territories: number[]) {
  return best(territories, (id) => (position.targets(id).length > 0 ? position.armies(id) : 0));
}

function best<T>(items: T[], score: (item: T) => number): T | undefined {
  const scores = items.map(score);
  return items[scores.indexOf(Math.max(...scores))];
}
