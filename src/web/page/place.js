// The reader's place on each page of the history: how far down it they were, and on which link.

import { recall, remember } from "./storage.js";

/** @typedef {{ top: number, link: string | null }} Place */

let entryKey = "";
/** Where to go, until the page has grown long enough. @type {Place | null} */
let wanted = null;

function savePlace() {
  const link = document.activeElement?.getAttribute("href") ?? null;
  if (entryKey && !wanted) remember(entryKey, JSON.stringify({ top: scrollY, link }));
}

/** Notes the place on the page that is being left, and looks up the one on the page that the URL now names. */
export function changePage() {
  savePlace();
  if (!history.state) history.replaceState(`place-${Math.random()}`, "");
  entryKey = history.state;
  wanted = JSON.parse(recall(entryKey) ?? "null") ?? { top: 0, link: null };
}

/** To be called whenever the page has been drawn. */
export function restorePlace() {
  if (!wanted) return;
  const { top, link } = wanted;
  [...document.links].find((candidate) => candidate.getAttribute("href") === link)?.focus({ preventScroll: true });
  scrollTo(0, top);
  if (scrollY >= top - 1) wanted = null;
}

history.scrollRestoration = "manual";
addEventListener("pagehide", savePlace);
for (const type of ["wheel", "pointerdown", "keydown"]) addEventListener(type, () => (wanted = null));
