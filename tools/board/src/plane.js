// Measurements on points, lines and rings.

/** @typedef {[number, number]} Point */
/** @typedef {Point[]} Line A ring is a line whose last point repeats its first. */
/** @typedef {[number, number, number, number]} Box Least x and y, then greatest x and y. */

/** @type {(a: Point, b: Point) => number} */
export const distance = (a, b) => Math.sqrt((a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2);

/** @type {(a: Point, b: Point, t: number) => Point} */
export const interpolate = (a, b, t) => [a[0] + (b[0] - a[0]) * t, a[1] + (b[1] - a[1]) * t];

/** @type {(line: Line) => [Point, Point][]} */
export const segments = (line) => line.slice(1).map((point, i) => [line[i], point]);

/** @type {(box: Box, point: Point) => boolean} */
export const inBox = (box, [x, y]) => x >= box[0] && y >= box[1] && x <= box[2] && y <= box[3];

/** @type {(line: Line, step: number) => Line} */
export function densify(line, step) {
  const rest = segments(line).flatMap(([a, b]) => {
    const count = Math.ceil(distance(a, b) / step);
    return Array.from({ length: count }, (_, i) => interpolate(a, b, (i + 1) / count));
  });
  return [line[0], ...rest];
}

/**
 * The point of any of the lines that is nearest to `point`.
 * @type {(lines: Line[], point: Point) => Point}
 */
export function nearest(lines, point) {
  let best = lines[0][0];
  for (const line of lines) {
    for (let i = 1; i < line.length; i++) {
      const a = line[i - 1];
      const dx = line[i][0] - a[0];
      const dy = line[i][1] - a[1];
      const t = ((point[0] - a[0]) * dx + (point[1] - a[1]) * dy) / (dx * dx + dy * dy || 1);
      const foot = interpolate(a, line[i], Math.max(0, Math.min(1, t)));
      if (distance(foot, point) < distance(best, point)) best = foot;
    }
  }
  return best;
}

/** @type {(lines: Line[], point: Point) => number} */
export const distanceTo = (lines, point) => distance(nearest(lines, point), point);

/**
 * The x of each place where the rings cross the horizontal line at `y`, from left to right.
 * @type {(rings: Line[], y: number) => number[]}
 */
export function crossings(rings, y) {
  const found = [];
  for (const ring of rings) {
    for (let i = 1; i < ring.length; i++) {
      const [a, b] = [ring[i - 1], ring[i]];
      if (a[1] > y !== b[1] > y) found.push(interpolate(a, b, (y - a[1]) / (b[1] - a[1]))[0]);
    }
  }
  return found.sort((a, b) => a - b);
}

/** @type {(rings: Line[], point: Point) => boolean} */
export const contains = (rings, [x, y]) => crossings(rings, y).filter((at) => at < x).length % 2 === 1;

/**
 * Whether each segment passes through the other. Meeting at an end does not count.
 * @type {(first: [Point, Point], second: [Point, Point]) => boolean}
 */
export const cross = ([a, b], [c, d]) => side(a, b, c) * side(a, b, d) < 0 && side(c, d, a) * side(c, d, b) < 0;

/** @type {(a: Point, b: Point, c: Point) => number} */
const side = (a, b, c) => (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);

/** @type {(ring: Line) => number} */
export const area = (ring) => Math.abs(segments(ring).reduce((sum, [a, b]) => sum + side(ring[0], a, b), 0)) / 2;

/** @type {(points: Point[]) => Box} */
export function bounds(points) {
  const xs = points.map(([x]) => x);
  const ys = points.map(([, y]) => y);
  return [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
}
