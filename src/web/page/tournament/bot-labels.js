// How a tournament's bots are named, linked to and shown with their ratings.

import { html } from "../dom.js";

/** @import { Standing, Standings } from "../types.js" */

/** Adds the owner or the version if another bot has the same name. @param {Standings} standings @param {Standing} bot */
export function botName({ standings }, { bot, entry, version, owner }) {
  const namesakes = standings.filter((other) => other.bot === bot && other.entry !== entry);
  if (namesakes.length === 0) return bot;
  return namesakes.every((other) => other.owner !== owner)
    ? `${bot} (${owner ?? "no owner"})`
    : `${bot} ${version || `#${entry}`}`;
}

/** @param {string} tournamentHref @param {Standings} standings @param {Standing} bot */
export const botLink = (tournamentHref, standings, bot) =>
  html("a", { class: "bot", href: `${tournamentHref}/bot/${bot.entry}` }, html("bdi", {}, botName(standings, bot)));

/** @param {Standing} bot */
export const formatRating = ({ games, upper_bound, elo, high }) =>
  games === 0 ? "–" : upper_bound ? `< ${Math.round(high)}` : `${Math.round(elo)}`;
