// Ways to turn longitude and latitude into a place on the board.

import { Matrix, solve } from "ml-matrix";
import { distance } from "./plane.js";

/** @import { Point } from "./plane.js" */
/** @typedef {(place: Point) => Point} Projection */
/** @typedef {[longitude: number, latitude: number, x: number, y: number]} ControlPoint */

/**
 * Miller's cylindrical projection, in degrees, with y growing southwards.
 * @type {Projection}
 */
function miller([longitude, latitude]) {
  const degree = Math.PI / 180;
  return [longitude, (-1.25 * Math.log(Math.tan((45 + 0.4 * latitude) * degree))) / degree];
}

/**
 * Miller's projection, moved so that `place` is at `at`, and scaled to `scale` units per degree in x and y.
 * @type {(place: Point, at: Point, scale: Point) => Projection}
 */
export function scaledMiller(place, at, scale) {
  const origin = miller(place);
  return (other) => {
    const [x, y] = miller(other);
    return [at[0] + (x - origin[0]) * scale[0], at[1] + (y - origin[1]) * scale[1]];
  };
}

/**
 * Maps each control point to its position on the board, and distorts the rest as little as possible.
 * @type {(controlPoints: ControlPoint[]) => Projection}
 */
export function thinPlateSpline(controlPoints) {
  const sources = controlPoints.map(([longitude, latitude]) => miller([longitude, latitude]));
  /** @type {(point: Point) => number[]} */
  const terms = (point) => [
    ...sources.map((source) => distance(source, point)).map((r) => (r === 0 ? 0 : r * r * Math.log(r))),
    1,
    ...point,
  ];
  const constraints = [sources.map(() => 1), sources.map(([x]) => x), sources.map(([, y]) => y)];
  const weights = solve(
    new Matrix([...sources.map(terms), ...constraints.map((row) => [...row, 0, 0, 0])]),
    new Matrix([...controlPoints.map(([, , x, y]) => [x, y]), ...constraints.map(() => [0, 0])]),
  );
  return (place) => {
    const values = terms(miller(place));
    /** @type {(axis: number) => number} */
    const along = (axis) => values.reduce((sum, value, i) => sum + value * weights.get(i, axis), 0);
    return [along(0), along(1)];
  };
}
