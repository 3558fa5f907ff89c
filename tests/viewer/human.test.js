import assert from "node:assert/strict";
import { after, test } from "node:test";
import { Harness, getJson, shownBoard } from "./support.js";

const harness = new Harness();
after(() => harness.close());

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
  const { captured: url, exited } = await harness.start(args, /(http:\S+)\n/);
  const page = await harness.open(url);
  const waitForPhase = (phase) => page.waitForSelector(`.orders[data-state="${phase}"]`);
  const press = (name) => page.getByRole("button", { name, exact: typeof name === "string" }).click();
  const api = new URL("/api/v1/seat", url);
  const token = url.split("/").at(-1);
  const fetchSeat = async () => (await getJson(api, { headers: { authorization: `Bearer ${token}` } })).sitting;

  await waitForPhase("deploy");
  const { territories } = (await fetchSeat()).film.game.map;
  const start = await shownBoard(page);
  const isWeakEnemy = (id) => start.owners[id] !== 0 && start.armies[id] === 1;
  const source = territories.findIndex(({ neighbours }, id) => start.owners[id] === 0 && neighbours.some(isWeakEnemy));
  const target = territories[source].neighbours.find(isWeakEnemy);
  const territoryShape = (id) => page.locator(".territory").nth(id);
  async function click(id) {
    const { x, y, width, height } = await page.locator(".badge").nth(id).boundingBox();
    await page.mouse.click(x + width / 2, y + height / 2);
  }

  await page.getByLabel("Armies a click").selectOption("Infinity");
  await click(source);
  await press("Deploy");
  await waitForPhase("attack");
  assert.ok((await shownBoard(page)).armies[source] >= start.armies[source] + 3);
  await territoryShape(source).press("Enter");
  await territoryShape(target).press("Enter");
  await press("Fight to the end");
  await waitForPhase("move-in");
  await press(/^Move in/);
  await waitForPhase("attack");
  assert.equal((await shownBoard(page)).owners[target], 0);
  await press("End attacks");
  await waitForPhase("fortify");
  await press("End turn");
  await press("Skip to now");
  await waitForPhase("deploy");
  assert.equal(await page.locator('.seat[data-owner="0"] .card:not(.back)').count(), 1);

  const timeline = (await fetchSeat()).film;
  assert.deepEqual(timeline.names, ["Seat 0 (you)", "Seat 1", "Seat 2"]);
  assert.deepEqual(
    timeline.frames
      .flatMap(({ seats = [] }) => seats)
      .filter(([seat, summary]) => seat !== 0 && (summary.hand ?? summary.missions)),
    [],
  );
  assert.equal((await fetch(api)).status, 401);

  const last = await shownBoard(page);
  page.once("dialog", (dialog) => dialog.accept());
  await press("Resign");
  await waitForPhase("over");
  assert.equal(await exited, 0);
  const { seats } = JSON.parse(await harness.run("games", "game", "--json"));
  assert.deepEqual([seats[0].fault, seats[0].decisions], ["resigned", 5]);
  const replay = await harness.open(`${await harness.watch("game")}#/t/1/game/1?decision=${seats[0].fault_decision}`);
  await replay.getByText("It forfeits here").waitFor();
  assert.deepEqual(await shownBoard(replay), last);
});
