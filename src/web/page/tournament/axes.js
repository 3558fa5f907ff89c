// The grid lines and the labels around a plot.

import { svg } from "../dom.js";

/** @typedef {[place: number, label: string | number]} Tick */

/**
 * @param {{ left: number, right: number, bottom: number }} edges
 * @param {Tick[]} levels Up the side, each with a line across the plot.
 * @param {Tick[]} ticks Along the bottom.
 */
export const axes = ({ left, right, bottom }, levels, ticks) =>
  svg(
    "g",
    { class: "axes" },
    levels.flatMap(([y, label]) => [
      svg("path", { d: `M${left} ${y}H${right}` }),
      svg("text", { x: left - 6, y, "text-anchor": "end" }, label),
    ]),
    ticks.map(([x, label]) => svg("text", { x, y: bottom + 18, "text-anchor": "middle" }, label)),
  );
