// Measures the viewer on the longest game that the usual limits allow, and on 100,000 games.
// ARBITER names the binary.

import { statSync } from "node:fs";
import { availableParallelism, loadavg } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Harness, scriptedBot } from "./support.js";

const RUNS = 3;
const harness = new Harness();

function report(what, times) {
  const sorted = times.toSorted((a, b) => a - b);
  console.log(
    `${what}: median ${sorted[sorted.length >> 1].toFixed(0)} ms, longest ${sorted.at(-1).toFixed(0)} ms (${times.length} runs)`,
  );
}

/** From the start of navigation until `selector` has been painted. */
async function timeOpening(url, selector) {
  const page = await harness.open(url);
  const time = await page.evaluate(async (wanted) => {
    const frame = () => new Promise(requestAnimationFrame);
    while (!document.querySelector(wanted)) await frame();
    await frame();
    return performance.now();
  }, selector);
  return { page, time };
}

async function reportOpeningTimes(what, getUrl, selector) {
  const times = [];
  const cpuTimes = [];
  for (let run = 0; run < RUNS; run++) {
    const url = await getUrl();
    const before = await harness.browserCpuMs();
    const { page, time } = await timeOpening(url, selector);
    times.push(time);
    cpuTimes.push((await harness.browserCpuMs()) - before);
    await page.close();
  }
  report(what, times);
  report("  the browser's processor time, with starting the tab", cpuTimes);
}

async function longestGame() {
  const replay = await harness.play(
    ...Array(6).fill(scriptedBot("--long-game")),
    "--time",
    "none",
    "--seed",
    "1",
    "--out",
    "long",
  );
  console.log(`The game has ${JSON.parse(await harness.run("games", "long", "--json")).decisions} decisions.`);
  const url = await harness.watch(replay);
  await reportOpeningTimes("Opening it", () => url, ".game");
  await harness.run("replay", "export", replay, "--to", "long.html");
  const file = join(harness.folder, "long.html");
  await reportOpeningTimes(
    `Opening its export of ${(statSync(file).size / 1e6).toFixed(1)} MB`,
    () => pathToFileURL(file).href,
    ".game",
  );

  const { page } = await timeOpening(url, ".game");
  const before = await harness.browserCpuMs();
  const seeks = await page.evaluate(async () => {
    const scrubber = document.querySelector(".scrubber");
    const times = [];
    for (let nth = 1; nth <= 100; nth++) {
      const begun = performance.now();
      scrubber.value = (nth * 7919) % scrubber.max;
      scrubber.dispatchEvent(new Event("input"));
      await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
      times.push(performance.now() - begun);
    }
    return times;
  });
  report("A seek, until it is painted", seeks);
  const totalCpuMs = (await harness.browserCpuMs()) - before;
  console.log(`  the browser's processor time: mean ${(totalCpuMs / seeks.length).toFixed(0)} ms`);
  await page.close();
}

async function manyGames() {
  const bots = ["a", "b", "c", "d", "e", "f", "g", "h"].flatMap((name) => ["--bot", `${name}=house:raider`]);
  await harness.run(
    "tournament",
    ...bots,
    "--games",
    "100000",
    "--seats",
    "4",
    "--rule",
    "setup=auto",
    "--rule",
    "round_limit=1",
    "--replays",
    "none",
    "--out",
    "many",
  );
  await reportOpeningTimes(
    "The leaderboard of 100,000 games, from a new `watch`",
    async () => `${await harness.watch("many")}#/t/1`,
    ".leaderboard",
  );
  const url = await harness.watch("many");
  await reportOpeningTimes("Their list", () => `${url}#/t/1/games`, ".games");
  const times = [];
  for (const filter of [
    "bot=1",
    "bot=2&won=true",
    "bot=3&against=4&won=false",
    "fault=true",
    "end=conquest",
    "before=100",
  ]) {
    const begun = performance.now();
    await (await fetch(`${url}api/v1/tournaments/1/games?${filter}`)).json();
    times.push(performance.now() - begun);
  }
  report("Filtering them", times);
}

try {
  await longestGame();
  await manyGames();
  console.log(`Load average ${loadavg()[1].toFixed(1)} on ${availableParallelism()} cores.`);
} finally {
  await harness.close();
}
