// The board: drawn once, and then changed only where the position does.

import { html, svg } from "../dom.js";
import { armies as counted } from "../words.js";
import { shapeOf } from "./badge.js";
import { arrow, marks, tally } from "./marks.js";
import { written } from "./plane.js";
import { zoomable } from "./zoom.js";

/** @import { Film, GameEvent } from "../types.js" */
/** @import { Position } from "../game/timeline.js" */
/** @import { Geometry } from "./geometry.js" */
/**
 * @typedef {object} Offer What a person can do on the board.
 * @property {number[]} territories Those that can be chosen.
 * @property {(territory: number) => void} choose
 * @property {number} [source]
 * @property {number} [target]
 * @property {Map<number, number>} [added]
 */

const OTHER_OWNERS = ["nobody's", "neutral", "hidden by fog"];
/** Badges grow, up to a point, rather than be drawn smaller than this many pixels a unit. */
const LEGIBLE_SCALE = 0.68;
const NAMED_SCALE = 0.52;

export class Board {
  /** @type {Offer | null} */
  #offer = null;
  /** @type {GameEvent[]} */
  #events = [];
  #size = 1;

  /** @param {Film} film @param {Geometry} geometry */
  constructor({ game: { map }, names }, geometry) {
    this.geometry = geometry;
    this.map = map;
    this.names = names;
    this.parts = geometry.territories.map(({ path, label }, id) => {
      const [title, shape, count] = [svg("title"), svg("path"), svg("text")];
      const land = svg("path", { class: "land", d: path, "data-territory": map.territories[id].name }, title);
      const badge = svg("g", { class: "badge" }, shape, count);
      const token = svg("g", { class: "token", transform: `translate(${written(label)})` }, badge);
      this.#listen(land, badge, id);
      return { land, title, token, shape, count, owner: NaN, armies: NaN };
    });
    this.labels = geometry.continents.map(({ label }, id) => {
      const { name, bonus } = map.continents[id];
      return (
        label &&
        svg("text", { class: "continent", x: label[0], y: label[1] }, `${name} `, svg("tspan", {}, `+${bonus}`))
      );
    });
    this.marks = svg("g", { class: "marks" });
    const lands = geometry.territories.map(({ path }) => path).join("");
    const outlines = geometry.continents.map(({ outline }) => outline).join("");
    const routes = geometry.routes.join("");
    const captions = geometry.territories.map(({ label: [x, y] }, id) =>
      svg("text", { class: "name", x, y: y + 33 }, map.territories[id].name),
    );
    /** @param {string} kind @param {string} d */
    const line = (kind, d) => svg("path", { class: kind, d });
    // Lines are slow to paint and never change, so they have layers of their own.
    const hidden = { "aria-hidden": "true" };
    const layers = [
      svg("svg", hidden, line("shallows", outlines), !geometry.wraps && line("outlines", lands)),
      svg(
        "svg",
        {},
        fogPattern(),
        this.parts.map(({ land }) => land),
      ),
      svg(
        "svg",
        hidden,
        oneWayHead(),
        line("borders", lands),
        line("outlines", outlines),
        line("routes edge", routes),
        line("routes", routes),
        geometry.oneWay.map((d) => line("routes one-way", d)),
        captions,
      ),
      svg(
        "svg",
        hidden,
        this.labels,
        this.parts.map(({ token }) => token),
        this.marks,
      ),
    ];
    const style = { "aspect-ratio": Math.max(0.8, geometry.box[2] / geometry.box[3]) };
    const picture = html(
      "div",
      { class: "board", role: "group", "aria-label": `The board: ${map.name}`, style },
      layers,
    );
    const buttons = zoomable(picture, geometry.box, (scale) => {
      this.#size = Math.min(geometry.wraps ? 2.1 : 1.7, Math.max(1, LEGIBLE_SCALE / scale));
      picture.style.setProperty("--size", `${this.#size}`);
      picture.classList.toggle("small", scale < NAMED_SCALE);
      this.#mark();
    });
    this.element = html("div", { class: "sea" }, picture, buttons);
  }

  /** @param {SVGElement} land @param {SVGElement} badge @param {number} id */
  #listen(land, badge, id) {
    const choose = () => this.#offer?.territories.includes(id) && this.#offer.choose(id);
    /** @param {boolean} isNear */
    const showBorders = (isNear) =>
      this.map.territories[id].neighbours.forEach((other) => this.parts[other].token.classList.toggle("near", isNear));
    // On a small screen a badge reaches over other land.
    for (const part of [land, badge]) part.addEventListener("click", choose);
    land.addEventListener("pointerenter", () => showBorders(true));
    land.addEventListener("pointerleave", () => showBorders(false));
    land.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      choose();
    });
  }

  /** @param {Position} position @param {GameEvent[]} events */
  draw({ owners, armies, seats }, events) {
    this.parts.forEach((part, id) => {
      if (part.owner === owners[id] && part.armies === armies[id]) return;
      const [owner, count] = ([part.owner, part.armies] = [owners[id], armies[id]]);
      const { name, continent } = this.map.territories[id];
      part.land.dataset.owner = part.token.dataset.owner = `${owner}`;
      part.shape.setAttribute("d", shapeOf(owner));
      part.count.textContent = `${count}`;
      part.count.dataset.digits = `${Math.min(4, `${count}`.length)}`;
      const holder = this.names[owner] ?? OTHER_OWNERS[-owner - 1];
      const { name: region, bonus } = this.map.continents[continent];
      part.title.textContent = `${name} (${region} +${bonus}): ${holder}${count ? `, ${counted(count)}` : ""}`;
    });
    this.labels.forEach((label, id) =>
      label?.setAttribute("data-owner", `${seats.findIndex(({ continents }) => continents.includes(id))}`),
    );
    this.#events = events;
    this.#mark();
  }

  /** @param {Offer | null} offer */
  offer(offer) {
    this.#offer = offer;
    const offered = new Set(offer?.territories);
    this.parts.forEach(({ land, token }, id) => {
      const isOpen = offered.has(id);
      for (const part of [land, token]) {
        part.classList.toggle("open", isOpen);
        part.classList.toggle("chosen", id === offer?.source || id === offer?.target);
      }
      for (const [name, value] of [
        ["tabindex", "0"],
        ["role", "button"],
      ]) {
        if (isOpen) land.setAttribute(name, value);
        else land.removeAttribute(name);
      }
    });
    this.#mark();
  }

  #mark() {
    const [{ geometry }, size, offer] = [this, this.#size, this.#offer];
    const added = [...(offer?.added ?? [])].flatMap(([id, count]) => tally(geometry, size, id, count));
    const planned =
      offer && (added.length > 0 || offer.source !== undefined)
        ? [...arrow(geometry, size, "move", offer), ...added]
        : null;
    this.marks.replaceChildren(...(planned ?? marks(geometry, size, this.#events)));
  }
}

const fogPattern = () =>
  svg(
    "pattern",
    { id: "fog", width: 12, height: 12, patternUnits: "userSpaceOnUse", patternTransform: "rotate(40)" },
    svg("rect", { width: 12, height: 12 }),
    svg("path", { d: "M6 0v12" }),
  );

const oneWayHead = () =>
  svg(
    "marker",
    { id: "one-way", viewBox: "0 -5 10 10", refX: 7, markerWidth: 6, markerHeight: 6, orient: "auto" },
    svg("path", { d: "M0-5L10 0 0 5z" }),
  );
