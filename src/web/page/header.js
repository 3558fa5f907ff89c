// The bar at the top of every page.

import { html } from "./dom.js";
import { iconButton } from "./icons.js";

/** @import { Child } from "./dom.js" */

const THEME_STORAGE_KEY = "arbiter-theme";

/** Storage is refused to some pages, such as files in a private window. @param {() => void} use */
function withStorage(use) {
  try {
    use();
  } catch {
    // The choice then lasts as long as the page.
  }
}

export function restoreTheme() {
  withStorage(() => (document.documentElement.style.colorScheme = localStorage.getItem(THEME_STORAGE_KEY) ?? ""));
}

function toggleTheme() {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
  withStorage(() => localStorage.setItem(THEME_STORAGE_KEY, style.colorScheme));
}

/** @param {Child[]} title @param {Child[]} [tools] */
export function header(title, tools = []) {
  const hasHome = document.body.dataset.mode === "tournaments";
  return html(
    "header",
    { class: "top-bar" },
    hasHome ? html("a", { class: "brand", href: "#/" }, "arbiter") : html("span", { class: "brand" }, "arbiter"),
    html("div", { class: "title" }, title),
    html("div", { class: "tools" }, tools, iconButton("theme", "Light or dark", toggleTheme)),
  );
}

/** A page with only a message. @param {string} heading @param {string} text */
export const notice = (heading, text) => [
  header([]),
  html("main", { class: "notice", role: "alert" }, html("h1", {}, heading), html("p", {}, text)),
];
