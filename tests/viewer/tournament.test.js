import assert from "node:assert/strict";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach, before, test } from "node:test";
import { Bench, eventually, getJson, scriptedBot, shownBoard } from "./support.js";

const bench = new Bench();
const bots = (...each) => each.flatMap((bot) => ["--bot", bot]);
let url;
before(async () => {
  await bench.run(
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
  url = await bench.watch("cup");
});
afterEach(() => bench.closePages());
after(() => bench.close());

test("the leaderboard agrees with `standings`, and comes with a history and a grid", async () => {
  const { standings } = JSON.parse(await bench.run("standings", "cup", "--json"));
  const page = await bench.open(url);
  await page.waitForSelector(".history .series");
  assert.deepEqual(
    await page.locator(".leaderboard .bot").allTextContents(),
    standings.map(({ bot }) => bot),
  );
  assert.equal(await page.locator(".leaderboard b").first().textContent(), `${Math.round(standings[0].elo)}`);
  assert.equal(await page.locator(".grid .meeting a").count(), 12);
});

test("the games that a filter lists, page by page, are those that `games` has", async () => {
  const games = (await bench.run("games", "cup", "--json")).trim().split("\n").map(JSON.parse).reverse();
  const page = await bench.open(`${url}#/t/1/games`);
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
  await bench.run(
    "tournament",
    ...bots(`fragile=${scriptedBot("--note", "a private thought", "--slip", "--crash", "5")}`, "house:raider"),
    "--games",
    "2",
    "--time",
    "none",
    "--out",
    "faulty",
  );
  const seen = async (...flags) => {
    const api = `${await bench.watch("faulty", ...flags)}api/v1/tournaments/1`;
    assert.equal((await getJson(`${api}/games?fault=true&bot=0`)).total, 2);
    assert.equal((await getJson(`${api}/games?fault=true&bot=1`)).total, 0);
    return JSON.stringify(
      await Promise.all(
        ["standings", "games", "games/1", "games/1?seat=0", "games/1?seat=1"].map((path) => getJson(`${api}/${path}`)),
      ),
    );
  };
  const [open, own] = [await seen("--public"), await seen()];
  const { detail } = JSON.parse(own)[0].standings.flatMap(({ first_faults }) => first_faults)[0];
  for (const secret of ["a private thought", "territory 999", "faulty/", JSON.stringify(detail)]) {
    assert.deepEqual([open.includes(secret), own.includes(secret)], [false, true], secret);
  }
});

test("a game whose replay was not kept says so", async () => {
  await bench.run("play", "house:raider", "house:raider", "--replays", "none", "--out", "bare");
  const page = await bench.open(`${await bench.watch("bare")}#/t/1/game/1`);
  assert.match(await page.getByRole("alert").textContent(), /without keeping a replay/);
});

/** Starts one game that stands still, some turns in, until `release` is called. */
async function heldGame(out, ...flags) {
  const gate = join(bench.folder, `${out}.go`);
  const held = `held=${scriptedBot("--note", "a private thought", "--hold", "40", gate)}`;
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
  await bench.start(args, /(holding)/);
  return { address: await bench.watch(out), release: () => writeFileSync(gate, "") };
}

test("a live game shows public information only, and becomes its replay", async () => {
  const { address, release } = await heldGame("live");
  const film = await getJson(`${address}api/v1/tournaments/1/live/1`);
  const text = JSON.stringify(film.frames);
  assert.match(text, /draws a card/);
  assert.match(text, /draws a mission/);
  assert.doesNotMatch(text, /"(hand|missions|mission|card|clock_ms|decision|key)"|private thought/);

  const notice = join(bench.folder, "live/live.json");
  assert.equal(statSync(notice).mode & 0o777, 0o600);
  assert.equal(
    (await fetch(`http://${JSON.parse(readFileSync(notice)).address}/api/v1/tournaments/1/live/1`)).status,
    401,
  );

  const [table, page] = [await bench.open(address), await bench.open(address)];
  await page.getByRole("link", { name: /Game 1/ }).click();
  await page.waitForSelector(`.game[data-at="${film.frames.length - 1}"]`);
  await page.getByRole("button", { name: "Pause" }).click();
  const shown = await shownBoard(page);
  release();
  await page.getByLabel("Point of view").waitFor();
  assert.deepEqual(await shownBoard(page), shown);
  await table.getByText("after 1 game").waitFor();
});

test("a fog game is not shown while it is played", async () => {
  const { address } = await heldGame("fog", "--rule", "fog=true");
  assert.deepEqual(await getJson(`${address}api/v1/tournaments/1/live`), { games: [] });
  assert.equal((await fetch(`${address}api/v1/tournaments/1/live/1`)).status, 404);
});
