// Puts the board together.

import polylabel from "polylabel";
import { CAPTIONS, HEIGHT, WIDTH } from "./layout.js";
import { outlines } from "./outlines.js";
import { paint } from "./paint.js";
import { ringsPath } from "./path.js";
import { area } from "./plane.js";
import { routes } from "./routes.js";

/** @import { GameMap } from "./map.js" */
/** @import { Line, Point } from "./plane.js" */
/**
 * @typedef {object} World
 * @property {string} credit
 * @property {number} width
 * @property {number} height
 * @property {Record<string, { path: string, label: Point }>} territories
 * @property {Record<string, { outline: string, label: Point }>} continents
 * @property {import("./routes.js").Route[]} routes
 */

/** @type {(map: GameMap) => World} */
export function buildWorld(map) {
  const { territories, continents } = outlines(map, paint(map));
  return {
    credit: "Made with Natural Earth (public domain, naturalearthdata.com), from the world-atlas package.",
    width: WIDTH,
    height: HEIGHT,
    territories: Object.fromEntries(
      Object.entries(territories).map(([name, rings]) => [
        name,
        { path: ringsPath(rings), label: labelPoint(name, rings) },
      ]),
    ),
    continents: Object.fromEntries(
      Object.entries(continents).map(([name, rings]) => [name, { outline: ringsPath(rings), label: CAPTIONS[name] }]),
    ),
    routes: routes(territories),
  };
}

/**
 * The point of a territory that is farthest from its edges.
 * @type {(name: string, rings: Line[]) => Point}
 */
function labelPoint(name, rings) {
  if (rings.length === 0) throw new Error(`${name} has no land`);
  const [x, y] = polylabel(
    rings.toSorted((a, b) => area(b) - area(a)),
    0.1,
  );
  return [Math.round(x), Math.round(y)];
}
