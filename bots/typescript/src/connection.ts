/** One connection's stream, from the hello to its end. */

import { setImmediate as nextLoopTurn } from "node:timers/promises";

import { type ClientDuplexStream, status, type StatusObject } from "@grpc/grpc-js";

import type { Connector } from "./connector.js";
import { ArbiterError } from "./error.js";
import type { ActiveGames } from "./games.js";
import type {
  Hello,
  PlayRequest,
  PlayResponse,
  Reply,
  Updates,
} from "../generated/arbiter/v1/play.js";

const WELCOME_TIMEOUT_MS = 10_000;
/** Replies are sent in batches, and a finished one waits at most this long for the rest. */
const MAX_BATCH_DELAY_MS = 2;
/** Even with the longest notes, a batch of this many replies fits in one message. */
const MAX_REPLIES_PER_BATCH = 512;
/** gRPC reports a broken connection under any of these. */
const CONNECTION_LOST_CODES = [
  status.UNAVAILABLE,
  status.UNKNOWN,
  status.INTERNAL,
  status.CANCELLED,
];

type Stream = ClientDuplexStream<PlayRequest, PlayResponse>;

/** HTTP/2 sends a message one turn after it is written. Lets it, before a bot blocks again. */
async function untilSent(): Promise<void> {
  await nextLoopTurn();
  await nextLoopTurn();
}

export class Connection {
  welcomed = false;
  #stream: Stream | undefined;
  #unsent: Reply[] = [];

  constructor(
    private readonly connector: Connector,
    private readonly games: ActiveGames,
  ) {}

  /** Returns when the arbiter has no more games, and throws if the stream ends otherwise. */
  async run(hello: Hello, leave?: AbortSignal): Promise<void> {
    const client = this.connector.connect();
    const stream = client.play(this.connector.metadata);
    this.#stream = stream;
    const ended = new Promise<StatusObject>((resolve) => stream.on("status", resolve));
    // The status says the same as the error.
    stream.on("error", () => {});
    const timeoutStatus = { code: status.UNAVAILABLE, details: "the hello got no answer" };
    let timedOut = false;
    const timer = setTimeout(() => {
      timedOut = !this.welcomed;
      if (timedOut) stream.cancel();
    }, WELCOME_TIMEOUT_MS);
    const askToLeave = () => this.#stream?.write({ leave: {} });
    try {
      stream.write({ hello });
      if (leave?.aborted) askToLeave();
      leave?.addEventListener("abort", askToLeave);
      await this.#readMessages(stream);
      const { code, details } = timedOut ? timeoutStatus : await ended;
      if (CONNECTION_LOST_CODES.includes(code)) throw this.connector.unreachableError(details);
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

  async #readMessages(stream: Stream): Promise<void> {
    const messages: AsyncIterator<PlayResponse, undefined> = stream[Symbol.asyncIterator]();
    for (;;) {
      // An error only ends the loop. The caller gets its cause from the stream's status.
      const next = await messages.next().catch(() => undefined);
      const message = next?.value;
      if (!message) return;
      if (message.welcome) {
        this.welcomed = true;
        this.games.keepOnly(message.welcome.resumedGames);
      }
      if (message.ping) {
        stream.write({ pong: {} });
        await untilSent();
      }
      if (message.updates) await this.#handle(message.updates);
    }
  }

  async #handle({ starts, prompts, ends }: Updates): Promise<void> {
    for (const start of starts) this.games.start(start);
    let batchStart = performance.now();
    for (const prompt of prompts) {
      const answered = this.games.answer(prompt).then((reply) => this.#enqueue(reply));
      // A synchronous bot answers before the event loop's next turn. An async one is not awaited.
      await Promise.race([answered, nextLoopTurn()]);
      if (performance.now() - batchStart > MAX_BATCH_DELAY_MS) {
        this.#flush();
        await untilSent();
        batchStart = performance.now();
      }
    }
    this.#flush();
    for (const end of ends) this.games.end(end);
  }

  #enqueue(reply: Reply): void {
    this.#unsent.push(reply);
    if (this.#unsent.length === 1) setImmediate(() => this.#flush());
    // Messages can be long, and a batch of them could pass the limit of 4 MiB.
    if (this.#unsent.length === MAX_REPLIES_PER_BATCH || reply.say.length > 0) this.#flush();
  }

  /** If the stream has ended, the replies are dropped. The next one repeats their prompts. */
  #flush(): void {
    const replies = this.#unsent.splice(0);
    if (replies.length > 0) this.#stream?.write({ replies: { replies } });
  }
}
