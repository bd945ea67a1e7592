// What surrounds every view: navigation, search, health, the viewer's key, and how fresh the page is.

import { html, nothing } from "./lit/lit-html.js";
import { address } from "./address.js";
import { duration } from "./format.js";

const SECTIONS = { "": "Overview", leases: "Leases", queue: "Queue", events: "Events", files: "Files" };

function healthBadges(result) {
  const checks = result?.error
    ? { server: "not answering" }
    : { ...result?.value.checks, ...(result?.value.status === "stopping" && { server: "stopping" }) };
  return Object.entries(checks).map(
    ([name, state]) => html`<span class="badge ${state === "up" ? "up" : "down"}">${name} ${state}</span>`,
  );
}

function freshness(results, isPaused) {
  const times = Object.values(results).flatMap((result) => result.at ?? []);
  const ms = Date.now() - Math.max(...times);
  if (isPaused) {
    return "Paused while you point at a row";
  }
  return times.length === 0 ? "" : ms < 3000 ? "Live" : `Last updated ${duration(ms)} ago`;
}

/** A failure that leaves older data on the page. Any other is shown in the place of its data. */
function outage(results) {
  const failed = Object.values(results).filter((result) => result.error && result.at);
  const since = Math.min(...failed.map((result) => result.at));
  return failed.length
    ? html`<p id="outage" class="problem" role="alert">
        ${failed[0].error.message} What is greyed out was last updated ${duration(Math.max(1000, Date.now() - since))}
        ago.
      </p>`
    : nothing;
}

const account = (viewer, signOut) =>
  viewer?.keysRequired
    ? html`<span id="viewer">
        <b>${viewer.name}</b>, ${viewer.role}${viewer.prefixes.length ? ` in ${viewer.prefixes.join(", ")}` : ""}
        <button id="sign-out" @click=${signOut}>Sign out</button>
      </span>`
    : nothing;

export const signInForm = (message, signIn) =>
  html`<form id="sign-in" class="panel" @submit=${signIn}>
    <h1>This server needs an API key</h1>
    <label for="key">API key</label>
    <input id="key" name="key" type="password" autocomplete="off" autofocus />
    <button>Sign in</button>
    ${message ? html`<p class="problem" role="alert">${message}</p>` : nothing}
    <p class="note">
      It is kept in this tab until you sign out or close that. Make one with <code>fencegate create-key</code>.
    </p>
  </form>`;

export const frame = ({ route, viewer, health, results, isPaused, showNumbers }, actions, content) =>
  html`<header id="top">
      <a id="brand" href=${address("")}>Fencegate</a>
      <nav aria-label="Views" ?hidden=${!viewer}>
        ${Object.entries(SECTIONS).map(
          ([view, title]) =>
            html`<a href=${address(view)} aria-current=${view === route.view ? "page" : nothing}>${title}</a>`,
        )}
      </nav>
      <form role="search" ?hidden=${!viewer} @submit=${actions.search}>
        <input
          id="search"
          type="search"
          placeholder="Any part of a name"
          aria-label="Search for any part of a name"
          autocapitalize="off"
          spellcheck="false"
          @input=${actions.searchSoon}
        />
      </form>
    </header>
    <div id="status">
      <span id="health" role="status">${healthBadges(health)}</span>
      <label ?hidden=${!viewer}
        ><input id="numbers" type="checkbox" .checked=${showNumbers} @change=${actions.toggleNumbers} /> Token
        numbers</label
      >
      ${account(viewer, actions.signOut)}
      <span id="freshness">${freshness(results, isPaused)}</span>
    </div>
    <main class=${showNumbers ? "with-numbers" : ""}>${content}</main>
    ${outage(results)}`;
