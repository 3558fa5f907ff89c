// Ways to turn longitude and latitude into a place on the board.

import { Matrix, solve } from "ml-matrix";
import { distance } from "./plane.js";

/** @import { Point } from "./plane.js" */
/** @typedef {(place: Point) => Point} Projection */
/** @typedef {[longitude: number, latitude: number, x: number, y: number]} Pin */

/**
 * Miller's cylindrical projection, in degrees, with y growing southwards.
 * @type {Projection}
 */
function miller([longitude, latitude]) {
  const degree = Math.PI / 180;
  return [longitude, (-1.25 * Math.log(Math.tan((45 + 0.4 * latitude) * degree))) / degree];
}

/**
 * Puts `place` at `at`, with `scale` units to a degree across and down.
 * @type {(place: Point, at: Point, scale: Point) => Projection}
 */
export function placed(place, at, scale) {
  const origin = miller(place);
  return (other) => {
    const [x, y] = miller(other);
    return [at[0] + (x - origin[0]) * scale[0], at[1] + (y - origin[1]) * scale[1]];
  };
}

/**
 * Takes each pin to its place and bends the rest as little as possible: a thin-plate spline.
 * @type {(pins: Pin[]) => Projection}
 */
export function pinned(pins) {
  const sources = pins.map(([longitude, latitude]) => miller([longitude, latitude]));
  /** @type {(point: Point) => number[]} */
  const terms = (point) => [
    ...sources.map((source) => distance(source, point)).map((r) => (r === 0 ? 0 : r * r * Math.log(r))),
    1,
    ...point,
  ];
  const balances = [sources.map(() => 1), sources.map(([x]) => x), sources.map(([, y]) => y)];
  const weights = solve(
    new Matrix([...sources.map(terms), ...balances.map((row) => [...row, 0, 0, 0])]),
    new Matrix([...pins.map(([, , x, y]) => [x, y]), ...balances.map(() => [0, 0])]),
  );
  return (place) => {
    const values = terms(miller(place));
    /** @type {(axis: number) => number} */
    const along = (axis) => values.reduce((sum, value, i) => sum + value * weights.get(i, axis), 0);
    return [along(0), along(1)];
  };
}
