// Builds the viewer's world.json, or with --check compares it with a fresh build.

import { readFileSync, writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { findProblems } from "./checks.js";
import { readClassicMap } from "./map.js";
import { buildWorld } from "./world.js";

const OUTPUT = new URL("../../../src/web/page/world.json", import.meta.url);

const { values } = parseArgs({ options: { check: { type: "boolean" } } });
const map = readClassicMap();
const world = buildWorld(map);
const text = `${JSON.stringify(world)}\n`;
const problems = findProblems(map, world);

// Git may have checked the file out with CRLF.
if (values.check && readFileSync(OUTPUT, "utf8").trimEnd() !== text.trimEnd()) {
  problems.push("world.json differs from a fresh build: run `npm run build` in tools/board");
}
if (problems.length > 0) {
  for (const problem of problems) console.error(`error: ${problem}`);
  process.exitCode = 1;
} else if (values.check) {
  console.log("world.json is up to date");
} else {
  writeFileSync(OUTPUT, text);
  console.log(`wrote world.json (${text.length} bytes)`);
}
