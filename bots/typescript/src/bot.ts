import { Conversation } from "./conversation.js";
import { required } from "./error.js";
import type { GameEnd, GameStart } from "../generated/arbiter/v1/play.js";
import type { Said } from "../generated/risk/v1/event.js";
import type { Game } from "../generated/risk/v1/game.js";
import type { Attack, Fortify, Order, Placement, Trade } from "../generated/risk/v1/order.js";
import { type DeployRange, type MoveInRange, Phase } from "../generated/risk/v1/view.js";
import type { Position } from "./position.js";

/** What a bot is told when its game starts. Use its `seed`, and a seeded tournament repeats. */
export type Start = GameStart & { game: Game };

/** Any method may answer at once or be `async`. Other games go on while it waits. */
export type Answer<T> = T | Promise<T>;

/** A bot's class. The library makes an instance for each game. */
export type BotClass = new (start: Start) => Bot;

/** The notes and metrics that go with a bot's next reply. */
export class Remarks {
  readonly notes: string[] = [];
  readonly metrics = new Map<string, number>();
}

/** Thrown by {@link Bot.resign}. */
export class Resignation extends Error {}

// Not a field, so that a subclass can use any name for its own.
const remarks = new WeakMap<Bot, Remarks>();

function remarksOf(bot: Bot): Remarks {
  const pending = remarks.get(bot) ?? new Remarks();
  remarks.set(bot, pending);
  return pending;
}

export function takeRemarks(bot: Bot): Remarks | undefined {
  const pending = remarks.get(bot);
  remarks.delete(bot);
  return pending;
}

const conversations = new WeakMap<Bot, Conversation>();

export function conversationOf(bot: Bot): Conversation {
  const conversation = conversations.get(bot) ?? new Conversation();
  conversations.set(bot, conversation);
  return conversation;
}

/**
 * Plays one seat of one game. Override the decisions that you care about: each has a plain legal
 * default. An exception resigns this game and no other.
 */
export class Bot {
  constructor(readonly start: Start) {}

  /** Set-up: one of `legal.picks`. By default the first. */
  pick(position: Position): Answer<number> {
    return required(position.legal.picks[0], "a territory to pick");
  }

  /** Set-up: where starting armies go. By default as {@link deploy} says. */
  place(position: Position, range: DeployRange): Answer<Placement[]> {
    return this.deploy(position, range);
  }

  /**
   * One of `legal.trades`, or nothing to keep the cards, which is the default. If the hand is too
   * large to keep and this returns nothing, the most valuable set is traded.
   */
  trade(position: Position): Answer<Trade | undefined> {
    return position.mustTrade() ? position.legal.trades[0] : undefined;
  }

  /** Placements that add up to `range.armies`. By default all go on the first border. */
  deploy(position: Position, range: DeployRange): Answer<Placement[]> {
    return [{ territory: position.borders()[0] ?? range.territories[0], armies: range.armies }];
  }

  /** An attack over one of `legal.attacks`, or nothing to stop, which is the default. */
  attack(position: Position): Answer<Attack | undefined>;
  attack(): undefined {}

  /** How many dice to defend with. Only a bot that overrides this is asked. */
  defend(position: Position): Answer<number> {
    return position.legal.defendDice;
  }

  /** How many armies move into the territory just conquered. By default the most. */
  moveIn(position: Position, range: MoveInRange): Answer<number> {
    return range.most;
  }

  /** A move within `legal.fortifies`, or nothing, which is the default. */
  fortify(position: Position): Answer<Fortify | undefined>;
  fortify(): undefined {}

  /** One of `legal.claims`, or nothing. Asked before any other method. By default the first. */
  claim(position: Position): Answer<number | undefined> {
    return position.legal.claims[0];
  }

  /**
   * With the rule option `talk`: called once in each of this seat's turns, before {@link decide}.
   * `messages` has all that other seats have said since the last call. In the set-up, it is called
   * only when there is an offer to answer.
   */
  negotiate(position: Position, messages: Said[]): Answer<void>;
  negotiate(): void {}

  /** Called when the game has ended. */
  gameOver(end: GameEnd): Answer<void>;
  gameOver(): void {}

  /** Calls the method for this decision. Override it to answer every prompt in one place. */
  decide(position: Position): Answer<Order> {
    return dispatch(this, position);
  }

  /**
   * This game's value of a parameter that `bot.toml` declares under `[params]`. A bot that the
   * arbiter did not launch from its folder is sent none: this then returns `fallback`, or throws.
   */
  param(name: string, fallback?: number): number {
    const { params } = this.start;
    const value = Object.hasOwn(params, name) ? params[name] : fallback;
    if (value !== undefined) return value;
    const names = Object.keys(params).sort().join(", ");
    const known = names || "none, as for any bot that the arbiter does not launch from its folder";
    throw new RangeError(
      `there is no parameter "${name}": declare it under [params] in bot.toml. This game has ${known}`,
    );
  }

  /** Adds a line to this decision's note, which the replay keeps for the bot's owner. */
  note(text: string): void {
    remarksOf(this).notes.push(text);
  }

  /** Adds to a named number, such as tokens used, which the standings add up. */
  metric(name: string, value: number): void {
    const { metrics } = remarksOf(this);
    metrics.set(name, (metrics.get(name) ?? 0) + value);
  }

  /**
   * Says up to 500 characters to one seat, or to all. A seat may send 10 messages a turn. All talk
   * goes with this seat's next accepted order in its own turn, and needs the rule option `talk`.
   */
  say(text: string, to?: number): void {
    conversationOf(this).say(text, to);
  }

  /** Offers a truce of 1 to 10 rounds, which `seat` may accept during its next turn. */
  offerTruce(seat: number, rounds: number): void {
    conversationOf(this).offerTruce(seat, rounds);
  }

  /** Accepts one of `position.offers()`. It is in `position.truces()` from the next decision. */
  acceptTruce(seat: number): void {
    conversationOf(this).acceptTruce(seat);
  }

  /** Gives up this game. */
  resign(reason = ""): never {
    throw new Resignation(reason);
  }
}

async function dispatch(bot: Bot, position: Position): Promise<Order> {
  const { legal, view } = position;
  if (legal.claims.length > 0) {
    const mission = await bot.claim(position);
    if (typeof mission === "number") return { claim: { mission } };
  }
  if (legal.trades.length > 0) {
    const trade = (await bot.trade(position)) ?? (position.mustTrade() && legal.trades[0]);
    if (trade) return { trade };
  }
  if (legal.deploy) {
    const method = view.phase === Phase.PLACE ? "place" : "deploy";
    return { deploy: { placements: await bot[method](position, legal.deploy) } };
  }
  if (legal.moveIn) return { moveIn: { armies: await bot.moveIn(position, legal.moveIn) } };
  if (view.phase === Phase.PICK) return { pick: { territory: await bot.pick(position) } };
  if (view.phase === Phase.DEFEND) return { defend: { dice: await bot.defend(position) } };
  if (view.phase === Phase.ATTACK) {
    const attack = await bot.attack(position);
    if (attack) return { attack };
  }
  if (view.phase === Phase.FORTIFY) {
    const fortify = await bot.fortify(position);
    if (fortify) return { fortify };
  }
  return { done: {} };
}
