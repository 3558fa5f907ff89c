import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { after, afterEach, before, test } from "node:test";
import { Harness, eventually, getJson, scriptedBot, seek, shownBoard } from "./support.js";

const harness = new Harness();
const HOUSE = ["a=house:strategist", "b=house:raider", "c=house:strategist", "d=house:raider"];
let replay, url;
before(async () => {
  replay = await harness.play(...HOUSE, "--rules", "mission", "--seed", "7");
  url = await harness.watch(replay);
});
afterEach(() => harness.closePages());
after(() => harness.close());

/** Each decision of one seat, with the view that it was sent, and the frame at which it stands. */
async function prompts(file, seat) {
  const { steps } = JSON.parse(await harness.run("replay", "export", file, "--to", "-"));
  const rows = (await harness.run("replay", "export", file, "--to", "-", "--seat", `${seat}`)).trim().split("\n");
  const frames = steps.flatMap((step, at) => (step.seat === seat ? [at] : []));
  assert.equal(frames.length, rows.length);
  return rows.map((row, nth) => ({ at: frames[nth], ...JSON.parse(row) }));
}

const shownFrame = async (page) => Number(await page.locator(".game").getAttribute("data-at"));

test("the board and the panels equal the replay's state, in whatever order moments are visited", async () => {
  const page = await harness.open(url);
  const decisions = await prompts(replay, 2);
  for (const share of [0.99, 0, 0.6, 0.3, 0.8, 0.61]) {
    const { at: frame, view } = decisions[Math.floor(share * decisions.length)];
    await seek(page, frame);
    assert.deepEqual(await shownBoard(page), { owners: view.owners, armies: view.armies });
    const panel = page.getByRole("region", { name: "c", exact: true });
    assert.equal(
      await panel.locator("[data-stat=territories]").textContent(),
      `${view.owners.filter((owner) => owner === 2).length}`,
    );
    assert.equal(await panel.locator(".card").count(), view.hand.length);
    assert.deepEqual(
      await panel.locator(".held b").allTextContents(),
      view.missions.map(({ have, need }) => `${have}/${need}`),
    );
  }
});

test("an attack has an arrow, and the dice that were rolled", async () => {
  const { steps } = JSON.parse(await harness.run("replay", "export", replay, "--to", "-"));
  const step = steps.findIndex(({ events }) => events[0]?.battle);
  const page = await harness.open(`${url}#/?at=${step + 1}`);
  await page.locator(".arrow.attack").first().waitFor({ state: "attached" });
  const faces = await page
    .locator(".roll:last-child .die")
    .evaluateAll((dice) => dice.map((die) => die.querySelectorAll("circle").length));
  assert.equal(faces.join(""), `${steps[step].events[0].battle.rolls.at(-1)}`.replaceAll("0", ""));
});

test("the keys, the chart and the address all move through the game", async () => {
  const page = await harness.open(`${url}#/?at=150`);
  await page.waitForSelector('.game[data-at="150"]');
  await page.keyboard.press("ArrowDown");
  const turn = await shownFrame(page);
  assert.match(await page.locator(".log li").first().textContent(), /starts its turn/);
  await page.keyboard.press("ArrowRight");
  assert.equal(await shownFrame(page), turn + 1);
  await page.keyboard.press("ArrowUp");
  assert.equal(await shownFrame(page), turn);
  await page.waitForURL(`**?at=${turn}`);
  await page.keyboard.press("?");
  await page.getByRole("dialog", { name: "Keys" }).getByRole("button", { name: "Close" }).click();
  await page.locator(".plot").click({ position: { x: 0, y: 20 } });
  assert.equal(await shownFrame(page), 0);
  await page.getByRole("button", { name: "Play" }).click();
  await eventually(async () => (await shownFrame(page)) > 5);
  await page.keyboard.press("End");
  assert.match(await page.locator(".banner").textContent(), /wins/);
});

test("presenting shows nothing that has not happened yet", async () => {
  const { steps } = JSON.parse(await harness.run("replay", "export", replay, "--to", "-"));
  const firstCard = steps.findIndex(({ events }) => events.some((event) => event.card_drawn));
  const page = await harness.open(`${url}#/?at=${firstCard + 1}`);
  await page.waitForSelector(".decision h2");
  const spoilers = [".scrubber", ".frame-count", ".decision h2", ".held", ".seat .card:not(.back)"];
  for (const spoiler of spoilers) assert.ok((await page.locator(`${spoiler}:visible`).count()) > 0, spoiler);
  const moments = await page.locator(".moments button").count();
  await page.keyboard.press("p");
  assert.ok((await page.locator(".moments button").count()) < moments);
  for (const spoiler of [...spoilers, ".won"]) {
    assert.equal(await page.locator(`${spoiler}:visible`).count(), 0, spoiler);
  }
});

