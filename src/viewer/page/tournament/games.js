// The games, newest first and a page at a time. The arbiter does the filtering.

import { load } from "../api.js";
import { html, select } from "../dom.js";
import { ENDINGS, counted, number } from "../words.js";
import { botName, sheet, table } from "./bots.js";

/** @import { Standings, Visit } from "../types.js" */
/** @typedef {{ entry: number, bot: string, place: number, fault: string | null }} SeatRow */
/** @typedef {{ id: number, end: string, rounds: number, has_replay: boolean, seats: SeatRow[] }} GameRow */
/** @typedef {{ total: number, games: GameRow[], next: number | null }} Page */

/** @param {Visit} visit @param {string} api @param {string} home @param {Promise<Standings>} standings */
export async function gamesSheet({ query, signal }, api, home, standings) {
  /** @returns {Promise<Page>} */
  const loadPage = () => load(`${api}/games?${query}`, { signal });
  const [first, all] = await Promise.all([loadPage(), standings]);
  const names = new Map(all.standings.map((bot) => [bot.entry, botName(all, bot)]));
  const bots = [...names].map(([entry, name]) => /** @type {[string, string]} */ ([`${entry}`, name]));
  const results = html("div");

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
    const links = has_replay ? [html("a", { href: `${home}/game/${id}` }, "Watch")] : [html("small", {}, "no replay")];
    return html(
      "tr",
      {},
      [number(id), chips, end, rounds, links].map((cell) => html("td", {}, cell)),
    );
  }

  /** @param {Page} page */
  function draw({ total, games, next }) {
    const newest = query.has("before") && html("button", { onclick: () => change("before", "") }, "Newest");
    const older = next !== null && html("button", { onclick: () => change("before", `${next}`) }, "Older");
    results.replaceChildren(
      html("div", { class: "paging" }, html("span", { role: "status" }, counted(total, "game")), newest, older),
      table(["Game", "Bots, by place", "Ending", "Rounds", "Replay"], games.map(row), "games"),
    );
    result.disabled = !query.has("bot");
  }

  /** @param {string} key @param {string} value */
  async function change(key, value) {
    query.delete("before");
    if (value) query.set(key, value);
    else query.delete(key);
    const asked = `${query}`;
    history.replaceState(null, "", `${home}/games?${asked}`);
    try {
      const page = await loadPage();
      if (asked === `${query}`) draw(page);
    } catch (error) {
      results.replaceChildren(html("p", { class: "rejected", role: "alert" }, error instanceof Error && error.message));
    }
  }

  /** @param {string} label @param {string} key @param {string} any @param {[string, string][]} options */
  const filter = (label, key, any, options) =>
    select(label, [["", any], ...options], query.get(key) ?? "", (value) => change(key, value));
  const result = filter("Result", "won", "Any result", [
    ["true", "It won"],
    ["false", "It lost"],
  ]);
  const filters = [
    filter("Bot", "bot", "Any bot", bots),
    result,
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
  return sheet("Games", "", html("div", { class: "filters" }, filters), results);
}
