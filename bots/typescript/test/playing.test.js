import assert from "node:assert/strict";
import { test } from "node:test";

import { Bot, Ending, play } from "arbiter-bot";

import { Attacker } from "./attacker.js";
import { tournament } from "./support.js";

test("the defaults are legal under every rule set", async (t) => {
  for (const rules of [
    "domination",
    "mission --rule setup=deal",
    "secret-mission --rule fog=true",
  ]) {
    const flags = `--bot house:random --bot house:turtle --games 3 --rule round_limit=10`;
    const remote = await tournament(t, `${flags} --rules ${rules}`);
    await play(Bot, remote);
    const { games, faults } = await remote.standing();
    assert.deepEqual({ games, faults }, { games: 3, faults: 0 });
  }
});

test("claims and forced trades are made for the author", async (t) => {
  const remote = await tournament(t, "--bot house:random --games 6 --rules mission");
  const seen = { claims: 0, trades: 0 };
  class NeverTradingBot extends Attacker {
    trade() {}
    async decide(position) {
      const order = await super.decide(position);
      assert.equal("claim" in order, position.legal.claims.length > 0);
      if (order.trade) assert.ok(position.hand().length >= 5);
      seen.claims += "claim" in order;
      seen.trades += "trade" in order;
      return order;
    }
  }
  await play(NeverTradingBot, remote);
  assert.equal((await remote.standing()).faults, 0);
  assert.ok(seen.claims > 0 && seen.trades > 0, JSON.stringify(seen));
});

test("games go on while one waits, each with its own bot", async (t) => {
  // With a clock, the arbiter would hold the other prompts back.
  const remote = await tournament(t, "--bot house:random --games 4", "none");
  let release;
  const othersOver = new Promise((resolve) => (release = resolve));
  const bots = [];
  const endings = [];
  class WaitingBot extends Attacker {
    index = bots.push(this);
    async pick(position) {
      if (this.index === 1) await othersOver;
      return super.pick(position);
    }
    gameOver(end) {
      endings.push(end.ending);
      if (endings.length === 3) release();
    }
  }
  await play(WaitingBot, remote);
  assert.equal((await remote.standing()).faults, 0);
  assert.equal(bots.length, 4);
  assert.deepEqual(endings, Array(4).fill(Ending.CONQUEST));
});

test("an exception costs one game, and is logged with its stack", async (t) => {
  const log = t.mock.method(console, "error", () => {});
  const remote = await tournament(t, "--bot house:random --games 6");
  let made = 0;
  class ThrowingBot extends Attacker {
    index = ++made;
    constructor(start) {
      super(start);
      if (made === 1) throw new Error("in the constructor");
    }
    pick(position) {
      if (this.index === 2) position.armies(99);
      if (this.index === 3) return Promise.reject(new Error("later"));
      return this.index === 4 ? 2.5 : super.pick(position);
    }
    gameOver() {
      throw new Error("too late to matter");
    }
  }
  await play(ThrowingBot, remote);
  const { games, faults_by_kind } = await remote.standing();
  assert.deepEqual({ games, faults_by_kind }, { games: 6, faults_by_kind: { resigned: 4 } });
  const stacks = log.mock.calls.map((call) => call.arguments[1].stack).join("\n");
  assert.match(stacks, /there is no territory 99.*ThrowingBot\.pick/s);
});

test("notes, metrics, rejections and resignations get through", async (t) => {
  t.mock.method(console, "error", () => {});
  const remote = await tournament(t, "--bot house:random --games 2");
  class NotingBot extends Bot {
    pick({ rejection }) {
      this.metric("tokens", 2);
      this.metric("tokens", 3);
      if (rejection) this.resign(`told ${rejection.code}`);
      this.note("trying the moon");
      return 999;
    }
  }
  await play(NotingBot, remote);
  const { metrics, faults_by_kind } = await remote.standing();
  assert.deepEqual([metrics, faults_by_kind], [{ tokens: 20 }, { resigned: 2 }]);
  assert.match(await remote.firstGame(), /told 3/);
});

test("a bot that overrides defend is asked", async (t) => {
  const remote = await tournament(t, "--bot house:raider --games 2");
  let asked = 0;
  class OneDieBot extends Bot {
    defend() {
      asked++;
      return 1;
    }
  }
  await play(OneDieBot, remote);
  assert.equal((await remote.standing()).faults, 0);
  assert.ok(asked > 0);
});

test("a bot that leaves finishes its game and takes no more", async (t) => {
  const remote = await tournament(t, "--bot house:random --games 50");
  const leaving = new AbortController();
  const faults = [];
  class LeavingBot extends Attacker {
    pick(position) {
      leaving.abort();
      return super.pick(position);
    }
    gameOver(end) {
      faults.push(end.fault);
    }
  }
  await play(LeavingBot, { ...remote, maxGames: 1, leave: leaving.signal });
  assert.deepEqual(faults, [undefined]);
});
