// What the chart draws: a line for each seat, of its strength or of its win chance.

import { formatPoint } from "../board/plane.js";
import { svg } from "../dom.js";
import { formatNumber } from "../format.js";
import { CERTAIN } from "./win-chances.js";

/** @import { WinChances } from "../types.js" */
/** @import { FrameStore } from "./frame-store.js" */
/** @typedef {"armies" | "territories" | "income"} Strength */
/**
 * @typedef {object} Series
 * @property {{ at: number, values: number[] }[]} samples The values are by seat.
 * @property {{ at: number, seat: number, value: number }[]} dots
 * @property {number} maximum
 * @property {string} maximumLabel
 */

export const VIEW_BOX_SIZE = 1000;
/** More would not show, and would slow a long game's chart. */
const MAX_CHANCE_SAMPLES = 600;

/** @param {FrameStore} frameStore @param {Strength} measure @param {number} end @returns {Series} */
export function strengthSeries(frameStore, measure, end) {
  const lastKnown = Math.min(end, frameStore.lastWithEvents);
  const turns = [
    ...frameStore.turns.filter(({ at }) => at < lastKnown),
    { at: lastKnown, seats: frameStore.position(lastKnown).seats },
  ];
  const samples = turns.map(({ at, seats }) => ({ at, values: seats.map((summary) => summary[measure]) }));
  const maximum = samples.reduce((high, { values }) => Math.max(high, ...values), 1);
  return { samples, dots: [], maximum, maximumLabel: formatNumber(maximum) };
}

/** @param {WinChances} winChances @returns {Series} */
export function chanceSeries({ seats, swings }) {
  const frames = [...seats[0].keys()];
  const stride = Math.ceil(frames.length / MAX_CHANCE_SAMPLES);
  const needed = new Set([frames.length - 1, ...swings.flatMap(({ frame }) => [frame - 1, frame])]);
  const sampled = frames.filter((at) => at % stride === 0 || needed.has(at));
  return {
    samples: sampled.map((at) => ({ at, values: seats.map((line) => line[at]) })),
    dots: swings.map(({ frame, seat }) => ({ at: frame, seat, value: seats[seat][frame] })),
    maximum: CERTAIN,
    maximumLabel: "100%",
  };
}

/** @param {Series} series @param {number} axisFrames @param {(seat: number) => boolean} isPartial */
export function seatLines({ samples, dots, maximum }, axisFrames, isPartial) {
  /** @param {number} at @param {number} value */
  const point = (at, value) => formatPoint([(at / axisFrames) * VIEW_BOX_SIZE, (1 - value / maximum) * VIEW_BOX_SIZE]);
  const lines = samples[0].values.map((_, seat) => {
    const points = samples.map(({ at, values }) => point(at, values[seat])).join("L");
    return svg(
      "g",
      { "data-owner": seat, class: isPartial(seat) && "partial" },
      svg("path", { class: "area", d: `M0 ${VIEW_BOX_SIZE}L${points}V${VIEW_BOX_SIZE}z` }),
      svg("path", { class: "line", d: `M${points}` }),
    );
  });
  // A circle would be stretched with the chart, but a line's round end is not.
  const marks = dots.map(({ at, seat, value }) =>
    svg("path", { class: "swing-dot", "data-owner": seat, d: `M${point(at, value)}h0.01` }),
  );
  return [...lines, ...marks];
}
