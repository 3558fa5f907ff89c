// Making one order out of clicks on the board. Only what the arbiter lists as legal is offered.

import { html, refill, select } from "../dom.js";
import { armies } from "../words.js";
import { card } from "./seats.js";

/** @import { Offer } from "../board/board.js" */
/** @import { Child } from "../dom.js" */
/** @import { Legal, Question } from "../types.js" */
/** @import { Screen } from "./screen.js" */
/** @typedef {{ heading: string, hint?: string, controls?: Child[], offer?: Offer }} Step */

/** @type {Record<string, string>} */
const DONE = { attack: "End attacks", fortify: "End turn", claim: "End turn" };

/** Stays as the person left it, from one turn to the next. */
let armiesAClick = "1";

export class Orders {
  /** @type {{ source?: number, target?: number }} */
  #ends = {};
  /** @type {Map<number, number>} */
  #added = new Map();

  /** @param {HTMLElement} panel @param {Screen} screen @param {Question} question @param {(reply: object) => void} send */
  constructor(panel, screen, question, send) {
    this.panel = panel;
    this.board = screen.board;
    this.game = screen.film.game;
    this.position = screen.timeline.position(screen.timeline.last);
    this.question = question;
    this.send = send;
    // An attack that was only rolled once is still aimed.
    const battle = screen.timeline.frames[screen.timeline.last].events?.find((event) => event.battle)?.battle;
    const again = question.legal.attacks.find(
      ({ source, target }) => source === battle?.source && target === battle.target,
    );
    if (again) this.#ends = { source: again.source, target: again.target };
  }

  draw() {
    const { legal, phase, rejection } = this.question;
    const { heading, hint, controls, offer } = this.#step(legal);
    const trades = legal.trades.map(({ cards, armies: worth }) =>
      this.#button([...cards.map((id) => card(this.game, id)), ` Trade for ${worth}`], () => ({ trade: { cards } })),
    );
    const claims = legal.claims.map((mission) =>
      this.#button([`★ Claim: ${this.game.missions[mission].text}`], () => ({ claim: { mission } }), true),
    );
    const resign = html(
      "button",
      { class: "quiet", onclick: () => confirm("Give up this game?") && this.send({ resign: true }) },
      "Resign",
    );
    refill(
      this.panel,
      html("h2", {}, heading, resign),
      rejection && html("p", { class: "rejected", role: "alert" }, rejection),
      hint && html("p", { role: "status" }, hint),
      html(
        "div",
        { class: "choices" },
        claims,
        trades,
        controls,
        legal.done && this.#button([DONE[phase] ?? "Done"], () => ({ done: {} })),
      ),
    );
    this.board.offer(offer ?? null);
  }

  /** @param {Legal} legal @returns {Step} */
  #step({ picks, deploy, move_in, attacks, fortifies, trades }) {
    if (picks.length > 0) {
      return {
        heading: "Pick a territory",
        hint: "Choose an empty one on the board.",
        offer: { territories: picks, choose: (territory) => this.send({ order: { pick: { territory } } }) },
      };
    }
    if (deploy) return this.#deploy(deploy);
    if (move_in) {
      const controls = this.#amount("Move in", move_in.least, move_in.most, (count) => ({
        move_in: { armies: count },
      }));
      return {
        heading: `${this.#name(move_in.target)} is yours`,
        controls,
        offer: { ...move_in, territories: [], choose: () => undefined },
      };
    }
    if (attacks.length > 0) {
      return this.#route(
        "Attack",
        attacks.map(({ source, target }) => ({ sources: [source], targets: [target] })),
        (source, target) => [
          this.#button(["Fight to the end"], () => ({ attack: { source, target, floor: 1 } }), true),
          this.#button(["Roll once"], () => ({ attack: { source, target } })),
        ],
      );
    }
    if (fortifies.length > 0) {
      return this.#route("Fortify", fortifies, (source, target) =>
        this.#amount("Move", 1, this.position.armies[source] - 1, (count) => ({
          fortify: { source, target, armies: count },
        })),
      );
    }
    return { heading: trades.length > 0 ? "Trade a set" : "Your move" };
  }

  /** @param {NonNullable<Legal["deploy"]>} range @returns {Step} */
  #deploy({ armies: total, territories }) {
    const added = this.#added;
    const left = [...added.values()].reduce((rest, count) => rest - count, total);
    const order = () => ({
      deploy: { placements: [...added].map(([territory, count]) => ({ territory, armies: count })) },
    });
    /** @param {number} id */
    const choose = (id) => {
      added.set(id, (added.get(id) ?? 0) + Math.min(left, Number(armiesAClick)));
      if (total === 1) this.send({ order: order() });
      else this.draw();
    };
    const undo = () => {
      added.clear();
      this.draw();
    };
    const sizes = select(
      "Armies a click",
      [
        ["1", "1 a click"],
        ["5", "5 a click"],
        ["Infinity", "All at once"],
      ],
      armiesAClick,
      (size) => (armiesAClick = size),
    );
    return {
      heading: `Deploy ${armies(total)}`,
      hint: left > 0 ? `Choose your territories: ${left} to go.` : "All are placed.",
      controls: [
        left === 0 ? this.#button(["Deploy"], order, true) : total > 1 && sizes,
        added.size > 0 && html("button", { onclick: undo }, "Start again"),
      ],
      offer: { territories: left > 0 ? territories : [], choose, added },
    };
  }

  /**
   * Choosing where from, and then where to.
   * @param {string} verb @param {Legal["fortifies"]} ranges @param {(source: number, target: number) => Child[]} finish
   * @returns {Step}
   */
  #route(verb, ranges, finish) {
    const { source, target } = this.#ends;
    const sources = ranges.flatMap((range) => range.sources);
    const targets = ranges
      .filter((range) => source !== undefined && range.sources.includes(source))
      .flatMap((range) => range.targets);
    /** @param {number} id */
    const choose = (id) => {
      this.#ends = id === source ? {} : targets.includes(id) ? { source, target: id } : { source: id };
      this.draw();
    };
    const offer = { territories: [...sources, ...targets], choose, source, target };
    if (source === undefined) return { heading: verb, hint: "Choose where from.", offer };
    if (target === undefined)
      return {
        heading: verb,
        hint: `From ${this.#name(source)}: choose where to, or choose it again to let go.`,
        offer,
      };
    const [from, to] = [source, target].map((id) => `${this.#name(id)} (${this.position.armies[id]})`);
    return { heading: verb, hint: `${from} → ${to}`, controls: finish(source, target), offer };
  }

  /** @param {string} verb @param {number} least @param {number} most @param {(count: number) => object} order */
  #amount(verb, least, most, order) {
    const slider = html("input", { type: "range", min: least, max: most, value: most, "aria-label": "Armies" });
    const label = () => `${verb} ${armies(slider.valueAsNumber)}`;
    const button = this.#button([label()], () => order(slider.valueAsNumber), true);
    slider.addEventListener("input", () => (button.textContent = label()));
    return [least < most && slider, button];
  }

  /** @param {Child[]} label @param {() => object} order @param {boolean} [isPrimary] */
  #button(label, order, isPrimary = false) {
    return html("button", { class: isPrimary && "primary", onclick: () => this.send({ order: order() }) }, label);
  }

  /** @param {number} id */
  #name(id) {
    return this.game.map.territories[id].name;
  }
}
