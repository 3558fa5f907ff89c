import assert from "node:assert/strict";
import { test } from "node:test";

import { Bot, play } from "arbiter-bot";

import { Connection } from "../dist/src/connection.js";
import { Connector } from "../dist/src/connector.js";
import { ActiveGames } from "../dist/src/games.js";
import { Attacker } from "./attacker.js";
import { certificate, closedAddress, proxy, tournament } from "./support.js";

test("cut connections change no game, and no decision is asked twice", async (t) => {
  t.mock.method(console, "error", () => {});
  async function decisionsMade(cutEvery) {
    const remote = await tournament(t, "--bot house:random --games 4");
    const relay = await proxy(t, remote.address);
    const games = new Map();
    let count = 0;
    class RecordingBot extends Attacker {
      decide(position) {
        count += 1;
        if (count % cutEvery === 0) relay.cut();
        games.set(this.start.seed, this);
        this.seen.push([position.view, position.events]);
        return super.decide(position);
      }
      seen = [];
    }
    await play(RecordingBot, { ...remote, address: relay.address });
    const { faults, decisions } = await remote.standing();
    assert.deepEqual({ faults, decisions }, { faults: 0, decisions: count });
    const seen = new Map([...games].map(([seed, bot]) => [seed, bot.seen]));
    return { seen, connections: relay.connections };
  }
  const uncut = await decisionsMade(Infinity);
  const withCuts = await decisionsMade(70);
  assert.equal(uncut.connections, 1);
  assert.ok(withCuts.connections > 3, `${withCuts.connections} connections`);
  assert.deepEqual(withCuts.seen, uncut.seen);
});

test("TLS works with the certificate that it is given, and not without", async (t) => {
  const remote = await tournament(t, "--bot house:random --games 2");
  const tlsFiles = certificate(t);
  const { address } = await proxy(t, remote.address, tlsFiles);
  await assert.rejects(play(Attacker, { ...remote, address }), /self.signed certificate/);
  await play(Attacker, { ...remote, address, ca: tlsFiles.ca });
  assert.equal((await remote.standing()).faults, 0);
});

test("loopback is not sent through a proxy", async (t) => {
  const remote = await tournament(t, "--bot house:random --games 2");
  const { env } = process;
  t.after(() => (process.env = env));
  process.env = { grpc_proxy: `http://${await closedAddress()}` };
  await play(Attacker, remote);
  assert.equal((await remote.standing()).faults, 0);
});

test("a wrong token or protocol version is named", async (t) => {
  const remote = await tournament(t, "--bot house:random --games 2");
  await assert.rejects(play(Bot, { ...remote, token: "wrong" }), {
    kind: "refused",
    message: /^the arbiter refused this bot: the token is wrong/,
  });
  const hello = { protocolVersion: 99, maxGames: 1, chooseDefence: false, version: "" };
  await assert.rejects(new Connection(new Connector(remote), new ActiveGames(Bot)).run(hello), {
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
