// Shapes for a map that has none: a Voronoi cell around each territory's centre. A cell extends
// halfway to a neighbour and leaves a gap before any other territory, so cells touch only where the
// map has a border. A border between cells that do not touch is drawn as a route.

import { SPACING, adjacencyLists } from "./layout.js";
import { bounds, curve, distance, formatPoint, interpolate } from "./plane.js";

/** @import { GameMap } from "../types.js" */
/** @import { Geometry, Point } from "./geometry.js" */
/**
 * @typedef {{ point: Point, adjoins: number }[]} Cell
 * Each corner, and the territory across the side that starts there.
 */

const SEA = -1;
const MIN_RADIUS = SPACING * 0.75;
const MAX_RADIUS = SPACING * 1.4;
/** Half the width of the sea between territories that are not neighbours. */
const HALF_GAP = 7;
const MIN_SHARED_SIDE = 12;
const CIRCLE_SIDES = 20;

/** @param {GameMap} map @param {Point[]} centres @returns {Geometry} */
export function cellGeometry(map, centres) {
  const adjacency = adjacencyLists(map);
  // Where centres are far apart their cells are larger, so that more of them meet.
  const radii = adjacency.map((others, id) => {
    const lengths = others.map((other) => distance(centres[id], centres[other])).sort((a, b) => a - b);
    const median = lengths[lengths.length >> 1] ?? 0;
    return Math.min(MAX_RADIUS, Math.max(MIN_RADIUS, 0.65 * median));
  });
  const cells = centres.map((_, id) => cellOf(id, centres, adjacency[id], radii[id]));
  /** @param {number} id @param {number} other */
  const sideFacing = (id, other) => sides(cells[id]).find(({ adjoins }) => adjoins === other);
  /**
   * Whether the sides that two cells turn to each other overlap. They lie on one line, in opposite directions.
   * @param {number} id @param {number} other
   */
  function touch(id, other) {
    const own = sideFacing(id, other);
    const theirs = sideFacing(other, id);
    if (!own || !theirs) return false;
    const length = distance(own.from, own.to);
    /** @param {Point} point */
    const along = ([x, y]) =>
      ((x - own.from[0]) * (own.to[0] - own.from[0]) + (y - own.from[1]) * (own.to[1] - own.from[1])) / length;
    return Math.min(length, along(theirs.from)) - Math.max(0, along(theirs.to)) > MIN_SHARED_SIDE;
  }
  /** @param {number} id @param {number} other */
  const hasBorderTo = (id, other) => map.territories[id].neighbours.includes(other);
  const borders = adjacency.flatMap((others, id) =>
    others.filter((other) => hasBorderTo(id, other)).map((other) => [id, other]),
  );
  /** @param {number[]} border */
  const line = ([id, other]) => curve(centres[id], centres[other], 24, 26).path;
  const box = bounds(
    cells.flat().map(({ point }) => point),
    45,
  );
  const labels = continentLabels(map, centres, radii, box);
  return {
    box,
    territories: cells.map((cell, id) => ({
      path: `M${sides(cell).flatMap(wavyLine).map(formatPoint).join("L")}Z`,
      label: centres[id],
    })),
    continents: map.continents.map(({ territories }, continent) => {
      const outer = territories
        .flatMap((id) => sides(cells[id]))
        .filter(({ adjoins }) => map.territories[adjoins]?.continent !== continent);
      return {
        outline: outer.map((side) => `M${wavyLine(side).map(formatPoint).join("L")}`).join(""),
        label: labels[continent],
      };
    }),
    routes: borders.filter(([id, other]) => id < other && hasBorderTo(other, id) && !touch(id, other)).map(line),
    oneWay: borders.filter(([id, other]) => !hasBorderTo(other, id)).map(line),
    wraps: false,
  };
}

