// The playback buttons, the speed and the scrubber.

import { html, select } from "../dom.js";
import { formatNumber } from "../format.js";
import { icon, iconButton } from "../icons.js";
import { SPEEDS } from "./playhead.js";

/** @import { Playhead } from "./playhead.js" */

/** @param {Playhead} playhead */
export function playbackControls(playhead) {
  const play = iconButton("play", "Play", () => playhead.toggle());
  const speed = select(
    "Speed",
    SPEEDS.map((factor) => [`${factor}`, `${factor}×`]),
    "1",
    (value) => playhead.setSpeed(Number(value)),
  );
  const scrubber = html("input", { class: "scrubber spoiler", type: "range", min: 0, "aria-label": "Step" });
  const count = html("span", { class: "frame-count spoiler" });
  scrubber.addEventListener("input", () => playhead.seek(scrubber.valueAsNumber));
  play.classList.add("primary");
  playhead.listeners.push(() => {
    const { at, isPlaying, frameStore } = playhead;
    const label = isPlaying ? "Pause" : "Play";
    if (play.title !== label) play.replaceChildren(icon(isPlaying ? "pause" : "play"));
    play.title = label;
    play.ariaLabel = label;
    scrubber.max = `${frameStore.last}`;
    scrubber.value = `${at}`;
    speed.value = `${playhead.speed}`;
    count.textContent = `${formatNumber(at)} / ${formatNumber(frameStore.last)}`;
  });
  return html(
    "div",
    { class: "playback-controls" },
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
