// A person's talk that has not gone out yet. It goes with their next order, and outlasts a reload.

import { recall, remember } from "../storage.js";

/** @import { Question } from "../types.js" */
/**
 * @typedef {{ kind: "say", to?: number, text: string }
 *   | { kind: "offer", to: number, rounds: number }
 *   | { kind: "accept", to: number }} Item
 * @typedef {{ to?: number, text: string, rounds: number }} Draft What is being written.
 */

const USUAL_TRUCE_ROUNDS = 3;

/** The fields of a reply that carry these. @param {Item[]} items */
export const replyFields = (items) => ({
  say: items.filter((item) => item.kind === "say").map(({ to, text }) => ({ to, text })),
  offer_truce: items.filter((item) => item.kind === "offer").map(({ to, rounds }) => ({ to, rounds })),
  accept_truce: items.filter((item) => item.kind === "accept").map(({ to }) => to),
});

export class Outbox {
  /** @type {Draft} */
  draft = { text: "", rounds: USUAL_TRUCE_ROUNDS };
  /** @type {Item[]} */
  waiting = [];
  /** What went with the last order, kept until that is known to be accepted. @type {Item[]} */
  #sent = [];
  /** @type {number | undefined} */
  #sentWithDecision;
  #key;

  /** @param {string} key Tells this seat and game from all others. */
  constructor(key) {
    this.#key = key;
    const [savedKey, ...saved] = JSON.parse(recall("talk") ?? "[]");
    if (savedKey === key) [this.draft, this.waiting, this.#sent, this.#sentWithDecision] = saved;
  }

  get messages() {
    return this.waiting.filter(({ kind }) => kind === "say");
  }

  /** Whether an acceptance of that seat's offer is waiting, or on its way. @param {number} seat */
  accepts(seat) {
    return [...this.waiting, ...this.#sent].some(({ kind, to }) => kind === "accept" && to === seat);
  }

  /** @param {Partial<Draft>} change */
  edit(change) {
    this.draft = { ...this.draft, ...change };
    this.#save();
  }

  /** An offer replaces any other to the same seat. @param {Item} item */
  add(item) {
    const isReplaced = (/** @type {Item} */ { kind, to }) => kind !== "say" && kind === item.kind && to === item.to;
    this.waiting = [...this.waiting.filter((old) => !isReplaced(old)), item];
    this.#save();
  }

  /** @param {Item} item */
  remove(item) {
    this.waiting = this.waiting.filter((other) => other !== item);
    this.#save();
  }

  /** Takes out what can go with the answer to `question`. Messages over the limit wait. @param {Question} question */
  take({ decision_id, diplomacy }) {
    const surplus = this.messages.slice(diplomacy?.messages_left);
    this.#sent = this.waiting.filter((item) => !surplus.includes(item));
    this.#sentWithDecision = decision_id;
    this.waiting = surplus;
    this.#save();
    return this.#sent;
  }

  /** @param {Item[]} items They were taken, and did not arrive. */
  putBack(items) {
    this.waiting = [...items, ...this.waiting];
    this.#sent = [];
    this.#save();
  }

  /** The next question tells whether the last order counted, and so its talk. @param {Question} question */
  settle({ decision_id, rejection }) {
    const hasFailed = rejection !== null || decision_id === this.#sentWithDecision;
    this.putBack(hasFailed ? this.#sent : []);
  }

  #save() {
    remember("talk", JSON.stringify([this.#key, this.draft, this.waiting, this.#sent, this.#sentWithDecision]));
  }
}
