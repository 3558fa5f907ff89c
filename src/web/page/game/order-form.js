// Making one order out of clicks on the board. Only what the arbiter lists as legal is offered.

import { html, select, setChildrenKeepingFocus } from "../dom.js";
import { formatArmies } from "../format.js";
import { card } from "./seats.js";

/** @import { BoardChoices } from "../board/board.js" */
/** @import { Child } from "../dom.js" */
/** @import { Legal, Question } from "../types.js" */
/** @import { GameScreen } from "./screen.js" */
/** @typedef {{ heading: string, hint?: string, controls?: Child[], choices?: BoardChoices }} Form */

/** @type {Record<string, string>} */
const DONE_LABELS = { attack: "End attacks", fortify: "End turn", claim: "End turn" };

/** Kept from one turn to the next. */
let armiesPerClick = "1";

export class OrderForm {
  /** @type {{ source?: number, target?: number }} */
  #selected = {};
  /** @type {Map<number, number>} */
  #added = new Map();

  /**
   * @param {HTMLElement} panel @param {GameScreen} screen @param {Question} question
   * @param {(reply: object) => void} send
   */
  constructor(panel, screen, question, send) {
    this.panel = panel;
    this.board = screen.board;
    this.game = screen.timeline.game;
    this.position = screen.frameStore.position(screen.frameStore.last);
    this.question = question;
    this.send = send;
    // If the last attack can be repeated, its territories start out selected.
    const { events } = screen.frameStore.frames[screen.frameStore.last];
    const battle = events?.find((event) => event.battle)?.battle;
    const repeatable = question.legal.attacks.find(
      ({ source, target }) => source === battle?.source && target === battle.target,
    );
    if (repeatable) this.#selected = { source: repeatable.source, target: repeatable.target };
  }

  draw() {
    const { legal, phase, rejection } = this.question;
    const { heading, hint, controls, choices } = this.#form(legal);
    const trades = legal.trades.map(({ cards, armies: value }) =>
      this.#button([...cards.map((id) => card(this.game, id)), ` Trade for ${value}`], () => ({ trade: { cards } })),
    );
    const claims = legal.claims.map((mission) =>
      this.#button([`★ Claim: ${this.game.missions[mission].text}`], () => ({ claim: { mission } }), true),
    );
    const confirmResign = () => {
      if (confirm("Give up this game?")) this.send({ resign: true });
    };
    const resign = html("button", { class: "quiet", onclick: confirmResign }, "Resign");
    setChildrenKeepingFocus(
      this.panel,
      html("h2", {}, heading, resign),
      rejection && html("p", { class: "rejected", role: "alert" }, rejection),
      hint && html("p", { role: "status" }, hint),
      html(
        "div",
        { class: "controls" },
        claims,
        trades,
        controls,
        legal.done && this.#button([DONE_LABELS[phase] ?? "Done"], () => ({ done: {} })),
      ),
    );
    this.board.setChoices(choices ?? null);
  }

  /** @param {Legal} legal @returns {Form} */
  #form({ picks, deploy, move_in, attacks, fortifies, trades }) {
    if (picks.length > 0) {
      return {
        heading: "Pick a territory",
        hint: "Choose an empty one on the board.",
        choices: { territories: picks, choose: (territory) => this.send({ order: { pick: { territory } } }) },
      };
    }
    if (deploy) return this.#deploy(deploy);
    if (move_in) {
      const controls = this.#armySlider("Move in", move_in.least, move_in.most, (count) => ({
        move_in: { armies: count },
      }));
      return {
        heading: `${this.#name(move_in.target)} is yours`,
        controls,
        choices: { ...move_in, territories: [], choose: () => undefined },
      };
    }
    if (attacks.length > 0) {
      return this.#sourceAndTarget(
        "Attack",
        attacks.map(({ source, target }) => ({ sources: [source], targets: [target] })),
        (source, target) => [
          this.#button(["Fight to the end"], () => ({ attack: { source, target, floor: 1 } }), true),
          this.#button(["Roll once"], () => ({ attack: { source, target } })),
        ],
      );
    }
    if (fortifies.length > 0) {
      return this.#sourceAndTarget("Fortify", fortifies, (source, target) =>
        this.#armySlider("Move", 1, this.position.armies[source] - 1, (count) => ({
          fortify: { source, target, armies: count },
        })),
      );
    }
    return { heading: trades.length > 0 ? "Trade a set" : "Your move" };
  }

  /** @param {NonNullable<Legal["deploy"]>} range @returns {Form} */
  #deploy({ armies: total, territories }) {
    const added = this.#added;
    const remaining = [...added.values()].reduce((rest, count) => rest - count, total);
    const order = () => ({
      deploy: { placements: [...added].map(([territory, count]) => ({ territory, armies: count })) },
    });
    /** @param {number} id */
    const choose = (id) => {
      added.set(id, (added.get(id) ?? 0) + Math.min(remaining, Number(armiesPerClick)));
      if (total === 1) this.send({ order: order() });
      else this.draw();
    };
    const reset = () => {
      added.clear();
      this.draw();
    };
    const clickSizeSelect = select(
      "Armies a click",
      [
        ["1", "1 a click"],
        ["5", "5 a click"],
        ["Infinity", "All at once"],
      ],
      armiesPerClick,
      (size) => (armiesPerClick = size),
    );
    return {
      heading: `Deploy ${formatArmies(total)}`,
      hint: remaining > 0 ? `Choose your territories: ${remaining} to go.` : "All are placed.",
      controls: [
        remaining === 0 ? this.#button(["Deploy"], order, true) : total > 1 && clickSizeSelect,
        added.size > 0 && html("button", { onclick: reset }, "Start again"),
      ],
      choices: { territories: remaining > 0 ? territories : [], choose, added },
    };
  }

  /**
   * The form for an attack or a fortification: a source is selected, and then a target.
   * @param {string} verb @param {Legal["fortifies"]} ranges
   * @param {(source: number, target: number) => Child[]} confirmControls
   * @returns {Form}
   */
  #sourceAndTarget(verb, ranges, confirmControls) {
    const { source, target } = this.#selected;
    const sources = ranges.flatMap((range) => range.sources);
    const targets = ranges
      .filter((range) => source !== undefined && range.sources.includes(source))
      .flatMap((range) => range.targets);
    /** @param {number} id */
    const choose = (id) => {
      if (id === source) this.#selected = {};
      else if (targets.includes(id)) this.#selected = { source, target: id };
      else this.#selected = { source: id };
      this.draw();
    };
    const choices = { territories: [...sources, ...targets], choose, source, target };
    if (source === undefined) return { heading: verb, hint: "Choose where from.", choices };
    if (target === undefined)
      return {
        heading: verb,
        hint: `From ${this.#name(source)}: choose where to, or choose it again to let go.`,
        choices,
      };
    const [from, to] = [source, target].map((id) => `${this.#name(id)} (${this.position.armies[id]})`);
    return { heading: verb, hint: `${from} → ${to}`, controls: confirmControls(source, target), choices };
  }

  /** @param {string} verb @param {number} least @param {number} most @param {(count: number) => object} order */
  #armySlider(verb, least, most, order) {
    const slider = html("input", { type: "range", min: least, max: most, value: most, "aria-label": "Armies" });
    const label = () => `${verb} ${formatArmies(slider.valueAsNumber)}`;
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
