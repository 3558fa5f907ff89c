// The marks that show a frame's events on the board: arrows, and armies gained or lost.

import { svg } from "../dom.js";
import { curve, distance, formatPoint } from "./plane.js";

/** @import { GameEvent } from "../types.js" */
/** @import { Geometry, Point } from "./geometry.js" */

/** A frame with more placements than this is the opening deal, whose numbers would only hide the board. */
const MAX_PLACEMENTS_SHOWN = 14;

/**
 * @param {Geometry} geometry
 * @param {number} badgeScale How much badges are enlarged.
 * @param {string} kind
 * @param {{ source?: number, target?: number }} ends Under fog one may be unknown.
 */
export function arrow({ territories, box, wraps }, badgeScale, kind, { source, target }) {
  if (source === undefined || target === undefined) return [];
  const [from, to] = [territories[source].label, territories[target].label];
  // An arrow between the far sides of the world leaves by one edge and comes back by the other.
  const crossesEdge = wraps && distance(from, to) > box[2] * 0.7;
  const wrapOffset = crossesEdge ? Math.sign(from[0] - to[0]) * box[2] : 0;
  /** @type {[Point, Point][]} */
  const segments = wrapOffset
    ? [
        [from, [to[0] + wrapOffset, to[1]]],
        [[from[0] - wrapOffset, from[1]], to],
      ]
    : [[from, to]];
  return segments.map(([a, b]) => {
    const { path, end, degrees } = curve(a, b, 25 * badgeScale, 35 * badgeScale);
    const head = {
      d: "M-3-11L15 0-3 11z",
      transform: `translate(${formatPoint(end)}) rotate(${degrees}) scale(${badgeScale})`,
    };
    return svg(
      "g",
      { class: `arrow ${kind}` },
      svg("path", { class: "halo", d: path }),
      svg("path", { class: "head", ...head }),
      svg("path", { class: "shaft", d: path }),
    );
  });
}

/**
 * @param {Geometry} geometry @param {number} badgeScale @param {number | undefined} territory @param {number} change
 * @param {number} [awayFrom] The other end of an arrow, which the number must not hide.
 */
export function armyChange({ territories }, badgeScale, territory, change, awayFrom) {
  if (territory === undefined || change === 0) return [];
  const text = change > 0 ? `+${change}` : `−${-change}`;
  const width = 12 + 10 * text.length;
  const isLeft = awayFrom !== undefined && territories[awayFrom].label[0] > territories[territory].label[0];
  const x = isLeft ? -14 - width : 14;
  const attributes = {
    class: `army-change ${change > 0 ? "gain" : "loss"}`,
    transform: `translate(${formatPoint(territories[territory].label)}) scale(${badgeScale})`,
  };
  return [
    svg(
      "g",
      attributes,
      svg("rect", { x, y: -31, width, height: 23, rx: 11.5 }),
      svg("text", { x: x + width / 2, y: -19 }, text),
    ),
  ];
}

/** @param {Geometry} geometry @param {number} badgeScale @param {GameEvent[]} events */
export function eventMarks(geometry, badgeScale, events) {
  const isDeal = events.filter(({ placed }) => placed).length > MAX_PLACEMENTS_SHOWN;
  const hasBattle = events.some(({ battle }) => battle);
  const outlines = events.flatMap(({ conquered }) =>
    conquered ? [svg("path", { class: "conquered", d: geometry.territories[conquered.territory].path })] : [],
  );
  const arrowsAndNumbers = events.flatMap(({ battle, placed, moved_in, fortified }) => {
    const move = fortified ?? (hasBattle ? undefined : moved_in);
    if (move)
      return [
        ...arrow(geometry, badgeScale, "move", move),
        ...armyChange(geometry, badgeScale, move.target, move.armies, move.source),
      ];
    if (placed && !isDeal) return armyChange(geometry, badgeScale, placed.territory, placed.armies);
    if (!battle) return [];
    return [
      ...arrow(geometry, badgeScale, "attack", battle),
      ...armyChange(geometry, badgeScale, battle.source, -battle.attacker_lost, battle.target),
      ...armyChange(geometry, badgeScale, battle.target, -battle.defender_lost, battle.source),
    ];
  });
  return [...outlines, ...arrowsAndNumbers];
}
