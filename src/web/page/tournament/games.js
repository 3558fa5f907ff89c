// The games, newest first and a page at a time. The arbiter does the filtering.

import { fetchJson } from "../api.js";
import { html, select } from "../dom.js";
import { ENDINGS, formatCount, formatNumber } from "../format.js";
import { botName } from "./bot-labels.js";
import { section, table } from "./section.js";

/** @import { PageContext, Standings } from "../types.js" */
/** @typedef {{ entry: number, bot: string, place: number, fault: string | null }} SeatRow */
/** @typedef {{ id: number, end: string, rounds: number, has_replay: boolean, seats: SeatRow[] }} GameRow */
/** @typedef {{ total: number, games: GameRow[], next: number | null }} GamesPage */

/**
 * @param {PageContext} context @param {string} api @param {string} tournamentHref
 * @param {Promise<Standings>} pendingStandings
 */
export async function gamesSection({ query, signal }, api, tournamentHref, pendingStandings) {
  /** @returns {Promise<GamesPage>} */
  const loadPage = () => fetchJson(`${api}/games?${query}`, { signal });
  const [first, standings] = await Promise.all([loadPage(), pendingStandings]);
  const names = new Map(standings.standings.map((bot) => [bot.entry, botName(standings, bot)]));
  const bots = [...names].map(([entry, name]) => /** @type {[string, string]} */ ([`${entry}`, name]));
  const gameList = html("div");

  /** @param {GameRow} game */
  function row({ id, end, rounds, has_replay, seats }) {
    const chips = seats
      .toSorted((a, b) => a.place - b.place)
      .map(({ entry, bot, place, fault }) =>
        html(
          "span",
          { class: `chip ${place === 1 ? "won" : ""}` },
          place === 1 && "★ ",
          html("bdi", {}, names.get(entry) ?? bot),
          fault && html("em", {}, ` ${fault}`),
        ),
      );
    const links = has_replay
      ? [html("a", { href: `${tournamentHref}/game/${id}` }, "Watch")]
      : [html("small", {}, "no replay")];
    return html(
      "tr",
      {},
      [formatNumber(id), chips, end, rounds, links].map((cell) => html("td", {}, cell)),
    );
  }

  /** @param {GamesPage} page */
  function draw({ total, games, next }) {
    const newest = query.has("before") && html("button", { onclick: () => setFilter("before", "") }, "Newest");
    const older = next !== null && html("button", { onclick: () => setFilter("before", `${next}`) }, "Older");
    gameList.replaceChildren(
      html("div", { class: "paging" }, html("span", { role: "status" }, formatCount(total, "game")), newest, older),
      table(["Game", "Bots, by place", "Ending", "Rounds", "Replay"], games.map(row), "games"),
    );
    resultFilter.disabled = !query.has("bot");
  }

  /** @param {string} key @param {string} value */
  async function setFilter(key, value) {
    query.delete("before");
    if (value) query.set(key, value);
    else query.delete(key);
    const requested = `${query}`;
    history.replaceState(null, "", `${tournamentHref}/games?${requested}`);
    try {
      const page = await loadPage();
      if (requested === `${query}`) draw(page);
    } catch (error) {
      gameList.replaceChildren(
        html("p", { class: "rejected", role: "alert" }, error instanceof Error && error.message),
      );
    }
  }

  /** @param {string} label @param {string} key @param {string} anyLabel @param {[string, string][]} options */
  const filter = (label, key, anyLabel, options) =>
    select(label, [["", anyLabel], ...options], query.get(key) ?? "", (value) => setFilter(key, value));
  const resultFilter = filter("Result", "won", "Any result", [
    ["true", "It won"],
    ["false", "It lost"],
  ]);
  const filters = [
    filter("Bot", "bot", "Any bot", bots),
    resultFilter,
    filter("Opponent", "against", "Any opponent", bots),
    filter("Fault", "fault", "Fault or not", [
      ["true", "With a fault"],
      ["false", "Without a fault"],
    ]),
    filter(
      "Ending",
      "end",
      "Any ending",
      Object.keys(ENDINGS).map((end) => [end, end]),
    ),
  ];
  draw(first);
  return section("Games", "", html("div", { class: "filters" }, filters), gameList);
}
