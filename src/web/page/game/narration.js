// The game in words: the log, the caption under the board and the banner over it.

import { seatIcon } from "../board/badge.js";
import { html, svg } from "../dom.js";
import { ENDINGS, formatCount } from "../format.js";
import { actorOf } from "./frame-store.js";
import { card } from "./seats.js";

/** @import { Battle, GameEvent, Timeline } from "../types.js" */
/** @import { Playhead } from "./playhead.js" */

const MAX_LOG_LINES = 40;
const MAX_ROLLS_SHOWN = 3;
/** By face: its pips, as places from 0 to 8 on a grid of three by three. */
const PIPS = ["", "4", "26", "246", "0268", "02468", "023568"];

/** An event's text without the numbers rolled, which are drawn as dice instead. @param {GameEvent} event */
const textWithoutRolls = ({ text, battle }) => (battle?.rolls.length ? text.slice(0, text.lastIndexOf(" (")) : text);

/** The latest lines, newest first. @param {Playhead} playhead */
export function logLines(playhead) {
  const lines = [];
  for (let at = playhead.at; at >= 0 && lines.length < MAX_LOG_LINES; at--) {
    const { events = [] } = playhead.frameStore.frames[at];
    for (const event of events.slice(-MAX_LOG_LINES).reverse()) {
      const isMajor = event.eliminated ?? event.mission_claimed ?? event.forfeited ?? event.traded;
      const kind = `${event.turn_started ? "turn" : ""} ${isMajor ? "major" : ""} ${at === playhead.at ? "now" : ""}`;
      lines.push(
        html(
          "li",
          { class: kind, title: event.text, onclick: () => playhead.seek(at) },
          seatIcon(actorOf(event)),
          html("span", {}, textWithoutRolls(event)),
        ),
      );
    }
  }
  return lines;
}

/** @param {string} face @param {number} owner */
function die(face, owner) {
  const pips = [...PIPS[Number(face)]]
    .map(Number)
    .map((pip) => svg("circle", { cx: 6 + 6 * (pip % 3), cy: 6 + 6 * Math.floor(pip / 3), r: 2.2 }));
  return svg(
    "svg",
    { class: "die", "data-owner": owner, viewBox: "0 0 24 24", role: "img", "aria-label": face },
    svg("rect", { width: 24, height: 24, rx: 5 }),
    pips,
  );
}

/** A roll is five digits: the attacker's three dice and the defender's two, with 0 for none. @param {Battle} battle */
function dice({ rolls, attacker, defender }) {
  const shown = rolls.slice(-MAX_ROLLS_SHOWN).map((roll) => {
    const attack = `${roll}`.slice(0, 3).replaceAll("0", "");
    const defence = `${roll}`.slice(3).replaceAll("0", "");
    return html(
      "span",
      { class: "roll" },
      html(
        "span",
        {},
        [...attack].map((face) => die(face, attacker)),
      ),
      html(
        "span",
        {},
        [...defence].map((face) => die(face, defender)),
      ),
    );
  });
  return [
    rolls.length > MAX_ROLLS_SHOWN && html("small", {}, `${formatCount(rolls.length, "roll")}, ending`),
    ...shown,
  ];
}

/** @param {Timeline} timeline @param {GameEvent[]} events */
export function caption(timeline, events) {
  const mainEvent = events.find((event) => event.battle ?? event.traded ?? event.mission_claimed) ?? events.at(-1);
  if (!mainEvent) return [];
  const conquest = events.find((event) => event.conquered);
  return [
    seatIcon(actorOf(mainEvent)),
    html("p", {}, textWithoutRolls(mainEvent), conquest && conquest !== mainEvent && html("b", {}, ", and takes it")),
    html(
      "div",
      { class: "dice-and-cards" },
      mainEvent.battle && dice(mainEvent.battle),
      mainEvent.traded?.cards.map((id) => card(timeline.game, id)),
    ),
  ];
}

/** The result, or else a major event. @param {Timeline} timeline @param {GameEvent[]} events @param {boolean} isOver */
export function banner({ result, names }, events, isOver) {
  if (isOver && result) {
    const winners = result.seats.flatMap(({ place }, seat) => (place === 1 ? [seat] : []));
    if (winners.length === 0) return ["The game was abandoned"];
    const verb = winners.length === 1 ? "wins" : "share first place";
    return [
      ...winners.map(seatIcon),
      `${winners.map((seat) => names[seat]).join(" and ")} ${verb} ${ENDINGS[result.end]}`,
    ];
  }
  const event = events.find(({ eliminated, mission_claimed, forfeited }) => eliminated ?? mission_claimed ?? forfeited);
  if (!event) return [];
  const { eliminated } = event;
  return [
    seatIcon(actorOf(event)),
    eliminated ? `${names[eliminated.by]} eliminates ${names[eliminated.seat]}` : event.text,
  ];
}
