// The screen that replays, live games and a person's seat all use.

import { Board } from "../board/board.js";
import { geometryOf } from "../board/geometry.js";
import { fill, html, refill } from "../dom.js";
import { header } from "../header.js";
import { iconButton } from "../icons.js";
import { constant } from "../words.js";
import { chart } from "./chart.js";
import { decisionPanel } from "./decision.js";
import { keyboard, playingKeys } from "./keys.js";
import { Playhead } from "./playhead.js";
import { seatPanel } from "./seats.js";
import { caption, headline, logLines } from "./story.js";
import { Timeline } from "./timeline.js";
import { transport } from "./transport.js";

/** @import { Child } from "../dom.js" */
/** @import { Film, Visit } from "../types.js" */
/** @import { Binding } from "./keys.js" */
/**
 * @typedef {object} Extras
 * @property {string} [home] The address of the game's tournament.
 * @property {Child[]} [tools]
 * @property {Binding[]} [keys]
 * @property {HTMLElement} [panel] Goes above the seats.
 */

export class Screen {
  isPresenting = false;
  #round = html("strong", { class: "round" });
  #seats = html("div", { class: "seats" });
  #decision = html("section", { class: "decision spoiler", "aria-label": "The next decision" });
  #log = html("ol", { class: "log", "aria-label": "What has happened, newest first" });
  #caption = html("div", { class: "caption" });
  #headline = html("div", { class: "headline", role: "status" });
  #root = html("div", { class: "game" });

  /** @param {Visit} visit @param {Film} film */
  static async of(visit, film) {
    return new Screen(visit, film, new Board(film, await geometryOf(film)));
  }

  /** @param {Visit} visit @param {Film} film @param {Board} board */
  constructor(visit, film, board) {
    this.visit = visit;
    this.film = film;
    this.board = board;
    this.timeline = new Timeline(film);
    this.playhead = new Playhead(this.timeline, visit.signal);
    this.playhead.listeners.push(() => this.#draw());
  }

  /** @param {Extras} extras */
  show({ home, tools = [], keys = [], panel }) {
    const { film, playhead, visit } = this;
    const { rules, map } = film.game;
    const present = () => this.present(!this.isPresenting);
    const help = keyboard(
      [...playingKeys(playhead), ...keys, [["p"], "Present, giving nothing away", present]],
      visit.signal,
    );
    const name = film.number === null ? "Your game" : `Game ${film.number}`;
    const about = [constant(rules.mode), rules.fog && "fog", map.name].filter(Boolean).join(" · ");
    const title = [
      home && html("a", { href: home }, "Standings"),
      html("h1", {}, name),
      this.#round,
      html("span", { class: "about" }, about),
    ];
    this.board.element.append(this.#headline);
    fill(
      this.#root,
      header(title, [
        ...tools,
        iconButton("present", "Present", present),
        iconButton("help", "Keys", () => help.showModal()),
      ]),
      html(
        "main",
        {},
        this.board.element,
        this.#caption,
        transport(playhead),
        chart(playhead, () => this.isPresenting),
      ),
      html("aside", {}, panel, this.#seats, this.#decision, this.#log),
      help,
    );
    this.isPresenting = visit.query.has("present");
    visit.show(name, this.#root);
  }

  /** @param {boolean} isPresenting */
  present(isPresenting) {
    this.isPresenting = isPresenting;
    this.playhead.refresh();
  }

  /** Takes the next frames of a game in progress. @param {Film} more */
  extend({ frames, result }) {
    const wasWaiting = this.playhead.at === this.timeline.last;
    this.timeline.extend(frames);
    this.film.result = result;
    this.playhead.isLive = result === null;
    if (wasWaiting) this.playhead.seek(this.playhead.at + Number(this.playhead.isPlaying), this.playhead.isPlaying);
  }

  #draw() {
    const { film, timeline, playhead, isPresenting } = this;
    const { round, turn, events = [], decision } = timeline.frames[playhead.at];
    const position = timeline.position(playhead.at);
    const isOver = playhead.at === timeline.last && film.result !== null;
    const now = { isOver, isFoggy: position.owners.includes(-3), hidesSecrets: isPresenting };
    this.#root.classList.toggle("presenting", isPresenting);
    this.#root.dataset.at = `${playhead.at}`;
    this.#round.textContent = round === 0 ? "Set-up" : `Round ${round}`;
    this.board.draw(position, events);
    fill(
      this.#seats,
      position.seats.map((panel, seat) => seatPanel(film, seat, panel, { ...now, hasTurn: seat === turn })),
    );
    refill(this.#decision, decision && !isPresenting ? decisionPanel(film, decision) : []);
    fill(this.#log, logLines(playhead));
    const hasLeft =
      film.seat !== null && position.seats[film.seat].status !== "playing" && playhead.at > timeline.lastTold;
    fill(this.#caption, hasLeft ? "This seat has left the game, and is told nothing more." : caption(film, events));
    fill(this.#headline, headline(film, events, isOver));
  }
}
