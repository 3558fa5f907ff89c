/** One connection's stream, from the hello to its end. */

import { setImmediate as nextTurn } from "node:timers/promises";

import { type ClientDuplexStream, status, type StatusObject } from "@grpc/grpc-js";

import type { Dialler } from "./dial.js";
import { ArbiterError } from "./error.js";
import type { Games } from "./games.js";
import type {
  Hello,
  PlayRequest,
  PlayResponse,
  Reply,
  Updates,
} from "../generated/arbiter/v1/play.js";

const WELCOME_LIMIT_MS = 10_000;
/** A slow bot's finished replies wait no longer than this for the rest of their list. */
const MAX_HOLD_MS = 2;
/** Keeps a list of replies with the longest notes within the limit on a message. */
const MAX_REPLIES = 512;
/** gRPC reports a broken connection under any of these. */
const BROKEN = [status.UNAVAILABLE, status.UNKNOWN, status.INTERNAL, status.CANCELLED];

type Stream = ClientDuplexStream<PlayRequest, PlayResponse>;

export class Conversation {
  welcomed = false;
  #stream: Stream | undefined;
  #waiting: Reply[] = [];

  constructor(
    private readonly dialler: Dialler,
    private readonly games: Games,
  ) {}

  /** Returns when the arbiter has no more games, and throws if the stream ends otherwise. */
  async hold(hello: Hello, leave?: AbortSignal): Promise<void> {
    const client = this.dialler.connect();
    const stream = (this.#stream = client.play(this.dialler.metadata));
    const ended = new Promise<StatusObject>((resolve) => stream.on("status", resolve));
    // The status says the same as the error.
    stream.on("error", () => {});
    const silence = { code: status.UNAVAILABLE, details: "the hello got no answer" };
    let wasSilent = false;
    const timer = setTimeout(() => {
      wasSilent = !this.welcomed;
      if (wasSilent) stream.cancel();
    }, WELCOME_LIMIT_MS);
    const askToLeave = () => this.#stream?.write({ leave: {} });
    try {
      stream.write({ hello });
      if (leave?.aborted) askToLeave();
      leave?.addEventListener("abort", askToLeave);
      await this.#listen(stream);
      const { code, details } = wasSilent ? silence : await ended;
      if (BROKEN.includes(code)) throw this.dialler.unreachable(details);
      if (code !== status.OK) {
        throw new ArbiterError("refused", `the arbiter refused this bot: ${details}`);
      }
    } finally {
      this.#stream = undefined;
      clearTimeout(timer);
      leave?.removeEventListener("abort", askToLeave);
      stream.cancel();
      client.close();
    }
  }

  async #listen(stream: Stream): Promise<void> {
    const messages: AsyncIterator<PlayResponse, undefined> = stream[Symbol.asyncIterator]();
    for (;;) {
      const message = (await messages.next().catch(() => undefined))?.value;
      if (!message) return;
      if (message.welcome) {
        this.welcomed = true;
        this.games.keepOnly(message.welcome.resumedGames);
      }
      if (message.updates) await this.#handle(message.updates);
    }
  }

  async #handle({ starts, prompts, ends }: Updates): Promise<void> {
    for (const start of starts) this.games.start(start);
    let since = performance.now();
    for (const prompt of prompts) {
      const answered = this.games.answer(prompt).then((reply) => this.#post(reply));
      // A bot that computes has answered before the event loop turns; one that waits is left to it.
      await Promise.race([answered, nextTurn()]);
      if (performance.now() - since > MAX_HOLD_MS) {
        this.#flush();
        // HTTP/2 writes in the turn after it is handed a message, so wait before blocking again.
        await nextTurn();
        await nextTurn();
        since = performance.now();
      }
    }
    this.#flush();
    for (const end of ends) this.games.end(end);
  }

  #post(reply: Reply): void {
    const waiting = this.#waiting.push(reply);
    if (waiting === 1) setImmediate(() => this.#flush());
    if (waiting === MAX_REPLIES) this.#flush();
  }

  /** Replies to a stream that has gone are dropped: their prompts come again on the next. */
  #flush(): void {
    const replies = this.#waiting.splice(0);
    if (replies.length > 0) this.#stream?.write({ replies: { replies } });
  }
}
