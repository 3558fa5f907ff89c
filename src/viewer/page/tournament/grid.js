// Head to head: of the games that one of two bots won, the share that went to the row's.

import { html } from "../dom.js";
import { counted, number, percent } from "../words.js";
import { botLink, botName, sheet, table } from "./bots.js";

/** @import { Standing, Standings } from "../types.js" */

const MOST_BOTS = 16;

/** @param {string} home @param {Standings} all @param {Standing} bot @param {Standing} other */
export function meetingCell(home, all, bot, other) {
  const meeting = bot.head_to_head.find(({ entry }) => entry === other.entry);
  if (!meeting) return html("td", { class: "meeting" });
  const { wins, losses, games } = meeting;
  const share = wins + losses > 0 ? wins / (wins + losses) : 0.5;
  const title = `${botName(all, bot)} won ${number(wins)} and ${botName(all, other)} ${number(losses)} of ${counted(games, "game")} together`;
  const link = html(
    "a",
    { href: `${home}/games?bot=${bot.entry}&against=${other.entry}`, title },
    percent(wins, wins + losses),
  );
  return html(
    "td",
    { class: `meeting ${share > 0.5 ? "ahead" : "behind"}`, style: { "--lead": `${Math.abs(share - 0.5) * 110}%` } },
    link,
  );
}

/** @param {string} home @param {Standings} all */
export function grid(home, all) {
  const bots = all.standings.slice(0, MOST_BOTS);
  const rows = bots.map((bot) =>
    html(
      "tr",
      {},
      html("th", { scope: "row" }, html("small", {}, `${bot.rank} `), botLink(home, all, bot)),
      bots.map((other) => meetingCell(home, all, bot, other)),
    ),
  );
  const remark = `the row's share of the pair's wins${all.standings.length > MOST_BOTS ? `, for the first ${MOST_BOTS}` : ""}`;
  return sheet("Head to head", remark, table(["against", ...bots.map(({ rank }) => `${rank}`)], rows, "grid"));
}
