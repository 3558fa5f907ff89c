// Each seat's strength over time, with the key moments. A click seeks.

import { formatPoint } from "../board/plane.js";
import { html, select, setChildren, svg } from "../dom.js";
import { formatNumber } from "../format.js";

/** @import { Playhead } from "./playhead.js" */

const VIEW_BOX_SIZE = 1000;
/** Trades are not marked if there are more of them than this, and likewise continents. */
const MAX_MINOR_MOMENTS = 45;
/** @type {Record<string, string>} */
const SYMBOLS = { out: "✕", claim: "★", continent: "⚑", trade: "▪" };

/** @param {Playhead} playhead @param {() => boolean} hidesFuture */
export function chart(playhead, hidesFuture) {
  /** @type {"armies" | "territories" | "income"} */
  let measure = "armies";
  let drawnKey = "";
  /** How many frames the horizontal axis covers. */
  let axisFrames = 1;
  const lines = svg("svg", {
    viewBox: `0 0 ${VIEW_BOX_SIZE} ${VIEW_BOX_SIZE}`,
    preserveAspectRatio: "none",
    role: "img",
    "aria-label": "Strength over time",
  });
  const cursor = html("div", { class: "cursor" });
  const axisMax = html("span", { class: "axis-max" });
  const partialNote = html("span");
  const momentRow = html("div", { class: "moments" });
  const plot = html("div", { class: "plot" }, lines, axisMax, cursor);

  /** @param {number} end The last frame that may be shown. */
  function draw(end) {
    const { frameStore } = playhead;
    const { seat: viewer, game } = frameStore.timeline;
    const isPartial = (/** @type {number} */ seat) => game.rules.fog && viewer !== null && seat !== viewer;
    partialNote.textContent = isPartial(-1) ? "dashed: only what this seat could see" : "";
    const lastKnown = Math.min(end, frameStore.lastWithEvents);
    const samples = [
      ...frameStore.turns.filter(({ at }) => at < lastKnown),
      { at: lastKnown, seats: frameStore.position(lastKnown).seats },
    ];
    const maximum = samples.reduce((high, { seats }) => Math.max(high, ...seats.map((summary) => summary[measure])), 1);
    const paths = frameStore.timeline.names.map((_, seat) => {
      const points = samples.map(({ at, seats }) =>
        formatPoint([(at / axisFrames) * VIEW_BOX_SIZE, (1 - seats[seat][measure] / maximum) * VIEW_BOX_SIZE]),
      );
      const area = `M0 ${VIEW_BOX_SIZE}L${points.join("L")}V${VIEW_BOX_SIZE}z`;
      return svg(
        "g",
        { "data-owner": seat, class: isPartial(seat) && "partial" },
        svg("path", { class: "area", d: area }),
        svg("path", { class: "line", d: `M${points.join("L")}` }),
      );
    });
    setChildren(lines, paths);
    axisMax.textContent = formatNumber(maximum);
    let moments = frameStore.moments.filter(({ at }) => at <= end);
    for (const minor of ["trade", "continent"]) {
      const others = moments.filter(({ kind }) => kind !== minor);
      if (moments.length - others.length > MAX_MINOR_MOMENTS) moments = others;
    }
    const buttons = moments.map(({ at, seat, kind, text }) => {
      const style = { left: `${(100 * at) / axisFrames}%` };
      return html(
        "button",
        {
          "data-kind": kind,
          "data-owner": seat,
          title: text,
          "aria-label": text,
          tabindex: -1,
          style,
          onclick: () => playhead.seek(at),
        },
        SYMBOLS[kind],
      );
    });
    setChildren(momentRow, buttons);
  }

  function update() {
    const end = hidesFuture() ? playhead.at : playhead.frameStore.last;
    // While the future is hidden the axis grows with the game, or it would give away the game's length.
    axisFrames = hidesFuture() ? Math.max(200, end * 1.05) : Math.max(1, end);
    const cacheKey = `${measure} ${end} ${axisFrames} ${playhead.frameStore.timeline.seat}`;
    if (cacheKey !== drawnKey) draw(end);
    drawnKey = cacheKey;
    cursor.style.left = `${(100 * playhead.at) / axisFrames}%`;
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
  const measureSelect = select(
    "What the chart shows",
    [
      ["armies", "Armies"],
      ["territories", "Territories"],
      ["income", "Income"],
    ],
    measure,
    (value) => {
      measure = /** @type {typeof measure} */ (value);
      update();
    },
  );
  const symbolLegend = html(
    "span",
    { class: "symbol-legend" },
    `${SYMBOLS.continent} continent  ${SYMBOLS.trade} set  ${SYMBOLS.claim} mission  ${SYMBOLS.out} out`,
  );
  return html(
    "div",
    { class: "chart" },
    html("div", { class: "legend" }, measureSelect, partialNote, symbolLegend),
    html("div", {}, momentRow, plot),
  );
}
