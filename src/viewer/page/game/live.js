// A game in progress, followed until its replay takes over.

import { Refusal, load, poll } from "../api.js";
import { html } from "../dom.js";
import { Screen } from "./screen.js";

/** @import { Film, Visit } from "../types.js" */

const POLL_MS = 600;

/** @param {Visit} visit @param {number} tournament @param {number} game */
export async function watchLive(visit, tournament, game) {
  const [api, home] = [`api/v1/tournaments/${tournament}`, `#/t/${tournament}`];
  /** @param {number} from @returns {Promise<Film | null>} Null once the game is over. */
  const framesFrom = (from) =>
    load(`${api}/live/${game}?from=${from}`, { signal: visit.signal }).catch((error) => {
      if (error instanceof Refusal && error.status === 404) return null;
      throw error;
    });
  /** It is recorded a moment after it ends. */
  async function isRecorded() {
    /** @type {{ games: { id: number }[] }} */
    const { games } = await load(`${api}/games?before=${game + 1}`, { signal: visit.signal });
    return games[0]?.id === game;
  }

  const film = await framesFrom(0);
  if (!film) return location.replace(`${home}/game/${game}`);
  const screen = await Screen.of(visit, film);
  const { playhead, timeline } = screen;
  const badge = html(
    "button",
    { class: "live", title: "Go to the latest move", onclick: () => playhead.seek(timeline.last, true) },
    "Live",
  );
  screen.show({ home, tools: [badge] });
  playhead.isLive = true;
  playhead.seek(timeline.last, true);
  poll(POLL_MS, visit.signal, async () => {
    const more = await framesFrom(timeline.frames.length);
    badge.textContent = more ? "Live" : "Stopped";
    if (more) screen.extend(more);
    if (more || !(await isRecorded())) return true;
    location.replace(
      `${home}/game/${game}?at=${playhead.at}${playhead.isPlaying ? "&play" : ""}${screen.isPresenting ? "&present" : ""}`,
    );
    return false;
  });
}
