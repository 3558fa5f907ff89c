// A person's seat: follows the game, and when it is their move, takes their order.

import { fetchJson } from "../api.js";
import { html, setChildren } from "../dom.js";
import { capitalise } from "../format.js";
import { notice } from "../header.js";
import { OrderForm } from "./order-form.js";
import { GameScreen } from "./screen.js";

/** @import { PageContext, Question, Timeline } from "../types.js" */
/** @typedef {{ game_id: number, film: Timeline, question: Question | null }} HumanSeat */

/** @param {PageContext} context @param {string} token */
export async function playSeat(context, token) {
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  let version = 0;

  /** @param {string} query With a `version`, the arbiter answers once it has a newer one. */
  async function fetchSeat(query) {
    /** @type {{ version: number, sitting: HumanSeat | null }} */
    const response = await fetchJson(`api/v1/seat?${query}`, { headers, signal: context.signal });
    version = response.version;
    return response.sitting;
  }

  let seat = await fetchSeat("");
  while (!seat) {
    context.show("Waiting", ...notice("Your seat is ready", "The game begins once the other players are here."));
    await fetchSeat(`version=${version}`);
    seat = await fetchSeat("");
  }
  const { game_id } = seat;
  let { question } = seat;
  const screen = await GameScreen.create(context, seat.film);
  const { playhead, frameStore, board, timeline } = screen;
  const panel = html("section", { class: "orders", "data-owner": timeline.seat, "aria-label": "Your move" });

  /** @param {unknown} error */
  function showError(error) {
    const cause = error instanceof Error ? error.message : `${error}`;
    setChildren(
      panel,
      html("p", { class: "rejected", role: "alert" }, `${capitalise(cause)}. Reload the page to try again.`),
    );
  }

  /** @param {object} reply */
  function send(reply) {
    const body = JSON.stringify({ game_id, decision_id: question?.decision_id, ...reply });
    question = null;
    playhead.seek(frameStore.last, true);
    fetchJson("api/v1/seat", { method: "POST", headers, body }).catch(showError);
  }

  function panelState() {
    if (playhead.at < frameStore.last) return "behind";
    if (timeline.result) return "over";
    return question ?? "waiting";
  }

  /** @type {Question | string | undefined} */
  let shownState;
  playhead.listeners.push(() => {
    const state = panelState();
    if (state === shownState) return;
    shownState = state;
    board.setChoices(null);
    panel.dataset.state = typeof state === "string" ? state : state.phase;
    if (typeof state !== "string") new OrderForm(panel, screen, state, send).draw();
    else if (state === "waiting") setChildren(panel, html("h2", {}, "Waiting for the others…"));
    else if (state === "behind")
      setChildren(
        panel,
        html("h2", {}, "Catching up"),
        html("button", { onclick: () => playhead.seek(frameStore.last, true) }, "Skip to now"),
      );
    else
      setChildren(
        panel,
        html("h2", {}, "The game is over"),
        html("button", { onclick: () => location.reload() }, "Next game, if there is one"),
      );
  });
  screen.show({ panel });
  playhead.isLive = true;
  playhead.speed = 2;
  playhead.seek(frameStore.last, true);

  async function follow() {
    while (!timeline.result) {
      const update = await fetchSeat(`version=${version}&game_id=${game_id}&from=${frameStore.frames.length}`);
      if (update?.game_id !== game_id) return location.reload();
      // A repeated question must not reset an order that is half made.
      if (update.question?.decision_id !== question?.decision_id) question = update.question;
      screen.extend(update.film);
    }
  }
  follow().catch(showError);
}
