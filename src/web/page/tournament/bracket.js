// A knockout's bracket: a column for each stage, with its tables, byes and play-offs.

import { html } from "../dom.js";
import { formatCount, formatNumber } from "../format.js";
import { section } from "./section.js";

/** @import { Contender, Stage, StageTable } from "../../reports.js" */
/** @import { Standings } from "../types.js" */

/** @type {Record<string, string>} */
const RESULTS = { advances: "goes on", winner: "winner", "play-off": "play-off", out: "out" };

/** @param {string} tournamentHref @param {Contender} contender @param {boolean} hasScore */
const contenderRow = (tournamentHref, { entry, bot, seed, wins, result }, hasScore) =>
  html(
    "li",
    { "data-result": result },
    html("small", { title: "Seed" }, seed),
    html("a", { class: "bot", href: `${tournamentHref}/bot/${entry}` }, html("bdi", {}, bot)),
    result && html("span", { class: "tag" }, RESULTS[result]),
    hasScore && html("b", { title: "Wins" }, formatNumber(wins)),
  );

/** @param {string} tournamentHref @param {string} title @param {StageTable} table @param {boolean} isFinal */
function tableCard(tournamentHref, title, { slots, first_game, games, played, bots }, isFinal) {
  const href = `${tournamentHref}/games?after=${first_game - 1}&before=${first_game + games}`;
  const count =
    played < games ? `${formatNumber(played)} of ${formatCount(games, "game")}` : formatCount(games, "game");
  const stake = isFinal ? "most wins takes it" : `${slots} ${slots === 1 ? "goes" : "go"} on`;
  const rows = bots.map((contender) => contenderRow(tournamentHref, contender, true));
  return html(
    "div",
    { class: "bracket-table" },
    html("h4", {}, title, html("small", {}, stake), html("a", { href }, count)),
    html("ol", {}, rows),
  );
}

/** @param {string} tournamentHref @param {Stage} stage */
function cards(tournamentHref, { play_off, is_final, tables, byes }) {
  const titleOf = (/** @type {number} */ index) => (play_off > 0 ? `Play-off ${play_off}` : `Table ${index + 1}`);
  const byeRows = byes.map((contender) => contenderRow(tournamentHref, contender, false));
  return [
    ...tables.map((table, index) => tableCard(tournamentHref, titleOf(index), table, is_final)),
    byes.length > 0 && html("div", { class: "bracket-table" }, html("h4", {}, "Bye"), html("ol", {}, byeRows)),
  ];
}

/** @param {string} tournamentHref @param {Stage[]} played @param {Standings} standings */
export function bracket(tournamentHref, played, { standings }) {
  const names = new Map(standings.map(({ entry, display_name }) => [entry, display_name]));
  const stages = structuredClone(played);
  for (const contender of stages.flatMap(({ tables, byes }) => [...tables.flatMap(({ bots }) => bots), ...byes])) {
    contender.bot = names.get(contender.entry) ?? contender.bot;
  }
  const columns = stages
    .filter(({ play_off }) => play_off === 0)
    .map(({ stage, is_final }) =>
      html(
        "div",
        { class: "bracket-stage" },
        html("h3", {}, is_final ? "Final" : `Stage ${stage}`),
        html(
          "div",
          {},
          stages.filter((part) => part.stage === stage).flatMap((part) => cards(tournamentHref, part)),
        ),
      ),
    );
  const winner = stages
    .flatMap(({ tables }) => tables.flatMap(({ bots }) => bots))
    .find(({ result }) => result === "winner");
  const subtitle = winner ? `won by ${winner.bot}` : "each stage is drawn when the one before it is over";
  return section("Bracket", subtitle, html("div", { class: "bracket" }, columns));
}
