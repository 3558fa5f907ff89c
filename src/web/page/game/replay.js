// A finished game. The URL is kept up to date with the frame and the point of view.

import { fetchJson } from "../api.js";
import { select } from "../dom.js";
import { copyButton } from "../icons.js";
import { directionOf } from "./keys.js";
import { GameScreen } from "./screen.js";

/** @import { PageContext, Timeline } from "../types.js" */

/** Browsers refuse to change the URL many times a second. */
const URL_DEBOUNCE_MS = 250;

/** @param {PageContext} context @param {string} url @param {string} [tournamentHref] */
export async function watchReplay(context, url, tournamentHref) {
  const { query, signal } = context;
  const seat = query.get("seat") ?? "";
  /** @type {Timeline} */
  const timeline = await fetchJson(seat ? `${url}?seat=${encodeURIComponent(seat)}` : url, { signal });
  const screen = await GameScreen.create(context, timeline);
  const { playhead, frameStore } = screen;

  /** @param {string} pointOfView */
  function currentUrl(pointOfView) {
    const parts = [`at=${playhead.at}`, pointOfView && `seat=${pointOfView}`, screen.isPresenting && "present"];
    const path = location.hash.split("?")[0] || "#/";
    return new URL(`${path}?${parts.filter(Boolean).join("&")}`, location.href).href;
  }
  /** @param {string} pointOfView */
  const viewAs = (pointOfView) => location.replace(currentUrl(pointOfView));
  const views = timeline.names.map(
    (name, index) => /** @type {[string, string]} */ ([`${index}`, `As ${name} saw it`]),
  );
  screen.show({
    tournamentHref,
    tools: [
      select("Point of view", [["", "Everything"], ...views], seat, viewAs),
      copyButton("link", "Copy a link to this moment", () => currentUrl(seat)),
    ],
    keys: [
      [
        [",", "."],
        "Previous or next decision of the seat in view",
        (keyIndex) => playhead.seekToNext(directionOf(keyIndex), (frame) => frame.decision),
      ],
      [["n"], "Next note or rejected order", () => playhead.seekToNext(1, (frame) => frame.decision?.remarks)],
      [views.map(([key]) => key), "See it as that seat did", (keyIndex) => viewAs(`${keyIndex}`)],
      [["a"], "See everything", () => viewAs("")],
    ],
  });

  let timer = 0;
  playhead.listeners.push(() => {
    clearTimeout(timer);
    const { hash } = location;
    timer = setTimeout(() => {
      if (!signal.aborted && location.hash === hash) history.replaceState(null, "", currentUrl(seat));
    }, URL_DEBOUNCE_MS);
  });
  const decision = Number(query.get("decision"));
  const at = decision
    ? frameStore.frames.findIndex((frame) => (frame.decision?.number ?? 0) >= decision)
    : Number(query.get("at"));
  const autoplays = query.size === 0 && !matchMedia("(prefers-reduced-motion: reduce)").matches;
  playhead.seek(at, autoplays || query.has("play"));
}
