// Each seat has a shape as well as a colour, so that no one has to tell them apart by hue.

import { svg } from "../dom.js";

const CIRCLE = "M0-17a17 17 0 1 0 .01 0z";
const SHAPES = [
  CIRCLE,
  "M-15-15h30v30h-30z",
  "M0-21L21 0 0 21-21 0z",
  "M-16-15h32v15q0 13-16 20-16-7-16-20z",
  "M-10-16h20L20 0 10 16h-20L-20 0z",
  "M0-21L17-6v21h-34V-6z",
];

/** @param {number} owner */
export const badgeShape = (owner) => SHAPES[owner] ?? CIRCLE;

/** A seat's shape in its colour, to go beside text. @param {number} owner */
export const seatIcon = (owner) =>
  svg(
    "svg",
    { class: "seat-icon", "data-owner": owner, viewBox: "-23 -23 46 46", "aria-hidden": "true" },
    svg("path", { d: badgeShape(owner) }),
  );
