// The ratings, each with its interval as a bar.

import { html } from "../dom.js";
import { formatCount, formatNumber, formatPercent } from "../format.js";
import { botLink, currentBots, formatRating } from "./bot-labels.js";
import { section, table } from "./section.js";

/** @import { Standing, Standings } from "../types.js" */

/** @param {Standing} bot */
function modelCells({ model }) {
  if (!model) return ["", "", ""];
  const cost = model.cost === null ? "–" : `$${model.cost.toFixed(2)}`;
  return [formatPercent(model.fallback_share, 1), formatNumber(model.tokens), cost];
}

/** @param {string} tournamentHref @param {Standings} standings */
export function leaderboard(tournamentHref, standings) {
  const isLadder = standings.ranked_by === "low";
  const hasModels = standings.standings.some(({ model }) => model);
  const rated = currentBots(standings).filter(({ games }) => games > 0);
  const axisMin = Math.min(...rated.map(({ upper_bound, low, high }) => (upper_bound ? high - 100 : low)));
  const axisMax = Math.max(...rated.map(({ high }) => high));
  /** @param {number} elo */
  const offset = (elo) => `${(100 * Math.max(0, elo - axisMin)) / (axisMax - axisMin || 1)}%`;
  /** @param {Standing} bot */
  function interval({ elo, low, high, upper_bound }) {
    const description = upper_bound
      ? `No wins yet: below ${Math.round(high)}`
      : `${Math.round(low)} to ${Math.round(high)}`;
    const style = { "--low": upper_bound ? "0%" : offset(low), "--elo": offset(elo), "--high": offset(high) };
    return html("div", {
      class: `interval ${upper_bound ? "bound" : ""}`,
      role: "img",
      title: description,
      "aria-label": description,
      style,
    });
  }
  const rows = currentBots(standings).map((bot) => {
    const margin = bot.games > 0 && !bot.upper_bound && html("small", {}, ` ±${Math.round((bot.high - bot.low) / 2)}`);
    const cells = [
      bot.place ?? bot.rank,
      [
        botLink(tournamentHref, standings, bot),
        bot.hidden && html("span", { class: "tag" }, "hidden"),
        bot.withdrawn !== null && html("span", { class: "tag", title: bot.withdrawn }, "withdrawn"),
        bot.model?.hardly_played &&
          html("span", { class: "tag", title: "A fallback played many of its turns" }, "hardly played"),
      ],
      isLadder && bot.games > 0 && !bot.upper_bound
        ? [html("b", {}, Math.round(bot.low)), html("small", {}, ` Elo ${formatRating(bot)}`), margin]
        : [html("b", {}, formatRating(bot)), margin],
      bot.games > 0 && interval(bot),
      formatNumber(bot.games),
      formatPercent(bot.wins, bot.games),
      bot.faults > 0
        ? html(
            "a",
            { class: "fault", href: `${tournamentHref}/games?bot=${bot.entry}&fault=true` },
            formatNumber(bot.faults),
          )
        : "0",
      ...(hasModels ? modelCells(bot) : []),
    ];
    return html(
      "tr",
      { "data-key": `bot ${bot.entry}` },
      cells.map((cell) => html("td", {}, cell)),
    );
  });
  const groupsWarning = standings.groups > 1 ? `; ${standings.groups} groups have not met, and cannot be compared` : "";
  const { adjudicated } = standings.endings;
  const atLimit = adjudicated ? `; ${formatNumber(adjudicated)} reached the round or decision limit` : "";
  const orders = {
    elo: standings.bracket ? "; ratings do not decide who goes on" : "",
    low: "; a bot's score is the low end of its interval, so it rises as the bot proves itself",
    place: "; in the order of the knockout, which ratings do not decide",
  };
  return section(
    standings.bracket && standings.ranked_by === "elo" ? "Ratings" : "Leaderboard",
    `after ${formatCount(standings.games, "game")}${atLimit}${orders[standings.ranked_by]}${groupsWarning}`,
    table(
      [
        standings.ranked_by === "place" ? "Place" : "#",
        "Bot",
        isLadder ? "Score" : "Elo",
        "95% interval",
        "Games",
        "Won",
        "Faults",
        ...(hasModels ? ["Fell back", "Tokens", "Cost"] : []),
      ],
      rows,
      "leaderboard",
    ),
  );
}
