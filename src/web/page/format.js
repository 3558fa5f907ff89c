// Numbers and names as people read them.

/** @import { Game } from "./types.js" */

/** @param {number} value */
export const formatNumber = (value) => value.toLocaleString("en", { maximumFractionDigits: 1 });

/** @param {number} count @param {string} one @param {string} [many] */
export const formatCount = (count, one, many = `${one}s`) => `${formatNumber(count)} ${count === 1 ? one : many}`;

/** @param {number} count */
export const formatArmies = (count) => formatCount(count, "army", "armies");

/** @param {number} part @param {number} whole */
export const formatPercent = (part, whole) => (whole ? `${Math.round((100 * part) / whole)}%` : "–");

/** @param {number} seconds */
export function formatDuration(seconds) {
  if (seconds < 1e-6) return "0 s";
  if (seconds < 0.001) return `${Math.round(seconds * 1e6)} µs`;
  return seconds < 1 ? `${formatNumber(seconds * 1000)} ms` : `${formatNumber(seconds)} s`;
}

/** @param {number} place */
export const formatOrdinal = (place) => `${place}${["st", "nd", "rd"][place - 1] ?? "th"}`;

/** @param {string} text */
export const capitalise = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** One of the protocol's constants, such as `MODE_SECRET_MISSION`. @param {string} name */
export const formatEnum = (name) => capitalise(name.toLowerCase().split("_").slice(1).join(" "));

/** @param {Game} game @param {number} id */
export function cardName({ map }, id) {
  const { picture, territory } = map.cards[id];
  return territory === undefined ? formatEnum(picture) : `${formatEnum(picture)} (${map.territories[territory].name})`;
}

/** @type {Record<string, string>} */
export const ENDINGS = {
  conquest: "by conquest",
  missions: "by missions",
  forfeit: "by forfeit",
  adjudicated: "on adjudication",
};
