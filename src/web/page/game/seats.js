// A panel for each seat.

import { seatIcon } from "../board/badge.js";
import { html } from "../dom.js";
import {
  cardName,
  formatDuration,
  formatEnum,
  formatNumber,
  formatOrdinal,
  formatSigned,
  missionText,
} from "../format.js";
import { icon } from "../icons.js";
import { seatLabel } from "../talk/words.js";
import { chanceTag, luckLine } from "./win-chances.js";

/** @import { IconName } from "../icons.js" */
/** @import { Game, Luck, SeatSummary, Timeline } from "../types.js" */

/** @param {Game} game @param {number} id */
export function card(game, id) {
  const picture = /** @type {IconName} */ (formatEnum(game.map.cards[id].picture).toLowerCase());
  return html(
    "span",
    { class: "card", role: "img", title: cardName(game, id), "aria-label": cardName(game, id) },
    icon(picture),
  );
}

const SINGULARS = { territories: "territory", armies: "army", income: "income" };

/** @param {Timeline} timeline @param {number} id @param {string} kind @param {Node} state */
function mission(timeline, id, kind, state) {
  const text = missionText(timeline, id);
  const title = `${formatEnum(timeline.game.missions[id].pile)}: ${text}`;
  return html("li", { class: kind, title }, html("span", {}, text), state);
}

/** @param {number} have @param {number} need */
const progressBar = (have, need) =>
  html(
    "b",
    { style: { "--progress": `${Math.min(100, (100 * have) / need)}%` } },
    have < need ? `${have}/${need}` : "done",
  );

/**
 * @param {Timeline} timeline
 * @param {number} seat
 * @param {SeatSummary} summary
 * @param {Record<"hasTurn" | "isOver" | "isFoggy" | "hidesSecrets" | "isCrowded", boolean> & { chance?: number, luck?: Luck }} display
 */
export function seatPanel(
  timeline,
  seat,
  summary,
  { hasTurn, isOver, isFoggy, hidesSecrets, isCrowded, chance, luck },
) {
  const { game } = timeline;
  const { hand, missions = [], truces = [] } = hidesSecrets ? { hand: undefined } : summary;
  const placing = timeline.result?.seats[seat];
  const isPartial = isFoggy && seat !== timeline.seat && summary.status !== "eliminated";
  /** @param {"territories" | "armies" | "income"} name */
  const stat = (name) =>
    html(
      "div",
      {},
      html("dd", { "data-stat": name }, isPartial ? "≥" : "", formatNumber(summary[name])),
      html("dt", {}, summary[name] === 1 ? SINGULARS[name] : name),
    );
  const cards =
    hand?.map((id) => card(game, id)) ??
    Array.from({ length: summary.cards }, () => html("span", { class: "card back" }));
  const missionItems = [
    ...summary.claimed.map((id) =>
      mission(timeline, id, "claimed", html("b", { role: "img", "aria-label": "claimed" }, "★")),
    ),
    ...missions.map(([id, have, need]) => mission(timeline, id, "held", progressBar(have, need))),
  ];
  // With many seats there is room for the words of only one seat's missions.
  const isBrief = isCrowded && !hasTurn;
  const exitReason = summary.status === "forfeited" ? (placing?.fault ?? "forfeited") : "out";
  const diceNote = isOver && placing?.luck ? `dice ${formatSigned(placing.luck, 1)} armies` : null;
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
      html("bdi", { title: timeline.names[seat] }, timeline.names[seat]),
      timeline.names[seat] !== `Seat ${seat}` && html("small", {}, `seat ${seat}`),
      timeline.number === null && seat === timeline.seat && html("span", { class: "tag" }, "you"),
      summary.status !== "playing" && html("span", { class: "tag" }, exitReason),
      isOver && placing && html("span", { class: `tag ${placing.won ? "won" : ""}` }, formatOrdinal(placing.place)),
      !isOver && summary.status === "playing" && chance !== undefined && chanceTag(chance),
      diceNote &&
        html(
          "span",
          { class: "side-note", title: "Armies that its dice destroyed, beyond what was to be expected" },
          diceNote,
        ),
      !diceNote &&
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
    truces.length > 0 &&
      html(
        "p",
        { class: "truces" },
        "Truce with ",
        truces.map((other) => seatLabel(timeline, other)),
      ),
    isOver && luck && luckLine(luck),
    missionItems.length > 0 && html("ul", { class: `missions ${isBrief ? "brief" : ""}` }, missionItems),
    summary.status !== "playing" &&
      placing?.fault_detail &&
      !hidesSecrets &&
      html("p", { class: "fault" }, placing.fault_detail),
  );
}
