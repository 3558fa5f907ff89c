// Ratings over time.

import { html, svg } from "../dom.js";
import { number } from "../words.js";
import { botName, sheet } from "./bots.js";

/** @import { Standing, Standings } from "../types.js" */
/** @typedef {{ games: number[], elo: (number | null)[][] }} History By point, then by entry. */

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [560, 300, 48, 440, 12, 272];
const MOST_LINES = 12;
const COLOURS = 6;
const LABEL_HEIGHT = 16;
const LABEL_CHARS = 16;

/** @param {Standings} all @param {Standing[]} bots @param {History} history */
export function historyChart(all, bots, { games, elo }) {
  const series = bots
    .slice(0, MOST_LINES)
    .map((bot) => ({
      name: botName(all, bot),
      points: games.flatMap((played, at) =>
        typeof elo[at][bot.entry] === "number" ? [[played, Number(elo[at][bot.entry])]] : [],
      ),
    }))
    .filter(({ points }) => points.length > 0);
  const remark = bots.length > MOST_LINES ? `the first ${MOST_LINES}` : "";
  if (games.length < 2 || series.length === 0)
    return sheet("Ratings over time", remark, html("p", { class: "empty" }, "There are too few wins to draw yet."));

  const values = series.flatMap(({ points }) => points.map(([, value]) => value));
  const step =
    [10, 25, 50, 100, 250, 500].find((size) => (Math.max(...values) - Math.min(...values)) / size < 6) ?? 1000;
  const [least, most] = [
    Math.floor(Math.min(...values) / step) * step,
    (Math.floor(Math.max(...values) / step) + 1) * step,
  ];
  const total = games[games.length - 1];
  /** @param {number} played */
  const x = (played) => LEFT + ((RIGHT - LEFT) * played) / total;
  /** @param {number} value */
  const y = (value) => BOTTOM - ((BOTTOM - TOP) * (value - least)) / (most - least);

  const levels = Array.from({ length: (most - least) / step + 1 }, (_, at) => least + at * step);
  const axes = [
    ...levels.flatMap((level) => [
      svg("path", { d: `M${LEFT} ${y(level)}H${RIGHT}` }),
      svg("text", { x: LEFT - 6, y: y(level), "text-anchor": "end" }, level),
    ]),
    ...[0, Math.round(total / 2), total].map((played) =>
      svg(
        "text",
        { x: x(played), y: BOTTOM + 18, "text-anchor": "middle" },
        played === total ? `${number(played)} games` : number(played),
      ),
    ),
  ];
  let lastLabel = -Infinity;
  const lines = series.map(({ name, points }, at) => {
    lastLabel = Math.max(y(points[points.length - 1][1]), lastLabel + LABEL_HEIGHT);
    const letters = [...name];
    const label = svg(
      "text",
      { x: RIGHT + 8, y: lastLabel },
      letters.length > LABEL_CHARS ? `${letters.slice(0, LABEL_CHARS - 1).join("")}…` : name,
    );
    const path = svg("path", {
      d: `M${points.map(([played, value]) => `${x(played)} ${y(value)}`).join("L")}h0`,
      "stroke-dasharray": at >= COLOURS && "5 4",
    });
    return svg("g", { class: "series", "data-owner": at % COLOURS }, svg("title", {}, name), path, label);
  });
  const viewBox = `0 0 ${WIDTH} ${Math.max(HEIGHT, lastLabel + LABEL_HEIGHT)}`;
  return sheet(
    "Ratings over time",
    remark,
    svg(
      "svg",
      { class: "history", viewBox, role: "img", "aria-label": "Ratings over time" },
      svg("g", { class: "axes" }, axes),
      lines,
    ),
  );
}
