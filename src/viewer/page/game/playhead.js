// Which frame is shown, and its moving on by itself.

/** @import { Frame } from "../types.js" */
/** @import { Timeline } from "./timeline.js" */

export const SPEEDS = [0.5, 1, 2, 4, 8, 16, 64];
/** No screen shows frames faster than this, so at high speeds some are passed over. */
const SHORTEST_MS = 30;

/** How long a frame deserves at the usual speed. @param {Frame} frame */
function milliseconds({ round, events = [] }) {
  if (events.length === 0) return 0;
  if (round === 0) return 60;
  if (events.some((event) => event.eliminated ?? event.mission_claimed ?? event.forfeited)) return 2400;
  return events.some((event) => event.battle ?? event.traded) ? 900 : 550;
}

export class Playhead {
  at = 0;
  speed = 1;
  isPlaying = false;
  /** Whether more frames may come, so that playing waits at the end. */
  isLive = false;
  /** @type {(() => void)[]} */
  listeners = [];
  #timer = 0;

  /** @param {Timeline} timeline @param {AbortSignal} signal */
  constructor(timeline, signal) {
    this.timeline = timeline;
    signal.addEventListener("abort", () => clearTimeout(this.#timer));
  }

  /** Tells the listeners, and goes on if it is playing. */
  refresh() {
    const { frames, last } = this.timeline;
    clearTimeout(this.#timer);
    if (this.at === last && !this.isLive) this.isPlaying = false;
    this.listeners.forEach((listener) => listener());
    if (!this.isPlaying || this.at === last) return;
    // A live game is hurried along when it gets ahead.
    const speed = this.speed * (this.isLive ? Math.max(1, (last - this.at) / 25) : 1);
    let [next, wait] = [this.at, 0];
    while (next < last && wait < SHORTEST_MS) wait += milliseconds(frames[next++]) / speed;
    this.#timer = setTimeout(() => {
      this.at = next;
      this.refresh();
    }, wait);
  }

  /** @param {number} at @param {boolean} [isPlaying] */
  seek(at, isPlaying = false) {
    this.at = Math.max(0, Math.min(Math.round(at) || 0, this.timeline.last));
    this.isPlaying = isPlaying;
    this.refresh();
  }

  toggle() {
    const isOver = this.at === this.timeline.last && !this.isLive;
    this.seek(isOver ? 0 : this.at, !this.isPlaying);
  }

  /** @param {number} speed */
  setSpeed(speed) {
    this.speed = speed;
    this.refresh();
  }

  /** @param {number} direction @param {(frame: Frame, at: number) => unknown} accepts */
  skip(direction, accepts) {
    this.seek(this.timeline.find(this.at, direction, accepts));
  }

  /** @param {number} direction */
  stepOrder(direction) {
    this.skip(direction, (frame) => frame.events ?? frame.decision);
  }

  /** @param {number} direction */
  stepTurn(direction) {
    this.skip(direction, (frame) => frame.events?.some((event) => event.turn_started));
  }

  /** @param {number} direction */
  stepMoment(direction) {
    const moments = new Set(this.timeline.moments.map(({ at }) => at));
    this.skip(direction, (_, at) => moments.has(at));
  }
}
