// The keyboard, and the help that lists it.

import { html } from "../dom.js";
import { SPEEDS } from "./playhead.js";

/** @import { Playhead } from "./playhead.js" */
/** @typedef {[keys: string[], description: string, action: (keyIndex: number) => unknown]} Binding */

/** @type {Record<string, string>} */
const KEY_LABELS = { " ": "Space", ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓" };

/** Of a pair of keys, the first goes back (-1) and the second forward (1). @param {number} keyIndex */
export const directionOf = (keyIndex) => 2 * keyIndex - 1;

/** @param {Playhead} playhead @returns {Binding[]} */
export const playbackKeys = (playhead) => [
  [[" ", "k"], "Play or pause", () => playhead.toggle()],
  [["ArrowLeft", "ArrowRight"], "Previous or next order", (keyIndex) => playhead.stepOrder(directionOf(keyIndex))],
  [["ArrowUp", "ArrowDown"], "Previous or next turn", (keyIndex) => playhead.stepTurn(directionOf(keyIndex))],
  [["[", "]"], "Previous or next key moment", (keyIndex) => playhead.stepMoment(directionOf(keyIndex))],
  [["Home", "End"], "Start or end", (keyIndex) => playhead.seek(keyIndex === 0 ? 0 : playhead.frameStore.last)],
  [
    ["-", "+"],
    "Slower or faster",
    (keyIndex) => playhead.setSpeed(SPEEDS[SPEEDS.indexOf(playhead.speed) + directionOf(keyIndex)] ?? playhead.speed),
  ],
];

/** A selector for the controls that need `key` for themselves while they have the focus. @param {string} key */
function controlsUsing(key) {
  if (key === " ") return "button, summary, select";
  const isCharacter = key.length === 1;
  return isCharacter ? "input[type=number]" : "select, input:not(.scrubber)";
}

/**
 * Listens for the keys until `signal` aborts.
 * @param {Binding[]} bindings @param {AbortSignal} signal
 * @returns {HTMLDialogElement} The help.
 */
export function bindKeys(bindings, signal) {
  /** @type {Binding[]} */
  const all = [...bindings, [["?"], "This help", () => (help.open ? help.close() : help.showModal())]];
  const rows = all.flatMap(([keys, description]) => [
    html(
      "dt",
      {},
      keys.map((key) => html("kbd", {}, KEY_LABELS[key] ?? key)),
    ),
    html("dd", {}, description),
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
  function onKeyDown(event) {
    const { key, target } = event;
    if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || (help.open && key !== "?")) return;
    if (target instanceof Element && target.matches(controlsUsing(key))) return;
    const binding = all.find(([keys]) => keys.includes(key));
    if (!binding) return;
    event.preventDefault();
    const [keys, , action] = binding;
    action(keys.indexOf(key));
  }
  addEventListener("keydown", onKeyDown, { signal });
  return help;
}
