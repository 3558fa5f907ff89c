import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";

import { scratch } from "./support.js";

const MAIN = `
import { codeVersion } from ${JSON.stringify(import.meta.resolve("../dist/src/version.js"))};
console.log(codeVersion());
`;

test("the default version follows code and weights, and not logs or caches", (t) => {
  const folder = scratch(t);
  /** @type {(name: string, text?: string) => string} */
  const versionAfterWriting = (name, text = "x") => {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
    return execFileSync(process.execPath, [join(folder, "dist/main.mjs")], { encoding: "utf8" });
  };
  const versions = [versionAfterWriting("dist/main.mjs", MAIN)];
  for (const name of ["bot.toml", "dist/strategy.js", "weights.json", "nets/2.onnx"]) {
    versions.push(versionAfterWriting(name));
  }
  assert.equal(new Set(versions).size, versions.length);
  for (const name of ["model.log", "moves.txt", "cache/table.bin"]) {
    assert.equal(versionAfterWriting(name), versions.at(-1));
  }
});
