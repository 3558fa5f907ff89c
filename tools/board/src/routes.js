// The lines that show borders across water.

import { WIDTH } from "./layout.js";
import { curvesPath } from "./path.js";
import { interpolate, nearest } from "./plane.js";

/** @import { Shapes } from "./outlines.js" */
/** @import { Curve } from "./path.js" */
/** @import { Point } from "./plane.js" */
/** @typedef {{ between: [string, string], path: string }} Route */

/**
 * Each end is moved to the nearest point on its territory's coast. The bend is how far the curve's
 * control point lies to the right of the straight line, as a fraction of the route's length.
 * @type {[from: string, near: Point, to: string, near: Point, bend: number][]}
 */
const SEA_ROUTES = [
  ["Northwest Territory", [432, 108], "Greenland", [505, 85], -0.12],
  ["Ontario", [335, 212], "Greenland", [520, 112], -0.25],
  ["Quebec", [455, 205], "Greenland", [535, 148], -0.1],
  ["Greenland", [598, 118], "Iceland", [645, 150], -0.12],
  ["Iceland", [710, 172], "Scandinavia", [770, 185], -0.12],
  ["Iceland", [662, 198], "Great Britain", [655, 225], 0.1],
  ["Great Britain", [672, 240], "Scandinavia", [755, 228], -0.12],
  ["Great Britain", [695, 290], "Northern Europe", [762, 312], -0.15],
  ["Great Britain", [665, 322], "Western Europe", [682, 368], 0.12],
  ["Scandinavia", [834, 268], "Northern Europe", [848, 300], -0.2],
  ["Western Europe", [685, 472], "North Africa", [698, 505], -0.1],
  ["Southern Europe", [808, 478], "North Africa", [772, 505], 0.1],
  ["Southern Europe", [878, 478], "Egypt", [885, 520], -0.1],
  ["Brazil", [570, 605], "North Africa", [632, 595], -0.15],
  ["East Africa", [975, 615], "Middle East", [1008, 590], -0.1],
  ["East Africa", [972, 725], "Madagascar", [1035, 765], -0.12],
  ["South Africa", [945, 808], "Madagascar", [1015, 815], 0.12],
  ["Kamchatka", [1510, 268], "Japan", [1532, 322], -0.12],
  ["Mongolia", [1428, 392], "Japan", [1478, 412], -0.12],
  ["Siam", [1355, 590], "Indonesia", [1375, 635], -0.12],
  ["Indonesia", [1395, 640], "New Guinea", [1455, 612], -0.15],
  ["Indonesia", [1362, 722], "Western Australia", [1368, 755], 0.12],
  ["New Guinea", [1485, 640], "Western Australia", [1418, 728], 0.1],
  ["New Guinea", [1530, 668], "Eastern Australia", [1505, 735], -0.15],
];

/** The height at which the route across the Bering Strait leaves each edge. */
const BERING_Y = 122;

/** @type {(shapes: Shapes) => Route[]} */
export function routes(shapes) {
  /** @type {Route[]} */
  const direct = SEA_ROUTES.map(([from, start, to, end, bend]) => ({
    between: [from, to],
    path: curvesPath([curveBetween(nearest(shapes[from], start), nearest(shapes[to], end), bend)]),
  }));
  /** @type {Point} */
  const west = [0, BERING_Y];
  /** @type {Point} */
  const east = [WIDTH, BERING_Y];
  const bering = [
    curveBetween(nearest(shapes.Alaska, west), west, 0.08),
    curveBetween(east, nearest(shapes.Kamchatka, east), 0.1),
  ];
  return [{ between: ["Alaska", "Kamchatka"], path: curvesPath(bering) }, ...direct];
}

/** @type {(start: Point, end: Point, bend: number) => Curve} */
function curveBetween(start, end, bend) {
  const [x, y] = interpolate(start, end, 0.5);
  return [start, [x - (end[1] - start[1]) * bend, y + (end[0] - start[0]) * bend], end];
}
