// What a bot decided in the position shown, and what it could have done.

import { emblem } from "../board/badge.js";
import { html } from "../dom.js";
import { copyButton } from "../icons.js";
import { armies, capital, cardName, counted, duration } from "../words.js";

/** @import { Decision, Film, Game, Legal } from "../types.js" */

/** @param {Game} game @param {Legal} legal */
function legalMoves(game, legal) {
  /** @param {number} id */
  const name = (id) => game.map.territories[id].name;
  /** @param {number[]} ids */
  const names = (ids) => ids.map(name).join(", ");
  const { picks, deploy, move_in, defend_dice } = legal;
  const sources = [...new Set(legal.attacks.map(({ source }) => source))];
  return [
    picks.length > 0 && `Pick one of ${names(picks)}`,
    ...legal.claims.map((id) => `Claim: ${game.missions[id].text}`),
    ...legal.trades.map(
      (trade) => `Trade ${trade.cards.map((id) => cardName(game, id)).join(", ")} for ${armies(trade.armies)}`,
    ),
    deploy && `Deploy ${armies(deploy.armies)} on ${names(deploy.territories)}`,
    ...sources.map(
      (id) =>
        `Attack from ${name(id)}: ${names(legal.attacks.filter(({ source }) => source === id).map(({ target }) => target))}`,
    ),
    defend_dice > 0 && `Defend with up to ${counted(defend_dice, "die", "dice")}`,
    move_in && `Move ${move_in.least} to ${move_in.most} into ${name(move_in.target)}`,
    ...legal.fortifies.map((range) => `Fortify from ${names(range.sources)} to ${names(range.targets)}`),
    legal.done && "Be done",
  ].filter(Boolean);
}

/** Stays as the reader left it, from one decision to the next. */
let listsMoves = false;

/** @param {Film} film @param {Decision} decision */
export function decisionPanel(film, { seat, number, phase, order, fallback, micros, legal, remarks = [] }) {
  const command = `arbiter replay ask ${film.file ?? "FILE"} --decision ${number} BOT`;
  const moves =
    legal &&
    html(
      "details",
      { open: listsMoves },
      html("summary", {}, "Legal moves"),
      html(
        "ul",
        {},
        legalMoves(film.game, legal).map((move) => html("li", {}, move)),
      ),
    );
  moves?.addEventListener("toggle", () => (listsMoves = moves.open));
  return [
    html(
      "h2",
      {},
      emblem(seat),
      `Decision ${number}`,
      html("span", { class: "tag" }, phase),
      html("span", { class: "clock", title: "The time that it took" }, duration(micros / 1e6)),
    ),
    ...remarks.flatMap((remark) => [
      remark.rejection !== null &&
        html(
          "p",
          { class: "rejected" },
          html("s", {}, capital(remark.order ?? "an unreadable order")),
          ` Rejected: ${remark.rejection}`,
        ),
      remark.note !== "" && html("blockquote", {}, remark.note),
    ]),
    html(
      "p",
      { class: "order" },
      order === null ? "It forfeits here" : capital(order),
      fallback && " (played for it by the arbiter)",
    ),
    moves,
    legal &&
      html(
        "div",
        { class: "command" },
        html("code", {}, command),
        copyButton("copy", "Copy the command", () => command),
      ),
  ];
}
