// The frame that is shown, and the timer that advances it during playback.

/** @import { Frame } from "../types.js" */
/** @import { FrameStore } from "./frame-store.js" */

export const SPEEDS = [0.5, 1, 2, 4, 8, 16, 64];
/** No screen shows frames faster than this, so at high speeds some are skipped. */
const MIN_FRAME_MS = 30;
/** While it follows a game in progress, playback is as fast as it takes to stay this near. */
const MAX_LAG_MS = 2500;
/** A longer backlog than this is skipped. */
const MAX_BACKLOG_FRAMES = 400;

/** How long a frame is shown at speed 1. @param {Frame} frame */
function frameDurationMs({ round, events = [] }) {
  if (events.length === 0) return 0;
  if (round === 0) return 60;
  if (events.some((event) => event.eliminated ?? event.mission_claimed ?? event.forfeited ?? event.truce_broken))
    return 2400;
  return events.some((event) => event.battle ?? event.traded) ? 900 : 550;
}

export class Playhead {
  at = 0;
  speed = 1;
  isPlaying = false;
  /** Whether more frames may come, so that playing waits at the end. */
  isLive = false;
  /** Whether the reader wants to keep up with them, and is not looking back. */
  isFollowing = false;
  /** @type {(() => void)[]} */
  listeners = [];
  #timer = 0;
  #caughtUpBy = 0;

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
    let next = this.isFollowing ? Math.max(this.at, last - MAX_BACKLOG_FRAMES) : this.at;
    const backlog = this.isFollowing ? frames.slice(next, last) : [];
    const backlogMs = backlog.reduce((sum, frame) => sum + frameDurationMs(frame), 0);
    const speed = Math.max(this.speed, this.#catchUpSpeed(backlogMs));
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

  /** The speed at which the backlog is gone when it is due. @param {number} backlogMs */
  #catchUpSpeed(backlogMs) {
    return backlogMs / Math.max(MIN_FRAME_MS, this.#caughtUpBy - performance.now());
  }

  /** Goes to the latest frame, and keeps up with those that come. */
  follow() {
    this.at = this.frameStore.last;
    this.isPlaying = true;
    this.isFollowing = true;
    this.refresh();
  }

  /** Takes more frames. @param {Frame[]} frames @param {boolean} isLive */
  extend(frames, isLive) {
    const wasWaiting = this.at === this.frameStore.last;
    this.frameStore.extend(frames);
    this.isLive = isLive;
    if (frames.length > 0) this.#caughtUpBy = performance.now() + MAX_LAG_MS;
    if (wasWaiting && this.isPlaying) {
      this.isFollowing = true;
      this.at = Math.min(this.at + 1, this.frameStore.last);
    }
    // Refreshing in mid-playback would start the frame's time again.
    if (wasWaiting || !this.isPlaying) this.refresh();
  }

  /** @param {number} at @param {boolean} [isPlaying] */
  seek(at, isPlaying = false) {
    this.at = Math.max(0, Math.min(Math.round(at) || 0, this.frameStore.last));
    this.isPlaying = isPlaying;
    this.isFollowing = false;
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

  /** It stays where it is if there is no such frame. @param {number} direction @param {(frame: Frame, at: number) => unknown} accepts */
  seekToNext(direction, accepts) {
    this.seek(this.frameStore.find(this.at, direction, accepts) ?? this.at);
  }

  /** @param {number} at */
  #isEnd(at) {
    return at === 0 || at === this.frameStore.last;
  }

  /** @param {number} direction */
  stepOrder(direction) {
    this.seekToNext(direction, (frame, at) => frame.events ?? frame.decision ?? this.#isEnd(at));
  }

  /** @param {number} direction */
  stepTurn(direction) {
    this.seekToNext(direction, (frame, at) => this.#isEnd(at) || frame.events?.some((event) => event.turn_started));
  }

  /** @param {number} direction */
  stepMoment(direction) {
    const moments = new Set(this.frameStore.moments.map(({ at }) => at));
    this.seekToNext(direction, (_, at) => moments.has(at));
  }
}
