// A panel for each seat.

import { emblem } from "../board/badge.js";
import { html } from "../dom.js";
import { icon } from "../icons.js";
import { cardName, constant, duration, number, ordinal } from "../words.js";

/** @import { IconName } from "../icons.js" */
/** @import { Film, Game, Panel } from "../types.js" */

/** @param {Game} game @param {number} id */
export function card(game, id) {
  const picture = /** @type {IconName} */ (constant(game.map.cards[id].picture).toLowerCase());
  return html(
    "span",
    { class: "card", role: "img", title: cardName(game, id), "aria-label": cardName(game, id) },
    icon(picture),
  );
}

/** @param {Game} game @param {number} id @param {string} kind @param {Node | string} state */
function mission(game, id, kind, state) {
  const { pile, text } = game.missions[id];
  return html("li", { class: kind, title: `${constant(pile)}: ${text}` }, html("span", {}, text), state);
}

/**
 * @param {Film} film
 * @param {number} seat
 * @param {Panel} panel
 * @param {{ hasTurn: boolean, isOver: boolean, isFoggy: boolean, hidesSecrets: boolean }} now
 */
export function seatPanel(film, seat, panel, { hasTurn, isOver, isFoggy, hidesSecrets }) {
  const { game } = film;
  const { hand, missions = [] } = hidesSecrets ? { hand: undefined } : panel;
  const placing = film.result?.seats[seat];
  const isPartial = isFoggy && seat !== film.seat && panel.status !== "eliminated";
  /** @param {"territories" | "armies" | "income"} name */
  const figure = (name) =>
    html(
      "div",
      {},
      html("dd", { "data-figure": name }, isPartial ? "≥" : "", number(panel[name])),
      html("dt", {}, name),
    );
  const cards =
    hand?.map((id) => card(game, id)) ??
    Array.from({ length: panel.cards }, () => html("span", { class: "card back" }));
  const goals = [
    ...panel.claimed.map((id) =>
      mission(game, id, "claimed", html("b", { role: "img", "aria-label": "claimed" }, "★")),
    ),
    ...missions.map(([id, have, need]) =>
      mission(
        game,
        id,
        "held",
        html("b", { style: { "--done": `${Math.min(100, (100 * have) / need)}%` } }, `${have}/${need}`),
      ),
    ),
  ];
  const status =
    panel.status === "playing" ? null : panel.status === "forfeited" ? (placing?.fault ?? "forfeited") : "out";
  const luck = isOver && placing?.luck ? `dice ${placing.luck > 0 ? "+" : "−"}${number(Math.abs(placing.luck))}` : null;
  return html(
    "section",
    {
      class: `seat ${panel.status} ${hasTurn && !isOver ? "turn" : ""}`,
      "data-owner": seat,
      "aria-label": film.names[seat],
    },
    html(
      "h2",
      {},
      emblem(seat),
      html("bdi", { title: `Seat ${seat}: ${film.names[seat]}` }, film.names[seat]),
      status && html("span", { class: "tag" }, status),
      isOver && placing && html("span", { class: `tag ${placing.place === 1 ? "won" : ""}` }, ordinal(placing.place)),
      luck &&
        html("span", { class: "clock", title: "Armies that its dice destroyed, beyond what was to be expected" }, luck),
      !luck &&
        panel.clock_ms !== undefined &&
        html("span", { class: "clock", title: "Time left" }, duration(panel.clock_ms / 1000)),
    ),
    panel.status !== "eliminated" &&
      html(
        "dl",
        {},
        figure("territories"),
        figure("armies"),
        figure("income"),
        html(
          "div",
          { class: "hand" },
          html("dt", { class: "unseen" }, "cards"),
          html("dd", { title: `Cards: ${panel.cards}` }, cards),
        ),
      ),
    goals.length > 0 && html("ul", { class: "missions" }, goals),
    panel.status !== "playing" &&
      placing?.fault_detail &&
      !hidesSecrets &&
      html("p", { class: "fault" }, placing.fault_detail),
  );
}
