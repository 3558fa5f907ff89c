// An entrant's own page: submitting, challenging, and what became of both.

import { fetchJson, hasStatus, poll } from "../api.js";
import { html, select, setChildren } from "../dom.js";
import { capitalise } from "../format.js";
import { watchReplay } from "../game/replay.js";
import { announcement, header, notice } from "../header.js";
import { loadTournaments } from "../tournament/list.js";
import { section } from "../tournament/section.js";
import { form, postJson } from "./form.js";
import { gamesTable, submissionsTable } from "./tables.js";
import { entrantToken, savedTeams, signIn, signOut } from "./teams.js";

/** @import { PageContext, Tournament } from "../types.js" */
/** @import { OwnGame, Submission } from "./tables.js" */
/**
 * @typedef {object} Overview
 * @property {string} display_name
 * @property {string} status
 * @property {number | null} playing
 * @property {Submission[]} submissions
 * @property {string | null} cannot_submit
 * @property {number} max_upload_bytes
 * @property {string | null} ladder
 * @property {Tournament[]} tournaments
 * @property {string[][]} opponents
 * @property {number} max_challenge_games
 * @property {string[]} starters
 */

const API = "api/v1/me";
const POLL_MS = 3000;
const GAMES_SHOWN = 20;

/** @param {PageContext} context @param {string[]} path What follows `#/me/`. */
export async function showEntrant(context, [first, tournament, game]) {
  if (first === "game") {
    return watchReplay(context, `${API}/tournaments/${tournament}/games/${game}`, `#/me?tournament=${tournament}`);
  }
  try {
    await (first ? openLink(context, first.replace(/\W/g, "")) : showOverview(context));
  } catch (error) {
    if (!hasStatus(error, 401)) throw error;
    const text =
      first || entrantToken()
        ? "This link is wrong, cut short or replaced. Ask the organiser for a new one."
        : "Open the link that the organiser gave your team.";
    context.render("Not signed in", ...notice("Not signed in", text, teamLinks(first ?? entrantToken())));
  }
}

/** Nothing is stored until the arbiter has accepted the token. @param {PageContext} context @param {string} token */
async function openLink({ query, signal }, token) {
  /** @type {Overview} */
  const me = await fetchJson(API, { signal, headers: { authorization: `Bearer ${token}` } });
  signIn({ name: me.display_name, token });
  // The token leaves the address, which people copy and show.
  location.replace(`#/me?${query}`);
}

/** Leads to the other teams that are signed in here. @param {string} [exceptToken] */
export function teamLinks(exceptToken) {
  const others = savedTeams().filter(({ token }) => token !== exceptToken);
  const links = others.flatMap(({ name, token }) => [
    " ",
    html("button", { class: "quiet", onclick: () => location.assign(`#/me/${token}`) }, html("bdi", {}, name)),
  ]);
  return links.length > 0 && html("p", { class: "controls" }, "Signed in on this browser:", links);
}

/** @param {PageContext} context */
async function showOverview(context) {
  const { query, signal } = context;
  /** @type {Overview} */
  let me = await fetchJson(API, { signal });
  const tournament = query.get("tournament") ?? me.ladder ?? me.tournaments.at(-1)?.name;
  /** @type {{ games: OwnGame[], next: number | null }} */
  let page = { games: [], next: null };
  const [top, refusal, submissions, games] = [0, 1, 2, 3].map(() => html("div"));
  const logs = { open: new Map(), toggle };
  const upload = uploadForm(
    () => me,
    () => update(signal),
  );

  /** @param {string} url */
  async function toggle(url) {
    if (!logs.open.delete(url)) {
      const answer = await fetchJson(url).catch((error) => ({ log: `${capitalise(error.message)}.` }));
      logs.open.set(url, answer.log || "It is empty.");
    }
    draw();
  }

  function draw() {
    setChildren(top, announcement());
    top.hidden = !top.hasChildNodes();
    setChildren(refusal, me.cannot_submit && html("p", {}, `${capitalise(me.cannot_submit)}.`));
    upload.style.display = me.cannot_submit ? "none" : "";
    setChildren(submissions, submissionsTable(me.submissions, me.playing, logs));
    if (!tournament) return;
    const shown = page.games.slice(0, GAMES_SHOWN);
    const older = page.games.length > GAMES_SHOWN ? shown[GAMES_SHOWN - 1].id : page.next;
    setChildren(games, gameControls(query, me.tournaments, tournament, older), gamesTable(tournament, shown, logs));
  }

  /** @param {AbortSignal} signal */
  async function update(signal) {
    const filter = `before=${Number(query.get("before"))}&faults=${query.has("faults")}`;
    [me, page] = await Promise.all([
      fetchJson(API, { signal }),
      tournament ? fetchJson(`${API}/tournaments/${tournament}/games?${filter}`, { signal }) : page,
      loadTournaments(signal),
    ]);
    draw();
    return true;
  }

  await update(signal);
  const title = [
    html("h1", {}, html("bdi", {}, me.display_name)),
    me.status !== "active" && html("span", { class: "tag" }, me.status),
  ];
  const sections = [
    top,
    section("Submissions", "the last one that passed plays", refusal, upload, submissions),
    access(me, query.has("new")),
    me.ladder !== null && challengeSection(me),
    section("Games", "their replays have your bot's notes", games),
  ];
  const tools = [
    html("a", { href: "#/" }, "Standings"),
    html("button", { class: "quiet", onclick: leave }, "Sign out"),
  ];
  context.mount(me.display_name, header(title, tools), html("main", { class: "sections entrant" }, sections));
  poll(context, POLL_MS, update);
}

