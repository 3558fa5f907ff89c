// Points, and paths through them.

/** @import { Point } from "./geometry.js" */

/** @param {Point} a @param {Point} b */
export const distance = (a, b) => Math.sqrt((a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2);

/** @param {Point} a @param {Point} b @param {number} fraction @returns {Point} */
export const interpolate = (a, b, fraction) => [a[0] + (b[0] - a[0]) * fraction, a[1] + (b[1] - a[1]) * fraction];

/** @param {Point} point */
export const formatPoint = ([x, y]) => `${x.toFixed(1)} ${y.toFixed(1)}`;

/**
 * A gentle curve from `a` to `b` that stops short of each by its margin.
 * @param {Point} a @param {Point} b @param {number} marginA @param {number} marginB
 */
export function curve(a, b, marginA, marginB) {
  const [x, y] = interpolate(a, b, 0.5);
  /** @type {Point} */
  const control = [x + (b[1] - a[1]) * 0.16, y - (b[0] - a[0]) * 0.16];
  /** @param {Point} end @param {number} margin */
  const pullBack = (end, margin) => interpolate(end, control, Math.min(0.85, margin / distance(end, control)));
  const start = pullBack(a, marginA);
  const end = pullBack(b, marginB);
  const degrees = (Math.atan2(end[1] - control[1], end[0] - control[0]) * 180) / Math.PI;
  return { path: `M${formatPoint(start)}Q${formatPoint(control)} ${formatPoint(end)}`, end, degrees };
}

/** @param {Point[]} points @param {number} margin @returns {[number, number, number, number]} */
export function bounds(points, margin) {
  const [left, top] = points.reduce(([x, y], point) => [Math.min(x, point[0]), Math.min(y, point[1])]);
  const [right, bottom] = points.reduce(([x, y], point) => [Math.max(x, point[0]), Math.max(y, point[1])]);
  return [left - margin, top - margin, right - left + 2 * margin, bottom - top + 2 * margin];
}
