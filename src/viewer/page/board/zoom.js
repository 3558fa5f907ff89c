// Zooming and panning a board, by wheel, drag, pinch or button.

import { html } from "../dom.js";
import { iconButton } from "../icons.js";

/** @import { Geometry } from "./geometry.js" */

const LARGEST_SCALE = 2.5;
const DRAG_PIXELS = 5;

/**
 * @param {HTMLElement} board Its children are SVG layers.
 * @param {Geometry["box"]} box
 * @param {(pixelsAUnit: number) => void} onScale
 * @returns {HTMLElement} Its buttons.
 */
export function zoomable(board, [left, top, width, height], onScale) {
  let [zoom, x, y, fit, dragged] = [1, left + width / 2, top + height / 2, 1, 0];
  /** @param {number} value @param {number} start @param {number} size */
  const within = (value, start, size) =>
    Math.min(Math.max(value, start + size / zoom / 2), start + size - size / zoom / 2);
  function apply() {
    [x, y] = [within(x, left, width), within(y, top, height)];
    const view = `${x - width / zoom / 2} ${y - height / zoom / 2} ${width / zoom} ${height / zoom}`;
    for (const layer of board.children) layer.setAttribute("viewBox", view);
    board.classList.toggle("zoomed", zoom > 1);
    onScale(fit * zoom);
  }
  /** @param {number} factor @param {{ clientX: number, clientY: number }} [around] */
  function magnify(factor, around) {
    const before = zoom;
    zoom = Math.max(1, Math.min(zoom * factor, LARGEST_SCALE / fit));
    if (around) {
      const frame = board.getBoundingClientRect();
      const shift = (1 / before - 1 / zoom) / fit;
      x += (around.clientX - frame.left - frame.width / 2) * shift;
      y += (around.clientY - frame.top - frame.height / 2) * shift;
    }
    apply();
  }

  /** @type {Map<number, PointerEvent>} */
  const pointers = new Map();
  board.addEventListener("pointerdown", (event) => {
    pointers.set(event.pointerId, event);
    dragged = 0;
  });
  board.addEventListener("pointermove", (event) => {
    const last = pointers.get(event.pointerId);
    if (!last) return;
    const other = [...pointers.values()].find(({ pointerId }) => pointerId !== event.pointerId);
    const [across, down] = [event.clientX - last.clientX, event.clientY - last.clientY];
    pointers.set(event.pointerId, event);
    if (zoom > 1) dragged += Math.hypot(across, down);
    [x, y] = [x - across / fit / zoom / pointers.size, y - down / fit / zoom / pointers.size];
    /** @param {PointerEvent} one */
    const span = (one) => (other ? Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY) : 0) || 1;
    magnify(span(event) / span(last), event);
  });
  for (const type of /** @type {const} */ (["pointerup", "pointercancel", "pointerleave"])) {
    board.addEventListener(type, (event) => pointers.delete(event.pointerId));
  }
  board.addEventListener("click", (event) => dragged > DRAG_PIXELS && event.stopPropagation(), true);
  board.addEventListener("wheel", (event) => {
    // Where the page itself scrolls, the wheel is for that.
    if (!event.ctrlKey && document.documentElement.scrollHeight > innerHeight) return;
    event.preventDefault();
    magnify(Math.exp(-event.deltaY / 400), event);
  });
  new ResizeObserver(([{ contentRect }]) => {
    fit = Math.min(contentRect.width / width, contentRect.height / height) || fit;
    apply();
  }).observe(board);
  apply();
  return html(
    "div",
    { class: "zoom" },
    iconButton("plus", "Zoom in", () => magnify(1.6)),
    iconButton("minus", "Zoom out", () => magnify(1 / 1.6)),
  );
}