test("a seat's view under fog is what the seat was sent, and its timeline holds no other seat's secrets", async () => {
  const botWithNotes = scriptedBot("--note", "the plan of seat 0");
  const foggy = await harness.play(
    botWithNotes,
    ...HOUSE.slice(0, 3),
    "--rules",
    "mission",
    "--rule",
    "fog=true",
    "--seed",
    "2",
    "--time",
    "600+1",
  );
  const address = await harness.watch(foggy);
  const page = await harness.open(`${address}#/?seat=1`);
  const decisions = await prompts(foggy, 1);
  for (const { at: frame, view } of decisions.slice(-40).filter((_, nth) => nth % 10 === 0)) {
    await seek(page, frame);
    assert.deepEqual(await shownBoard(page), { owners: view.owners, armies: view.armies });
    assert.equal(
      await page.locator(".command code").textContent(),
      `arbiter replay ask ${foggy} --decision ${frame + 1} BOT`,
    );
  }
  assert.ok(decisions.slice(-40).some(({ view }) => view.owners.includes(-3)));

  const secrets = ({ frames }) =>
    frames.flatMap(({ seats = [], events = [], decision }) => [
      ...seats.filter(([seat, panel]) => seat !== 1 && (panel.hand ?? panel.missions ?? panel.clock_ms) !== undefined),
      ...events
        .map((event) => event.card_drawn ?? event.mission_drawn)
        .filter((drawn) => drawn?.seat !== 1 && (drawn?.card ?? drawn?.mission) !== undefined),
      ...(decision && decision.seat !== 1 ? [decision] : []),
    ]);
  const own = await getJson(`${address}api/v1/replay?seat=1`);
  const whole = await getJson(`${address}api/v1/replay`);
  assert.deepEqual(secrets(own), []);
  assert.ok(secrets(whole).length > 0);
  assert.deepEqual(
    [own, whole].map((timeline) => JSON.stringify(timeline).includes("the plan of seat 0")),
    [false, true],
  );
});

test("every border of a generated map is land that touches or a line, and the page fits a phone", async () => {
  const generated = await harness.play(...HOUSE, "--map", "random:30", "--seed", "1");
  const address = await harness.watch(generated);
  const page = await harness.open(address, { viewport: { width: 360, height: 740 } });
  await page.waitForSelector(".game");
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  const { territories } = (await getJson(`${address}api/v1/replay`)).game.map;
  const { touching, lines } = await page.evaluate(() => {
    const outlines = [...document.querySelectorAll(".territory")].map((territoryShape) =>
      territoryShape
        .getAttribute("d")
        .slice(1, -1)
        .split("L")
        .map((point) => point.split(" ").map(Number)),
    );
    const touch = (a, b) => a.some(([x, y]) => b.some(([u, v]) => Math.hypot(x - u, y - v) < 5));
    const pairs = outlines.flatMap((a, id) =>
      outlines.slice(0, id).flatMap((b, other) => (touch(a, b) ? [[id, other]] : [])),
    );
    return { touching: pairs, lines: document.querySelector(".routes").getAttribute("d").split("M").length - 1 };
  });
  assert.deepEqual(
    touching.filter(([id, other]) => !territories[id].neighbours.includes(other)),
    [],
  );
  assert.ok(
    touching.length > lines &&
      touching.length + lines >= territories.flatMap(({ neighbours }) => neighbours).length / 2,
  );
});

test("a damaged replay gets a page that says so", async () => {
  const cut = join(harness.folder, "cut.replay");
  writeFileSync(cut, readFileSync(replay).subarray(0, 500));
  const page = await harness.open(await harness.watch(cut));
  assert.match(await page.getByRole("alert").textContent(), /The replay is cut off/);
});

test("the server answers only for its own host, under a strict policy", async () => {
  const requestWithHost = (host) =>
    new Promise((done) =>
      request(`${url}api/v1/replay`, { headers: { host } }, (response) => done(response.resume())).end(),
    );
  const own = await requestWithHost(`localhost:${new URL(url).port}`);
  const foreign = await requestWithHost("elsewhere.example");
  assert.deepEqual([own.statusCode, foreign.statusCode], [200, 421]);
  assert.match(own.headers["content-security-policy"], /^default-src 'none'; script-src 'self';/);
});
