// How a tournament's bots are named, coloured and linked to.

import { html } from "../dom.js";

/** @import { Standing, Standings } from "../types.js" */

/** With its version if the tournament has another of the same name. @param {Standings} all @param {Standing} bot */
export function botName({ standings }, { bot, entry, version, owner }) {
  const namesakes = standings.filter((other) => other.bot === bot && other.entry !== entry);
  if (namesakes.length === 0) return bot;
  return namesakes.every((other) => other.owner !== owner)
    ? `${bot} (${owner ?? "no owner"})`
    : `${bot} ${version || `#${entry}`}`;
}

/** @param {string} home @param {Standings} all @param {Standing} bot */
export const botLink = (home, all, bot) =>
  html("a", { class: "bot", href: `${home}/bot/${bot.entry}` }, html("bdi", {}, botName(all, bot)));

/** @param {Standing} bot */
export const rating = ({ games, upper_bound, elo, high }) =>
  games === 0 ? "–" : upper_bound ? `< ${Math.round(high)}` : `${Math.round(elo)}`;

/** @param {string} heading @param {string} remark @param {...Node} content */
export const sheet = (heading, remark, ...content) =>
  html("section", { class: "sheet" }, html("h2", {}, heading, html("small", {}, remark)), content);

/** @param {string[]} headings @param {Node[]} rows @param {string} kind */
export const table = (headings, rows, kind) =>
  html(
    "div",
    { class: "scroller" },
    html(
      "table",
      { class: kind },
      html(
        "thead",
        {},
        html(
          "tr",
          {},
          headings.map((text) => html("th", { scope: "col" }, text)),
        ),
      ),
      html("tbody", {}, rows),
    ),
  );
