import assert from "node:assert/strict";
import { test } from "node:test";

import { Bot, play } from "arbiter-bot";

import { Conversation } from "../dist/src/conversation.js";
import { Dialler } from "../dist/src/dial.js";
import { Games } from "../dist/src/games.js";
import { Bully } from "./bully.js";
import { certificate, closedAddress, proxy, tournament } from "./support.js";

test("cut connections change no game, and no decision is put twice", async (t) => {
  t.mock.method(console, "error", () => {});
  async function decisionsMade(cutEvery) {
    const cup = await tournament(t, "--bot house:random --games 4");
    const relay = await proxy(t, cup.address);
    const games = new Map();
    let count = 0;
    class Witness extends Bully {
      decide(position) {
        if (++count % cutEvery === 0) relay.cut();
        const { seed } = this.start;
        games.set(seed, this).get(seed).seen.push([position.view, position.events]);
        return super.decide(position);
      }
      seen = [];
    }
    await play(Witness, { ...cup, address: relay.address });
    const { faults, decisions } = await cup.standing();
    assert.deepEqual({ faults, decisions }, { faults: 0, decisions: count });
    const seen = new Map([...games].map(([seed, bot]) => [seed, bot.seen]));
    return { seen, connections: relay.connections };
  }
  const [calm, rough] = [await decisionsMade(Infinity), await decisionsMade(70)];
  assert.equal(calm.connections, 1);
  assert.ok(rough.connections > 3, `${rough.connections} connections`);
  assert.deepEqual(rough.seen, calm.seen);
});

test("TLS works with the certificate that it is given, and not without", async (t) => {
  const cup = await tournament(t, "--bot house:random --games 2");
  const pair = certificate(t);
  const { address } = await proxy(t, cup.address, pair);
  await assert.rejects(play(Bully, { ...cup, address }), /self.signed certificate/);
  await play(Bully, { ...cup, address, ca: pair.ca });
  assert.equal((await cup.standing()).faults, 0);
});

test("loopback is not sent through a proxy", async (t) => {
  const cup = await tournament(t, "--bot house:random --games 2");
  const { env } = process;
  t.after(() => (process.env = env));
  process.env = { grpc_proxy: `http://${await closedAddress()}` };
  await play(Bully, cup);
  assert.equal((await cup.standing()).faults, 0);
});

test("a wrong token or protocol version is named", async (t) => {
  const cup = await tournament(t, "--bot house:random --games 2");
  await assert.rejects(play(Bot, { ...cup, token: "wrong" }), {
    kind: "refused",
    message: /^the arbiter refused this bot: the token is wrong/,
  });
  const hello = { protocolVersion: 99, maxGames: 1, chooseDefence: false, version: "" };
  await assert.rejects(new Conversation(new Dialler(cup), new Games(Bot)).hold(hello), {
    kind: "refused",
    message: /speaks protocol version 99/,
  });
});

test("unusable settings are named", async () => {
  const address = await closedAddress();
  for (const [options, message] of [
    [{ address: undefined }, /^ARBITER_ADDRESS is not set/],
    [{ address: "two words" }, /^"two words" is no address/],
    [{ token: "sécret" }, /^the token has characters that no token has$/],
    [{ address: `https://${address}`, ca: "package.json" }, /certificate from package.json/],
    [{ maxGames: 0.5 }, /^maxGames is a whole number/],
    [{}, /^no arbiter can be reached at 127.0.0.1:\d+: connect ECONNREFUSED [\d.:]+$/],
  ]) {
    await assert.rejects(play(Bot, { address, token: "x", ...options }), { message });
  }
});
