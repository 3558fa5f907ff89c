import assert from "node:assert/strict";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach, before, test } from "node:test";
import { Harness, eventually, getJson, scriptedBot, shownBoard } from "./support.js";

const harness = new Harness();
const bots = (...each) => each.flatMap((bot) => ["--bot", bot]);
let url;
before(async () => {
  await harness.run(
    "tournament",
    ...bots("house:strategist", "house:raider", "other=house:raider", "house:turtle"),
    "--games",
    "120",
    "--seats",
    "3",
    "--seed",
    "1",
    "--rule",
    "round_limit=15",
    "--out",
    "cup",
  );
  url = await harness.watch("cup");
});
afterEach(() => harness.closePages());
after(() => harness.close());

test("the leaderboard agrees with `standings`, and comes with a history and a head-to-head table", async () => {
  const { standings } = JSON.parse(await harness.run("standings", "cup", "--json"));
  const page = await harness.open(url);
  await page.waitForSelector(".history .series");
  assert.deepEqual(
    await page.locator(".leaderboard .bot").allTextContents(),
    standings.map(({ bot }) => bot),
  );
  assert.equal(await page.locator(".leaderboard b").first().textContent(), `${Math.round(standings[0].elo)}`);
  assert.equal(await page.locator(".head-to-head .matchup a").count(), 12);
});

test("the games that a filter lists, page by page, are those that `games` has", async () => {
  const games = (await harness.run("games", "cup", "--json")).trim().split("\n").map(JSON.parse).reverse();
  const page = await harness.open(`${url}#/t/1/games`);
  const assertListed = async (wanted) => {
    const ids = wanted.slice(0, 50).map(({ id }) => `${id}`);
    assert.ok(ids.length > 0);
    await eventually(async () => `${await page.locator(".games td:first-child").allTextContents()}` === `${ids}`);
  };
  await assertListed(games);
  await page.getByRole("button", { name: "Older" }).click();
  await assertListed(games.slice(50));
  await page.getByLabel("Bot", { exact: true }).selectOption({ label: "raider" });
  await assertListed(games.filter(({ seats }) => seats.some(({ bot }) => bot === "raider")));
  await page.getByLabel("Result").selectOption({ label: "It lost" });
  await page.getByLabel("Ending").selectOption("conquest");
  await assertListed(
    games.filter(
      ({ seats, end }) => end === "conquest" && seats.some(({ bot, place }) => bot === "raider" && place > 1),
    ),
  );
});

test("the public sees that a bot faulted, but not its notes, its rejected orders or any path", async () => {
  await harness.run(
    "tournament",
    ...bots(`fragile=${scriptedBot("--note", "a private thought", "--illegal-first", "--crash", "5")}`, "house:raider"),
    "--games",
    "2",
    "--time",
    "none",
    "--out",
    "faulty",
  );
  const fetchResponses = async (...flags) => {
    const api = `${await harness.watch("faulty", ...flags)}api/v1/tournaments/1`;
    assert.equal((await getJson(`${api}/games?fault=true&bot=0`)).total, 2);
    assert.equal((await getJson(`${api}/games?fault=true&bot=1`)).total, 0);
    return JSON.stringify(
      await Promise.all(
        ["standings", "games", "games/1", "games/1?seat=0", "games/1?seat=1"].map((path) => getJson(`${api}/${path}`)),
      ),
    );
  };
  const publicText = await fetchResponses("--public");
  const privateText = await fetchResponses();
  const { detail } = JSON.parse(privateText)[0].standings.flatMap(({ first_faults }) => first_faults)[0];
  for (const secret of ["a private thought", "territory 999", "faulty/", JSON.stringify(detail)]) {
    assert.deepEqual([publicText.includes(secret), privateText.includes(secret)], [false, true], secret);
  }
});

test("a game whose replay was not kept says so", async () => {
  await harness.run("play", "house:raider", "house:raider", "--replays", "none", "--out", "bare");
  const page = await harness.open(`${await harness.watch("bare")}#/t/1/game/1`);
  assert.match(await page.getByRole("alert").textContent(), /without keeping a replay/);
});

/** Starts one game that pauses after a few turns, until `release` is called. */
async function heldGame(out, ...flags) {
  const releaseFile = join(harness.folder, `${out}.go`);
  const held = `held=${scriptedBot("--note", "a private thought", "--hold", "40", releaseFile)}`;
  const args = [
    "play",
    held,
    "house:turtle",
    "house:turtle",
    "--rules",
    "mission",
    "--rule",
    "setup=auto",
    "--rule",
    "round_limit=20",
    "--time",
    "900+1",
    "--seed",
    "1",
    "--out",
    out,
    ...flags,
  ];
  await harness.start(args, /(holding)/);
  return { address: await harness.watch(out), release: () => writeFileSync(releaseFile, "") };
}

test("a live game shows public information only, and becomes its replay", async () => {
  const { address, release } = await heldGame("live");
  const timeline = await getJson(`${address}api/v1/tournaments/1/live/1`);
  const text = JSON.stringify(timeline.frames);
  assert.match(text, /draws a card/);
  assert.match(text, /draws a mission/);
  assert.doesNotMatch(text, /"(hand|missions|mission|card|clock_ms|decision|key)"|private thought/);

  const liveFile = join(harness.folder, "live/live.json");
  assert.equal(statSync(liveFile).mode & 0o777, 0o600);
  assert.equal(
    (await fetch(`http://${JSON.parse(readFileSync(liveFile)).address}/api/v1/tournaments/1/live/1`)).status,
    401,
  );

  const standingsPage = await harness.open(address);
  const page = await harness.open(address);
  await page.getByRole("link", { name: /Game 1/ }).click();
  await page.waitForSelector(`.game[data-at="${timeline.frames.length - 1}"]`);
  await page.getByRole("button", { name: "Pause" }).click();
  const shown = await shownBoard(page);
  release();
  await page.getByLabel("Point of view").waitFor();
  assert.deepEqual(await shownBoard(page), shown);
  await standingsPage.getByText("after 1 game").waitFor();
});

test("a fog game is not shown while it is played", async () => {
  const { address } = await heldGame("fog", "--rule", "fog=true");
  assert.deepEqual(await getJson(`${address}api/v1/tournaments/1/live`), { games: [] });
  assert.equal((await fetch(`${address}api/v1/tournaments/1/live/1`)).status, 404);
});
