// The board: drawn once, and then changed only where the position does.

import { html, svg } from "../dom.js";
import { formatArmies } from "../format.js";
import { badgeShape } from "./badge.js";
import { armyChange, arrow, eventMarks } from "./marks.js";
import { formatPoint } from "./plane.js";
import { zoomable } from "./zoom.js";

/** @import { GameEvent, Timeline } from "../types.js" */
/** @import { Position } from "../game/frame-store.js" */
/** @import { Geometry } from "./geometry.js" */
/**
 * @typedef {object} BoardChoices What a person can select on the board, and has selected so far.
 * @property {number[]} territories Those that can be selected.
 * @property {(territory: number) => void} choose
 * @property {number} [source]
 * @property {number} [target]
 * @property {Map<number, number>} [added] Armies placed so far, by territory.
 */

/** The names of owners -1, -2 and -3. */
const OTHER_OWNERS = ["nobody's", "neutral", "hidden by fog"];
/** Below this many pixels per unit, badges are enlarged so that they stay legible. */
const MIN_BADGE_PIXELS_PER_UNIT = 0.68;
/** Below this many pixels per unit, the territories' names are hidden. */
const MIN_NAME_PIXELS_PER_UNIT = 0.52;

export class Board {
  /** @type {BoardChoices | null} */
  #choices = null;
  /** @type {GameEvent[]} */
  #events = [];
  #badgeScale = 1;

  /** @param {Timeline} timeline @param {Geometry} geometry */
  constructor({ game: { map }, names }, geometry) {
    this.geometry = geometry;
    this.map = map;
    this.names = names;
    this.territoryViews = geometry.territories.map(({ path, label }, id) => {
      const title = svg("title");
      const shape = svg("path");
      const count = svg("text");
      const territory = svg("path", { class: "territory", d: path, "data-territory": map.territories[id].name }, title);
      const badge = svg("g", { class: "badge" }, shape, count);
      const anchor = svg("g", { class: "badge-anchor", transform: `translate(${formatPoint(label)})` }, badge);
      this.#addListeners(territory, badge, id);
      return { territory, title, anchor, shape, count, owner: NaN, armies: NaN };
    });
    this.continentLabels = geometry.continents.map(({ label }, id) => {
      const { name, bonus } = map.continents[id];
      return (
        label &&
        svg("text", { class: "continent-label", x: label[0], y: label[1] }, `${name} `, svg("tspan", {}, `+${bonus}`))
      );
    });
    this.markLayer = svg("g", { class: "marks" });
    const territoryPaths = geometry.territories.map(({ path }) => path).join("");
    const outlines = geometry.continents.map(({ outline }) => outline).join("");
    const routes = geometry.routes.join("");
    const nameLabels = geometry.territories.map(({ label: [x, y] }, id) =>
      svg("text", { class: "territory-name", x, y: y + 33 }, map.territories[id].name),
    );
    /** @param {string} kind @param {string} d */
    const line = (kind, d) => svg("path", { class: kind, d });
    // Lines are slow to paint and never change, so they have layers of their own.
    const ariaHidden = { "aria-hidden": "true" };
    const layers = [
      svg("svg", ariaHidden, line("coast-glow", outlines), !geometry.wraps && line("outlines", territoryPaths)),
      svg(
        "svg",
        {},
        fogPattern(),
        this.territoryViews.map(({ territory }) => territory),
      ),
      svg(
        "svg",
        ariaHidden,
        oneWayArrowhead(),
        line("borders", territoryPaths),
        line("outlines", outlines),
        line("routes halo", routes),
        line("routes", routes),
        geometry.oneWay.map((d) => line("routes one-way", d)),
        nameLabels,
      ),
      svg(
        "svg",
        ariaHidden,
        this.continentLabels,
        this.territoryViews.map(({ anchor }) => anchor),
        this.markLayer,
      ),
    ];
    const style = { "aspect-ratio": Math.max(0.8, geometry.box[2] / geometry.box[3]) };
    const boardElement = html(
      "div",
      { class: "board", role: "group", "aria-label": `The board: ${map.name}`, style },
      layers,
    );
    const buttons = zoomable(boardElement, geometry.box, (pixelsPerUnit) => {
      this.#badgeScale = Math.min(geometry.wraps ? 2.1 : 1.7, Math.max(1, MIN_BADGE_PIXELS_PER_UNIT / pixelsPerUnit));
      boardElement.style.setProperty("--badge-scale", `${this.#badgeScale}`);
      boardElement.classList.toggle("names-hidden", pixelsPerUnit < MIN_NAME_PIXELS_PER_UNIT);
      this.#drawMarks();
    });
    this.element = html("div", { class: "board-area" }, boardElement, buttons);
  }

