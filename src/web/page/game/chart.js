// Each seat's win chance or strength over time, with the key moments and the swings. A click seeks.

import { html, select, setChildren, svg } from "../dom.js";
import { VIEW_BOX_SIZE, chanceSeries, seatLines, strengthSeries } from "./chart-lines.js";
import { swingButtons, swingText } from "./win-chances.js";

/** @import { WinChances } from "../types.js" */
/** @import { Strength } from "./chart-lines.js" */
/** @import { Playhead } from "./playhead.js" */

/** Trades are not marked if there are more of them than this, and likewise continents. */
const MAX_MINOR_MOMENTS = 45;
/** @type {Record<string, string>} */
const SYMBOLS = { out: "✕", claim: "★", continent: "⚑", trade: "▪", betrayal: "†", "played-on": "▼" };
const SYMBOL_LEGEND = `${SYMBOLS.continent} continent  ${SYMBOLS.trade} set  ${SYMBOLS.claim} mission  ${SYMBOLS.out} out`;
const TALK_SYMBOL_LEGEND = `${SYMBOL_LEGEND}  ${SYMBOLS.betrayal} betrayal`;
const STRENGTHS = [
  ["armies", "Armies"],
  ["territories", "Territories"],
  ["income", "Income"],
];

/** @param {Playhead} playhead @param {number} end @param {(at: number) => string} offsetOf */
function momentButtons(playhead, end, offsetOf) {
  let moments = playhead.frameStore.moments.filter(({ at }) => at <= end);
  for (const minor of ["trade", "continent"]) {
    const others = moments.filter(({ kind }) => kind !== minor);
    if (moments.length - others.length > MAX_MINOR_MOMENTS) moments = others;
  }
  return moments.map(({ at, seat, kind, text }) =>
    html(
      "button",
      {
        "data-kind": kind,
        "data-owner": seat,
        title: text,
        "aria-label": text,
        tabindex: -1,
        style: { left: offsetOf(at) },
        onclick: () => playhead.seek(at),
      },
      SYMBOLS[kind],
    ),
  );
}

/**
 * @param {Playhead} playhead
 * @param {() => boolean} hidesFuture
 * @param {() => WinChances | undefined} shownChances
 */
export function chart(playhead, hidesFuture, shownChances) {
  /** It is kept while there are no chances to show, and armies stand in. @type {Strength | "chance"} */
  let chosen = "chance";
  let drawnKey = "";
  /** How many frames the horizontal axis covers. */
  let axisFrames = 1;
  const lines = svg("svg", {
    viewBox: `0 0 ${VIEW_BOX_SIZE} ${VIEW_BOX_SIZE}`,
    preserveAspectRatio: "none",
    role: "img",
    "aria-label": "Each seat over time",
  });
  const cursor = html("div", { class: "cursor" });
  const axisMax = html("span", { class: "axis-max" });
  const earlierPlay = html("div", { class: "earlier-play" });
  const legend = html("div", { class: "legend" });
  const momentRow = html("div", { class: "moments" });
  const swingRow = html("div", { class: "swings" });
  const plot = html("div", { class: "plot" }, earlierPlay, lines, axisMax, cursor);

  /** @param {number} at */
  const offsetOf = (at) => `${(100 * at) / axisFrames}%`;

  /** @param {number} seat */
  function isPartial(seat) {
    const { seat: viewer, game } = playhead.frameStore.timeline;
    return game.rules.fog && viewer !== null && seat !== viewer;
  }

  /** @param {Strength | "chance"} measure @param {number} end The last frame that may be shown. */
  function drawPlot(measure, end) {
    const { frameStore } = playhead;
    const series =
      measure === "chance"
        ? chanceSeries(/** @type {WinChances} */ (shownChances()))
        : strengthSeries(frameStore, measure, end);
    setChildren(lines, seatLines(series, axisFrames, isPartial));
    axisMax.textContent = series.maximumLabel;
    earlierPlay.style.width = offsetOf(Math.min(end, frameStore.timeline.played_on_from ?? 0));
    setChildren(momentRow, momentButtons(playhead, end, offsetOf));
  }

  /** @param {string} measure @param {WinChances | undefined} chances */
  function drawLegend(measure, chances) {
    const { names, game } = playhead.frameStore.timeline;
    const measures = chances ? [["chance", "Win chance"], ...STRENGTHS] : STRENGTHS;
    const swingsHere = chances?.swings.filter(({ frame }) => frame === playhead.at) ?? [];
    const swingNote = swingsHere.map((swing) => swingText(names, swing)).join("; ");
    setChildren(
      legend,
      select("What the chart shows", measures, measure, choose),
      html("span", { class: "chart-note" }, isPartial(-1) ? "dashed: only what this seat could see" : swingNote),
      html("span", { class: "symbol-legend" }, game.rules.talk ? TALK_SYMBOL_LEGEND : SYMBOL_LEGEND),
    );
  }

  /** @param {string} measure */
  function choose(measure) {
    chosen = /** @type {typeof chosen} */ (measure);
    update();
  }

  function update() {
    const chances = shownChances();
    const measure = chosen === "chance" && !chances ? "armies" : chosen;
    const end = hidesFuture() ? playhead.at : playhead.frameStore.last;
    // While the future is hidden the axis grows with the game, or it would give away the game's length.
    axisFrames = hidesFuture() ? Math.max(200, end * 1.05) : Math.max(1, end);
    const cacheKey = `${measure} ${end} ${axisFrames} ${playhead.frameStore.timeline.seat}`;
    if (cacheKey !== drawnKey) drawPlot(measure, end);
    drawnKey = cacheKey;
    drawLegend(measure, chances);
    setChildren(swingRow, swingButtons(playhead, chances?.swings ?? []));
    cursor.style.left = offsetOf(playhead.at);
  }

  /** @param {PointerEvent} event */
  function seek(event) {
    if (event.buttons !== 1 || (hidesFuture() && event.type === "pointermove")) return;
    const { left, width } = plot.getBoundingClientRect();
    plot.setPointerCapture(event.pointerId);
    const at = ((event.clientX - left) / width) * axisFrames;
    playhead.seek(hidesFuture() ? Math.min(at, playhead.at) : at);
  }
  plot.addEventListener("pointerdown", seek);
  plot.addEventListener("pointermove", seek);
  playhead.listeners.push(update);
  return html("div", { class: "chart" }, legend, html("div", {}, momentRow, plot, swingRow));
}
