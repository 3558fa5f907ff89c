// Writes lines as SVG paths, and reads such paths back.

import { interpolate, segments } from "./plane.js";

/** @import { Line, Point } from "./plane.js" */
/** @typedef {[start: Point, control: Point, end: Point]} Curve */

/** @type {(point: Point) => Point} */
const inTenths = ([x, y]) => [Math.round(x * 10), Math.round(y * 10)];

/** @type {(tenths: number[]) => string} */
const write = (tenths) => tenths.map((n) => n / 10).join(" ").replaceAll(" -", "-").replace(/\b0\./g, ".");

/**
 * Points are rounded before the offsets between them are computed, so a shared edge is the same in both paths.
 * @type {(rings: Line[]) => string}
 */
export function ringsPath(rings) {
  const parts = rings.map((ring) => {
    const points = ring.slice(0, -1).map(inTenths);
    const offsets = segments(points).flatMap(([a, b]) => [b[0] - a[0], b[1] - a[1]]);
    return `M${write(points[0])}l${write(offsets)}z`;
  });
  return parts.join("");
}

/** @type {(curves: Curve[]) => string} */
export const curvesPath = (curves) =>
  curves.map(([start, ...rest]) => `M${write(inTenths(start))}Q${write(rest.flatMap(inTenths))}`).join("");

/**
 * Reads what `ringsPath` or `curvesPath` wrote. A curve becomes many short segments.
 * @type {(path: string) => Line[]}
 */
export function readPath(path) {
  return path.split("M").slice(1).map((part) => {
    const numbers = (part.match(/-?[\d.]+/g) ?? []).map(Number);
    /** @type {Line} */
    const points = Array.from({ length: numbers.length / 2 }, (_, i) => [numbers[2 * i], numbers[2 * i + 1]]);
    return part.includes("Q") ? flatten([points[0], points[1], points[2]]) : ringFromOffsets(points);
  });
}

/** @type {(curve: Curve) => Line} */
function flatten([start, control, end]) {
  const count = 32;
  return Array.from({ length: count + 1 }, (_, i) => i / count).map((t) =>
    interpolate(interpolate(start, control, t), interpolate(control, end, t), t),
  );
}

/** @type {(startAndOffsets: Point[]) => Line} */
function ringFromOffsets(startAndOffsets) {
  let x = 0;
  let y = 0;
  /** @type {Line} */
  const ring = [];
  for (const [dx, dy] of startAndOffsets.map(inTenths)) {
    x += dx;
    y += dy;
    ring.push([x / 10, y / 10]);
  }
  return [...ring, ring[0]];
}
