// A finished game, whose address always names the moment and the point of view.

import { load } from "../api.js";
import { select } from "../dom.js";
import { copyButton } from "../icons.js";
import { Screen } from "./screen.js";

/** @import { Film, Visit } from "../types.js" */

/** Browsers refuse to change the address many times a second. */
const SETTLE_MS = 250;

/** @param {Visit} visit @param {string} url @param {string} [home] */
export async function watchReplay(visit, url, home) {
  const { query, signal } = visit;
  const seat = query.get("seat") ?? "";
  /** @type {Film} */
  const film = await load(seat ? `${url}?seat=${encodeURIComponent(seat)}` : url, { signal });
  const screen = await Screen.of(visit, film);
  const { playhead, timeline } = screen;

  /** @param {string} viewer */
  function address(viewer) {
    const parts = [`at=${playhead.at}`, viewer && `seat=${viewer}`, screen.isPresenting && "present"];
    return new URL(`${location.hash.split("?")[0] || "#/"}?${parts.filter(Boolean).join("&")}`, location.href).href;
  }
  /** @param {string} viewer */
  const viewAs = (viewer) => location.replace(address(viewer));
  const views = film.names.map((name, one) => /** @type {[string, string]} */ ([`${one}`, `As ${name} saw it`]));
  screen.show({
    home,
    tools: [
      select("Point of view", [["", "Everything"], ...views], seat, viewAs),
      copyButton("link", "Copy a link to this moment", () => address(seat)),
    ],
    keys: [
      [
        [",", "."],
        "Previous or next decision of the seat in view",
        (which) => playhead.skip(2 * which - 1, (frame) => frame.decision),
      ],
      [["n"], "Next note or rejected order", () => playhead.skip(1, (frame) => frame.decision?.remarks)],
      [views.map(([key]) => key), "See it as that seat did", (which) => viewAs(`${which}`)],
      [["a"], "See everything", () => viewAs("")],
    ],
  });

  let timer = 0;
  playhead.listeners.push(() => {
    clearTimeout(timer);
    const { hash } = location;
    timer = setTimeout(
      () => !signal.aborted && location.hash === hash && history.replaceState(null, "", address(seat)),
      SETTLE_MS,
    );
  });
  const decision = Number(query.get("decision"));
  const at = decision
    ? timeline.frames.findIndex((frame) => (frame.decision?.number ?? 0) >= decision)
    : Number(query.get("at"));
  const isFresh = query.size === 0 && !matchMedia("(prefers-reduced-motion: reduce)").matches;
  playhead.seek(at, isFresh || query.has("play"));
}