function leave() {
  signOut();
  location.assign("#/");
}

/** @param {() => Overview} overview @param {() => Promise<unknown>} onAccepted */
function uploadForm(overview, onAccepted) {
  const input = html("input", {
    type: "file",
    required: true,
    "aria-label": "Your bot's folder, as a zip or tar file",
  });
  async function send() {
    const limit = overview().max_upload_bytes;
    const file = input.files?.[0];
    if (!file || file.size > limit) throw new Error(`an upload is at most ${limit >> 20} MiB`);
    const { submission } = await fetchJson(`${API}/submissions`, { method: "POST", body: file });
    input.value = "";
    await onAccepted();
    return `Submission ${submission.id} has arrived.`;
  }
  return form("Submit", ["Your bot's folder, as a zip or tar file:", input], send);
}

/** @param {Overview} me @param {boolean} isNew */
function access({ starters }, isNew) {
  const links = starters.flatMap((name) => [
    " ",
    html("a", { href: `api/v1/starters/${name}.zip`, download: true }, name),
  ]);
  const address = new URL(".", location.href).href.replace(/\/$/, "");
  const token = entrantToken();
  const commands = `export ARBITER_ADDRESS=${address}\nexport ARBITER_TOKEN=${token}\narbiter submit mybot`;
  return section(
    "Getting started",
    "",
    html("p", { class: "controls" }, "Download a starter bot:", links),
    html(
      "details",
      { open: isNew },
      html("summary", {}, "Your team's link and token"),
      html("p", {}, "Keep the link, and show it only to your team: it is the way back to this page."),
      html("pre", {}, `${address}/#/me/${token}`),
      html("p", {}, "To submit from a terminal:"),
      html("pre", {}, commands),
    ),
    teamLinks(token),
  );
}

/** @param {Overview} me */
function challengeSection({ opponents, max_challenge_games }) {
  const opponent = select("Opponent", opponents, "", () => {});
  const count = html("input", { type: "number", min: 1, max: max_challenge_games, value: 4, required: true });
  async function send() {
    const { name } = await postJson(`${API}/challenges`, { opponent: opponent.value, games: count.valueAsNumber });
    location.assign(`#/me?tournament=${name}`);
    return "";
  }
  return section(
    "Challenge",
    "games that are not rated",
    form("Challenge", [opponent, html("label", {}, count, " games")], send),
  );
}

/** @param {URLSearchParams} query @param {Tournament[]} tournaments @param {string} shown @param {number | null} older */
function gameControls(query, tournaments, shown, older) {
  const faults = query.has("faults") ? "&faults" : "";
  const href = `#/me?tournament=${shown}`;
  const options = tournaments.map(({ name, state }) => [name, `${name} (${state})`]);
  const kinds = [
    ["", "All games"],
    ["&faults", "With a fault"],
  ];
  return html(
    "div",
    { class: "controls" },
    select("Tournament", options, shown, (name) => location.assign(`#/me?tournament=${name}${faults}`)),
    select("Fault", kinds, faults, (kind) => location.assign(href + kind)),
    query.has("before") && html("a", { href: href + faults }, "Newest"),
    older !== null && html("a", { href: `${href}${faults}&before=${older}` }, "Older"),
  );
}
