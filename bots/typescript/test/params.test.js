import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { Bot } from "arbiter-bot";

import { arbiter, scratch } from "./support.js";

const BOT_TOML = `
run = "node bot.mjs"

[params]
caution = { value = 0.5, min = 0.3, max = 0.95 }
depth = { value = 2, min = 1, max = 6 }
`;

const COUNTING_BOT = `
import { Bot, run } from ${JSON.stringify(import.meta.resolve("arbiter-bot"))};

class CountingBot extends Bot {
  decide() {
    this.metric("caution", this.param("caution"));
    this.metric("depth", this.param("depth", 1));
    this.resign("counted");
  }
}

await run(CountingBot);
`;

test("a launched bot gets its parameters", async (t) => {
  const folder = scratch(t);
  writeFileSync(join(folder, "bot.toml"), BOT_TOML);
  writeFileSync(join(folder, "bot.mjs"), COUNTING_BOT);
  const words = "tournament --bot me=. --bot house:turtle --games 2 --param me:depth=5 --json";
  const { stdout } = await arbiter(folder, ...words.split(" "), "--time", "120+5");
  const { metrics } = JSON.parse(stdout).standings.find(({ bot }) => bot === "me");
  assert.deepEqual(metrics, { caution: 1, depth: 10 });
});

test("a missing parameter has its fallback, or is explained", () => {
  const bot = new Bot({ params: { depth: 0, caution: 0.5 } });
  assert.equal(bot.param("depth", 3), 0);
  assert.equal(bot.param("greed", 0), 0);
  assert.throws(() => bot.param("toString"), /\[params\] in bot.toml.*has caution, depth/);
  assert.throws(() => new Bot({ params: {} }).param("greed"), /has none/);
});