  /** @param {SVGElement} territory @param {SVGElement} badge @param {number} id */
  #addListeners(territory, badge, id) {
    const choose = () => {
      if (this.#choices?.territories.includes(id)) this.#choices.choose(id);
    };
    /** @param {boolean} isOn */
    const highlightNeighbours = (isOn) =>
      this.map.territories[id].neighbours.forEach((other) =>
        this.territoryViews[other].anchor.classList.toggle("neighbour", isOn),
      );
    // On a small screen a badge overlaps other territories, so it takes clicks too.
    for (const part of [territory, badge]) part.addEventListener("click", choose);
    territory.addEventListener("pointerenter", () => highlightNeighbours(true));
    territory.addEventListener("pointerleave", () => highlightNeighbours(false));
    territory.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      choose();
    });
  }

  /** @param {Position} position @param {GameEvent[]} events */
  draw({ owners, armies, seats }, events) {
    this.territoryViews.forEach((part, id) => {
      if (part.owner === owners[id] && part.armies === armies[id]) return;
      const owner = owners[id];
      const count = armies[id];
      part.owner = owner;
      part.armies = count;
      const { name, continent } = this.map.territories[id];
      part.territory.dataset.owner = `${owner}`;
      part.anchor.dataset.owner = `${owner}`;
      part.shape.setAttribute("d", badgeShape(owner));
      part.count.textContent = `${count}`;
      part.count.dataset.digits = `${Math.min(4, `${count}`.length)}`;
      const ownerName = this.names[owner] ?? OTHER_OWNERS[-owner - 1];
      const { name: continentName, bonus } = this.map.continents[continent];
      const armiesText = count ? `, ${formatArmies(count)}` : "";
      part.title.textContent = `${name} (${continentName} +${bonus}): ${ownerName}${armiesText}`;
    });
    this.continentLabels.forEach((label, id) => {
      const owner = seats.findIndex(({ continents }) => continents.includes(id));
      label?.setAttribute("data-owner", `${owner}`);
    });
    this.#events = events;
    this.#drawMarks();
  }

  /** @param {BoardChoices | null} choices */
  setChoices(choices) {
    this.#choices = choices;
    const selectable = new Set(choices?.territories);
    this.territoryViews.forEach(({ territory, anchor }, id) => {
      const isSelectable = selectable.has(id);
      for (const part of [territory, anchor]) {
        part.classList.toggle("selectable", isSelectable);
        part.classList.toggle("selected", id === choices?.source || id === choices?.target);
      }
      if (isSelectable) {
        territory.setAttribute("tabindex", "0");
        territory.setAttribute("role", "button");
      } else {
        territory.removeAttribute("tabindex");
        territory.removeAttribute("role");
      }
    });
    this.#drawMarks();
  }

  /** Marks the order that a person is making, or else the events of the frame. */
  #drawMarks() {
    const { geometry } = this;
    const badgeScale = this.#badgeScale;
    const choices = this.#choices;
    const added = [...(choices?.added ?? [])].flatMap(([id, count]) => armyChange(geometry, badgeScale, id, count));
    if (choices && (added.length > 0 || choices.source !== undefined)) {
      this.markLayer.replaceChildren(...arrow(geometry, badgeScale, "move", choices), ...added);
    } else {
      this.markLayer.replaceChildren(...eventMarks(geometry, badgeScale, this.#events));
    }
  }
}

const fogPattern = () =>
  svg(
    "pattern",
    { id: "fog", width: 12, height: 12, patternUnits: "userSpaceOnUse", patternTransform: "rotate(40)" },
    svg("rect", { width: 12, height: 12 }),
    svg("path", { d: "M6 0v12" }),
  );

const oneWayArrowhead = () =>
  svg(
    "marker",
    { id: "one-way", viewBox: "0 -5 10 10", refX: 7, markerWidth: 6, markerHeight: 6, orient: "auto" },
    svg("path", { d: "M0-5L10 0 0 5z" }),
  );
