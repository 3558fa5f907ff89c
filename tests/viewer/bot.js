// A plain stdio bot for the tests.
//   --note TEXT       goes with every reply
//   --illegal-first   its first order is illegal
//   --hold N FILE     from its Nth prompt on, it answers only once FILE exists
//   --crash N         it exits at its Nth prompt
//   --long-game       it rolls one die at a time and takes one territory a turn

import { existsSync } from "node:fs";
import { createInterface } from "node:readline";

const option = (name, nth = 1) =>
  process.argv.includes(name) ? (process.argv[process.argv.indexOf(name) + nth] ?? "") : undefined;
const send = (message) => console.log(JSON.stringify(message));

function orderFor({ legal, view }) {
  if (legal.picks.length > 0) return { pick: { territory: legal.picks[0] } };
  if (legal.trades.length > 0) return { trade: { cards: legal.trades[0].cards } };
  if (legal.deploy) {
    const { territories, armies } = legal.deploy;
    return { deploy: { placements: [{ territory: territories[view.round % territories.length], armies }] } };
  }
  if (legal.move_in) return { move_in: { armies: legal.move_in.least } };
  const isLongGame = option("--long-game") !== undefined;
  const isWorthIt = ({ source, target }) =>
    isLongGame ? view.armies[target] > 1 || view.so_far.conquests === 0 : view.armies[source] > view.armies[target] + 2;
  const attack = legal.attacks.find(isWorthIt);
  if (!attack) return { done: {} };
  return { attack: { source: attack.source, target: attack.target, dice: isLongGame ? 1 : attack.dice } };
}

send({ hello: { protocol_version: 1 } });
for await (const line of createInterface(process.stdin)) {
  for (const prompt of JSON.parse(line).updates?.prompts ?? []) {
    const { game_id, decision_id } = prompt;
    if (decision_id >= Number(option("--crash"))) process.exit(3);
    if (decision_id === Number(option("--hold"))) console.error("holding");
    while (decision_id >= Number(option("--hold")) && !existsSync(option("--hold", 2)))
      await new Promise((done) => setTimeout(done, 50));
    const order =
      decision_id === 0 && option("--illegal-first") !== undefined ? { pick: { territory: 999 } } : orderFor(prompt);
    send({ replies: { replies: [{ game_id, decision_id, order, note: option("--note") }] } });
  }
}
