// Reads Natural Earth's countries and projects each piece of land onto the board.

import { createRequire } from "node:module";
import { feature } from "topojson-client";
import { ISLANDS, MAINLANDS, OMITTED } from "./layout.js";
import { densify, inBox } from "./plane.js";
import { COUNTRIES } from "./territories.js";

/** @import { GeometryCollection, Topology } from "topojson-specification" */
/** @import { GameMap } from "./map.js" */
/** @import { Box, Line } from "./plane.js" */
/** @import { Projection } from "./projection.js" */
/** @typedef {{ territory: string, ring: Line, coastMargin: number }} Piece */

/** @type {Topology<{ countries: GeometryCollection<{ name: string }> }>} */
const atlas = createRequire(import.meta.url)("world-atlas/countries-50m.json");
const countries = feature(atlas, atlas.objects.countries).features;

/** @type {(map: GameMap) => Piece[]} */
export function landPieces(map) {
  return Object.entries(COUNTRIES).flatMap(([territory, names]) =>
    names.split(/,\s+/).flatMap(outerRings).flatMap((ring) => {
      /** @type {(box: Box) => boolean} */
      const fits = (box) => ring.every((place) => inBox(box, place));
      if (OMITTED.some(fits)) return [];
      const island = ISLANDS.find(({ box }) => fits(box));
      return {
        territory: island?.territory ?? territory,
        ring: densify(ring, 0.5).map(island?.project ?? mainlandProjection(map, territory)),
        coastMargin: island?.coastMargin ?? 0,
      };
    }),
  );
}

/** @type {(map: GameMap, territory: string) => Projection} */
export function mainlandProjection(map, territory) {
  const found = map.territory.find(({ name }) => name === territory);
  if (!found) throw new Error(`data/classic.toml has no territory named ${territory}`);
  return MAINLANDS[found.continent];
}

/** @type {(name: string) => Line[]} */
function outerRings(name) {
  const geometry = countries.find(({ properties }) => properties.name === name)?.geometry;
  if (geometry?.type !== "Polygon" && geometry?.type !== "MultiPolygon") {
    throw new Error(`Natural Earth has no country named ${name}`);
  }
  const polygons = geometry.type === "Polygon" ? [geometry.coordinates] : geometry.coordinates;
  // Russia crosses the date line, and is kept in one piece.
  return polygons.map(([ring]) => ring.map(([x, y]) => [name === "Russia" && x < 0 ? x + 360 : x, y]));
}
