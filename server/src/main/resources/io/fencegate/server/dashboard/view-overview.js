// The first page: totals, the last minutes, and what is worth a look.

import { html, nothing, svg } from "./lit/lit-html.js";
import { address } from "./address.js";
import { get, now } from "./api.js";
import { eventTable } from "./events.js";
import { count, counted, duration } from "./format.js";
import { leaseTable } from "./leases.js";
import { LOCKS, loaded, nameLink, panel, table } from "./parts.js";

const MINUTES = 15;

const sum = (minutes, field) => minutes.reduce((total, minute) => total + minute[field], 0);

function chart(minutes, field, noun) {
  const last = Math.max(Math.floor(now() / 60_000), ...minutes.map((minute) => Date.parse(minute.at) / 60_000));
  const values = Array.from({ length: MINUTES }, (_, i) => {
    const at = (last - MINUTES + 1 + i) * 60_000;
    return minutes.find((minute) => Date.parse(minute.at) === at)?.[field] ?? 0;
  });
  const height = (value) => (value ? 4 + (26 * value) / Math.max(...values) : 1);
  return html`<svg
    class="chart ${field}"
    viewBox="0 0 150 30"
    preserveAspectRatio="none"
    role="img"
    aria-label="For each minute: ${values.join(", ")}"
  >
    ${values.map(
      (
        value,
        i,
      ) => svg`<rect class=${value ? "" : "none"} x=${i * 10} width="8" y=${30 - height(value)} height=${height(value)}>
        <title>${counted(value, noun)}, ${i === MINUTES - 1 ? "this minute" : `${MINUTES - 1 - i} min ago`}</title>
      </rect>`,
    )}
  </svg>`;
}

const tile = (id, target, number, title, more) =>
  html`<a id=${id} class="tile" href=${target}><strong>${count(number)}</strong><span>${title}</span>${more}</a>`;

function tiles({ leases, waiters, minutes }, viewer) {
  const waits = sum(minutes, "waits");
  const longest = Math.max(0, ...minutes.map((minute) => minute.longestWaitMs));
  const lengths = waits ? `mean ${duration(sum(minutes, "waitedMs") / waits)}, longest ${duration(longest)}` : "";
  const scope = viewer.prefixes.length ? html`<small>outside this key's prefixes too</small>` : nothing;
  return html`<div class="tiles">
    ${tile("total-leases", address("leases"), leases, leases === 1 ? "lease" : "leases", scope)}
    ${tile("total-waiters", address("queue"), waiters, "waiting", scope)}
    ${tile("total-refused", address("events", "", { incidents: true }), sum(minutes, "refused"), `refused in ${MINUTES} min`, chart(minutes, "refused", "refused write"))}
    ${tile("total-waits", address("events"), waits, `waited in ${MINUTES} min`, html`${chart(minutes, "waits", "wait")}<small>${lengths}</small>`)}
  </div>`;
}

const firstCommand = (viewer) =>
  panel(
    "first-command",
    "Nothing is locked yet",
    html`<p>Take a lease for a minute, and it appears here:</p>
      <pre>
${viewer.keysRequired ? "FENCEGATE_API_KEY=… " : ""}fencegate run --url ${location.origin} --lock demo/ -- sleep 60</pre>
      <p>To see a late write refused, run <code>fencegate demo</code>.</p>`,
  );

const contended = (names) =>
  table(
    "contended",
    names,
    (one) => one.name,
    [
      { title: "Name", kind: "main", cell: (one) => nameLink(one.name) },
      { title: "Waiting now", kind: "medium", cell: (one) => count(one.waiting) },
      { title: "Recent waits", kind: "medium", cell: (one) => count(one.recentWaits) },
      {
        title: "Longest of those",
        kind: "medium",
        cell: (one) => (one.recentWaits ? duration(one.longestWaitMs) : "–"),
      },
    ],
    "Nobody has had to wait lately.",
  );

export default {
  title: () => "Overview",

  sources: () => ({
    overview: { load: () => get("overview") },
    incidents: { load: () => get("events", { incidents: true, limit: 5 }) },
    latest: { load: () => get("events", { limit: 1 }), everyMs: 3000 },
  }),

  draw: (route, { overview, incidents, latest }, viewer) =>
    html`<h1 class="hidden" tabindex="-1">Overview</h1>
      ${loaded(overview, html`${LOCKS} <a href=${address("files")}>Browse its files.</a>`, (state) => {
        const isUnused = state.leases === 0 && latest?.value?.events.length === 0;
        return html`${tiles(state, viewer)} ${isUnused ? firstCommand(viewer) : nothing}
        ${panel(
          "incidents",
          "Refused writes and lost leases",
          loaded(incidents, LOCKS, ({ events }) => eventTable("incidents", events, "There have been none.")),
          html`<a href=${address("events", "", { incidents: true })}>All</a>`,
        )}
        ${panel("longest", "Held longest", leaseTable("longest", state.longestHeld, viewer, state.leases ? "The oldest leases are all kept, or outside this key's prefixes." : "No lease is held."), html`<a href=${address("leases")}>All</a>`)}
        ${panel("contended", "Most contended", contended(state.mostContended), html`<a href=${address("queue")}>Queue</a>`)}`;
      })}`,
};
