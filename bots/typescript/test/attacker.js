import { Bot } from "arbiter-bot";

/** Attacks when the odds are good, and otherwise uses the library's defaults. */
export class Attacker extends Bot {
  attack(position) {
    const option = position.legal.attacks.find((o) => position.odds(o.source, o.target) > 0.6);
    return option && { source: option.source, target: option.target, floor: 1 };
  }
}
