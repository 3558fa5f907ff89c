// Shows the page that the URL names.

import { capitalise } from "./format.js";
import { playSeat } from "./game/human.js";
import { watchLive } from "./game/live.js";
import { watchReplay } from "./game/replay.js";
import { notice, restoreTheme } from "./header.js";
import { showTournaments } from "./tournament/list.js";
import { showTournament } from "./tournament/page.js";

/** @import { PageContext } from "./types.js" */

/** @param {string} path @param {PageContext} context */
function showPage(path, context) {
  const { mode } = document.body.dataset;
  if (mode === "replay") return watchReplay(context, "api/v1/replay");
  if (mode === "seat") {
    const token = /^\/seat\/(\w+)$/.exec(path)?.[1] ?? "";
    return playSeat(context, token);
  }
  const [, id, subpage, itemId] = /^\/t\/(\d+)(?:\/(\w+)(?:\/(\d+))?)?$/.exec(path) ?? [];
  if (!id) return showTournaments(context);
  if (subpage === "game") return watchReplay(context, `api/v1/tournaments/${id}/games/${itemId}`, `#/t/${id}`);
  if (subpage === "live") return watchLive(context, Number(id), Number(itemId));
  return showTournament(context, Number(id), subpage, Number(itemId));
}

let pageLifetime = new AbortController();

async function navigate() {
  pageLifetime.abort();
  pageLifetime = new AbortController();
  const { signal } = pageLifetime;
  const [path, query] = location.hash.slice(1).split("?");
  /** @type {PageContext["show"]} */
  const show = (title, ...content) => {
    if (signal.aborted) return;
    document.title = `${title} · arbiter`;
    document.body.replaceChildren(...content);
    document.body.removeAttribute("aria-busy");
  };
  document.body.setAttribute("aria-busy", "true");
  try {
    await showPage(path, { query: new URLSearchParams(query), signal, show });
  } catch (error) {
    const cause = error instanceof Error ? error.message : `${error}`;
    show("Cannot be shown", ...notice("This cannot be shown", `${capitalise(cause)}.`));
  }
}

restoreTheme();
addEventListener("hashchange", navigate);
navigate();
