// Shows the page that the address names.

import { playSeat } from "./game/human.js";
import { watchLive } from "./game/live.js";
import { watchReplay } from "./game/replay.js";
import { notice, restoreTheme } from "./header.js";
import { showTournaments } from "./tournament/list.js";
import { showTournament } from "./tournament/page.js";
import { capital } from "./words.js";

/** @import { Visit } from "./types.js" */

/** @param {string} path @param {Visit} visit */
function open(path, visit) {
  const { mode } = document.body.dataset;
  if (mode === "replay") return watchReplay(visit, "api/v1/replay");
  if (mode === "seat") return playSeat(visit, /^\/seat\/(\w+)$/.exec(path)?.[1] ?? "");
  const [, id, part, item] = /^\/t\/(\d+)(?:\/(\w+)(?:\/(\d+))?)?$/.exec(path) ?? [];
  if (!id) return showTournaments(visit);
  if (part === "game") return watchReplay(visit, `api/v1/tournaments/${id}/games/${item}`, `#/t/${id}`);
  if (part === "live") return watchLive(visit, Number(id), Number(item));
  return showTournament(visit, Number(id), part, Number(item));
}

let stay = new AbortController();

async function navigate() {
  stay.abort();
  stay = new AbortController();
  const { signal } = stay;
  const [path, query] = location.hash.slice(1).split("?");
  /** @type {Visit["show"]} */
  const show = (title, ...content) => {
    if (signal.aborted) return;
    document.title = `${title} · arbiter`;
    document.body.replaceChildren(...content);
    document.body.removeAttribute("aria-busy");
  };
  document.body.setAttribute("aria-busy", "true");
  try {
    await open(path, { query: new URLSearchParams(query), signal, show });
  } catch (error) {
    const cause = error instanceof Error ? error.message : `${error}`;
    show("Cannot be shown", ...notice("This cannot be shown", `${capital(cause)}.`));
  }
}

restoreTheme();
addEventListener("hashchange", navigate);
navigate();
