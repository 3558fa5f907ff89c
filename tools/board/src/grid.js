// A fine grid in which each cell is sea or one territory's. A cell has one owner, so no edit
// to the grid can leave a gap or an overlap between neighbours.

import { HEIGHT, WIDTH } from "./layout.js";
import { crossings } from "./plane.js";

/** @import { Line } from "./plane.js" */
/** @typedef {Uint8Array} Grid Each cell's owner, row by row: SEA, or a territory's index plus one. */

export const SEA = 0;
export const CELLS_PER_UNIT = 2;
export const COLUMNS = WIDTH * CELLS_PER_UNIT;
export const ROWS = HEIGHT * CELLS_PER_UNIT;

/** @type {() => Grid} */
export const emptyGrid = () => new Uint8Array(COLUMNS * ROWS);

/**
 * Visits each cell whose centre is inside the ring.
 * @type {(ring: Line, visit: (cell: number) => void) => void}
 */
export function forEachCellInside(ring, visit) {
  const rows = ring.map(([, y]) => Math.round(y * CELLS_PER_UNIT));
  const end = Math.min(ROWS, Math.max(...rows));
  for (let row = Math.max(0, Math.min(...rows)); row < end; row++) {
    const edges = crossings([ring], (row + 0.5) / CELLS_PER_UNIT).map((x) =>
      Math.max(0, Math.min(COLUMNS, Math.round(x * CELLS_PER_UNIT))),
    );
    for (let i = 0; i < edges.length; i += 2) {
      for (let column = edges[i]; column < edges[i + 1]; column++) visit(row * COLUMNS + column);
    }
  }
}

/**
 * Gives each cell on a boundary to the owner of most cells within `radius`. That rounds corners and
 * removes narrow inlets and peninsulas. Land counts for more than sea, so that an isthmus survives.
 * @type {(grid: Grid, radius: number) => Grid}
 */
export function roundOff(grid, radius) {
  const seaWeight = 0.8;
  const radiusInCells = Math.round(radius * CELLS_PER_UNIT);
  const disc = [];
  for (let dy = -radiusInCells; dy <= radiusInCells; dy++) {
    for (let dx = -radiusInCells; dx <= radiusInCells; dx++)
      if (dx * dx + dy * dy <= radiusInCells * radiusInCells) disc.push(dy * COLUMNS + dx);
  }
  const result = grid.slice();
  const votes = new Float64Array(256);
  for (let cell = radiusInCells * COLUMNS; cell < grid.length - radiusInCells * COLUMNS; cell++) {
    const own = grid[cell];
    const isInterior =
      grid[cell - 1] === own && grid[cell + 1] === own && grid[cell - COLUMNS] === own && grid[cell + COLUMNS] === own;
    if (isInterior) continue;
    votes.fill(0);
    for (const offset of disc) votes[grid[cell + offset]]++;
    const isSea = votes[SEA] * seaWeight > disc.length - votes[SEA];
    votes[SEA] = 0;
    result[cell] = isSea ? SEA : votes.indexOf(Math.max(...votes));
  }
  return result;
}

/**
 * Gives each patch smaller than `area` square units to the owner that surrounds most of it.
 * That removes tiny islands, small lakes and the slivers that a cut leaves.
 * @type {(grid: Grid, area: number) => void}
 */
export function removeSmallPatches(grid, area) {
  const seen = emptyGrid();
  for (let start = 0; start < grid.length; start++) {
    if (seen[start]) continue;
    seen[start] = 1;
    const patch = [start];
    const surroundingCounts = new Uint32Array(256);
    for (const cell of patch) {
      for (const next of [cell - 1, cell + 1, cell - COLUMNS, cell + COLUMNS]) {
        if (next < 0 || next >= grid.length) continue;
        if (grid[next] !== grid[start]) {
          surroundingCounts[grid[next]]++;
        } else if (!seen[next]) {
          seen[next] = 1;
          patch.push(next);
        }
      }
    }
    if (patch.length >= area * CELLS_PER_UNIT ** 2) continue;
    const newOwner = surroundingCounts.indexOf(Math.max(...surroundingCounts));
    for (const cell of patch) grid[cell] = newOwner;
  }
}
