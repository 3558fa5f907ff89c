// Every starter against the real arbiter. STARTERS names a folder in which `arbiter new` has made
// one for each language, and ARBITER the binary.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { promisify } from "node:util";

import * as support from "../../typescript/test/support.js";

const { arbiter, certificate, closedAddress, proxy, scratch, tournament } = support;
const languages = readdirSync(process.env.STARTERS);
const folder = (language) => join(process.env.STARTERS, language);
const CLOCK = ["--time", "120+5", "--startup", "120"];
// With no wheel installed, the arbiter makes the starter an environment of its own.
const PYTHON = ".venv/bin/python";
/** For each starter: its parameter at the value in its bot.toml, and at another. */
const PARAMS = {
  python: ["ratio=2", "ratio=4"],
  typescript: ["caution=0.6", "caution=0.95"],
  rust: ["caution=0.6", "caution=0.95"],
  go: ["lead=2", "lead=10"],
  java: ["lead=2", "lead=10"],
  cpp: ["lead=2", "lead=10"],
};

/** Runs a built starter as an entrant would, on their own machine. */
function start(t, language, variables) {
  const cwd = folder(language);
  const [, line] = /^run = "(.*)"$/m.exec(readFileSync(join(cwd, "bot.toml"), "utf8"));
  const [program, ...words] = line.replace("{python}", PYTHON).split(" ");
  const env = { ...process.env, ...variables };
  return promisify(execFile)(program, words, { cwd, env, signal: t.signal });
}

/** The orders of a short seeded game. */
async function seededGame(t, language, ...flags) {
  const cwd = scratch(t);
  const words = "play --seed 1 --rule round_limit=10 --out out house:raider".split(" ");
  await arbiter(cwd, ...words, `me=${folder(language)}`, ...CLOCK, ...flags);
  const { stdout } = await arbiter(cwd, "replay", "export", "out", "--to", "-");
  const rows = stdout.trim().split("\n");
  return rows.map((row) => JSON.parse(row).order);
}

for (const language of languages) {
  describe(language, () => {
    test("builds in the sandbox, and passes the check there", async (t) => {
      // A sandboxed build has none of this process's variables.
      const variables = ["CARGO_PROFILE_RELEASE_OPT_LEVEL", "CXXFLAGS"].flatMap((name) => [
        "--env",
        `me:${name}=${process.env[name]}`,
      ]);
      const flags = ["--sandbox", "--build-time", "1800", ...variables, ...CLOCK];
      await arbiter(scratch(t), "check", `me=${folder(language)}`, ...flags);
    });

    for (const rules of ["domination", "mission"]) {
      test(`beats house:random at ${rules}`, async (t) => {
        const words = `tournament --games 40 --seed 1 --json --rules ${rules} --bot house:random`;
        const flags = [...words.split(" "), ...CLOCK, "--bot", `me=${folder(language)}`];
        const { standings } = JSON.parse((await arbiter(scratch(t), ...flags)).stdout);
        const { wins, faults } = standings.find(({ bot }) => bot === "me");
        t.diagnostic(`${language} won ${wins} of 40 at ${rules}`);
        assert.equal(faults, 0);
        assert.ok(wins >= 32);
      });
    }

    test("plays by its parameter", async (t) => {
      const [usual, other] = PARAMS[language];
      const game = await seededGame(t, language);
      assert.deepEqual(await seededGame(t, language, "--param", `me:${usual}`), game);
      assert.notDeepEqual(await seededGame(t, language, "--param", `me:${other}`), game);
    });

    test("makes truces with diplomats, and breaks none", async (t) => {
      const words = `tournament --games 12 --seats 3 --seed 1 --json --rule talk=true
        --rule setup=deal --rule round_limit=15 --bot house:diplomat --bot house:diplomat`;
      const flags = [...words.split(/\s+/), ...CLOCK, "--bot", `me=${folder(language)}`];
      const { standings } = JSON.parse((await arbiter(scratch(t), ...flags)).stdout);
      const { truces, faults } = standings.find(({ bot }) => bot === "me");
      assert.deepEqual({ faults, broken: truces.broken }, { faults: 0, broken: 0 });
      t.diagnostic(`${language} made ${truces.made} truces`);
      assert.ok(truces.made > 0);
    });

    test("plays over TLS, and comes back when the connection is cut", async (t) => {
      const remote = await tournament(t, "--bot house:random --games 4");
      const tlsFiles = certificate(t);
      const relay = await proxy(t, remote.address, { ...tlsFiles, cuts: 2, bytes: 20_000 });
      const variables = { ARBITER_ADDRESS: relay.address, ARBITER_TOKEN: remote.token };
      await start(t, language, { ...variables, ARBITER_CA: tlsFiles.ca });
      const { games, faults } = await remote.standing();
      assert.deepEqual({ games, faults }, { games: 4, faults: 0 });
      assert.ok(relay.connections >= 3);
    });

    test("names a wrong token, and an arbiter that is not there", async (t) => {
      const { address } = await tournament(t, "--bot house:random --games 2");
      for (const [ARBITER_ADDRESS, stderr] of [
        [address, /the token is wrong/],
        [await closedAddress(), /no arbiter can be reached at 127\.0\.0\.1/],
      ]) {
        const bot = start(t, language, { ARBITER_ADDRESS, ARBITER_TOKEN: "wrong" });
        await assert.rejects(bot, { code: 1, stderr });
      }
    });
  });
}

test("all six play one game with no fault", async (t) => {
  const { stdout } = await arbiter(
    scratch(t),
    "play",
    "--json",
    ...CLOCK,
    ...languages.map(folder),
  );
  const { seats } = JSON.parse(stdout);
  assert.deepEqual(
    seats.map(({ fault }) => fault),
    Array(6).fill(null),
  );
});
