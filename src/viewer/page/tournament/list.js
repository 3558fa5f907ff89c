// The tournaments in a store. With just one, that one.

import { load } from "../api.js";
import { html } from "../dom.js";
import { header, notice } from "../header.js";
import { number } from "../words.js";
import { sheet, table } from "./bots.js";

/** @import { Tournament, Visit } from "../types.js" */

/** @param {AbortSignal} signal @returns {Promise<Tournament[]>} */
export const loadTournaments = (signal) =>
  load("api/v1/tournaments", { signal }).then(({ tournaments }) => tournaments);

/** @param {Visit} visit */
export async function showTournaments({ signal, show }) {
  const all = await loadTournaments(signal);
  if (all.length === 0) return show("Tournaments", ...notice("No tournaments yet", "They will be listed here."));
  if (all.length === 1) return location.replace(`#/t/${all[0].id}`);
  const rows = all
    .toReversed()
    .map(({ id, name, state, played }) =>
      html(
        "tr",
        {},
        html("td", {}, html("a", { class: "bot", href: `#/t/${id}` }, name)),
        html("td", {}, html("span", { class: "tag" }, state)),
        html("td", {}, number(played)),
      ),
    );
  return show(
    "Tournaments",
    header([]),
    html("main", { class: "sheets" }, sheet("Tournaments", "", table(["Name", "State", "Games"], rows, "tournaments"))),
  );
}
