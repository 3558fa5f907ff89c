// A tournament's pages, kept up to date while it runs.

import { load, poll } from "../api.js";
import { fill, html, refill } from "../dom.js";
import { header } from "../header.js";
import { number } from "../words.js";
import { botSummary, faults, opponents } from "./bot.js";
import { sheet } from "./bots.js";
import { gamesSheet } from "./games.js";
import { grid } from "./grid.js";
import { historyChart } from "./history.js";
import { knockout, leaderboard } from "./leaderboard.js";
import { loadTournaments } from "./list.js";

/** @import { Standings, Tournament, Visit } from "../types.js" */
/** @import { History } from "./history.js" */

const POLL_MS = 1500;

/** @param {string} home @param {{ id: number, names: string[] }[]} games */
function liveSheet(home, games) {
  const links = games.map(({ id, names }) =>
    html(
      "a",
      { href: `${home}/live/${id}` },
      html("b", { class: "live" }, `Game ${id}`),
      html("span", {}, names.join(", ")),
    ),
  );
  return games.length > 0 && sheet("Being played", "", html("div", { class: "under-way" }, links));
}

/** @param {Tournament} tournament */
const progress = ({ state, played, target }) =>
  state === "finished"
    ? []
    : [
        html("span", { class: "tag" }, state),
        html(
          "span",
          { class: "about" },
          target > played ? `${number(played)} of ${number(target)}` : number(played),
          " games",
        ),
      ];

/** @param {Visit} visit @param {number} id @param {string | undefined} part @param {number} entry */
export async function showTournament(visit, id, part, entry) {
  const { signal } = visit;
  const [api, home] = [`api/v1/tournaments/${id}`, `#/t/${id}`];
  const [status, sheets, live, chart] = [html("span", { class: "status" }), html("div"), html("div"), html("div")];
  let drawn = "";

  async function loadStatus() {
    const tournament = (await loadTournaments(signal)).find((one) => one.id === id);
    if (!tournament) throw new Error(`there is no tournament ${id}`);
    fill(status, progress(tournament));
    return tournament;
  }

  /** @param {Tournament} tournament */
  async function update({ state, played }) {
    const playing = state !== "finished" && !part ? await load(`${api}/live`, { signal }) : { games: [] };
    refill(live, liveSheet(home, playing.games));
    if (drawn === `${state} ${played}`) return;
    /** @type {Standings} */
    const all = await load(`${api}/standings`, { signal });
    const bot = all.standings.find((one) => one.entry === entry);
    if (part && !bot) throw new Error("this tournament has no such bot");
    const halves = html("div", { class: "halves" }, chart, bot ? opponents(home, all, bot) : grid(home, all));
    refill(
      sheets,
      bot ? [botSummary(home, all, bot), faults(home, bot)] : [knockout(all), leaderboard(home, all), live],
      halves,
    );
    // The history takes longer, and the table does not wait for it.
    const draw = (/** @type {History} */ history) => {
      fill(chart, historyChart(all, bot ? [bot] : all.standings, history));
      // Answers may be a little old while games pour in.
      if ((history.games.at(-1) ?? 0) === all.games) drawn = `${state} ${all.games}`;
    };
    load(`${api}/history`, { signal }).then(draw, () => undefined);
  }

  const tournament = await loadStatus();
  if (part === "games") sheets.append(await gamesSheet(visit, api, home, load(`${api}/standings`, { signal })));
  else await update(tournament);
  /** @param {string} text @param {string} [own] */
  const tab = (text, own) =>
    html("a", { href: own ? `${home}/${own}` : home, "aria-current": own === part && "page" }, text);
  const top = header(
    [html("h1", {}, tournament.name), status],
    [html("nav", {}, tab("Standings"), tab("Games", "games"))],
  );
  visit.show(tournament.name, top, html("main", { class: "sheets" }, sheets));
  if (part !== "games")
    poll(POLL_MS, signal, () =>
      loadStatus()
        .then(update)
        .then(() => true),
    );
}
