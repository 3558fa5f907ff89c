// The ratings, each with its interval as a bar.

import { html } from "../dom.js";
import { counted, number, percent } from "../words.js";
import { botLink, rating, sheet, table } from "./bots.js";

/** @import { Standing, Standings } from "../types.js" */

/** @param {string} home @param {Standings} all */
export function leaderboard(home, all) {
  const rated = all.standings.filter(({ games }) => games > 0);
  const least = Math.min(...rated.map(({ upper_bound, low, high }) => (upper_bound ? high - 100 : low)));
  const most = Math.max(...rated.map(({ high }) => high));
  /** @param {number} elo */
  const place = (elo) => `${(100 * Math.max(0, elo - least)) / (most - least || 1)}%`;
  /** @param {Standing} bot */
  function interval({ elo, low, high, upper_bound }) {
    const words = upper_bound ? `No wins yet: below ${Math.round(high)}` : `${Math.round(low)} to ${Math.round(high)}`;
    const style = { "--low": upper_bound ? "0%" : place(low), "--elo": place(elo), "--high": place(high) };
    return html("div", {
      class: `interval ${upper_bound ? "bound" : ""}`,
      role: "img",
      title: words,
      "aria-label": words,
      style,
    });
  }
  const rows = all.standings.map((bot) => {
    const margin = bot.games > 0 && !bot.upper_bound && html("small", {}, ` ±${Math.round((bot.high - bot.low) / 2)}`);
    const cells = [
      bot.rank,
      [
        botLink(home, all, bot),
        bot.withdrawn !== null && html("span", { class: "tag", title: bot.withdrawn }, "withdrawn"),
      ],
      [html("b", {}, rating(bot)), margin],
      bot.games > 0 && interval(bot),
      number(bot.games),
      percent(bot.wins, bot.games),
      bot.faults > 0
        ? html("a", { class: "fault", href: `${home}/games?bot=${bot.entry}&fault=true` }, number(bot.faults))
        : "0",
    ];
    return html(
      "tr",
      {},
      cells.map((cell) => html("td", {}, cell)),
    );
  });
  const apart = all.groups > 1 ? `; ${all.groups} groups have not met, and cannot be compared` : "";
  return sheet(
    "Leaderboard",
    `after ${counted(all.games, "game")}${apart}`,
    table(["#", "Bot", "Elo", "95% interval", "Games", "Won", "Faults"], rows, "leaderboard"),
  );
}

/** @param {Standings} all */
export function knockout({ knockout: order }) {
  const rows = order?.map(({ bot, place }) => html("tr", {}, html("td", {}, place), html("td", {}, bot)));
  return rows && sheet("Knockout", "the final order", table(["#", "Bot"], rows, "leaderboard"));
}
