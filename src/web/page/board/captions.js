// The words under the board: the continents with their bonuses, and one territory's details.

import { html } from "../dom.js";
import { formatArmies } from "../format.js";
import { seatIcon } from "./badge.js";

/** @import { GameMap } from "../types.js" */
/** @import { Position } from "../game/frame-store.js" */

/** The names of owners -1, -2 and -3. */
const OTHER_OWNERS = ["nobody's", "neutral", "hidden by fog"];

/** The seat that holds a continent, or -1. @param {Position} position @param {number} id */
export const holderOf = ({ seats }, id) => seats.findIndex(({ continents }) => continents.includes(id));

/** As in "raider, 3 armies". @param {string[]} names @param {Position} position @param {number} id */
export function holding(names, { owners, armies }, id) {
  const owner = names[owners[id]] ?? OTHER_OWNERS[-owners[id] - 1];
  return armies[id] ? `${owner}, ${formatArmies(armies[id])}` : owner;
}

/** @param {GameMap} map @param {string[]} names @param {Position} position @param {number} id */
export function territoryDetails({ territories, continents }, names, position, id) {
  const { name, continent, neighbours } = territories[id];
  const borders = neighbours.map((other) => territories[other].name).join(", ") || "nothing";
  const place = `${continents[continent].name} +${continents[continent].bonus}`;
  return [
    html("p", {}, html("b", {}, name), ` (${place}): ${holding(names, position, id)}`),
    html("p", {}, `Borders ${borders}`),
  ];
}

/**
 * A button for each continent that has territories. Pointing at one picks it out on the board.
 * @param {GameMap} map @param {Position} position @param {(id: number | null) => void} highlight
 */
export const continentButtons = ({ continents }, position, highlight) =>
  continents.flatMap(({ name, bonus, territories }, id) => {
    if (territories.length === 0) return [];
    const holder = holderOf(position, id);
    const show = () => highlight(id);
    const hide = () => highlight(null);
    const handlers = { onmouseenter: show, onfocus: show, onclick: show, onmouseleave: hide, onblur: hide };
    return [html("button", handlers, holder >= 0 && seatIcon(holder), `${name} `, html("b", {}, `+${bonus}`))];
  });
