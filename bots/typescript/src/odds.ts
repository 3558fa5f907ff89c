/** Exact odds of battles. */

/** What to expect of a battle to the end in which both sides always roll the most dice. */
export interface BattleOdds {
  /** The chance that the attackers win. */
  readonly conquest: number;
  /** How many attackers are left on average, with a defeat counting as none. */
  readonly attackersLeft: number;
  /** How many defenders are left on average, with a conquest counting as none. */
  readonly defendersLeft: number;
}

/** How many of the possible rolls cost the defender 0, 1 and 2 armies. */
function rollCounts(attackers: number, defenders: number): readonly number[] {
  if (defenders === 1) return attackers === 1 ? [21, 15] : attackers === 2 ? [91, 125] : [441, 855];
  return attackers === 1 ? [161, 55] : attackers === 2 ? [581, 420, 295] : [2275, 2611, 2890];
}

/** The odds of `attackers` against 0 to `maxDefenders` defenders, from the two rows before it. */
function oddsRow(
  attackers: number,
  maxDefenders: number,
  previousRows: readonly BattleOdds[][],
): BattleOdds[] {
  const odds: BattleOdds[] = [{ conquest: 1, attackersLeft: attackers, defendersLeft: 0 }];
  const byLosses = [odds, ...previousRows.slice(-2).reverse()];
  for (let defenders = 1; defenders <= maxDefenders; defenders++) {
    const sum = { conquest: 0, attackersLeft: 0, defendersLeft: attackers === 0 ? defenders : 0 };
    const counts = attackers === 0 ? [] : rollCounts(attackers, defenders);
    const total = counts.reduce((all, count) => all + count, 0);
    counts.forEach((count, kills) => {
      const after = byLosses[counts.length - 1 - kills]?.[defenders - kills] as BattleOdds;
      sum.conquest += (count / total) * after.conquest;
      sum.attackersLeft += (count / total) * after.attackersLeft;
      sum.defendersLeft += (count / total) * after.defendersLeft;
    });
    odds.push(sum);
  }
  return odds;
}

const TABLE_SIZE = 128;
const table: BattleOdds[][] = [];

/**
 * The exact odds of `attackers`, not counting the army left behind, against `defenders`. Up to
 * 128 a side they are looked up; a larger battle takes time in proportion to their product.
 */
export function battleOdds(attackers: number, defenders: number): BattleOdds {
  if (![attackers, defenders].every((armies) => Number.isInteger(armies) && armies >= 0)) {
    throw new RangeError(`armies are whole numbers from 0, not ${attackers} and ${defenders}`);
  }
  if (Math.max(attackers, defenders) <= TABLE_SIZE) {
    while (table.length <= attackers) table.push(oddsRow(table.length, TABLE_SIZE, table));
    return table[attackers]?.[defenders] as BattleOdds;
  }
  let rows: BattleOdds[][] = [];
  for (let armies = 0; armies <= attackers; armies++) {
    const next = oddsRow(armies, defenders, rows);
    rows = [...rows.slice(-1), next];
  }
  return rows.at(-1)?.[defenders] as BattleOdds;
}
