// All about one bot.

import { html } from "../dom.js";
import { duration, number, percent } from "../words.js";
import { botLink, botName, rating, sheet, table } from "./bots.js";
import { meetingCell } from "./grid.js";

/** @import { Child } from "../dom.js" */
/** @import { Standing, Standings } from "../types.js" */

/** @param {...Child} cells */
const row = (...cells) =>
  html(
    "tr",
    {},
    cells.map((cell) => (cell instanceof HTMLTableCellElement ? cell : html("td", {}, cell))),
  );

/** @param {string} home @param {Standings} all @param {Standing} bot */
export function botSummary(home, all, bot) {
  const figures = [
    ["Rank", `${bot.rank} of ${all.standings.length}`],
    ["Elo", rating(bot)],
    ["Games", number(bot.games)],
    ["Won", percent(bot.wins, bot.games)],
    ["A decision", duration(bot.seconds_a_decision)],
    ["Luck of the dice", `${bot.luck_deviations > 0 ? "+" : ""}${number(bot.luck_deviations)} σ`],
    ...bot.seat_games.map((games, seat) => [`Won from seat ${seat}`, percent(bot.seat_wins[seat], games)]),
    ...Object.entries(bot.metrics).map(([name, total]) => [name, number(total)]),
  ];
  const remark = [
    bot.owner && `by ${bot.owner}`,
    bot.version && `version ${bot.version}`,
    bot.withdrawn !== null && `withdrawn ${bot.withdrawn}`,
  ];
  return sheet(
    botName(all, bot),
    remark.filter(Boolean).join(" · "),
    html(
      "dl",
      { class: "figures" },
      figures.map(([name, value]) => html("div", {}, html("dt", {}, name), html("dd", {}, value))),
    ),
    html(
      "p",
      {},
      html("a", { href: `${home}/games?bot=${bot.entry}&won=false` }, "The games that it lost"),
      " · ",
      html("a", { href: `${home}/games?bot=${bot.entry}` }, "All its games"),
    ),
  );
}

/** @param {string} home @param {Standings} all @param {Standing} bot */
export function opponents(home, all, bot) {
  const rows = all.standings.flatMap((other) => {
    const meeting = bot.head_to_head.find(({ entry }) => entry === other.entry);
    return meeting
      ? [
          row(
            botLink(home, all, other),
            number(meeting.games),
            number(meeting.wins),
            number(meeting.losses),
            meetingCell(home, all, bot, other),
          ),
        ]
      : [];
  });
  return sheet("Opponents", "", table(["Bot", "Together", "Won", "Lost to it", "Share"], rows, "opponents"));
}

/** @param {string} home @param {Standing} bot */
export function faults(home, bot) {
  const rows = bot.first_faults.map(({ kind, game, decision, detail, log }) => {
    const link = html("a", { href: `${home}/game/${game}?decision=${decision}` }, `game ${game}, decision ${decision}`);
    return row(
      kind,
      number(bot.faults_by_kind[kind]),
      link,
      html("div", {}, detail, log && html("div", {}, html("code", {}, log))),
    );
  });
  return rows.length > 0 && sheet("Faults", "", table(["Kind", "Times", "First", "Cause"], rows, "faults"));
}
