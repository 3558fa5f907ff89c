/** Playing until the arbiter is done, over as many connections as that takes. */

import { setTimeout as sleep } from "node:timers/promises";

import { Bot, type BotClass } from "./bot.js";
import { Conversation } from "./conversation.js";
import { type Destination, Dialler } from "./dial.js";
import { ArbiterError } from "./error.js";
import { Games } from "./games.js";

export interface Options extends Destination {
  /** The most games to take at once. The default is 64. */
  maxGames?: number;
  /** The bot's own version. On a ladder each version has its own rating. */
  version?: string;
  /** Whether to be asked for defence dice. By default, if the class overrides `defend`. */
  chooseDefence?: boolean;
  /** Once this is aborted, the bot finishes its games and takes no more. */
  leave?: AbortSignal;
}

const PROTOCOL_VERSION = 1;
/** How long to keep dialling an arbiter that has never answered, and one that has gone away. */
const FIRST_PATIENCE_MS = 3_000;
const LATER_PATIENCE_MS = 600_000;

/**
 * Plays, with one instance of `botClass` for each game, until the arbiter has no more. It
 * reconnects if the connection drops, and throws an {@link ArbiterError} if it cannot go on.
 */
export async function play(botClass: BotClass, options: Options = {}): Promise<void> {
  const { maxGames = 64, version = "", leave } = options;
  if (!Number.isInteger(maxGames) || maxGames < 1 || maxGames >= 2 ** 32) {
    throw new ArbiterError("settings", `maxGames is a whole number from 1, not ${maxGames}`);
  }
  const chooseDefence = options.chooseDefence ?? botClass.prototype.defend !== Bot.prototype.defend;
  const hello = { protocolVersion: PROTOCOL_VERSION, maxGames, chooseDefence, version };
  const dialler = new Dialler(options);
  const games = new Games(botClass);

  let giveUp = performance.now() + FIRST_PATIENCE_MS;
  let pause = 0;
  for (;;) {
    const conversation = new Conversation(dialler, games);
    try {
      await conversation.hold(hello, leave);
      return await games.settled();
    } catch (error) {
      if (!(error instanceof ArbiterError) || error.kind !== "unreachable") throw error;
      if (conversation.welcomed) {
        console.error(`dialling again: ${error.message}`);
        [giveUp, pause] = [performance.now() + LATER_PATIENCE_MS, 0];
      }
      if (performance.now() >= giveUp) throw error;
    }
    pause = Math.min(Math.max(pause * 2, 50), 1000);
    await sleep(pause);
  }
}

/** As {@link play}, for a bot's main file: a failure is one sentence, and the exit status 1. */
export async function run(botClass: BotClass, options: Options = {}): Promise<void> {
  try {
    await play(botClass, options);
  } catch (error) {
    if (!(error instanceof ArbiterError)) throw error;
    console.error(`error: ${error.message}`);
    process.exitCode = 1;
  }
}
