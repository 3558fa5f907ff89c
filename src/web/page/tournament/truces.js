// How each bot has dealt in truces.

import { formatNumber } from "../format.js";
import { botLink } from "./bot-labels.js";
import { row, section, table } from "./section.js";

/** @import { Standing, Standings } from "../types.js" */

const COUNTS = /** @type {const} */ (["offered", "made", "kept", "broken", "suffered"]);
const HEADINGS = ["Bot", "Offered", "Made", "Kept", "Broken", "Suffered"];

/** @param {string} tournamentHref @param {Standings} standings @param {Standing[]} bots */
export function truces(tournamentHref, standings, bots) {
  if (!bots.some((bot) => bot.truces)) return null;
  const rows = bots.map((bot) =>
    row(botLink(tournamentHref, standings, bot), ...COUNTS.map((count) => formatNumber(bot.truces?.[count] ?? 0))),
  );
  const meaning = "each one made was kept by both, broken by this bot, or suffered: broken by the other";
  return section("Truces", meaning, table(HEADINGS, rows, "truce-counts"));
}
