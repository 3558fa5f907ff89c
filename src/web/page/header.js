// The bar at the top of every page.

import { html } from "./dom.js";
import { iconButton } from "./icons.js";
import { recall, remember } from "./storage.js";

/** @import { Child } from "./dom.js" */

export function restoreTheme() {
  document.documentElement.style.colorScheme = recall("theme", "localStorage") ?? "";
}

function toggleTheme() {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
  remember("theme", style.colorScheme, "localStorage");
}

/** @param {Child[]} title @param {Child[]} [tools] @param {boolean} [hasLinks] */
export function header(title, tools = [], hasLinks = true) {
  const hasHome = hasLinks && document.body.dataset.mode === "tournaments";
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
