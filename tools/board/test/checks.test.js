import assert from "node:assert/strict";
import { test } from "node:test";
import { findProblems } from "../src/checks.js";

const square = (x, y, side = 60) => ({
  path: `M${x} ${y}l${side} 0 0 ${side}-${side} 0z`,
  label: [x + side / 2, y + side / 2],
});

/** A and B share an edge, and a route joins B to the island C. */
function board() {
  const territory = (name, borders) => ({ name, continent: "Land", borders });
  return {
    map: {
      continent: [{ name: "Land", bonus: 1 }],
      territory: [territory("A", ["B"]), territory("B", ["C"]), territory("C", [])],
    },
    world: {
      width: 500,
      height: 300,
      territories: { A: square(20, 20), B: square(80, 20), C: square(300, 20) },
      continents: { Land: { outline: square(20, 20).path, label: [250, 250] } },
      routes: [{ between: ["B", "C"], path: "M140 50Q220 40 300 50" }],
    },
  };
}

test("a correct board has no problems", () => {
  const { map, world } = board();
  assert.deepEqual(findProblems(map, world), []);
});

const defects = {
  "C has no shape": ({ world }) => delete world.territories.C,
  "A and B are not neighbours but have no visible gap": ({ map }) => map.territory[0].borders.pop(),
  "B and C are not neighbours but have a route": ({ map }) => map.territory[1].borders.pop(),
  "B and C do not touch and have 0 routes": ({ world }) => world.routes.pop(),
  "A and B share an edge of only 0.0 units": ({ world }) => (world.territories.A = square(19.5, 20)),
  "A and B overlap": ({ world }) => (world.territories.A = square(25, 25)),
  "A and B have badges too close together": ({ world }) => (world.territories.A.label = [70, 50]),
  "A has room for a badge of radius 10.0 only": ({ world }) => (world.territories.A.label = [30, 50]),
  "C leaves the board": ({ world }) => (world.width = 350),
  "the outline of C crosses itself": ({ world }) => (world.territories.C.path = "M300 20l60 60 0-60-60 60z"),
  "the route B-C runs over A": ({ world }) => (world.territories.A = square(190, 20)),
  "the route B-C does not end on the coast of C": ({ world }) => (world.routes[0].path = "M140 50Q220 40 290 50"),
  "the route B-C breaks without leaving by both edges": ({ world }) =>
    (world.routes[0].path = "M140 50Q150 50 160 50M280 50Q290 50 300 50"),
  "the routes B-C and B-C meet": ({ world }) => world.routes.push(world.routes[0]),
  "the caption of Land is not in open sea": ({ world }) => (world.continents.Land.label = [250, 90]),
};

for (const [problem, addDefect] of Object.entries(defects)) {
  test(`finds that ${problem}`, () => {
    const defective = board();
    addDefect(defective);
    const found = findProblems(defective.map, defective.world);
    assert.ok(found.includes(problem), found.join("\n"));
  });
}
