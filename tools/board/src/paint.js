// Paints the territories on the grid.

import { mainlandOf, pieces } from "./atlas.js";
import { absorbSpecks, eachInside, emptyGrid, roundOff } from "./grid.js";
import { area, densify } from "./plane.js";
import { corners, CUTS } from "./territories.js";

/** @import { Grid } from "./grid.js" */
/** @import { GameMap } from "./map.js" */
/** @import { Line, Point } from "./plane.js" */

/** In square units. */
const SMALLEST_PATCH = 110;
const ROUNDING_RADIUS = 2;
const ROUNDING_PASSES = 3;

/** @type {(map: GameMap) => Grid} */
export function paint(map) {
  /** @type {(territory: string) => number} */
  const owner = (territory) => map.territory.findIndex(({ name }) => name === territory) + 1;
  let grid = emptyGrid();
  for (const { territory, ring, swell } of pieces(map)) {
    const swollen = swell > 0 && area(ring) > SMALLEST_PATCH;
    const margin = swollen ? densify(ring, 1).map((point) => circle(point, swell)) : [];
    const id = owner(territory);
    for (const shape of [ring, ...margin]) eachInside(shape, (cell) => (grid[cell] = id));
  }
  for (const cut of CUTS) {
    const from = cut.from.map(owner);
    const to = owner(cut.to);
    eachInside(densify(corners(cut.area), 0.5).map(mainlandOf(map, cut.to)), (cell) => {
      if (from.includes(grid[cell])) grid[cell] = to;
    });
  }
  absorbSpecks(grid, SMALLEST_PATCH / 4);
  for (let pass = 0; pass < ROUNDING_PASSES; pass++) grid = roundOff(grid, ROUNDING_RADIUS);
  absorbSpecks(grid, SMALLEST_PATCH);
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
