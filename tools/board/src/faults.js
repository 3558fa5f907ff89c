// Checks that a finished board shows the game truthfully. It looks only at what the viewer gets.

import { adjacent } from "./map.js";
import { readPath } from "./path.js";
import { bounds, contains, cross, densify, distance, distanceTo, inBox, segments } from "./plane.js";

/** @import { GameMap, Territory } from "./map.js" */
/** @import { Box, Line, Point } from "./plane.js" */
/** @import { World } from "./world.js" */
/** @typedef {Territory & { rings: Line[], label: Point }} Land */
/** @typedef {{ between: [string, string], lines: Line[] }} Crossing */

const BADGE_RADIUS = 17;
const BADGE_SPACING = 44;
/** The least distance between territories that share no edge. */
const VISIBLE_GAP = 8;
const SHORTEST_BORDER = 12;
const SHORTEST_ROUTE = 16;
/** How far a route keeps from other territories and routes. */
const ROUTE_CLEARANCE = 4;
/** How far rounding may move a route's end off the coast. */
const ROUNDING = 0.2;
const CAPTION = { width: 180, height: 32 };

/** @type {(map: GameMap, world: World) => string[]} */
export function faults(map, world) {
  const missing = [
    ...map.territory.filter(({ name }) => !world.territories[name]?.path),
    ...map.continent.filter(({ name }) => !world.continents[name]?.outline),
  ];
  if (missing.length > 0) return missing.map(({ name }) => `${name} has no shape`);
  const lands = map.territory.map((territory) => {
    const { path, label } = world.territories[territory.name];
    return { ...territory, rings: readPath(path), label };
  });
  const crossings = world.routes.map(({ between, path }) => ({ between, lines: readPath(path) }));
  return [
    ...lands.flatMap((land) => landFaults(land, world)),
    ...pairs(lands).flatMap(([a, b]) => pairFaults(a, b, crossings)),
    ...crossings.flatMap((crossing) => routeFaults(crossing, lands, world)),
    ...pairs(crossings)
      .filter(([a, b]) => within(ROUTE_CLEARANCE, a.lines, b.lines))
      .map(([a, b]) => `the routes ${a.between.join("-")} and ${b.between.join("-")} meet`),
    ...Object.entries(world.continents)
      .filter(([, { label }]) => !inOpenSea(label, lands, crossings, world))
      .map(([name]) => `the caption of ${name} is not in open sea`),
  ];
}

/** @type {(land: Land, world: World) => string[]} */
function landFaults({ name, rings, label }, world) {
  const found = [];
  const room = contains(rings, label) ? distanceTo(rings, label) : 0;
  if (room < BADGE_RADIUS) found.push(`${name} has room for a badge of radius ${room.toFixed(1)} only`);
  if (!rings.flat().every((point) => onBoard(point, world))) found.push(`${name} leaves the board`);
  if (pairs(rings.flatMap(segments)).some(([a, b]) => cross(a, b))) found.push(`the outline of ${name} crosses itself`);
  return found;
}

/** @type {(a: Land, b: Land, crossings: Crossing[]) => string[]} */
function pairFaults(a, b, crossings) {
  const found = [];
  const near = within(VISIBLE_GAP, a.rings, b.rings);
  const shared = near ? sharedLength(a.rings, b.rings) : 0;
  const routes = crossings.filter(({ between }) => between.includes(a.name) && between.includes(b.name)).length;
  if (!adjacent(a, b)) {
    if (near) found.push("are not neighbours but have no visible gap");
    if (routes > 0) found.push("are not neighbours but have a route");
  } else if (near) {
    if (shared < SHORTEST_BORDER) found.push(`share an edge of only ${shared.toFixed(1)} units`);
    if (routes > 0) found.push("touch but have a route");
  } else if (routes !== 1) {
    found.push(`do not touch and have ${routes} routes`);
  }
  if ((near && edgesCross(a.rings, b.rings)) || contains(a.rings, b.label) || contains(b.rings, a.label)) {
    found.push("overlap");
  }
  if (distance(a.label, b.label) < BADGE_SPACING) found.push("have badges too close together");
  return found.map((fault) => `${a.name} and ${b.name} ${fault}`);
}

/** @type {(crossing: Crossing, lands: Land[], world: World) => string[]} */
function routeFaults({ between, lines }, lands, world) {
  const found = [];
  const points = lines.flatMap((line) => densify(line, 1));
  const ends = [points[0], points[points.length - 1]];
  between.forEach((name, i) => {
    const coast = lands.find((land) => land.name === name)?.rings;
    if (!coast || distanceTo(coast, ends[i]) > ROUNDING) found.push(`does not end on the coast of ${name}`);
  });
  const breaks = lines.slice(1).map((line, i) => [lines[i][lines[i].length - 1], line[0]]);
  if (breaks.some(([a, b]) => Math.abs(a[0] - b[0]) !== world.width || a[1] !== b[1])) {
    found.push("breaks without leaving by both edges");
  }
  if (length(lines.flatMap(segments)) < SHORTEST_ROUTE) found.push("is too short to see");
  const middle = points.filter((point) => ends.every((end) => distance(point, end) > 1));
  for (const { name, rings } of lands) {
    // A badge lies wholly on land, so a route that keeps to the sea crosses none.
    const blocked = between.includes(name)
      ? middle.some((point) => contains(rings, point))
      : within(ROUTE_CLEARANCE, lines, rings);
    if (blocked) found.push(`runs over ${name}`);
  }
  return found.map((fault) => `the route ${between.join("-")} ${fault}`);
}

/** @type {(centre: Point, lands: Land[], crossings: Crossing[], world: World) => boolean} */
function inOpenSea([x, y], lands, crossings, world) {
  /** @type {Box} */
  const box = [x - CAPTION.width / 2, y - CAPTION.height / 2, x + CAPTION.width / 2, y + CAPTION.height / 2];
  const drawn = [...lands.flatMap(({ rings }) => rings), ...crossings.flatMap(({ lines }) => lines)];
  return (
    onBoard([box[0], box[1]], world) &&
    onBoard([box[2], box[3]], world) &&
    !lands.some(({ rings }) => contains(rings, [x, y])) &&
    !drawn.some((line) => densify(line, 1).some((point) => inBox(box, point)))
  );
}

/** @type {(point: Point, world: World) => boolean} */
const onBoard = (point, { width, height }) => inBox([0, 0, width, height], point);

/** @type {(reach: number, a: Line[], b: Line[]) => boolean} */
function within(reach, a, b) {
  const [left, top, right, bottom] = bounds(b.flat());
  /** @type {Box} */
  const around = [left - reach, top - reach, right + reach, bottom + reach];
  return a.some((line) => densify(line, 1).some((point) => inBox(around, point) && distanceTo(b, point) < reach));
}

/** @type {(a: Line[], b: Line[]) => number} */
function sharedLength(a, b) {
  const edges = new Set(b.flatMap(segments).map(([from, to]) => `${to} ${from}`));
  return length(a.flatMap(segments).filter(([from, to]) => edges.has(`${from} ${to}`)));
}

/** @type {(a: Line[], b: Line[]) => boolean} */
function edgesCross(a, b) {
  const edges = b.flatMap(segments);
  return a.flatMap(segments).some((edge) => edges.some((other) => cross(edge, other)));
}

/** @type {(edges: [Point, Point][]) => number} */
const length = (edges) => edges.reduce((sum, [a, b]) => sum + distance(a, b), 0);

/**
 * @template T
 * @param {T[]} items
 * @returns {T[][]}
 */
const pairs = (items) => items.flatMap((a, i) => items.slice(i + 1).map((b) => [a, b]));
