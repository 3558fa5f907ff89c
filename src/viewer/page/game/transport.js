// The buttons and the scrubber.

import { html, select } from "../dom.js";
import { icon, iconButton } from "../icons.js";
import { number } from "../words.js";
import { SPEEDS } from "./playhead.js";

/** @import { Playhead } from "./playhead.js" */

/** @param {Playhead} playhead */
export function transport(playhead) {
  const play = iconButton("play", "Play", () => playhead.toggle());
  const speed = select(
    "Speed",
    SPEEDS.map((one) => [`${one}`, `${one}×`]),
    "1",
    (value) => playhead.setSpeed(Number(value)),
  );
  const scrubber = html("input", { class: "scrubber spoiler", type: "range", min: 0, "aria-label": "Step" });
  const count = html("span", { class: "count spoiler" });
  scrubber.addEventListener("input", () => playhead.seek(scrubber.valueAsNumber));
  play.classList.add("primary");
  playhead.listeners.push(() => {
    const { at, isPlaying, timeline } = playhead;
    const label = isPlaying ? "Pause" : "Play";
    if (play.title !== label) play.replaceChildren(icon(isPlaying ? "pause" : "play"));
    play.title = play.ariaLabel = label;
    [scrubber.max, scrubber.value, speed.value] = [`${timeline.last}`, `${at}`, `${playhead.speed}`];
    count.textContent = `${number(at)} / ${number(timeline.last)}`;
  });
  return html(
    "div",
    { class: "transport" },
    iconButton("turnBack", "Previous turn", () => playhead.stepTurn(-1)),
    iconButton("back", "Previous order", () => playhead.stepOrder(-1)),
    play,
    iconButton("forward", "Next order", () => playhead.stepOrder(1)),
    iconButton("turnForward", "Next turn", () => playhead.stepTurn(1)),
    speed,
    scrubber,
    count,
  );
}
