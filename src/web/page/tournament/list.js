// The list of tournaments. If there is only one, it is opened instead.

import { fetchJson } from "../api.js";
import { html } from "../dom.js";
import { formatNumber } from "../format.js";
import { header, notice } from "../header.js";
import { section, table } from "./section.js";

/** @import { PageContext, Tournament } from "../types.js" */

/** @param {AbortSignal} signal @returns {Promise<Tournament[]>} */
export const loadTournaments = (signal) =>
  fetchJson("api/v1/tournaments", { signal }).then((response) => response.tournaments);

/** @param {PageContext} context */
export async function showTournaments({ signal, show }) {
  const tournaments = await loadTournaments(signal);
  if (tournaments.length === 0)
    return show("Tournaments", ...notice("No tournaments yet", "They will be listed here."));
  if (tournaments.length === 1) return location.replace(`#/t/${tournaments[0].id}`);
  const rows = tournaments
    .toReversed()
    .map(({ id, name, state, played }) =>
      html(
        "tr",
        {},
        html("td", {}, html("a", { class: "bot", href: `#/t/${id}` }, name)),
        html("td", {}, html("span", { class: "tag" }, state)),
        html("td", {}, formatNumber(played)),
      ),
    );
  return show(
    "Tournaments",
    header([]),
    html(
      "main",
      { class: "sections" },
      section("Tournaments", "", table(["Name", "State", "Games"], rows, "tournaments")),
    ),
  );
}
