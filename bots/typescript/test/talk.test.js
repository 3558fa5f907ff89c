import assert from "node:assert/strict";
import { test } from "node:test";

import { Bot, Owner, Phase, play, Status } from "arbiter-bot";

import { tournament } from "./support.js";

const DIPLOMATS = "--bot house:diplomat --bot house:diplomat --seats 3 --games 6";
const TALK = `${DIPLOMATS} --rule round_limit=12 --rule talk=true`;

function logOf(t) {
  const { mock } = t.mock.method(console, "error", () => {});
  return () => mock.calls.map((call) => call.arguments.join(" ")).join("\n");
}

test("no talk is lost to rejections or defences", async (t) => {
  const log = logOf(t);
  const remote = await tournament(t, `${TALK} --rule setup=deal`);
  const seen = { heard: 0, accepted: 0, offered: 0, negotiations: 0, turns: 0, deploys: 0 };
  const said = new Map();
  class ClumsyBot extends Bot {
    unheard = [];
    async negotiate(position, messages) {
      const { seat: me, turn, round, statuses } = position.view;
      assert.equal(turn, me);
      assert.deepEqual(messages, [...this.unheard, ...position.messages()]);
      this.hasNegotiated = true;
      seen.heard += messages.length;
      seen.negotiations += 1;
      seen.turns += round > 0;
      this.say("🎲".repeat(600));
      for (const seat of position.offers().keys()) {
        this.acceptTruce(seat);
        seen.accepted += 1;
      }
      // A diplomat makes no offer to a seat with which it has a truce.
      if (this.start.gameId % 2) return;
      for (const [seat, status] of statuses.entries()) {
        if (seat === me || status !== Status.PLAYING) continue;
        this.offerTruce(seat, 2);
        seen.offered += 1;
      }
    }
    decide(position) {
      this.unheard = this.hasNegotiated ? [] : [...this.unheard, ...position.messages()];
      this.hasNegotiated = false;
      this.countOwnMessages(position.events);
      if (position.view.phase === Phase.DEFEND) this.say("ouch");
      else if (!position.rejection) return { pick: { territory: 999 } };
      seen.deploys += position.view.phase === Phase.DEPLOY;
      return super.decide(position);
    }
    gameOver(end) {
      this.countOwnMessages(end.events);
    }
    countOwnMessages(events) {
      for (const { said: message } of events) {
        if (message?.seat !== this.start.seat) continue;
        said.set(message.text, (said.get(message.text) ?? 0) + 1);
      }
    }
  }
  await play(ClumsyBot, { ...remote, chooseDefence: true });
  const { truces, faults } = await remote.standing();
  assert.equal(faults, 0);
  assert.doesNotMatch(log(), /dropped/);
  assert.equal(truces.offered, seen.offered);
  assert.ok(truces.made >= seen.accepted && seen.accepted > 0 && seen.heard > 0);
  assert.equal(seen.turns, seen.deploys);
  assert.equal(said.get("🎲".repeat(500)), seen.negotiations);
  assert.ok(said.get("ouch") > 0);
});

test("what is dropped is logged, and is no fault", async (t) => {
  const log = logOf(t);
  const remote = await tournament(t, TALK);
  class CarelessBot extends Bot {
    negotiate() {
      this.offerTruce(Owner.NEUTRAL, 3);
      this.acceptTruce(this.start.seat);
    }
  }
  await play(CarelessBot, remote);
  assert.equal((await remote.standing()).faults, 0);
  assert.match(log(), /-2 is not a seat/);
  assert.match(log(), /has no open offer/);
});

test("a bot keeps fields of its own", async (t) => {
  const remote = await tournament(t, TALK);
  class OldBot extends Bot {
    negotiate = true;
    say = "mine";
  }
  await play(OldBot, remote);
  assert.equal((await remote.standing()).faults, 0);
});
