// Each seat's chance, for games that go on from one position. They rate nobody.

import { html } from "../dom.js";
import { formatCount, formatNumber, formatPercent } from "../format.js";
import { row, section, table } from "./section.js";

/** @import { SeatChance } from "../../reports.js" */
/** @import { Standings } from "../types.js" */

/** @param {SeatChance} seat @param {number} games */
function chanceCells({ out, chance, low, high }, games) {
  if (out) return ["–", "out by then"];
  if (games === 0) return ["–", "no games"];
  return [html("b", {}, formatPercent(chance, 1)), `${formatPercent(low, 1)} to ${formatPercent(high, 1)}`];
}

/** @param {Standings} standings */
export function seatChances({ games, decision, adjudicated, seats = [] }) {
  const rows = seats.map((seat, number) =>
    row(`${number}`, html("bdi", {}, seat.bot), ...chanceCells(seat, games), formatNumber(seat.faults)),
  );
  const atLimit = adjudicated ? `; ${formatNumber(adjudicated)} reached the round or decision limit` : "";
  return section(
    "Chances to win",
    `in ${formatCount(games, "game")} from decision ${decision}${atLimit}`,
    table(["Seat", "Bot", "Chance", "95% interval", "Faults"], rows, "seat-chances"),
  );
}
