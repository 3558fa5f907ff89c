// A person's seat: follows the game, and when it is their move, takes their order.

import { load } from "../api.js";
import { fill, html } from "../dom.js";
import { notice } from "../header.js";
import { capital } from "../words.js";
import { Orders } from "./orders.js";
import { Screen } from "./screen.js";

/** @import { Film, Question, Visit } from "../types.js" */
/** @typedef {{ game_id: number, film: Film, question: Question | null }} Sitting */

/** @param {Visit} visit @param {string} token */
export async function playSeat(visit, token) {
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  /** @param {string} known @returns {Promise<{ version: number, sitting: Sitting | null }>} */
  const look = (known) => load(`api/v1/seat?${known}`, { headers, signal: visit.signal });
  let { version, sitting } = await look("");
  while (!sitting) {
    visit.show("Waiting", ...notice("Your seat is ready", "The game begins once the other players are here."));
    ({ version, sitting } = await look(`version=${version}`).then(() => look("")));
  }
  const { game_id } = sitting;
  let { question } = sitting;
  const screen = await Screen.of(visit, sitting.film);
  const { playhead, timeline, board, film } = screen;
  const panel = html("section", { class: "orders", "data-owner": film.seat, "aria-label": "Your move" });
  /** @param {unknown} error */
  const fail = (error) =>
    fill(
      panel,
      html(
        "p",
        { class: "rejected", role: "alert" },
        `${capital(error instanceof Error ? error.message : `${error}`)}. Reload the page to try again.`,
      ),
    );

  /** @param {object} reply */
  function send(reply) {
    const body = JSON.stringify({ game_id, decision_id: question?.decision_id, ...reply });
    question = null;
    playhead.seek(timeline.last, true);
    load("api/v1/seat", { method: "POST", headers, body }).catch(fail);
  }

  /** @type {Question | string | undefined} */
  let shown;
  playhead.listeners.push(() => {
    const wanted = playhead.at < timeline.last ? "behind" : film.result ? "over" : (question ?? "waiting");
    if (wanted === shown) return;
    shown = wanted;
    board.offer(null);
    panel.dataset.state = typeof wanted === "string" ? wanted : wanted.phase;
    if (typeof wanted !== "string") new Orders(panel, screen, wanted, send).draw();
    else if (wanted === "waiting") fill(panel, html("h2", {}, "Waiting for the others…"));
    else if (wanted === "behind")
      fill(
        panel,
        html("h2", {}, "Catching up"),
        html("button", { onclick: () => playhead.seek(timeline.last, true) }, "Skip to now"),
      );
    else
      fill(
        panel,
        html("h2", {}, "The game is over"),
        html("button", { onclick: () => location.reload() }, "Next game, if there is one"),
      );
  });
  screen.show({ panel });
  playhead.isLive = true;
  playhead.speed = 2;
  playhead.seek(timeline.last, true);

  async function follow() {
    while (!film.result) {
      ({ version, sitting } = await look(`version=${version}&game_id=${game_id}&from=${timeline.frames.length}`));
      if (sitting?.game_id !== game_id) return location.reload();
      // The same question again must not wipe an order that is half made.
      if (sitting.question?.decision_id !== question?.decision_id) question = sitting.question;
      screen.extend(sitting.film);
    }
  }
  follow().catch(fail);
}
