// The screen that replays, live games and a person's seat all use.

import { Board } from "../board/board.js";
import { geometryOf } from "../board/geometry.js";
import { html, setChildren, setChildrenKeepingFocus } from "../dom.js";
import { formatEnum } from "../format.js";
import { header } from "../header.js";
import { iconButton } from "../icons.js";
import { chart } from "./chart.js";
import { playbackControls } from "./controls.js";
import { decisionPanel } from "./decision.js";
import { FrameStore } from "./frame-store.js";
import { bindKeys, playbackKeys } from "./keys.js";
import { banner, caption, logLines } from "./narration.js";
import { Playhead } from "./playhead.js";
import { seatPanel } from "./seats.js";

/** @import { Child } from "../dom.js" */
/** @import { PageContext, Timeline } from "../types.js" */
/** @import { Binding } from "./keys.js" */
/**
 * @typedef {object} ScreenOptions
 * @property {string} [tournamentHref] The link to the game's tournament.
 * @property {Child[]} [tools]
 * @property {Binding[]} [keys]
 * @property {HTMLElement} [panel] Goes above the seats.
 */

export class GameScreen {
  isPresenting = false;
  #round = html("strong", { class: "round" });
  #seats = html("div", { class: "seats" });
  #decision = html("section", { class: "decision spoiler", "aria-label": "The next decision" });
  #log = html("ol", { class: "log", "aria-label": "What has happened, newest first" });
  #caption = html("div", { class: "caption" });
  #banner = html("div", { class: "banner", role: "status" });
  #root = html("div", { class: "game" });

  /** @param {PageContext} context @param {Timeline} timeline */
  static async create(context, timeline) {
    return new GameScreen(context, timeline, new Board(timeline, await geometryOf(timeline)));
  }

  /** @param {PageContext} context @param {Timeline} timeline @param {Board} board */
  constructor(context, timeline, board) {
    this.context = context;
    this.timeline = timeline;
    this.board = board;
    this.frameStore = new FrameStore(timeline);
    this.playhead = new Playhead(this.frameStore, context.signal);
    this.playhead.listeners.push(() => this.#draw());
  }

  /** @param {ScreenOptions} options */
  show({ tournamentHref, tools = [], keys = [], panel }) {
    const { timeline, playhead, context } = this;
    const { rules, map } = timeline.game;
    const togglePresenting = () => this.setPresenting(!this.isPresenting);
    const help = bindKeys(
      [...playbackKeys(playhead), ...keys, [["p"], "Present, giving nothing away", togglePresenting]],
      context.signal,
    );
    const name = timeline.number === null ? "Your game" : `Game ${timeline.number}`;
    const subtitle = [formatEnum(rules.mode), rules.fog && "fog", map.name].filter(Boolean).join(" · ");
    const title = [
      tournamentHref && html("a", { href: tournamentHref }, "Standings"),
      html("h1", {}, name),
      this.#round,
      html("span", { class: "subtitle" }, subtitle),
    ];
    this.board.element.append(this.#banner);
    setChildren(
      this.#root,
      header(title, [
        ...tools,
        iconButton("present", "Present", togglePresenting),
        iconButton("help", "Keys", () => help.showModal()),
      ]),
      html(
        "main",
        {},
        this.board.element,
        this.#caption,
        playbackControls(playhead),
        chart(playhead, () => this.isPresenting),
      ),
      html("aside", {}, panel, this.#seats, this.#decision, this.#log),
      help,
    );
    this.isPresenting = context.query.has("present");
    context.show(name, this.#root);
  }

  /** @param {boolean} isPresenting */
  setPresenting(isPresenting) {
    this.isPresenting = isPresenting;
    this.playhead.refresh();
  }

  /** Takes the next frames of a game in progress. @param {Timeline} more */
  extend({ frames, result }) {
    const wasWaiting = this.playhead.at === this.frameStore.last;
    this.frameStore.extend(frames);
    this.timeline.result = result;
    this.playhead.isLive = result === null;
    if (!wasWaiting) return;
    const { at, isPlaying } = this.playhead;
    this.playhead.seek(isPlaying ? at + 1 : at, isPlaying);
  }

  #draw() {
    const { timeline, frameStore, playhead, isPresenting } = this;
    const { round, turn, events = [], decision } = frameStore.frames[playhead.at];
    const position = frameStore.position(playhead.at);
    const isOver = playhead.at === frameStore.last && timeline.result !== null;
    const display = { isOver, isFoggy: position.owners.includes(-3), hidesSecrets: isPresenting };
    this.#root.classList.toggle("presenting", isPresenting);
    this.#root.dataset.at = `${playhead.at}`;
    this.#round.textContent = round === 0 ? "Set-up" : `Round ${round}`;
    this.board.draw(position, events);
    setChildren(
      this.#seats,
      position.seats.map((summary, seat) => seatPanel(timeline, seat, summary, { ...display, hasTurn: seat === turn })),
    );
    setChildrenKeepingFocus(this.#decision, decision && !isPresenting ? decisionPanel(timeline, decision) : []);
    setChildren(this.#log, logLines(playhead));
    const hasLeft =
      timeline.seat !== null &&
      position.seats[timeline.seat].status !== "playing" &&
      playhead.at > frameStore.lastWithEvents;
    setChildren(
      this.#caption,
      hasLeft ? "This seat has left the game, and is told nothing more." : caption(timeline, events),
    );
    setChildren(this.#banner, banner(timeline, events, isOver));
  }
}
