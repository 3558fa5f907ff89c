// The keyboard, and the help that lists it.

import { html } from "../dom.js";
import { SPEEDS } from "./playhead.js";

/** @import { Playhead } from "./playhead.js" */
/** @typedef {[keys: string[], meaning: string, act: (which: number) => unknown]} Binding */

/** @type {Record<string, string>} */
const NAMES = { " ": "Space", ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓" };

/** @param {Playhead} playhead @returns {Binding[]} */
export const playingKeys = (playhead) => [
  [[" ", "k"], "Play or pause", () => playhead.toggle()],
  [["ArrowLeft", "ArrowRight"], "Previous or next order", (which) => playhead.stepOrder(2 * which - 1)],
  [["ArrowUp", "ArrowDown"], "Previous or next turn", (which) => playhead.stepTurn(2 * which - 1)],
  [["[", "]"], "Previous or next key moment", (which) => playhead.stepMoment(2 * which - 1)],
  [["Home", "End"], "Start or end", (which) => playhead.seek(which * playhead.timeline.last)],
  [
    ["-", "+"],
    "Slower or faster",
    (which) => playhead.setSpeed(SPEEDS[SPEEDS.indexOf(playhead.speed) + 2 * which - 1] ?? playhead.speed),
  ],
];

/**
 * Listens for the keys until `signal` aborts.
 * @param {Binding[]} bindings @param {AbortSignal} signal
 * @returns {HTMLDialogElement} The help.
 */
export function keyboard(bindings, signal) {
  /** @type {Binding[]} */
  const all = [...bindings, [["?"], "This help", () => (help.open ? help.close() : help.showModal())]];
  const rows = all.flatMap(([keys, meaning]) => [
    html(
      "dt",
      {},
      keys.map((key) => html("kbd", {}, NAMES[key] ?? key)),
    ),
    html("dd", {}, meaning),
  ]);
  const close = html("button", {}, "Close");
  const help = html(
    "dialog",
    { class: "help", "aria-label": "Keys" },
    html("h2", {}, "Keys"),
    html("dl", {}, rows),
    close,
  );
  close.addEventListener("click", () => help.close());
  /** @param {KeyboardEvent} event */
  function press(event) {
    const { key, target } = event;
    if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || (help.open && key !== "?")) return;
    const own =
      key === " " ? "button, summary, select" : key.length > 1 ? "select, input:not(.scrubber)" : "input[type=number]";
    if (target instanceof Element && target.matches(own)) return;
    const binding = all.find(([keys]) => keys.includes(key));
    if (!binding) return;
    event.preventDefault();
    binding[2](binding[0].indexOf(key));
  }
  addEventListener("keydown", press, { signal });
  return help;
}
