import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { inflateSync } from "node:zlib";
import { Bench, scriptedBot, seek, shownBoard } from "./support.js";

const markup = (what) => `</script><script>ran=1</script><i>${what}`;
const [NAME, NOTE, PLACE] = ["name", "note", "place"].map(markup);
const bench = new Bench();
afterEach(() => bench.closePages());
after(() => bench.close());

before(async () => {
  const places = [PLACE, "B", "C", "D", "E", "F"];
  const territory = (name, at) =>
    `[[territory]]\nname = "${name}"\ncontinent = "Ring"\nborders = ["${places.at(at - 1)}", "${places[(at + 1) % 6]}"]\n`;
  writeFileSync(
    join(bench.folder, "ring.toml"),
    `[[continent]]\nname = "Ring"\nbonus = 2\n${places.map(territory).join("")}`,
  );
  const bot = JSON.stringify(scriptedBot("--note", NOTE, "--slip"));
  writeFileSync(
    join(bench.folder, "cup.toml"),
    `[[bot]]\nname = "${NAME}"\nrun = ${bot}\n[[bot]]\nrun = "house:raider"\n`,
  );
  await bench.run(
    "tournament",
    "cup.toml",
    "--map",
    "ring.toml",
    "--games",
    "2",
    "--seats",
    "2",
    "--time",
    "none",
    "--seed",
    "1",
    "--out",
    "cup",
  );
});

async function exported(name, replay, ...flags) {
  await bench.run("replay", "export", replay, "--to", name, ...flags);
  return join(bench.folder, name);
}

async function assertAllIsText(page) {
  await page.waitForSelector(".game");
  await page.keyboard.press("n");
  for (const [selector, text] of [
    [".seat bdi", NAME],
    [".name", PLACE],
    [".decision blockquote", NOTE],
  ]) {
    assert.ok((await page.locator(selector).allTextContents()).includes(text), selector);
  }
  assert.deepEqual(await page.evaluate(() => [globalThis.ran, document.querySelectorAll("i").length]), [undefined, 0]);
}

test("names and notes stay text, served or exported", async () => {
  const page = await bench.open(await bench.watch("cup"));
  await page.locator(".leaderboard").getByRole("link", { name: NAME }).click();
  await page.getByRole("link", { name: "All its games" }).click();
  await page.getByRole("link", { name: "Watch" }).first().click();
  await assertAllIsText(page);
  await assertAllIsText(
    await bench.open(pathToFileURL(await exported("all.html", "cup/replays/000001.replay", "--private")).href),
  );
});

test("an export has no notes or rejections unless they are asked for", async () => {
  const contents = async (...flags) => {
    const page = readFileSync(await exported("game.html", "cup/replays/000001.replay", ...flags), "utf8");
    return (
      page +
      [...page.matchAll(/data-url="[^"]*">([^<]*)</g)]
        .map(([, packed]) => inflateSync(Buffer.from(packed, "base64")))
        .join("")
    );
  };
  const [shared, whole] = [await contents(), await contents("--private")];
  for (const secret of ["<i>note", "territory 999"])
    assert.deepEqual([shared.includes(secret), whole.includes(secret)], [false, true], secret);
});

test("an export opens from disk with the world's shapes and each seat's view", async () => {
  const replay = await bench.play(
    "house:raider",
    "house:strategist",
    "house:raider",
    "--rule",
    "fog=true",
    "--seed",
    "3",
  );
  const [file, served] = [
    await bench.open(pathToFileURL(await exported("fog.html", replay)).href, { offline: true }),
    await bench.open(await bench.watch(replay)),
  ];
  for (const page of [file, served]) {
    await seek(page, 140);
    await page.getByLabel("Point of view").selectOption("1");
    await page.locator('.land[data-owner="-3"]').first().waitFor();
  }
  assert.deepEqual(await shownBoard(file), await shownBoard(served));
  assert.deepEqual(await file.locator(".sea").boundingBox(), await served.locator(".sea").boundingBox());
});
