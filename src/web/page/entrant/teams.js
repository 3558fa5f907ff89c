// The teams that are signed in on this browser. A tab keeps to its own team, whatever other tabs open.

import { recall, remember } from "../storage.js";

/** @typedef {{ name: string, token: string }} SavedTeam */

/** A new tab starts with the team that signed in last. */
let token = recall("token") ?? recall("token", "localStorage") ?? "";
if (token) remember("token", token);

export const entrantToken = () => token;

/** A team that signed itself up may have no other copy of its token. @returns {SavedTeam[]} */
export function savedTeams() {
  /** @type {SavedTeam[]} */
  const teams = JSON.parse(recall("teams", "localStorage") ?? "[]");
  const latest = recall("token", "localStorage");
  const isListed = teams.some((team) => team.token === latest);
  return latest && !isListed ? [...teams, { name: "An earlier team", token: latest }] : teams;
}

/** @param {SavedTeam} team Its token must be one that the arbiter has accepted. */
export function signIn(team) {
  const others = savedTeams().filter((other) => other.token !== team.token);
  remember("teams", JSON.stringify([...others, team]), "localStorage");
  remember("token", team.token, "localStorage");
  remember("token", team.token);
  token = team.token;
}

/** Forgets this tab's team, and no other. */
export function signOut() {
  remember("teams", JSON.stringify(savedTeams().filter((team) => team.token !== token)), "localStorage");
  if (recall("token", "localStorage") === token) remember("token", "", "localStorage");
  remember("token", "");
  token = "";
}
