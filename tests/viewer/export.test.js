import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { inflateSync } from "node:zlib";
import { Harness, scriptedBot, seek, shownBoard } from "./support.js";

const markup = (what) => `</script><script>ran=1</script><i>${what}`;
const [NAME, NOTE, TERRITORY] = ["name", "note", "place"].map(markup);
const harness = new Harness();
afterEach(() => harness.closePages());
after(() => harness.close());

before(async () => {
  const territoryNames = [TERRITORY, "B", "C", "D", "E", "F"];
  const territory = (name, index) => {
    const previous = territoryNames.at(index - 1);
    const next = territoryNames[(index + 1) % 6];
    return `[[territory]]\nname = "${name}"\ncontinent = "Ring"\nborders = ["${previous}", "${next}"]\n`;
  };
  writeFileSync(
    join(harness.folder, "ring.toml"),
    `[[continent]]\nname = "Ring"\nbonus = 2\n${territoryNames.map(territory).join("")}`,
  );
  const bot = JSON.stringify(scriptedBot("--note", NOTE, "--illegal-first"));
  writeFileSync(
    join(harness.folder, "cup.toml"),
    `[[bot]]\nname = "${NAME}"\nrun = ${bot}\n[[bot]]\nrun = "house:raider"\n`,
  );
  await harness.run(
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
  await harness.run("replay", "export", replay, "--to", name, ...flags);
  return join(harness.folder, name);
}

async function assertAllIsText(page) {
  await page.waitForSelector(".game");
  await page.keyboard.press("n");
  for (const [selector, text] of [
    [".seat bdi", NAME],
    [".territory-name", TERRITORY],
    [".decision blockquote", NOTE],
  ]) {
    assert.ok((await page.locator(selector).allTextContents()).includes(text), selector);
  }
  assert.deepEqual(await page.evaluate(() => [globalThis.ran, document.querySelectorAll("i").length]), [undefined, 0]);
}

test("names and notes stay text, served or exported", async () => {
  const page = await harness.open(await harness.watch("cup"));
  await page.locator(".leaderboard").getByRole("link", { name: NAME }).click();
  await page.getByRole("link", { name: "All its games" }).click();
  await page.getByRole("link", { name: "Watch" }).first().click();
  await assertAllIsText(page);
  const file = await exported("all.html", "cup/replays/000001.replay", "--private");
  await assertAllIsText(await harness.open(pathToFileURL(file).href));
});

test("an export has no notes or rejections unless they are asked for", async () => {
  const contents = async (...flags) => {
    const page = readFileSync(await exported("game.html", "cup/replays/000001.replay", ...flags), "utf8");
    const embedded = [...page.matchAll(/data-url="[^"]*">([^<]*)</g)];
    const inflated = embedded.map(([, base64]) => inflateSync(Buffer.from(base64, "base64")));
    return page + inflated.join("");
  };
  const publicExport = await contents();
  const privateExport = await contents("--private");
  for (const secret of ["<i>note", "territory 999"])
    assert.deepEqual([publicExport.includes(secret), privateExport.includes(secret)], [false, true], secret);
});

test("an export opens from disk with the world's shapes, win chances and each seat's view", async () => {
  const replay = await harness.play(
    "house:raider",
    "house:strategist",
    "house:raider",
    "--rule",
    "fog=true",
    "--seed",
    "3",
  );
  const file = await harness.open(pathToFileURL(await exported("fog.html", replay)).href, { offline: true });
  const served = await harness.open(await harness.watch(replay));
  for (const page of [file, served]) {
    await seek(page, 140);
    await page.locator(".win-chance").first().waitFor();
    await page.getByLabel("Point of view").selectOption("1");
    await page.locator('.territory[data-owner="-3"]').first().waitFor();
  }
  assert.deepEqual(await shownBoard(file), await shownBoard(served));
  assert.deepEqual(await file.locator(".board-area").boundingBox(), await served.locator(".board-area").boundingBox());
  await file.keyboard.press(",");
  assert.match(await file.locator(".play-on code").first().textContent(), /^arbiter play .* --from FILE --decision/);
});
