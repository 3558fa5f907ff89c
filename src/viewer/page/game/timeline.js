// The position at any frame of a film, found from the nearest position that was kept.

/** @import { Film, Frame, GameEvent, Panel } from "../types.js" */
/** @typedef {{ owners: number[], armies: number[], seats: Panel[] }} Position */
/** @typedef {{ at: number, seat: number, kind: string, text: string }} Moment */

const KEPT_EVERY = 128;

/** @param {Position} position @returns {Position} */
const copy = ({ owners, armies, seats }) => ({ owners: [...owners], armies: [...armies], seats: [...seats] });

/** @param {Position} position @param {Frame} frame */
function advance(position, frame) {
  for (const [id, owner, armies] of frame.board ?? []) [position.owners[id], position.armies[id]] = [owner, armies];
  for (const [seat, panel] of frame.seats ?? []) position.seats[seat] = panel;
}

/** The owner whose doing an event is. @param {GameEvent} event */
export function actorOf(event) {
  const own =
    event.turn_started ?? event.traded ?? event.conquered ?? event.moved_in ?? event.fortified ?? event.card_drawn;
  const seat = (own ?? event.mission_drawn ?? event.mission_claimed ?? event.forfeited)?.seat;
  return seat ?? event.placed?.owner ?? event.battle?.attacker ?? event.eliminated?.by ?? -1;
}

export class Timeline {
  /** @type {Frame[]} */
  frames = [];
  /** The first frame of the game, and of each turn. @type {{ at: number, seats: Panel[] }[]} */
  turns = [];
  /** @type {Moment[]} */
  moments = [];
  /** The last frame with any news. A seat gets none once it has left the game. */
  lastTold = 0;
  /** @type {Position[]} */
  #kept = [];
  /** @type {Position} */
  #latest;

  /** @param {Film} film */
  constructor(film) {
    const { territories } = film.game.map;
    this.film = film;
    this.#latest = { owners: territories.map(() => -1), armies: territories.map(() => 0), seats: [] };
    this.extend(film.frames);
  }

  get last() {
    return this.frames.length - 1;
  }

  /** @param {Frame[]} frames */
  extend(frames) {
    for (const frame of frames) {
      const at = this.frames.push(frame) - 1;
      const before = [...this.#latest.seats];
      advance(this.#latest, frame);
      if (at % KEPT_EVERY === 0) this.#kept.push(copy(this.#latest));
      if (at === 0 || frame.events?.some((event) => event.turn_started))
        this.turns.push({ at, seats: [...this.#latest.seats] });
      if (frame.events) this.lastTold = at;
      this.#noteMoments(at, before);
    }
  }

  /** @param {number} at @param {Panel[]} before */
  #noteMoments(at, before) {
    const { events = [], seats = [] } = this.frames[at];
    for (const { text, eliminated, forfeited, mission_claimed, traded } of events) {
      const out = eliminated ?? forfeited;
      if (out) this.moments.push({ at, seat: out.seat, kind: "out", text });
      if (mission_claimed) this.moments.push({ at, seat: mission_claimed.seat, kind: "claim", text });
      if (traded) this.moments.push({ at, seat: traded.seat, kind: "trade", text });
    }
    for (const [seat, { continents }] of seats) {
      for (const id of continents.filter((one) => !before[seat]?.continents.includes(one))) {
        this.moments.push({
          at,
          seat,
          kind: "continent",
          text: `${this.film.names[seat]} holds ${this.film.game.map.continents[id].name}`,
        });
      }
    }
  }

  /** @param {number} at */
  position(at) {
    const position = copy(this.#kept[Math.floor(at / KEPT_EVERY)]);
    for (let next = at - (at % KEPT_EVERY) + 1; next <= at; next++) advance(position, this.frames[next]);
    return position;
  }

  /**
   * The nearest frame in one direction that `accepts`, or else the end in that direction.
   * @param {number} from @param {number} direction @param {(frame: Frame, at: number) => unknown} accepts
   */
  find(from, direction, accepts) {
    let at = from + direction;
    while (at > 0 && at < this.last && !accepts(this.frames[at], at)) at += direction;
    return Math.max(0, Math.min(at, this.last));
  }
}
