// What the seats have said and agreed, up to the frame that is shown.

import { seatIcon } from "../board/badge.js";
import { html, setChildren } from "../dom.js";
import { actorOf } from "../game/frame-store.js";
import { listenerName, seatName, speech } from "./words.js";

/** @import { TalkLine } from "../game/frame-store.js" */
/** @import { Playhead } from "../game/playhead.js" */

/** A game can have over ten thousand lines, so they are drawn a page at a time. */
const LINES_PER_PAGE = 30;

export class Conversation {
  /** While the reader is on an earlier page: how many lines there are up to its end. @type {number | undefined} */
  #pageEnd;
  /** Whose lines those are, since each point of view has its own. */
  #pointOfView = "";
  #list = html("ol", { class: "conversation", "aria-label": "The conversation, newest first", tabindex: 0 });

  /** @param {Playhead} playhead @param {HTMLElement} [composer] Where a person writes. */
  constructor(playhead, composer) {
    this.playhead = playhead;
    this.element = html(
      "section",
      { class: "talk", "aria-label": "Talk" },
      html("h2", {}, "Talk"),
      composer,
      this.#list,
    );
  }

  /** @param {boolean} hidesSecrets */
  draw(hidesSecrets) {
    const { talk, timeline } = this.playhead.frameStore;
    const lines = talk.filter(({ at, event }) => at <= this.playhead.at && !(hidesSecrets && event.private));
    const pointOfView = `${timeline.seat} ${hidesSecrets}`;
    if (pointOfView !== this.#pointOfView) this.#turnTo(undefined);
    this.#pointOfView = pointOfView;
    if (lines.length <= (this.#pageEnd ?? 0)) this.#pageEnd = undefined;
    const end = this.#pageEnd ?? lines.length;
    const start = Math.max(0, end - LINES_PER_PAGE);

    /** @param {string} label @param {number} pageEnd */
    const pageButton = (label, pageEnd) => {
      const onclick = () => {
        this.#turnTo(pageEnd);
        this.draw(hidesSecrets);
      };
      return html("li", { "data-key": label }, html("button", { class: "quiet", onclick }, label));
    };
    const page = lines.slice(start, end).map((line, index) => this.#line(line, start + index));
    const nothing = hidesSecrets ? "No public messages so far." : "No messages or offers so far.";
    setChildren(
      this.#list,
      end < lines.length && pageButton("Show later talk", end + LINES_PER_PAGE),
      page.reverse(),
      start > 0 && pageButton("Show earlier talk", start),
      lines.length === 0 && html("li", { class: "hint" }, nothing),
    );
  }

  /** @param {number | undefined} pageEnd */
  #turnTo(pageEnd) {
    this.#pageEnd = pageEnd;
    this.#list.scrollTop = 0;
  }

  /** @param {TalkLine} line @param {number} number Counts only the lines that may be shown. */
  #line({ at, event }, number) {
    const { playhead } = this;
    const { timeline, frames } = playhead.frameStore;
    const { said } = event;
    const { round } = frames[at];
    const audience = event.private ? "private" : "public";
    const actor = actorOf(event);
    const words = said ? [seatName(timeline, said.seat, "You"), " to ", listenerName(timeline, said.to)] : event.text;
    const jump = { class: "quiet", title: "Go to this moment", tabindex: -1, onclick: () => playhead.seek(at) };
    const details = html(
      "div",
      { class: "details" },
      html("span", { class: "tag" }, audience),
      html("button", jump, round === 0 ? "set-up" : `round ${round}`),
    );
    return html(
      "li",
      {
        class: `line ${audience} ${event.truce_broken ? "betrayal" : ""}`,
        "data-key": `line ${number}`,
        "data-owner": actor,
      },
      seatIcon(actor),
      html("div", {}, details, html("p", {}, words)),
      said && speech(said.text),
    );
  }
}