/** @param {number} id @param {Point[]} centres @param {number[]} neighbours @param {number} radius */
function cellOf(id, centres, neighbours, radius) {
  const [x, y] = centres[id];
  /** @type {Cell} */
  let cell = Array.from({ length: CIRCLE_SIDES }, (_, side) => {
    const angle = (2 * Math.PI * side) / CIRCLE_SIDES;
    return { point: [x + radius * Math.cos(angle), y + radius * Math.sin(angle)], adjoins: SEA };
  });
  centres.forEach((centre, other) => {
    const separation = distance(centre, centres[id]);
    if (separation === 0 || separation > 2 * (radius + HALF_GAP)) return;
    const isNeighbour = neighbours.includes(other);
    const limit = separation / 2 - (isNeighbour ? 0 : HALF_GAP);
    /** @param {Point} point */
    const distancePastCut = (point) =>
      ((point[0] - x) * (centre[0] - x) + (point[1] - y) * (centre[1] - y)) / separation - limit;
    cell = sides(cell).flatMap(({ from, to, adjoins }) => {
      const fromExcess = distancePastCut(from);
      const toExcess = distancePastCut(to);
      const keepsFrom = fromExcess <= 0;
      const keepsTo = toExcess <= 0;
      const kept = keepsFrom ? [{ point: from, adjoins }] : [];
      if (keepsFrom === keepsTo) return kept;
      const intersection = interpolate(from, to, fromExcess / (fromExcess - toExcess));
      const acrossCut = isNeighbour ? other : SEA;
      return [...kept, { point: intersection, adjoins: keepsFrom ? acrossCut : adjoins }];
    });
  });
  return cell;
}

/** @param {Cell} cell */
const sides = (cell) =>
  cell.map(({ point, adjoins }, index) => ({ from: point, to: cell[(index + 1) % cell.length].point, adjoins }));

/**
 * A side as a wavy line. The waves depend only on the position, so two cells that share a side still fit.
 * @param {{ from: Point, to: Point }} side @returns {Point[]}
 */
function wavyLine({ from, to }) {
  const steps = Math.max(1, Math.ceil(distance(from, to) / 7));
  return Array.from({ length: steps + 1 }, (_, step) => {
    const [x, y] = interpolate(from, to, step / steps);
    return [
      x + 7 * Math.sin(y / 27 + x / 71) + 2.4 * Math.sin(y / 8 - x / 19),
      y + 7 * Math.sin(x / 31 - y / 59) + 2.4 * Math.sin(x / 9 + y / 17),
    ];
  });
}

/**
 * For each continent a spot in the sea off its own coast, if there is one.
 * @param {GameMap} map @param {Point[]} centres @param {number[]} radii @param {Geometry["box"]} box
 */
function continentLabels(map, centres, radii, [left, top, width, height]) {
  /** @type {Point[]} */
  const taken = [];
  return map.continents.map(({ name, territories }) => {
    if (territories.length === 0) return null;
    const halfWidth = 6.5 * (name.length + 3);
    /** @param {Point} spot @param {Point} other */
    const clearance = ([x, y], other) => Math.hypot(Math.max(0, Math.abs(other[0] - x) - halfWidth), other[1] - y);
    /** @param {Point} spot */
    const isFree = (spot) =>
      Math.abs(spot[0] - left - width / 2) + halfWidth < width / 2 &&
      Math.abs(spot[1] - top - height / 2) + 14 < height / 2 &&
      centres.every((centre, id) => clearance(spot, centre) > radii[id] + 20) &&
      taken.every((label) => Math.abs(label[1] - spot[1]) > 30 || clearance(spot, label) > 140);
    const [x, y, continentWidth, continentHeight] = bounds(
      territories.map((id) => centres[id]),
      0,
    );
    /** @type {Point} */
    const middle = [x + continentWidth / 2, y + continentHeight / 2];
    const spots = territories.slice(0, 60).flatMap((id) =>
      Array.from({ length: 12 }, (_, step) => {
        const [cos, sin] = [Math.cos((step * Math.PI) / 6), Math.sin((step * Math.PI) / 6)];
        return /** @type {Point} */ ([
          centres[id][0] + cos * (radii[id] + 28) + Math.sign(Math.round(cos * 9)) * halfWidth,
          centres[id][1] + sin * (radii[id] + 28),
        ]);
      }),
    );
    const spot = spots.sort((a, b) => distance(a, middle) - distance(b, middle)).find(isFree);
    if (spot) taken.push(spot);
    return spot ?? null;
  });
}
