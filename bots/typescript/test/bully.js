import { Bot } from "arbiter-bot";

/** Leaves all but its attacks to the library. */
export class Bully extends Bot {
  attack(position) {
    const option = position.legal.attacks.find((o) => position.odds(o.source, o.target) > 0.6);
    return option && { source: option.source, target: option.target, floor: 1 };
  }
}
