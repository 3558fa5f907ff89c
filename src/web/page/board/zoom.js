// Zooming and panning a board, by wheel, drag, pinch or button.

import { html } from "../dom.js";
import { gesture } from "../gestures.js";
import { iconButton } from "../icons.js";

/** @import { Geometry, Point } from "./geometry.js" */

const MAX_PIXELS_PER_UNIT = 2.5;
/** At this scale a finger can tell one territory from the next. */
const TOUCH_PIXELS_PER_UNIT = 0.6;
const MIN_DRAG_PIXELS = 5;

/**
 * @param {HTMLElement} board Its children are SVG layers.
 * @param {Geometry["box"]} box
 * @param {(pixelsPerUnit: number) => void} onScale
 */
export function zoomable(board, [left, top, width, height], onScale) {
  let zoom = 1;
  // The centre of the view, in board units.
  let x = left + width / 2;
  let y = top + height / 2;
  /** The pixels per unit at which the whole board fits. */
  let fitScale = 1;
  let reportedScale = 0;
  let draggedPixels = 0;
  /** The board's size in pixels. */
  let pixels = { width, height };
  /** @param {number} value @param {number} start @param {number} size @param {number} pixelSize */
  function clampCentre(value, start, size, pixelSize) {
    const half = Math.min(size, pixelSize / fitScale / zoom) / 2;
    return Math.min(Math.max(value, start + half), start + size - half);
  }
  function apply() {
    x = clampCentre(x, left, width, pixels.width);
    y = clampCentre(y, top, height, pixels.height);
    const view = `${x - width / zoom / 2} ${y - height / zoom / 2} ${width / zoom} ${height / zoom}`;
    for (const layer of board.children) layer.setAttribute("viewBox", view);
    board.classList.toggle("zoomed", zoom > 1);
    if (fitScale * zoom !== reportedScale) onScale(fitScale * zoom);
    reportedScale = fitScale * zoom;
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
    if (draggedPixels > MIN_DRAG_PIXELS) event.stopImmediatePropagation();
  }
  board.addEventListener("click", ignoreClickAfterDrag, { capture: true });
  board.addEventListener("wheel", (event) => {
    // If the page can scroll, the wheel scrolls it, and zooms only with Ctrl.
    if (!event.ctrlKey && document.documentElement.scrollHeight > innerHeight) return;
    event.preventDefault();
    zoomBy(Math.exp(-event.deltaY / 400), event);
  });
  const observer = new ResizeObserver(([{ contentRect }]) => {
    if (contentRect.width === 0 || contentRect.height === 0) return;
    pixels = contentRect;
    fitScale = Math.min(contentRect.width / width, contentRect.height / height);
    apply();
  });
  observer.observe(board);
  return {
    buttons: html(
      "div",
      { class: "zoom" },
      iconButton("plus", "Zoom in", () => zoomBy(1.6)),
      iconButton("minus", "Zoom out", () => zoomBy(1 / 1.6)),
    ),
    /** @param {MouseEvent} event @returns {Point} */
    toBoard({ clientX, clientY }) {
      const rect = board.getBoundingClientRect();
      const scale = fitScale * zoom;
      return [x + (clientX - rect.left - rect.width / 2) / scale, y + (clientY - rect.top - rect.height / 2) / scale];
    },
    /** Brings a point into view, and for a finger, close enough to tap its neighbours. @param {Point} point */
    reveal(point) {
      const scale = fitScale * zoom;
      const isTooSmall = gesture.pointer === "touch" && scale < TOUCH_PIXELS_PER_UNIT * 0.99;
      const isInView =
        Math.abs(point[0] - x) * scale < 0.45 * pixels.width && Math.abs(point[1] - y) * scale < 0.45 * pixels.height;
      if (isInView && !isTooSmall) return;
      if (isTooSmall) zoom = TOUCH_PIXELS_PER_UNIT / fitScale;
      [x, y] = point;
      apply();
    },
  };
}
