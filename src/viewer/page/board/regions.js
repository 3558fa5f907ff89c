// Land around each place of a map. Each region reaches halfway to a neighbour, and stops short of
// any other region, so land that touches is always a border. Every other border gets a line.

import { SPACING, undirected } from "./layout.js";
import { between, bounds, curve, distance, written } from "./plane.js";

/** @import { GameMap } from "../types.js" */
/** @import { Geometry, Point } from "./geometry.js" */
/** @typedef {{ point: Point, against: number }[]} Cell Each corner, and whom the side after it touches. */

const SEA = -1;
const LEAST_REACH = SPACING * 0.75;
const MOST_REACH = SPACING * 1.4;
const CHANNEL = 7;
const SHORTEST_TOUCH = 12;
const SIDES = 20;

/** @param {GameMap} map @param {Point[]} places @returns {Geometry} */
export function regions(map, places) {
  const links = undirected(map);
  // Where places are far apart their regions are larger, so that more of them meet.
  const reaches = links.map((others, id) => {
    const lengths = others.map((other) => distance(places[id], places[other])).sort((a, b) => a - b);
    return Math.min(MOST_REACH, Math.max(LEAST_REACH, 0.65 * (lengths[lengths.length >> 1] ?? 0)));
  });
  const cells = places.map((_, id) => cellOf(id, places, links[id], reaches[id]));
  /** @param {number} id @param {number} other */
  const facing = (id, other) => sides(cells[id]).find(({ against }) => against === other);
  /** Two sides on one line, which run opposite ways, must overlap. @param {number} id @param {number} other */
  function touch(id, other) {
    const [own, theirs] = [facing(id, other), facing(other, id)];
    if (!own || !theirs) return false;
    const length = distance(own.from, own.to);
    /** @param {Point} point */
    const along = ([x, y]) =>
      ((x - own.from[0]) * (own.to[0] - own.from[0]) + (y - own.from[1]) * (own.to[1] - own.from[1])) / length;
    return Math.min(length, along(theirs.from)) - Math.max(0, along(theirs.to)) > SHORTEST_TOUCH;
  }
  /** @param {number} id @param {number} other */
  const leads = (id, other) => map.territories[id].neighbours.includes(other);
  const borders = links.flatMap((others, id) => others.filter((other) => leads(id, other)).map((other) => [id, other]));
  /** @param {number[]} border */
  const line = ([id, other]) => curve(places[id], places[other], 24, 26).path;
  const box = bounds(
    cells.flat().map(({ point }) => point),
    45,
  );
  const labels = continentLabels(map, places, reaches, box);
  return {
    box,
    territories: cells.map((cell, id) => ({
      path: `M${sides(cell).flatMap(coast).map(written).join("L")}Z`,
      label: places[id],
    })),
    continents: map.continents.map(({ territories }, continent) => {
      const outer = territories
        .flatMap((id) => sides(cells[id]))
        .filter(({ against }) => map.territories[against]?.continent !== continent);
      return {
        outline: outer.map((side) => `M${coast(side).map(written).join("L")}`).join(""),
        label: labels[continent],
      };
    }),
    routes: borders.filter(([id, other]) => id < other && leads(other, id) && !touch(id, other)).map(line),
    oneWay: borders.filter(([id, other]) => !leads(other, id)).map(line),
    wraps: false,
  };
}

/** @param {number} id @param {Point[]} places @param {number[]} neighbours @param {number} reach */
function cellOf(id, places, neighbours, reach) {
  const [x, y] = places[id];
  /** @type {Cell} */
  let cell = Array.from({ length: SIDES }, (_, side) => {
    const angle = (2 * Math.PI * side) / SIDES;
    return { point: [x + reach * Math.cos(angle), y + reach * Math.sin(angle)], against: SEA };
  });
  places.forEach((place, other) => {
    const apart = distance(place, places[id]);
    if (apart === 0 || apart > 2 * (reach + CHANNEL)) return;
    const isNeighbour = neighbours.includes(other);
    const limit = apart / 2 - (isNeighbour ? 0 : CHANNEL);
    /** @param {Point} point */
    const beyond = (point) => ((point[0] - x) * (place[0] - x) + (point[1] - y) * (place[1] - y)) / apart - limit;
    cell = sides(cell).flatMap(({ from, to, against }) => {
      const [start, end] = [beyond(from), beyond(to)];
      const kept = start <= 0 ? [{ point: from, against }] : [];
      if (start <= 0 === end <= 0) return kept;
      const cut = isNeighbour ? other : SEA;
      return [...kept, { point: between(from, to, start / (start - end)), against: start <= 0 ? cut : against }];
    });
  });
  return cell;
}

/** @param {Cell} cell */
const sides = (cell) =>
  cell.map(({ point, against }, at) => ({ from: point, to: cell[(at + 1) % cell.length].point, against }));

/**
 * A side, bent by waves that depend only on the place, so that both its regions bend it alike.
 * @param {{ from: Point, to: Point }} side @returns {Point[]}
 */
function coast({ from, to }) {
  const steps = Math.max(1, Math.ceil(distance(from, to) / 7));
  return Array.from({ length: steps + 1 }, (_, step) => {
    const [x, y] = between(from, to, step / steps);
    return [
      x + 7 * Math.sin(y / 27 + x / 71) + 2.4 * Math.sin(y / 8 - x / 19),
      y + 7 * Math.sin(x / 31 - y / 59) + 2.4 * Math.sin(x / 9 + y / 17),
    ];
  });
}

/**
 * For each continent a spot in the sea off its own coast, if there is one.
 * @param {GameMap} map @param {Point[]} places @param {number[]} reaches @param {Geometry["box"]} box
 */
function continentLabels(map, places, reaches, [left, top, width, height]) {
  /** @type {Point[]} */
  const taken = [];
  return map.continents.map(({ name, territories }) => {
    const half = 6.5 * (name.length + 3);
    /** @param {Point} spot @param {Point} other */
    const clearance = ([x, y], other) => Math.hypot(Math.max(0, Math.abs(other[0] - x) - half), other[1] - y);
    /** @param {Point} spot */
    const isFree = (spot) =>
      Math.abs(spot[0] - left - width / 2) + half < width / 2 &&
      Math.abs(spot[1] - top - height / 2) + 14 < height / 2 &&
      places.every((place, id) => clearance(spot, place) > reaches[id] + 20) &&
      taken.every((label) => Math.abs(label[1] - spot[1]) > 30 || clearance(spot, label) > 140);
    const [x, y, across, down] = bounds(
      territories.map((id) => places[id]),
      0,
    );
    /** @type {Point} */
    const middle = [x + across / 2, y + down / 2];
    const spots = territories.slice(0, 60).flatMap((id) =>
      Array.from({ length: 12 }, (_, step) => {
        const [cos, sin] = [Math.cos((step * Math.PI) / 6), Math.sin((step * Math.PI) / 6)];
        return /** @type {Point} */ ([
          places[id][0] + cos * (reaches[id] + 28) + Math.sign(Math.round(cos * 9)) * half,
          places[id][1] + sin * (reaches[id] + 28),
        ]);
      }),
    );
    const spot = spots.sort((a, b) => distance(a, middle) - distance(b, middle)).find(isFree);
    if (spot) taken.push(spot);
    return spot ?? null;
  });
}
