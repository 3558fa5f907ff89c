// A place for each territory of a map that has no shapes: its own coordinates, or else a layout.

import { bounds, distance } from "./plane.js";

/** @import { GameMap } from "../types.js" */
/** @import { Point } from "./geometry.js" */

/** The usual length of a border between two places, and the least room that a place gets. */
export const SPACING = 110;
const ROOM = 82;
const PIVOTS = 150;
const ROUNDS = 40;

/** @param {GameMap} map @returns {Point[]} */
export function positions(map) {
  const given = map.territories.flatMap(({ position }) =>
    position ? [/** @type {Point} */ ([position.x, position.y])] : [],
  );
  const areUsable = given.length === map.territories.length && new Set(given.map(String)).size > given.length / 2;
  const links = undirected(map);
  const points = areUsable ? given : widthwise(laidOut(map, links));
  const lengths = links.flatMap((others, id) => others.map((other) => distance(points[id], points[other])));
  const usual = lengths.filter(Boolean).sort((a, b) => a - b)[lengths.length >> 1] ?? 1;
  return spread(points.map(([x, y]) => [(x * SPACING) / usual, (y * SPACING) / usual]));
}

/** By territory: those with a border to or from it. @param {GameMap} map */
export function undirected({ territories }) {
  const links = territories.map(({ neighbours }) => new Set(neighbours));
  territories.forEach(({ neighbours }, id) => neighbours.forEach((other) => links[other].add(id)));
  return links.map((others) => [...others]);
}

/**
 * Stress layout by stochastic descent: pairs are moved, one at a time, towards their distance
 * in borders. Borders between continents count for more, which sets those apart.
 * @param {GameMap} map @param {number[][]} links @returns {Point[]}
 */
function laidOut({ territories }, links) {
  let seed = 1;
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  /** @param {number} a @param {number} b */
  const length = (a, b) => (territories[a].continent === territories[b].continent ? 1 : 1.2);
  const pairs = links.flatMap((others, id) => others.map((other) => [id, other, length(id, other)]));
  for (let pivot = 0; pivot < links.length; pivot += Math.ceil(links.length / PIVOTS)) {
    const far = new Map([[pivot, 0]]);
    for (const [id, reach] of far) {
      for (const other of links[id]) if (!far.has(other)) far.set(other, reach + length(id, other));
    }
    for (const [id, reach] of far) if (id !== pivot) pairs.push([pivot, id, reach]);
  }
  const shuffled = pairs.map((pair) => ({ pair, key: random() })).sort((a, b) => a.key - b.key);
  const longest = pairs.reduce((most, pair) => Math.max(most, pair[2]), 1);
  const points = links.map(() => /** @type {Point} */ ([random(), random()]));
  for (let round = 0; round < ROUNDS; round++) {
    const rate = longest ** 2 * (0.05 / longest ** 2) ** (round / (ROUNDS - 1));
    for (const {
      pair: [a, b, wanted],
    } of shuffled)
      pull(points[a], points[b], wanted, Math.min(1, rate / wanted ** 2));
  }
  return points;
}

/** @param {Point} a @param {Point} b @param {number} wanted @param {number} strength */
function pull(a, b, wanted, strength) {
  if (distance(a, b) === 0) a[0] += wanted / 100;
  const share = (strength * (1 - wanted / distance(a, b))) / 2;
  const [x, y] = [(b[0] - a[0]) * share, (b[1] - a[1]) * share];
  a[0] += x;
  a[1] += y;
  b[0] -= x;
  b[1] -= y;
}

/** Turned so as to fill a wide screen best. @param {Point[]} points */
function widthwise(points) {
  const turns = Array.from({ length: 18 }, (_, step) => {
    const [cos, sin] = [Math.cos((step * Math.PI) / 18), Math.sin((step * Math.PI) / 18)];
    const turned = points.map(([x, y]) => /** @type {Point} */ ([x * cos - y * sin, x * sin + y * cos]));
    const [, , width, height] = bounds(turned, 0);
    return { turned, size: Math.max(width / 16, height / 9) };
  });
  return turns.reduce((best, turn) => (turn.size < best.size ? turn : best)).turned;
}

/** Pushes apart the places whose badges would overlap. @param {Point[]} points */
function spread(points) {
  for (let round = 0; round < ROUNDS; round++) {
    const sorted = points.toSorted((a, b) => a[0] - b[0]);
    sorted.forEach((point, at) => {
      for (let next = at + 1; next < sorted.length && sorted[next][0] - point[0] < ROOM; next++) {
        if (distance(point, sorted[next]) < ROOM) pull(point, sorted[next], ROOM, 0.8);
      }
    });
  }
  return points;
}
