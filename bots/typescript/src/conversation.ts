/** One seat's side of the talk in a game: what it has yet to send, and what it has heard. */

import type { Reply } from "../generated/arbiter/v1/play.js";
import type { Said } from "../generated/risk/v1/event.js";
import type { Position } from "./position.js";

const MAX_MESSAGE_CHARS = 500;
/** One more than a turn allows, so that the arbiter reports what is too much. */
const MAX_UNSENT = 11;
/** More than five seats can say in a whole set-up. */
const MAX_HEARD = 4096;

export type Talk = Pick<Reply, "say" | "offerTruce" | "acceptTruce">;

export function silence(): Talk {
  return { say: [], offerTruce: [], acceptTruce: [] };
}

/** Holds talk back until the seat's own turn, and keeps it until an order is accepted. */
export class Conversation {
  #unsent = silence();
  #lastSent = silence();
  #heard: Said[] = [];
  #negotiatedRound = 0;

  say(whole: string, to: number | undefined): void {
    if (to !== undefined && !isSeat(to)) return;
    // The limit counts code points, each of which is at most two of a string's units.
    const characters = Array.from(whole.slice(0, 2 * MAX_MESSAGE_CHARS));
    const text = characters.slice(0, MAX_MESSAGE_CHARS).join("");
    const { say } = this.#unsent;
    // A method that is asked again after a rejection is likely to repeat itself.
    const isRepeat = say.some((earlier) => earlier.to === to && earlier.text === text);
    if (!isRepeat && say.length < MAX_UNSENT) say.push({ to, text });
  }

  offerTruce(to: number, rounds: number): void {
    if (!isSeat(to)) return;
    const others = this.#unsent.offerTruce.filter((earlier) => earlier.to !== to);
    const offer = { to, rounds: Math.max(rounds, 0) };
    this.#unsent.offerTruce = [...others, offer].slice(0, MAX_UNSENT);
  }

  acceptTruce(seat: number): void {
    const { acceptTruce } = this.#unsent;
    if (!isSeat(seat) || acceptTruce.includes(seat)) return;
    if (acceptTruce.length < MAX_UNSENT) acceptTruce.push(seat);
  }

  /** Takes in a new prompt. If it is time to negotiate, returns what was heard since last time. */
  follow(position: Position): Said[] | undefined {
    if (position.rejection) {
      if (isOwnTurn(position)) this.#unsent = this.#lastSent;
      return undefined;
    }
    this.#heard = [...this.#heard, ...position.messages()].slice(-MAX_HEARD);
    const { round } = position.view;
    // In the set-up every decision is a turn, after which an offer lapses.
    const isDue = round === 0 ? position.offers().size > 0 : round !== this.#negotiatedRound;
    if (!isDue || !isOwnTurn(position)) return undefined;
    this.#negotiatedRound = round;
    return this.#heard.splice(0);
  }

  /** The talk that goes with the reply to this prompt. */
  take(position: Position): Talk {
    if (!isOwnTurn(position)) return silence();
    this.#lastSent = this.#unsent;
    this.#unsent = silence();
    // A copy, because the reply is kept for a reconnection, and this may yet grow.
    return structuredClone(this.#lastSent);
  }
}

function isOwnTurn({ view }: Position): boolean {
  return view.turn === view.seat;
}

/** An owner such as the neutral cannot even be sent. The arbiter checks any other number. */
function isSeat(owner: number): boolean {
  if (owner < 0) console.error(`talk dropped: ${owner} is not a seat`);
  return owner >= 0;
}
