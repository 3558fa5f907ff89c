import assert from "node:assert/strict";
import { after, test } from "node:test";
import { Bench, getJson, shownBoard } from "./support.js";

const bench = new Bench();
after(() => bench.close());

test("a person plays a turn by mouse and keyboard, with no clock, and is told no more than a bot", async () => {
  const args = [
    "play",
    "human",
    "rival=house:raider",
    "house:turtle",
    "--rules",
    "mission",
    "--rule",
    "setup=auto",
    "--time",
    "0.001+0",
    "--seed",
    "1",
    "--out",
    "game",
    "--json",
  ];
  const { found: url, exited } = await bench.start(args, /(http:\S+)\n/);
  const page = await bench.open(url);
  const asked = (phase) => page.waitForSelector(`.orders[data-state="${phase}"]`);
  const press = (name) => page.getByRole("button", { name, exact: typeof name === "string" }).click();
  const [api, token] = [new URL("/api/v1/seat", url), url.split("/").at(-1)];
  const look = async () => (await getJson(api, { headers: { authorization: `Bearer ${token}` } })).sitting;

  await asked("deploy");
  const { territories } = (await look()).film.game.map;
  const start = await shownBoard(page);
  const isWeakEnemy = (id) => start.owners[id] !== 0 && start.armies[id] === 1;
  const source = territories.findIndex(({ neighbours }, id) => start.owners[id] === 0 && neighbours.some(isWeakEnemy));
  const target = territories[source].neighbours.find(isWeakEnemy);
  const land = (id) => page.locator(".land").nth(id);
  async function click(id) {
    const { x, y, width, height } = await page.locator(".badge").nth(id).boundingBox();
    await page.mouse.click(x + width / 2, y + height / 2);
  }

  await page.getByLabel("Armies a click").selectOption("Infinity");
  await click(source);
  await press("Deploy");
  await asked("attack");
  assert.ok((await shownBoard(page)).armies[source] >= start.armies[source] + 3);
  await land(source).press("Enter");
  await land(target).press("Enter");
  await press("Fight to the end");
  await asked("move-in");
  await press(/^Move in/);
  await asked("attack");
  assert.equal((await shownBoard(page)).owners[target], 0);
  await press("End attacks");
  await asked("fortify");
  await press("End turn");
  await press("Skip to now");
  await asked("deploy");
  assert.equal(await page.locator('.seat[data-owner="0"] .card:not(.back)').count(), 1);

  const { film } = await look();
  assert.deepEqual(film.names, ["Seat 0 (you)", "Seat 1", "Seat 2"]);
  assert.deepEqual(
    film.frames
      .flatMap(({ seats = [] }) => seats)
      .filter(([seat, panel]) => seat !== 0 && (panel.hand ?? panel.missions)),
    [],
  );
  assert.equal((await fetch(api)).status, 401);

  const last = await shownBoard(page);
  page.once("dialog", (dialog) => dialog.accept());
  await press("Resign");
  await asked("over");
  assert.equal(await exited, 0);
  const { seats } = JSON.parse(await bench.run("games", "game", "--json"));
  assert.deepEqual([seats[0].fault, seats[0].decisions], ["resigned", 5]);
  const replay = await bench.open(`${await bench.watch("game")}#/t/1/game/1?decision=${seats[0].fault_decision}`);
  await replay.getByText("It forfeits here").waitFor();
  assert.deepEqual(await shownBoard(replay), last);
});
