// Signing a team up with the organiser's invitation.

import { html } from "../dom.js";
import { announcement, header } from "../header.js";
import { loadTournaments } from "../tournament/list.js";
import { section } from "../tournament/section.js";
import { form, postJson } from "./form.js";
import { teamLinks } from "./page.js";

/** @import { PageContext } from "../types.js" */

/** @param {PageContext} context @param {string} code */
export async function signUp(context, code) {
  await loadTournaments(context.signal);
  const name = html("input", { type: "text", required: true, maxlength: 64, dir: "auto" });
  async function send() {
    const { token } = await postJson("api/v1/sign-up", { code, name: name.value });
    location.replace(`#/me/${token}?new`);
    return "";
  }
  const fields = [html("label", {}, "Team's name ", name)];
  const content = section("Sign up", "once for each team", teamLinks(), form("Sign up", fields, send));
  context.mount("Sign up", header([]), html("main", { class: "sections entrant" }, announcement(), content));
}
