// Points, and paths through them.

/** @import { Point } from "./geometry.js" */

/** @param {Point} a @param {Point} b */
export const distance = (a, b) => Math.sqrt((a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2);

/** @param {Point} a @param {Point} b @param {number} share @returns {Point} */
export const between = (a, b, share) => [a[0] + (b[0] - a[0]) * share, a[1] + (b[1] - a[1]) * share];

/** @param {Point} point */
export const written = ([x, y]) => `${x.toFixed(1)} ${y.toFixed(1)}`;

/**
 * A gentle curve from `a` to `b` that stops short of each by its margin.
 * @param {Point} a @param {Point} b @param {number} marginA @param {number} marginB
 */
export function curve(a, b, marginA, marginB) {
  const [x, y] = between(a, b, 0.5);
  /** @type {Point} */
  const bend = [x + (b[1] - a[1]) * 0.16, y - (b[0] - a[0]) * 0.16];
  /** @param {Point} end @param {number} margin */
  const short = (end, margin) => between(end, bend, Math.min(0.85, margin / distance(end, bend)));
  const [start, end] = [short(a, marginA), short(b, marginB)];
  const degrees = (Math.atan2(end[1] - bend[1], end[0] - bend[0]) * 180) / Math.PI;
  return { path: `M${written(start)}Q${written(bend)} ${written(end)}`, end, degrees };
}

/** @param {Point[]} points @param {number} margin @returns {[number, number, number, number]} */
export function bounds(points, margin) {
  const [left, top] = points.reduce(([x, y], point) => [Math.min(x, point[0]), Math.min(y, point[1])]);
  const [right, bottom] = points.reduce(([x, y], point) => [Math.max(x, point[0]), Math.max(y, point[1])]);
  return [left - margin, top - margin, right - left + 2 * margin, bottom - top + 2 * margin];
}
