// A game in progress, followed until its replay takes over.

import { ApiError, fetchJson, poll } from "../api.js";
import { html } from "../dom.js";
import { GameScreen } from "./screen.js";

/** @import { PageContext, Timeline } from "../types.js" */

const POLL_MS = 600;

/** @param {PageContext} context @param {number} tournament @param {number} game */
export async function watchLive(context, tournament, game) {
  const api = `api/v1/tournaments/${tournament}`;
  const tournamentHref = `#/t/${tournament}`;
  /** @param {number} from @returns {Promise<Timeline | null>} Null once the game is over. */
  const framesFrom = (from) =>
    fetchJson(`${api}/live/${game}?from=${from}`, { signal: context.signal }).catch((error) => {
      if (error instanceof ApiError && error.status === 404) return null;
      throw error;
    });
  /** A game is recorded a moment after it ends, and has no replay until then. */
  async function isRecorded() {
    /** @type {{ games: { id: number }[] }} */
    const { games } = await fetchJson(`${api}/games?before=${game + 1}`, { signal: context.signal });
    return games[0]?.id === game;
  }

  const timeline = await framesFrom(0);
  if (!timeline) return location.replace(`${tournamentHref}/game/${game}`);
  const screen = await GameScreen.create(context, timeline);
  const { playhead, frameStore } = screen;
  const liveButton = html(
    "button",
    { class: "live", title: "Go to the latest move", onclick: () => playhead.seek(frameStore.last, true) },
    "Live",
  );
  screen.show({ tournamentHref, tools: [liveButton] });
  playhead.isLive = true;
  playhead.seek(frameStore.last, true);
  poll(POLL_MS, context.signal, async () => {
    const more = await framesFrom(frameStore.frames.length);
    liveButton.textContent = more ? "Live" : "Stopped";
    if (more) screen.extend(more);
    if (more || !(await isRecorded())) return true;
    const play = playhead.isPlaying ? "&play" : "";
    const present = screen.isPresenting ? "&present" : "";
    location.replace(`${tournamentHref}/game/${game}?at=${playhead.at}${play}${present}`);
    return false;
  });
}
