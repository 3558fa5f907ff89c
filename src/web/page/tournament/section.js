// The titled sections and the tables that a tournament's pages are made of.

import { html } from "../dom.js";

/** @import { Child } from "../dom.js" */

/** @param {string} heading @param {string} subtitle @param {...Child} content */
export const section = (heading, subtitle, ...content) =>
  html(
    "section",
    { class: "section", "data-key": `section ${heading}` },
    html("h2", {}, heading, html("small", {}, subtitle)),
    content,
  );

/** @param {...Child} cells */
export const row = (...cells) =>
  html(
    "tr",
    {},
    cells.map((cell) => (cell instanceof HTMLTableCellElement ? cell : html("td", {}, cell))),
  );

/** @param {string[]} headings @param {Node[]} rows @param {string} className */
export const table = (headings, rows, className) =>
  html(
    "div",
    { class: "scroller" },
    html(
      "table",
      { class: className },
      html(
        "thead",
        {},
        html(
          "tr",
          {},
          headings.map((text) => html("th", { scope: "col" }, text)),
        ),
      ),
      html("tbody", {}, rows),
    ),
  );
