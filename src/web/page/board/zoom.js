// Zooming and panning a board, by wheel, drag, pinch or button.

import { html } from "../dom.js";
import { iconButton } from "../icons.js";

/** @import { Geometry } from "./geometry.js" */

const MAX_PIXELS_PER_UNIT = 2.5;
const MIN_DRAG_PIXELS = 5;

/**
 * @param {HTMLElement} board Its children are SVG layers.
 * @param {Geometry["box"]} box
 * @param {(pixelsPerUnit: number) => void} onScale
 * @returns {HTMLElement} Its buttons.
 */
export function zoomable(board, [left, top, width, height], onScale) {
  let zoom = 1;
  // The centre of the view, in board units.
  let x = left + width / 2;
  let y = top + height / 2;
  /** The pixels per unit at which the whole board fits. */
  let fitScale = 1;
  let draggedPixels = 0;
  /** @param {number} value @param {number} start @param {number} size */
  const clampCentre = (value, start, size) =>
    Math.min(Math.max(value, start + size / zoom / 2), start + size - size / zoom / 2);
  function apply() {
    x = clampCentre(x, left, width);
    y = clampCentre(y, top, height);
    const view = `${x - width / zoom / 2} ${y - height / zoom / 2} ${width / zoom} ${height / zoom}`;
    for (const layer of board.children) layer.setAttribute("viewBox", view);
    board.classList.toggle("zoomed", zoom > 1);
    onScale(fitScale * zoom);
  }
  /** @param {number} factor @param {{ clientX: number, clientY: number }} [focus] */
  function zoomBy(factor, focus) {
    const before = zoom;
    zoom = Math.max(1, Math.min(zoom * factor, MAX_PIXELS_PER_UNIT / fitScale));
    if (focus) {
      const rect = board.getBoundingClientRect();
      const shift = (1 / before - 1 / zoom) / fitScale;
      x += (focus.clientX - rect.left - rect.width / 2) * shift;
      y += (focus.clientY - rect.top - rect.height / 2) * shift;
    }
    apply();
  }

  /** @type {Map<number, PointerEvent>} */
  const pointers = new Map();
  board.addEventListener("pointerdown", (event) => {
    pointers.set(event.pointerId, event);
    draggedPixels = 0;
  });
  board.addEventListener("pointermove", (event) => {
    const last = pointers.get(event.pointerId);
    if (!last) return;
    const other = [...pointers.values()].find(({ pointerId }) => pointerId !== event.pointerId);
    const [dx, dy] = [event.clientX - last.clientX, event.clientY - last.clientY];
    pointers.set(event.pointerId, event);
    if (zoom > 1) draggedPixels += Math.hypot(dx, dy);
    x -= dx / fitScale / zoom / pointers.size;
    y -= dy / fitScale / zoom / pointers.size;
    /** @param {PointerEvent} pointer */
    const pinchDistance = (pointer) =>
      (other ? Math.hypot(pointer.clientX - other.clientX, pointer.clientY - other.clientY) : 0) || 1;
    zoomBy(pinchDistance(event) / pinchDistance(last), event);
  });
  for (const type of /** @type {const} */ (["pointerup", "pointercancel", "pointerleave"])) {
    board.addEventListener(type, (event) => pointers.delete(event.pointerId));
  }
  /** @param {MouseEvent} event */
  function ignoreClickAfterDrag(event) {
    if (draggedPixels > MIN_DRAG_PIXELS) event.stopPropagation();
  }
  board.addEventListener("click", ignoreClickAfterDrag, { capture: true });
  board.addEventListener("wheel", (event) => {
    // If the page can scroll, the wheel scrolls it, and zooms only with Ctrl.
    if (!event.ctrlKey && document.documentElement.scrollHeight > innerHeight) return;
    event.preventDefault();
    zoomBy(Math.exp(-event.deltaY / 400), event);
  });
  const observer = new ResizeObserver(([{ contentRect }]) => {
    fitScale = Math.min(contentRect.width / width, contentRect.height / height) || fitScale;
    apply();
  });
  observer.observe(board);
  apply();
  return html(
    "div",
    { class: "zoom" },
    iconButton("plus", "Zoom in", () => zoomBy(1.6)),
    iconButton("minus", "Zoom out", () => zoomBy(1 / 1.6)),
  );
}
