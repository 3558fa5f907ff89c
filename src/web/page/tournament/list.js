// The list of tournaments. If there is only one, it is opened instead.

import { fetchJson, isPublished, poll } from "../api.js";
import { html } from "../dom.js";
import { formatNumber } from "../format.js";
import { announcement, header, notice, site } from "../header.js";
import { section, table } from "./section.js";

/** @import { PageContext, Tournament } from "../types.js" */

export const POLL_MS = 1500;

/** @param {AbortSignal} signal @returns {Promise<Tournament[]>} */
export async function loadTournaments(signal) {
  const response = await fetchJson("api/v1/tournaments", { signal });
  Object.assign(site, response.site);
  return response.tournaments;
}

/** @param {Tournament} tournament */
export const stateOf = ({ state, stopped }) =>
  state === "running" && isPublished() ? "so far" : stopped ? "stopped" : state;

/** @param {Tournament} tournament */
const row = (tournament) =>
  html(
    "tr",
    { "data-key": `tournament ${tournament.id}` },
    html("td", {}, html("a", { class: "bot", href: `#/t/${tournament.id}` }, tournament.name)),
    html("td", {}, html("span", { class: "tag" }, stateOf(tournament))),
    html("td", {}, formatNumber(tournament.played)),
  );

/** @param {PageContext} context */
export async function showTournaments(context) {
  /** @param {AbortSignal} signal */
  async function update(signal) {
    const tournaments = await loadTournaments(signal);
    const list = table(["Name", "State", "Games"], tournaments.toReversed().map(row), "tournaments");
    const page = [header([]), html("main", { class: "sections" }, announcement(), section("Tournaments", "", list))];
    if (tournaments.length === 1) location.replace(`#/t/${tournaments[0].id}`);
    else if (tournaments.length > 0) context.render("Tournaments", ...page);
    else context.render("Tournaments", ...notice("No tournaments yet", "They will be listed here."));
    return true;
  }
  await update(context.signal);
  poll(context, POLL_MS, update);
}
