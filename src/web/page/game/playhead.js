// The frame that is shown, and the timer that advances it during playback.

/** @import { Frame } from "../types.js" */
/** @import { FrameStore } from "./frame-store.js" */

export const SPEEDS = [0.5, 1, 2, 4, 8, 16, 64];
/** No screen shows frames faster than this, so at high speeds some are skipped. */
const MIN_FRAME_MS = 30;

/** How long a frame is shown at speed 1. @param {Frame} frame */
function frameDurationMs({ round, events = [] }) {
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

  /** @param {FrameStore} frameStore @param {AbortSignal} signal */
  constructor(frameStore, signal) {
    this.frameStore = frameStore;
    signal.addEventListener("abort", () => clearTimeout(this.#timer));
  }

  /** Calls the listeners and, during playback, schedules the next frame. */
  refresh() {
    const { frames, last } = this.frameStore;
    clearTimeout(this.#timer);
    if (this.at === last && !this.isLive) this.isPlaying = false;
    this.listeners.forEach((listener) => listener());
    if (!this.isPlaying || this.at === last) return;
    // Playback speeds up when it falls behind a live game.
    const speed = this.speed * (this.isLive ? Math.max(1, (last - this.at) / 25) : 1);
    let next = this.at;
    let wait = 0;
    while (next < last && wait < MIN_FRAME_MS) {
      wait += frameDurationMs(frames[next]) / speed;
      next += 1;
    }
    this.#timer = setTimeout(() => {
      this.at = next;
      this.refresh();
    }, wait);
  }

  /** @param {number} at @param {boolean} [isPlaying] */
  seek(at, isPlaying = false) {
    this.at = Math.max(0, Math.min(Math.round(at) || 0, this.frameStore.last));
    this.isPlaying = isPlaying;
    this.refresh();
  }

  toggle() {
    const isOver = this.at === this.frameStore.last && !this.isLive;
    this.seek(isOver ? 0 : this.at, !this.isPlaying);
  }

  /** @param {number} speed */
  setSpeed(speed) {
    this.speed = speed;
    this.refresh();
  }

  /** @param {number} direction @param {(frame: Frame, at: number) => unknown} accepts */
  seekToNext(direction, accepts) {
    this.seek(this.frameStore.find(this.at, direction, accepts));
  }

  /** @param {number} direction */
  stepOrder(direction) {
    this.seekToNext(direction, (frame) => frame.events ?? frame.decision);
  }

  /** @param {number} direction */
  stepTurn(direction) {
    this.seekToNext(direction, (frame) => frame.events?.some((event) => event.turn_started));
  }

  /** @param {number} direction */
  stepMoment(direction) {
    const moments = new Set(this.frameStore.moments.map(({ at }) => at));
    this.seekToNext(direction, (_, at) => moments.has(at));
  }
}
