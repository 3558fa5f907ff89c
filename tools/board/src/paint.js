// Paints the territories on the grid.

import { landPieces, mainlandProjection } from "./atlas.js";
import { emptyGrid, forEachCellInside, removeSmallPatches, roundOff } from "./grid.js";
import { area, densify } from "./plane.js";
import { CUTS, parsePolygon } from "./territories.js";

/** @import { Grid } from "./grid.js" */
/** @import { GameMap } from "./map.js" */
/** @import { Line, Point } from "./plane.js" */

/** In square units. */
const MIN_PATCH_AREA = 110;
const ROUNDING_RADIUS = 2;
const ROUNDING_PASSES = 3;

/** @type {(map: GameMap) => Grid} */
export function paint(map) {
  /** @type {(territory: string) => number} */
  const owner = (territory) => map.territory.findIndex(({ name }) => name === territory) + 1;
  let grid = emptyGrid();
  for (const { territory, ring, coastMargin } of landPieces(map)) {
    const hasMargin = coastMargin > 0 && area(ring) > MIN_PATCH_AREA;
    const margin = hasMargin ? densify(ring, 1).map((point) => circle(point, coastMargin)) : [];
    const id = owner(territory);
    for (const shape of [ring, ...margin]) forEachCellInside(shape, (cell) => (grid[cell] = id));
  }
  for (const cut of CUTS) {
    const from = cut.from.map(owner);
    const to = owner(cut.to);
    forEachCellInside(densify(parsePolygon(cut.area), 0.5).map(mainlandProjection(map, cut.to)), (cell) => {
      if (from.includes(grid[cell])) grid[cell] = to;
    });
  }
  removeSmallPatches(grid, MIN_PATCH_AREA / 4);
  for (let pass = 0; pass < ROUNDING_PASSES; pass++) grid = roundOff(grid, ROUNDING_RADIUS);
  removeSmallPatches(grid, MIN_PATCH_AREA);
  return grid;
}

/** @type {(centre: Point, radius: number) => Line} */
function circle([x, y], radius) {
  const sides = 12;
  return Array.from({ length: sides + 1 }, (_, i) => {
    const angle = (2 * Math.PI * (i % sides)) / sides;
    return [x + radius * Math.cos(angle), y + radius * Math.sin(angle)];
  });
}
