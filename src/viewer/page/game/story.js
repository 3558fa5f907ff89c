// The game in words: the log, and the caption of the frame that is shown.

import { emblem } from "../board/badge.js";
import { html, svg } from "../dom.js";
import { ENDINGS, counted } from "../words.js";
import { card } from "./seats.js";
import { actorOf } from "./timeline.js";

/** @import { Battle, Film, GameEvent } from "../types.js" */
/** @import { Playhead } from "./playhead.js" */

const LOG_LINES = 40;
const ROLLS_SHOWN = 3;
/** By face: its pips, as places from 0 to 8 on a grid of three by three. */
const PIPS = ["", "4", "26", "246", "0268", "02468", "023568"];

/** The dice are drawn, so their digits are left out. @param {GameEvent} event */
const brief = ({ text, battle }) => (battle?.rolls.length ? text.slice(0, text.lastIndexOf(" (")) : text);

/** The latest lines, newest first. @param {Playhead} playhead */
export function logLines(playhead) {
  const lines = [];
  for (let at = playhead.at; at >= 0 && lines.length < LOG_LINES; at--) {
    for (const event of (playhead.timeline.frames[at].events ?? []).slice(-LOG_LINES).reverse()) {
      const isMajor = event.eliminated ?? event.mission_claimed ?? event.forfeited ?? event.traded;
      const kind = `${event.turn_started ? "turn" : ""} ${isMajor ? "major" : ""} ${at === playhead.at ? "now" : ""}`;
      lines.push(
        html(
          "li",
          { class: kind, title: event.text, onclick: () => playhead.seek(at) },
          emblem(actorOf(event)),
          html("span", {}, brief(event)),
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
  const shown = rolls.slice(-ROLLS_SHOWN).map((roll) => {
    const [attack, defence] = [`${roll}`.slice(0, 3), `${roll}`.slice(3)].map((digits) => digits.replaceAll("0", ""));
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
  return [rolls.length > ROLLS_SHOWN && html("small", {}, `${counted(rolls.length, "roll")}, ending`), ...shown];
}

/** @param {Film} film @param {GameEvent[]} events */
export function caption(film, events) {
  const lead = events.find((event) => event.battle ?? event.traded ?? event.mission_claimed) ?? events.at(-1);
  if (!lead) return [];
  const sequel = events.find((event) => event.conquered);
  return [
    emblem(actorOf(lead)),
    html("p", {}, brief(lead), sequel && sequel !== lead && html("b", {}, ", and takes it")),
    html(
      "div",
      { class: "props" },
      lead.battle && dice(lead.battle),
      lead.traded?.cards.map((id) => card(film.game, id)),
    ),
  ];
}

/** What deserves a banner over the board. @param {Film} film @param {GameEvent[]} events @param {boolean} isOver */
export function headline({ result, names }, events, isOver) {
  if (isOver && result) {
    const winners = result.seats.flatMap(({ place }, seat) => (place === 1 ? [seat] : []));
    if (winners.length === 0) return ["The game was abandoned"];
    const verb = winners.length === 1 ? "wins" : "share first place";
    return [
      ...winners.map(emblem),
      `${winners.map((seat) => names[seat]).join(" and ")} ${verb} ${ENDINGS[result.end]}`,
    ];
  }
  const event = events.find(({ eliminated, mission_claimed, forfeited }) => eliminated ?? mission_claimed ?? forfeited);
  if (!event) return [];
  const { eliminated } = event;
  return [
    emblem(actorOf(event)),
    eliminated ? `${names[eliminated.by]} eliminates ${names[eliminated.seat]}` : event.text,
  ];
}
