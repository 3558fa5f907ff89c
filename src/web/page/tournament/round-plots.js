// A bot's figures round by round, against its opponents'.

import { html, svg } from "../dom.js";
import { formatCount, formatNumber } from "../format.js";
import { axes } from "./axes.js";

/** @import { Holdings, Round } from "./analysis.js" */

const WIDTH = 340;
const HEIGHT = 170;
const EDGES = { left: 42, right: 328, top: 10, bottom: 142 };
/** A round that fewer of the games reached is mostly noise, and would set the scale. */
const LEAST_SHARE = 0.05;
/** @type {[keyof Holdings, string][]} */
const MEASURES = [
  ["armies", "Armies"],
  ["territories", "Territories"],
  ["income", "Income"],
  ["largest_stack", "Largest stack"],
  ["continents", "Continents"],
  ["win_chance", "Went on to win"],
];
const SIDES = /** @type {const} */ (["opponents", "bot"]);

/** A round number that divides `range` into at most `parts`. @param {number} range @param {number} parts */
function stepFor(range, parts) {
  const least = range / parts;
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
}

/** @param {Round[]} rounds @param {keyof Holdings} measure @param {string} title */
function roundPlot(rounds, measure, title) {
  const { left, right, top, bottom } = EDGES;
  /** @param {number} value */
  const format = (value) => (measure === "win_chance" ? `${Math.round(100 * value)}%` : formatNumber(value));
  const values = rounds.flatMap((round) => SIDES.map((side) => round[side]?.[measure] ?? 0));
  const highest = Math.max(0.4, ...values);
  const step = stepFor(highest, 5);
  const stepCount = Math.ceil(highest / step);
  const first = rounds[0].round;
  const span = Math.max(1, rounds[rounds.length - 1].round - first);
  const roundWidth = (right - left) / span;
  /** @param {number} round */
  const x = (round) => left + roundWidth * (round - first);
  /** @param {number} value */
  const y = (value) => bottom - ((bottom - top) * value) / (step * stepCount);

  const levels = Array.from({ length: stepCount + 1 }, (_, index) => index * step);
  const roundStep = Math.max(1, stepFor(span, 8));
  const labelled = rounds.filter(({ round }) => round % roundStep === 0);
  const lines = SIDES.map((side) => {
    const points = rounds.flatMap((round) => (round[side] ? [`${x(round.round)} ${y(round[side][measure])}`] : []));
    return points.length > 0 && svg("path", { class: "line", "data-side": side, d: `M${points.join("L")}h0` });
  });
  const columns = rounds.map(({ round, games, bot, opponents }) => {
    const against = opponents ? ` against ${format(opponents[measure])}` : "";
    const text = `Round ${round}: ${format(bot[measure])}${against}, in ${formatCount(games, "game")}`;
    const start = Math.max(left, x(round) - roundWidth / 2);
    const end = Math.min(right, x(round) + roundWidth / 2);
    return svg("rect", { x: start, y: top, width: end - start, height: bottom - top }, svg("title", {}, text));
  });
  return html(
    "figure",
    {},
    html("figcaption", {}, title),
    svg(
      "svg",
      { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": `${title} by round` },
      axes(
        EDGES,
        levels.map((level) => [y(level), format(level)]),
        labelled.map(({ round }) => [x(round), round]),
      ),
      lines,
      columns,
    ),
  );
}

/** @param {Round[]} rounds */
export function roundPlots(rounds) {
  if (rounds.length === 0) return html("p", { class: "empty" }, "It never reached the first round.");
  const common = rounds.filter(({ games }) => games >= LEAST_SHARE * rounds[0].games);
  return html(
    "div",
    { class: "round-plots" },
    MEASURES.map(([measure, title]) => roundPlot(common, measure, title)),
  );
}
