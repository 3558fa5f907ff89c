// A centre for each territory of a map that has no shapes: the map's own coordinates, or a computed layout.

import { bounds, distance } from "./plane.js";

/** @import { GameMap } from "../types.js" */
/** @import { Point } from "./geometry.js" */

/** The median distance between the centres of two neighbours. */
export const SPACING = 110;
/** Centres that are closer than this are pushed apart. */
const MIN_DISTANCE = 82;
/** Distances across the map are measured from at most this many territories. */
const MAX_PIVOTS = 150;
const ITERATIONS = 40;
const MAX_PUSHES = 300;
/** The most that a map is distorted in order to fill the screen. */
const MAX_STRETCH = 1.6;

/** @param {GameMap} map @returns {Point[]} */
export function territoryCentres(map) {
  const given = map.territories.flatMap(({ position }) =>
    position ? [/** @type {Point} */ ([position.x, position.y])] : [],
  );
  const areUsable = given.length === map.territories.length && new Set(given.map(String)).size > given.length / 2;
  const adjacency = adjacencyLists(map);
  const points = stretchToScreen(areUsable ? given : rotateToLandscape(stressLayout(map, adjacency)));
  const lengths = adjacency.flatMap((others, id) => others.map((other) => distance(points[id], points[other])));
  const sortedLengths = lengths.filter(Boolean).sort((a, b) => a - b);
  const medianLength = sortedLengths[lengths.length >> 1] ?? 1;
  return pushApart(points.map(([x, y]) => [(x * SPACING) / medianLength, (y * SPACING) / medianLength]));
}

/** By territory: those with a border to or from it. @param {GameMap} map */
export function adjacencyLists({ territories }) {
  const adjacency = territories.map(({ neighbours }) => new Set(neighbours));
  territories.forEach(({ neighbours }, id) => neighbours.forEach((other) => adjacency[other].add(id)));
  return adjacency.map((others) => [...others]);
}

/**
 * Stress layout by stochastic gradient descent. Each pair of territories in turn is moved towards
 * the length of the shortest path between them. A border between continents counts as longer,
 * which keeps the continents apart.
 * @param {GameMap} map @param {number[][]} adjacency @returns {Point[]}
 */
function stressLayout({ territories }, adjacency) {
  let seed = 1;
  const random = () => {
    seed = (seed * 48271) % 2147483647;
    return seed / 2147483647;
  };
  /** @param {number} a @param {number} b */
  const length = (a, b) => (territories[a].continent === territories[b].continent ? 1 : 1.2);
  const pairs = adjacency.flatMap((others, id) => others.map((other) => [id, other, length(id, other)]));
  for (let pivot = 0; pivot < adjacency.length; pivot += Math.ceil(adjacency.length / MAX_PIVOTS)) {
    const pathLengths = new Map([[pivot, 0]]);
    for (const [id, pathLength] of pathLengths) {
      for (const other of adjacency[id])
        if (!pathLengths.has(other)) pathLengths.set(other, pathLength + length(id, other));
    }
    for (const [id, pathLength] of pathLengths) if (id !== pivot) pairs.push([pivot, id, pathLength]);
  }
  const shuffled = pairs.map((pair) => ({ pair, key: random() })).sort((a, b) => a.key - b.key);
  const longest = pairs.reduce((most, pair) => Math.max(most, pair[2]), 1);
  const points = adjacency.map(() => /** @type {Point} */ ([random(), random()]));
  for (let iteration = 0; iteration < ITERATIONS; iteration++) {
    const rate = longest ** 2 * (0.05 / longest ** 2) ** (iteration / (ITERATIONS - 1));
    for (const { pair } of shuffled) {
      const [a, b, idealDistance] = pair;
      moveToDistance(points[a], points[b], idealDistance, Math.min(1, rate / idealDistance ** 2));
    }
  }
  return points;
}

/** @param {Point} a @param {Point} b @param {number} idealDistance @param {number} strength */
function moveToDistance(a, b, idealDistance, strength) {
  if (distance(a, b) === 0) a[0] += idealDistance / 100;
  const share = (strength * (1 - idealDistance / distance(a, b))) / 2;
  const [x, y] = [(b[0] - a[0]) * share, (b[1] - a[1]) * share];
  a[0] += x;
  a[1] += y;
  b[0] -= x;
  b[1] -= y;
}

/** Rotates the points to the angle that best fills a 16:9 screen. @param {Point[]} points */
function rotateToLandscape(points) {
  const rotations = Array.from({ length: 18 }, (_, step) => {
    const [cos, sin] = [Math.cos((step * Math.PI) / 18), Math.sin((step * Math.PI) / 18)];
    const rotated = points.map(([x, y]) => /** @type {Point} */ ([x * cos - y * sin, x * sin + y * cos]));
    const [, , width, height] = bounds(rotated, 0);
    return { rotated, size: Math.max(width / 16, height / 9) };
  });
  return rotations.reduce((best, rotation) => (rotation.size < best.size ? rotation : best)).rotated;
}

/** Widens a tall map on a wide screen, which leaves more room for names. @param {Point[]} points @returns {Point[]} */
function stretchToScreen(points) {
  const [, , width, height] = bounds(points, 0);
  const stretch = Math.min(MAX_STRETCH, Math.max(1, innerWidth / innerHeight / (width / height) || 1));
  return points.map(([x, y]) => [x * stretch, y]);
}

/** Pushes apart the centres whose badges would overlap. @param {Point[]} points */
function pushApart(points) {
  let isCrowded = true;
  for (let push = 0; push < MAX_PUSHES && isCrowded; push++) {
    isCrowded = false;
    const sorted = points.toSorted((a, b) => a[0] - b[0]);
    sorted.forEach((point, index) => {
      for (let next = index + 1; next < sorted.length && sorted[next][0] - point[0] < MIN_DISTANCE; next++) {
        const gap = distance(point, sorted[next]);
        isCrowded ||= gap < 0.95 * MIN_DISTANCE;
        // Points on one line would otherwise stay on it.
        if (gap === 0) point[1] += 1;
        if (gap < MIN_DISTANCE) moveToDistance(point, sorted[next], MIN_DISTANCE, 0.8);
      }
    });
  }
  return points;
}
