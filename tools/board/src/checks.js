// Checks that a finished board shows the map's borders correctly. It reads only the data that the viewer gets.

import { adjacent } from "./map.js";
import { readPath } from "./path.js";
import { bounds, contains, cross, densify, distance, distanceTo, inBox, segments } from "./plane.js";

/** @import { GameMap, Territory } from "./map.js" */
/** @import { Box, Line, Point } from "./plane.js" */
/** @import { World } from "./world.js" */
/** @typedef {Territory & { rings: Line[], label: Point }} TerritoryShape */
/** @typedef {{ between: [string, string], lines: Line[] }} RouteShape */

const BADGE_RADIUS = 17;
const BADGE_SPACING = 44;
/** The least distance between territories that share no edge. */
const VISIBLE_GAP = 8;
const MIN_BORDER_LENGTH = 12;
const MIN_ROUTE_LENGTH = 16;
/** How far a route keeps from other territories and routes. */
const ROUTE_CLEARANCE = 4;
/** How far rounding may move a route's end off the coast. */
const ROUNDING_TOLERANCE = 0.2;
const CAPTION = { width: 180, height: 32 };

/** @type {(map: GameMap, world: World) => string[]} */
export function findProblems(map, world) {
  const missing = [
    ...map.territory.filter(({ name }) => !world.territories[name]?.path),
    ...map.continent.filter(({ name }) => !world.continents[name]?.outline),
  ];
  if (missing.length > 0) return missing.map(({ name }) => `${name} has no shape`);
  const shapes = map.territory.map((territory) => {
    const { path, label } = world.territories[territory.name];
    return { ...territory, rings: readPath(path), label };
  });
  const routes = world.routes.map(({ between, path }) => ({ between, lines: readPath(path) }));
  return [
    ...shapes.flatMap((shape) => territoryProblems(shape, world)),
    ...pairs(shapes).flatMap(([a, b]) => pairProblems(a, b, routes)),
    ...routes.flatMap((route) => routeProblems(route, shapes, world)),
    ...pairs(routes)
      .filter(([a, b]) => areWithin(ROUTE_CLEARANCE, a.lines, b.lines))
      .map(([a, b]) => `the routes ${a.between.join("-")} and ${b.between.join("-")} meet`),
    ...Object.entries(world.continents)
      .filter(([, { label }]) => !inOpenSea(label, shapes, routes, world))
      .map(([name]) => `the caption of ${name} is not in open sea`),
  ];
}

/** @type {(shape: TerritoryShape, world: World) => string[]} */
function territoryProblems({ name, rings, label }, world) {
  const found = [];
  const clearance = contains(rings, label) ? distanceTo(rings, label) : 0;
  if (clearance < BADGE_RADIUS) found.push(`${name} has room for a badge of radius ${clearance.toFixed(1)} only`);
  if (!rings.flat().every((point) => onBoard(point, world))) found.push(`${name} leaves the board`);
  if (pairs(rings.flatMap(segments)).some(([a, b]) => cross(a, b))) found.push(`the outline of ${name} crosses itself`);
  return found;
}

/** @type {(a: TerritoryShape, b: TerritoryShape, routes: RouteShape[]) => string[]} */
function pairProblems(a, b, routes) {
  const found = [];
  const near = areWithin(VISIBLE_GAP, a.rings, b.rings);
  const shared = near ? sharedLength(a.rings, b.rings) : 0;
  const routeCount = routes.filter(({ between }) => between.includes(a.name) && between.includes(b.name)).length;
  if (!adjacent(a, b)) {
    if (near) found.push("are not neighbours but have no visible gap");
    if (routeCount > 0) found.push("are not neighbours but have a route");
  } else if (near) {
    if (shared < MIN_BORDER_LENGTH) found.push(`share an edge of only ${shared.toFixed(1)} units`);
    if (routeCount > 0) found.push("touch but have a route");
  } else if (routeCount !== 1) {
    found.push(`do not touch and have ${routeCount} routes`);
  }
  if ((near && edgesCross(a.rings, b.rings)) || contains(a.rings, b.label) || contains(b.rings, a.label)) {
    found.push("overlap");
  }
  if (distance(a.label, b.label) < BADGE_SPACING) found.push("have badges too close together");
  return found.map((problem) => `${a.name} and ${b.name} ${problem}`);
}

/** @type {(route: RouteShape, shapes: TerritoryShape[], world: World) => string[]} */
function routeProblems({ between, lines }, shapes, world) {
  const found = [];
  const points = lines.flatMap((line) => densify(line, 1));
  const ends = [points[0], points[points.length - 1]];
  between.forEach((name, i) => {
    const coast = shapes.find((shape) => shape.name === name)?.rings;
    if (!coast || distanceTo(coast, ends[i]) > ROUNDING_TOLERANCE) found.push(`does not end on the coast of ${name}`);
  });
  const breaks = lines.slice(1).map((line, i) => [lines[i][lines[i].length - 1], line[0]]);
  if (breaks.some(([a, b]) => Math.abs(a[0] - b[0]) !== world.width || a[1] !== b[1])) {
    found.push("breaks without leaving by both edges");
  }
  if (length(lines.flatMap(segments)) < MIN_ROUTE_LENGTH) found.push("is too short to see");
  const middle = points.filter((point) => ends.every((end) => distance(point, end) > 1));
  for (const { name, rings } of shapes) {
    // A badge lies wholly on land, so a route that keeps to the sea crosses none.
    const blocked = between.includes(name)
      ? middle.some((point) => contains(rings, point))
      : areWithin(ROUTE_CLEARANCE, lines, rings);
    if (blocked) found.push(`runs over ${name}`);
  }
  return found.map((problem) => `the route ${between.join("-")} ${problem}`);
}

/** @type {(centre: Point, shapes: TerritoryShape[], routes: RouteShape[], world: World) => boolean} */
function inOpenSea([x, y], shapes, routes, world) {
  /** @type {Box} */
  const box = [x - CAPTION.width / 2, y - CAPTION.height / 2, x + CAPTION.width / 2, y + CAPTION.height / 2];
  const drawn = [...shapes.flatMap(({ rings }) => rings), ...routes.flatMap(({ lines }) => lines)];
  return (
    onBoard([box[0], box[1]], world) &&
    onBoard([box[2], box[3]], world) &&
    !shapes.some(({ rings }) => contains(rings, [x, y])) &&
    !drawn.some((line) => densify(line, 1).some((point) => inBox(box, point)))
  );
}

/** @type {(point: Point, world: World) => boolean} */
const onBoard = (point, { width, height }) => inBox([0, 0, width, height], point);

/** @type {(maxDistance: number, a: Line[], b: Line[]) => boolean} */
function areWithin(maxDistance, a, b) {
  const [left, top, right, bottom] = bounds(b.flat());
  /** @type {Box} */
  const around = [left - maxDistance, top - maxDistance, right + maxDistance, bottom + maxDistance];
  return a.some((line) => densify(line, 1).some((point) => inBox(around, point) && distanceTo(b, point) < maxDistance));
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
