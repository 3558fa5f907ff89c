// Traces the grid into smooth outlines. Each stretch of border is smoothed once, for both sides.

import simplify from "simplify-js";
import { feature, merge } from "topojson-client";
import { topology } from "topojson-server";
import { CELLS_PER_UNIT, COLUMNS, SEA } from "./grid.js";
import { interpolate } from "./plane.js";

/** @import { GeometryCollection, Polygon } from "topojson-specification" */
/** @import { Grid } from "./grid.js" */
/** @import { GameMap } from "./map.js" */
/** @import { Line } from "./plane.js" */
/** @typedef {Record<string, Line[]>} Shapes Rings by name. A hole winds the opposite way to its outer ring. */

const SMOOTHING_PASSES = 8;
const TOLERANCE = 0.22;

/** @type {(map: GameMap, grid: Grid) => { territories: Shapes, continents: Shapes }} */
export function outlines(map, grid) {
  const patches = trace(grid);
  /** @type {GeoJSON.GeometryCollection} */
  const land = {
    type: "GeometryCollection",
    geometries: patches.map(({ ring }) => ({ type: "Polygon", coordinates: [ring] })),
  };
  const shared = topology({ land });
  shared.arcs = shared.arcs.map((arc) => smooth(/** @type {Line} */ (arc)));
  const polygons = /** @type {Polygon[]} */ (/** @type {GeometryCollection} */ (shared.objects.land).geometries);
  /** @type {(key: "name" | "continent", value: string) => Polygon[]} */
  const polygonsWhere = (key, value) => polygons.filter((_, i) => map.territory[patches[i].owner - 1][key] === value);
  return {
    territories: Object.fromEntries(
      map.territory.map(({ name }) => [
        name,
        polygonsWhere("name", name).map(
          (polygon) => /** @type {Line} */ (feature(shared, polygon).geometry.coordinates[0]),
        ),
      ]),
    ),
    continents: Object.fromEntries(
      map.continent.map(({ name }) => [
        name,
        /** @type {Line[]} */ (merge(shared, polygonsWhere("continent", name)).coordinates.flat()),
      ]),
    ),
  };
}

/**
 * Walks the cells' edges around each patch, keeping the patch on the right.
 * @type {(grid: Grid) => { owner: number, ring: Line }[]}
 */
function trace(grid) {
  // Heading east, south, west or north from a cell's top left corner: the step, and the cell on the right.
  const steps = [1, COLUMNS, -1, -COLUMNS];
  const onRight = [0, -1, -1 - COLUMNS, -COLUMNS];
  const walkedEast = new Set();
  const patches = [];
  for (let start = COLUMNS; start < grid.length; start++) {
    const owner = grid[start];
    if (owner === SEA || grid[start - COLUMNS] === owner || walkedEast.has(start)) continue;
    /** @type {Line} */
    const ring = [];
    let corner = start;
    let heading = 0;
    do {
      ring.push([(corner % COLUMNS) / CELLS_PER_UNIT, Math.floor(corner / COLUMNS) / CELLS_PER_UNIT]);
      if (heading === 0) walkedEast.add(corner);
      corner += steps[heading];
      const left = (heading + 3) % 4;
      if (grid[corner + onRight[heading]] !== owner) heading = (heading + 1) % 4;
      else if (grid[corner + onRight[left]] === owner) heading = left;
    } while (corner !== start || heading !== 0);
    patches.push({ owner, ring: [...ring, ring[0]] });
  }
  return patches;
}

/**
 * Smooths the cells' square corners and drops needless points. The ends stay where they are.
 * @type {(arc: Line) => Line}
 */
function smooth(arc) {
  let line = arc;
  for (let pass = 0; pass < SMOOTHING_PASSES; pass++) {
    line = line.map((point, i, all) =>
      i === 0 || i === all.length - 1 ? point : interpolate(point, interpolate(all[i - 1], all[i + 1], 0.5), 0.5),
    );
  }
  return simplify(
    line.map(([x, y]) => ({ x, y })),
    TOLERANCE,
    true,
  ).map(({ x, y }) => [x, y]);
}
