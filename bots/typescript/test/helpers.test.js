import assert from "node:assert/strict";
import { test } from "node:test";

import { battleOdds, Position } from "arbiter-bot";

/** The same figures, from every way that the dice can fall. */
function byBruteForce(attackers, defenders, known = new Map()) {
  if (attackers === 0 || defenders === 0) return [Number(defenders === 0), attackers, defenders];
  const key = `${attackers} ${defenders}`;
  if (known.has(key)) return known.get(key);
  const attackDice = Math.min(attackers, 3);
  const defenceDice = Math.min(defenders, 2);
  const ways = 6 ** (attackDice + defenceDice);
  let sum = [0, 0, 0];
  for (let way = 0; way < ways; way++) {
    const dice = [...way.toString(6).padStart(attackDice + defenceDice, "0")];
    const [ours, theirs] = [dice.slice(0, attackDice), dice.slice(attackDice)].map((d) =>
      d.sort().reverse(),
    );
    const pairs = theirs.slice(0, attackDice);
    const kills = pairs.filter((die, i) => ours[i] > die).length;
    const after = byBruteForce(attackers - pairs.length + kills, defenders - kills, known);
    sum = sum.map((figure, i) => figure + after[i] / ways);
  }
  known.set(key, sum);
  return sum;
}

test("battle odds match the dice", () => {
  const known = new Map();
  for (let attackers = 0; attackers <= 5; attackers++) {
    for (let defenders = 0; defenders <= 5; defenders++) {
      const expected = byBruteForce(attackers, defenders, known);
      Object.values(battleOdds(attackers, defenders)).forEach((figure, i) =>
        assert.ok(Math.abs(figure - expected[i]) < 1e-9, `${attackers} against ${defenders}`),
      );
    }
  }
});

test("a battle beyond the table follows from those within it", () => {
  const chance = (attackers, defenders) => battleOdds(attackers, defenders).conquest;
  const afterOneRoll = 2275 * chance(127, 128) + 2611 * chance(128, 127) + 2890 * chance(129, 126);
  assert.ok(Math.abs(chance(129, 128) - afterOneRoll / 7776) < 1e-12);
  assert.throws(() => battleOdds(-1, 2), RangeError);
});

test("a position knows its borders, continents, paths, cards and missions", () => {
  // 0 - 1 - 2 - 3, and one way from 3 to 0.
  const borders = [[1], [0, 2], [1, 3], [2, 0]];
  const map = {
    territories: borders.map((neighbours, id) => ({ name: `T${id}`, neighbours })),
    continents: [
      { bonus: 2, territories: [0, 1] },
      { bonus: 5, territories: [2, 3] },
      { bonus: 9, territories: [] },
    ],
    cards: [{ picture: 1 }, { picture: 2, territory: 3 }],
  };
  const view = {
    seat: 1,
    owners: [1, 1, 0, 1],
    armies: [1, 2, 1, 4],
    hand: [1],
    missions: [{ mission: 0, have: 3, need: 4 }],
  };
  const position = new Position({ map, missions: [{ text: "Hold 4" }] }, { view, legal: {} });
  assert.deepEqual(position.borders(), [1, 3]);
  assert.deepEqual([position.continents(), position.missing(1)], [[0], [2]]);
  assert.deepEqual([position.income(), position.income(0)], [5, 3]);
  assert.deepEqual(position.path(0, 3), [0, 1, 2, 3]);
  const isMine = (id) => position.isMine(id);
  assert.deepEqual(
    [position.path(0, 3, isMine), position.path(3, 1, isMine)],
    [undefined, [3, 0, 1]],
  );
  assert.equal(position.odds(1, 2), 15 / 36);
  assert.deepEqual(position.hand(), [{ id: 1, picture: 2, territory: 3 }]);
  assert.deepEqual(position.missions(), [{ text: "Hold 4", mission: 0, have: 3, need: 4 }]);
});
