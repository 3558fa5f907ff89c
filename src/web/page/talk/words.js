// Seats' names and words, kept apart from the arbiter's own.

import { seatIcon } from "../board/badge.js";
import { html } from "../dom.js";

/** @import { Timeline } from "../types.js" */

/** @param {Timeline} timeline @param {number} seat */
export function seatName(timeline, seat, wordForReader = "you") {
  const isReader = timeline.number === null && seat === timeline.seat;
  return html("bdi", {}, isReader ? wordForReader : timeline.names[seat]);
}

/** @param {Timeline} timeline @param {number | undefined} to */
export const listenerName = (timeline, to) => (to === undefined ? "everyone" : seatName(timeline, to));

/** @param {Timeline} timeline @param {number} seat */
export const seatLabel = (timeline, seat) =>
  html("span", { class: "seat-label" }, seatIcon(seat), seatName(timeline, seat));

/** A block of its own, so that no change of direction in it reaches the text around it. @param {string} text */
export const speech = (text) => html("blockquote", { class: "speech", dir: "auto" }, text);
