// The game's facts: territories, continents and borders.

import { readFileSync } from "node:fs";
import { parse } from "smol-toml";

/** @typedef {{ name: string, continent: string, borders: string[] }} Territory */
/** @typedef {{ continent: { name: string, bonus: number }[], territory: Territory[] }} GameMap */

/** @type {() => GameMap} */
export function readClassicMap() {
  const text = readFileSync(new URL("../../../data/classic.toml", import.meta.url), "utf8");
  return /** @type {GameMap} */ (/** @type {unknown} */ (parse(text)));
}

/** @type {(a: Territory, b: Territory) => boolean} */
export const adjacent = (a, b) => a.borders.includes(b.name) || b.borders.includes(a.name);
