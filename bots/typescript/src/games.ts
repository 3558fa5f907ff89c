/** The games that a client is playing, each with its own bot. They outlive a connection. */

import { type Bot, type BotClass, Resignation, type Start, takeRemarks } from "./bot.js";
import { required } from "./error.js";
import { type GameEnd, type GameStart, type Prompt, Reply } from "../generated/arbiter/v1/play.js";
import { Position } from "./position.js";

/** The arbiter keeps no more of a note or of the metrics, and a reply must stay small. */
const NOTE_LENGTH = 1000;
const METRICS = 16;
const METRIC_NAME_LENGTH = 32;

class Seat {
  /** Made at the first call, so that a constructor's exception is handled as any other. */
  #bot: Bot | undefined;
  #last: { decisionId: number; reply: Promise<Reply> } | undefined;

  constructor(
    private readonly botClass: BotClass,
    private readonly start: Start,
  ) {}

  /** A prompt that comes again after a reconnection gets the same reply, with no second call. */
  answer(prompt: Prompt): Promise<Reply> {
    if (this.#last?.decisionId !== prompt.decisionId) {
      const position = new Position(this.start.game, prompt);
      this.#last = { decisionId: prompt.decisionId, reply: this.#decide(prompt, position) };
    }
    return this.#last.reply;
  }

  async #decide({ gameId, decisionId, rejection }: Prompt, position: Position): Promise<Reply> {
    const blank = { gameId, decisionId, order: undefined, resign: false, note: "", metrics: {} };
    if (rejection) console.error(`game ${gameId}: an order was refused: ${rejection.message}`);
    try {
      this.#bot ??= new this.botClass(this.start);
      const reply = this.#remarked({ ...blank, order: await this.#bot.decide(position) });
      // An order with 2.5 armies throws here, where it costs one game and not the connection.
      Reply.encode(reply);
      return reply;
    } catch (error) {
      if (error instanceof Resignation) {
        return this.#remarked({ ...blank, resign: true, note: error.message });
      }
      console.error(`game ${gameId}: resigning after an exception:`, error);
      return { ...blank, resign: true, note: "the bot threw an exception; its log says where" };
    }
  }

  #remarked(reply: Reply): Reply {
    const said = this.#bot && takeRemarks(this.#bot);
    const note = [reply.note, ...(said?.notes ?? [])].filter(Boolean).join("\n");
    const metrics = [...(said?.metrics ?? [])].filter(
      ([name, value]) => name.length <= METRIC_NAME_LENGTH && Number.isFinite(value),
    );
    return {
      ...reply,
      note: note.slice(0, NOTE_LENGTH),
      metrics: Object.fromEntries(metrics.slice(0, METRICS)),
    };
  }

  async end(end: GameEnd): Promise<void> {
    try {
      await this.#bot?.gameOver(end);
    } catch (error) {
      console.error(`game ${end.gameId}: an exception in gameOver:`, error);
    }
  }
}

export class Games {
  readonly #seats = new Map<number, Seat>();
  readonly #endings = new Set<Promise<void>>();

  constructor(private readonly botClass: BotClass) {}

  keepOnly(resumed: readonly number[]): void {
    const kept = new Set(resumed);
    for (const id of this.#seats.keys()) {
      if (!kept.has(id)) this.#seats.delete(id);
    }
  }

  /** A start that comes again after a reconnection leaves the bot as it is. */
  start(start: GameStart): void {
    if (this.#seats.has(start.gameId)) return;
    const game = required(start.game, "a game");
    this.#seats.set(start.gameId, new Seat(this.botClass, { ...start, game }));
  }

  answer(prompt: Prompt): Promise<Reply> {
    const seat = this.#seats.get(prompt.gameId);
    return required(seat, `the start of game ${prompt.gameId}`).answer(prompt);
  }

  end(end: GameEnd): void {
    const ending = this.#seats.get(end.gameId)?.end(end);
    this.#seats.delete(end.gameId);
    if (!ending) return;
    this.#endings.add(ending);
    void ending.then(() => this.#endings.delete(ending));
  }

  /** Waits for every `gameOver` that is still running. */
  async settled(): Promise<void> {
    await Promise.all(this.#endings);
  }
}
