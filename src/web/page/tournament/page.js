// A tournament's pages, kept up to date while it runs.

import { fetchJson, poll } from "../api.js";
import { html, setChildren, setChildrenKeepingFocus } from "../dom.js";
import { formatNumber } from "../format.js";
import { header } from "../header.js";
import { botSummary, faults, opponents } from "./bot-details.js";
import { gamesSection } from "./games.js";
import { headToHead } from "./head-to-head.js";
import { historyChart } from "./history.js";
import { knockout, leaderboard } from "./leaderboard.js";
import { loadTournaments } from "./list.js";
import { section } from "./section.js";

/** @import { PageContext, Standings, Tournament } from "../types.js" */
/** @import { RatingHistory } from "./history.js" */

const POLL_MS = 1500;

/** @param {string} tournamentHref @param {{ id: number, names: string[] }[]} games */
function liveSection(tournamentHref, games) {
  const links = games.map(({ id, names }) =>
    html(
      "a",
      { href: `${tournamentHref}/live/${id}` },
      html("b", { class: "live" }, `Game ${id}`),
      html("span", {}, names.join(", ")),
    ),
  );
  return games.length > 0 && section("Being played", "", html("div", { class: "live-games" }, links));
}

/** @param {Tournament} tournament */
const progress = ({ state, played, target }) =>
  state === "finished"
    ? []
    : [
        html("span", { class: "tag" }, state),
        html(
          "span",
          { class: "subtitle" },
          target > played ? `${formatNumber(played)} of ${formatNumber(target)}` : formatNumber(played),
          " games",
        ),
      ];

/** @param {PageContext} context @param {number} id @param {string | undefined} subpage @param {number} entry */
export async function showTournament(context, id, subpage, entry) {
  const { signal } = context;
  const api = `api/v1/tournaments/${id}`;
  const tournamentHref = `#/t/${id}`;
  const status = html("span", { class: "status" });
  const sections = html("div");
  const live = html("div");
  const chart = html("div");
  let drawnKey = "";

  async function loadStatus() {
    const tournament = (await loadTournaments(signal)).find((candidate) => candidate.id === id);
    if (!tournament) throw new Error(`there is no tournament ${id}`);
    setChildren(status, progress(tournament));
    return tournament;
  }

  /** @param {Tournament} tournament */
  async function update({ state, played }) {
    const playing = state !== "finished" && !subpage ? await fetchJson(`${api}/live`, { signal }) : { games: [] };
    setChildrenKeepingFocus(live, liveSection(tournamentHref, playing.games));
    if (drawnKey === `${state} ${played}`) return;
    /** @type {Standings} */
    const standings = await fetchJson(`${api}/standings`, { signal });
    const bot = standings.standings.find((candidate) => candidate.entry === entry);
    if (subpage && !bot) throw new Error("this tournament has no such bot");
    const columns = html(
      "div",
      { class: "two-columns" },
      chart,
      bot ? opponents(tournamentHref, standings, bot) : headToHead(tournamentHref, standings),
    );
    setChildrenKeepingFocus(
      sections,
      bot
        ? [botSummary(tournamentHref, standings, bot), faults(tournamentHref, bot)]
        : [knockout(standings), leaderboard(tournamentHref, standings), live],
      columns,
    );
    // The history takes longer, and the table does not wait for it.
    const draw = (/** @type {RatingHistory} */ history) => {
      setChildren(chart, historyChart(standings, bot ? [bot] : standings.standings, history));
      // While games are being recorded the history can lag the standings. The next poll then draws it again.
      if ((history.games.at(-1) ?? 0) === standings.games) drawnKey = `${state} ${standings.games}`;
    };
    fetchJson(`${api}/history`, { signal }).then(draw, () => undefined);
  }

  const tournament = await loadStatus();
  if (subpage === "games")
    sections.append(await gamesSection(context, api, tournamentHref, fetchJson(`${api}/standings`, { signal })));
  else await update(tournament);
  /** @param {string} text @param {string} [tabSubpage] */
  const tab = (text, tabSubpage) =>
    html(
      "a",
      {
        href: tabSubpage ? `${tournamentHref}/${tabSubpage}` : tournamentHref,
        "aria-current": tabSubpage === subpage && "page",
      },
      text,
    );
  const topBar = header(
    [html("h1", {}, tournament.name), status],
    [html("nav", {}, tab("Standings"), tab("Games", "games"))],
  );
  context.show(tournament.name, topBar, html("main", { class: "sections" }, sections));
  if (subpage === "games") return;
  poll(POLL_MS, signal, async () => {
    await update(await loadStatus());
    return true;
  });
}
