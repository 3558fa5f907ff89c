// Each seat's strength over time, with the key moments. A click seeks.

import { fill, html, select, svg } from "../dom.js";
import { number } from "../words.js";

/** @import { Playhead } from "./playhead.js" */

const SIZE = 1000;
/** A minor kind of moment that comes more often than this is not marked. */
const MOST_MARKS = 45;
/** @type {Record<string, string>} */
const SIGNS = { out: "✕", claim: "★", continent: "⚑", trade: "▪" };

/** @param {Playhead} playhead @param {() => boolean} hidesFuture */
export function chart(playhead, hidesFuture) {
  /** @type {"armies" | "territories" | "income"} */
  let measure = "armies";
  let [drawn, span] = ["", 1];
  const lines = svg("svg", {
    viewBox: `0 0 ${SIZE} ${SIZE}`,
    preserveAspectRatio: "none",
    role: "img",
    "aria-label": "Strength over time",
  });
  const [cursor, top, marks] = [
    html("div", { class: "cursor" }),
    html("span", { class: "top" }),
    html("div", { class: "moments" }),
  ];
  const plot = html("div", { class: "plot" }, lines, top, cursor);

  /** @param {number} end The last frame that may be shown. */
  function draw(end) {
    const { timeline } = playhead;
    const known = Math.min(end, timeline.lastTold);
    const samples = [
      ...timeline.turns.filter(({ at }) => at < known),
      { at: known, seats: timeline.position(known).seats },
    ];
    const most = samples.reduce((high, { seats }) => Math.max(high, ...seats.map((panel) => panel[measure])), 1);
    const paths = timeline.film.names.map((_, seat) => {
      const points = samples.map(
        ({ at, seats }) =>
          `${((at / span) * SIZE).toFixed(1)} ${((1 - seats[seat][measure] / most) * SIZE).toFixed(1)}`,
      );
      const area = `M0 ${SIZE}L${points.join("L")}V${SIZE}z`;
      return svg(
        "g",
        { "data-owner": seat },
        svg("path", { class: "area", d: area }),
        svg("path", { class: "line", d: `M${points.join("L")}` }),
      );
    });
    fill(lines, paths);
    top.textContent = number(most);
    let moments = timeline.moments.filter(({ at }) => at <= end);
    for (const minor of ["trade", "continent"]) {
      const others = moments.filter(({ kind }) => kind !== minor);
      if (moments.length - others.length > MOST_MARKS) moments = others;
    }
    const buttons = moments.map(({ at, seat, kind, text }) => {
      const style = { left: `${(100 * at) / span}%` };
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
        SIGNS[kind],
      );
    });
    fill(marks, buttons);
  }

  function update() {
    const end = hidesFuture() ? playhead.at : playhead.timeline.last;
    // The axis must not tell how long the game has to go, so there it grows with the game.
    span = hidesFuture() ? Math.max(200, end * 1.05) : Math.max(1, end);
    const wanted = `${measure} ${end} ${span}`;
    if (wanted !== drawn) draw(end);
    drawn = wanted;
    cursor.style.left = `${(100 * playhead.at) / span}%`;
  }

  /** @param {PointerEvent} event */
  function seek(event) {
    if (event.buttons !== 1 || (hidesFuture() && event.type === "pointermove")) return;
    const { left, width } = plot.getBoundingClientRect();
    plot.setPointerCapture(event.pointerId);
    playhead.seek(Math.min(((event.clientX - left) / width) * span, hidesFuture() ? playhead.at : Infinity));
  }
  plot.addEventListener("pointerdown", seek);
  plot.addEventListener("pointermove", seek);
  playhead.listeners.push(update);
  const choice = select(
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
  const key = html(
    "span",
    { class: "key" },
    `${SIGNS.continent} continent  ${SIGNS.trade} set  ${SIGNS.claim} mission  ${SIGNS.out} out`,
  );
  return html("div", { class: "chart" }, html("div", { class: "legend" }, choice, key), html("div", {}, marks, plot));
}
