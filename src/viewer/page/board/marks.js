// What one step leaves on the board: arrows, gains and losses.

import { svg } from "../dom.js";
import { curve, distance, written } from "./plane.js";

/** @import { GameEvent } from "../types.js" */
/** @import { Geometry, Point } from "./geometry.js" */

/** More placements than this at once are a deal, where numbers would only hide the board. */
const MOST_GAINS = 14;

/**
 * @param {Geometry} geometry
 * @param {number} size How much badges are enlarged.
 * @param {string} kind
 * @param {{ source?: number, target?: number }} ends Under fog one may be unknown.
 */
export function arrow({ territories, box, wraps }, size, kind, { source, target }) {
  if (source === undefined || target === undefined) return [];
  const [from, to] = [territories[source].label, territories[target].label];
  const around = wraps && distance(from, to) > box[2] * 0.7 ? Math.sign(from[0] - to[0]) * box[2] : 0;
  /** @type {[Point, Point][]} */
  const legs = around
    ? [
        [from, [to[0] + around, to[1]]],
        [[from[0] - around, from[1]], to],
      ]
    : [[from, to]];
  return legs.map(([a, b]) => {
    const { path, end, degrees } = curve(a, b, 25 * size, 35 * size);
    const head = { d: "M-3-11L15 0-3 11z", transform: `translate(${written(end)}) rotate(${degrees}) scale(${size})` };
    return svg(
      "g",
      { class: `arrow ${kind}` },
      svg("path", { class: "edge", d: path }),
      svg("path", { class: "head", ...head }),
      svg("path", { class: "shaft", d: path }),
    );
  });
}

/**
 * @param {Geometry} geometry @param {number} size @param {number | undefined} territory @param {number} change
 * @param {number} [awayFrom] The other end of an arrow, which the number must not hide.
 */
export function tally({ territories }, size, territory, change, awayFrom) {
  if (territory === undefined || change === 0) return [];
  const text = change > 0 ? `+${change}` : `−${-change}`;
  const width = 12 + 10 * text.length;
  const isLeft = awayFrom !== undefined && territories[awayFrom].label[0] > territories[territory].label[0];
  const x = isLeft ? -14 - width : 14;
  const place = {
    class: `tally ${change > 0 ? "gain" : "loss"}`,
    transform: `translate(${written(territories[territory].label)}) scale(${size})`,
  };
  return [
    svg(
      "g",
      place,
      svg("rect", { x, y: -31, width, height: 23, rx: 11.5 }),
      svg("text", { x: x + width / 2, y: -19 }, text),
    ),
  ];
}

/** @param {Geometry} geometry @param {number} size @param {GameEvent[]} events */
export function marks(geometry, size, events) {
  const isDeal = events.filter(({ placed }) => placed).length > MOST_GAINS;
  const hasBattle = events.some(({ battle }) => battle);
  const outlines = events.flatMap(({ conquered }) =>
    conquered ? [svg("path", { class: "conquered", d: geometry.territories[conquered.territory].path })] : [],
  );
  const signs = events.flatMap(({ battle, placed, moved_in, fortified }) => {
    const move = fortified ?? (hasBattle ? undefined : moved_in);
    if (move)
      return [...arrow(geometry, size, "move", move), ...tally(geometry, size, move.target, move.armies, move.source)];
    if (placed && !isDeal) return tally(geometry, size, placed.territory, placed.armies);
    if (!battle) return [];
    return [
      ...arrow(geometry, size, "attack", battle),
      ...tally(geometry, size, battle.source, -battle.attacker_lost, battle.target),
      ...tally(geometry, size, battle.target, -battle.defender_lost, battle.source),
    ];
  });
  return [...outlines, ...signs];
}
