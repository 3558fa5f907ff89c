// A panel for each seat.

import { seatIcon } from "../board/badge.js";
import { html } from "../dom.js";
import { cardName, formatDuration, formatEnum, formatNumber, formatOrdinal } from "../format.js";
import { icon } from "../icons.js";

/** @import { IconName } from "../icons.js" */
/** @import { Game, SeatSummary, Timeline } from "../types.js" */

/** @param {Game} game @param {number} id */
export function card(game, id) {
  const picture = /** @type {IconName} */ (formatEnum(game.map.cards[id].picture).toLowerCase());
  return html(
    "span",
    { class: "card", role: "img", title: cardName(game, id), "aria-label": cardName(game, id) },
    icon(picture),
  );
}

/** @param {Game} game @param {number} id @param {string} kind @param {Node | string} state */
function mission(game, id, kind, state) {
  const { pile, text } = game.missions[id];
  return html("li", { class: kind, title: `${formatEnum(pile)}: ${text}` }, html("span", {}, text), state);
}

/**
 * @param {Timeline} timeline
 * @param {number} seat
 * @param {SeatSummary} summary
 * @param {{ hasTurn: boolean, isOver: boolean, isFoggy: boolean, hidesSecrets: boolean }} display
 */
export function seatPanel(timeline, seat, summary, { hasTurn, isOver, isFoggy, hidesSecrets }) {
  const { game } = timeline;
  const { hand, missions = [] } = hidesSecrets ? { hand: undefined } : summary;
  const placing = timeline.result?.seats[seat];
  const isPartial = isFoggy && seat !== timeline.seat && summary.status !== "eliminated";
  /** @param {"territories" | "armies" | "income"} name */
  const stat = (name) =>
    html(
      "div",
      {},
      html("dd", { "data-stat": name }, isPartial ? "≥" : "", formatNumber(summary[name])),
      html("dt", {}, name),
    );
  const cards =
    hand?.map((id) => card(game, id)) ??
    Array.from({ length: summary.cards }, () => html("span", { class: "card back" }));
  const missionItems = [
    ...summary.claimed.map((id) =>
      mission(game, id, "claimed", html("b", { role: "img", "aria-label": "claimed" }, "★")),
    ),
    ...missions.map(([id, have, need]) =>
      mission(
        game,
        id,
        "held",
        html("b", { style: { "--progress": `${Math.min(100, (100 * have) / need)}%` } }, `${have}/${need}`),
      ),
    ),
  ];
  const exitReason = summary.status === "forfeited" ? (placing?.fault ?? "forfeited") : "out";
  const luck =
    isOver && placing?.luck ? `dice ${placing.luck > 0 ? "+" : "−"}${formatNumber(Math.abs(placing.luck))}` : null;
  return html(
    "section",
    {
      class: `seat ${summary.status} ${hasTurn && !isOver ? "turn" : ""}`,
      "data-owner": seat,
      "aria-label": timeline.names[seat],
    },
    html(
      "h2",
      {},
      seatIcon(seat),
      html("bdi", { title: `Seat ${seat}: ${timeline.names[seat]}` }, timeline.names[seat]),
      summary.status !== "playing" && html("span", { class: "tag" }, exitReason),
      isOver &&
        placing &&
        html("span", { class: `tag ${placing.place === 1 ? "won" : ""}` }, formatOrdinal(placing.place)),
      luck &&
        html(
          "span",
          { class: "side-note", title: "Armies that its dice destroyed, beyond what was to be expected" },
          luck,
        ),
      !luck &&
        summary.clock_ms !== undefined &&
        html("span", { class: "side-note", title: "Time left" }, formatDuration(summary.clock_ms / 1000)),
    ),
    summary.status !== "eliminated" &&
      html(
        "dl",
        {},
        stat("territories"),
        stat("armies"),
        stat("income"),
        html(
          "div",
          { class: "hand" },
          html("dt", { class: "visually-hidden" }, "cards"),
          html("dd", { title: `Cards: ${summary.cards}` }, cards),
        ),
      ),
    missionItems.length > 0 && html("ul", { class: "missions" }, missionItems),
    summary.status !== "playing" &&
      placing?.fault_detail &&
      !hidesSecrets &&
      html("p", { class: "fault" }, placing.fault_detail),
  );
}
