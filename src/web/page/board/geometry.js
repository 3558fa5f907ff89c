// Where everything on a board goes.

import { fetchJson } from "../api.js";
import { cellGeometry } from "./cells.js";
import { territoryCentres } from "./layout.js";

/** @import { Timeline } from "../types.js" */
/** @typedef {[x: number, y: number]} Point */
/**
 * @typedef {object} Geometry
 * @property {[x: number, y: number, width: number, height: number]} box
 * @property {{ path: string, label: Point }[]} territories
 * @property {{ outline: string, label: Point | null }[]} continents
 * @property {string[]} routes The borders between territories that do not touch.
 * @property {string[]} oneWay The borders that can be crossed in one direction only.
 * @property {boolean} wraps Whether the left edge meets the right.
 */
/**
 * @typedef {object} World
 * @property {number} width
 * @property {number} height
 * @property {Record<string, Geometry["territories"][0]>} territories
 * @property {Record<string, Geometry["continents"][0]>} continents
 * @property {{ path: string }[]} routes
 */

/** @param {Timeline} timeline @returns {Promise<Geometry>} */
export async function geometryOf({ is_world, game: { map } }) {
  if (!is_world) return cellGeometry(map, territoryCentres(map));
  /** @type {World} */
  const world = await fetchJson("page/world.json");
  return {
    box: [0, 0, world.width, world.height],
    territories: map.territories.map(({ name }) => world.territories[name]),
    continents: map.continents.map(({ name }) => world.continents[name]),
    routes: world.routes.map(({ path }) => path),
    oneWay: [],
    wraps: true,
  };
}
