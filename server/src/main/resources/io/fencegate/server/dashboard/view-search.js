// Finds any part of a name among leases, waiters and recent events, and the start of a path among files.

import { html, nothing } from "./lit/lit-html.js";
import { get } from "./api.js";
import { FILES, LOCKS, ago, loaded, nameLink, panel, table } from "./parts.js";
import { fileSource, fileTable } from "./view-files.js";
import { leasePanel, leaseSource, queuePanel, queueSource } from "./view-lists.js";

const EVENTS = 200;

const wanted = ({ name }) => name.trim().replace(/^\/+(?=.)/, "");

const folded = (text) => text.normalize().toLowerCase();

/** Each matching name of these events, with the time of its last one. */
async function recentNames(text) {
  const pages = await Promise.all(
    [false, true].map((incidents) => get("events", { contains: text, incidents, limit: EVENTS })),
  );
  const names = new Map();
  for (const event of pages.flatMap((page) => page.events)) {
    event.names
      .filter((name) => folded(name).includes(folded(text)) && !names.has(name))
      .forEach((name) => names.set(name, event.at));
  }
  return { names: [...names].slice(0, EVENTS), isCut: names.size > EVENTS || pages.some((page) => page.cursor) };
}

const recentTable = ({ names, isCut }) =>
  html`${table(
    "recent",
    names,
    ([name]) => name,
    [
      { title: "Name", kind: "main", cell: ([name]) => nameLink(name) },
      { title: "Last event", kind: "medium", cell: ([, at]) => ago(at) },
    ],
    "No recent event has that in its name.",
  )}${isCut ? html`<p class="note">There may be more. Type more of the name.</p>` : nothing}`;

export default {
  title: (route) => `Search for ${wanted(route)}`,

  sources(route) {
    const filter = { contains: wanted(route) };
    return {
      leases: { ...leaseSource(filter, route.parameters), everyMs: 3000 },
      queue: { ...queueSource(filter, route.parameters), everyMs: 3000 },
      recent: { load: () => recentNames(wanted(route)), everyMs: 5000 },
      files: fileSource(wanted(route), route.parameters),
    };
  },

  draw: (route, { leases, queue, recent, files }, viewer) =>
    html`<div class="title">
        <h1 tabindex="-1">Names with <span class="name">${wanted(route)}</span></h1>
        <span>Open ${nameLink(wanted(route))}</span>
      </div>
      ${leasePanel("Leases", leases, viewer, "No lease has that in its name.")} ${queuePanel(queue)}
      ${panel("recent", "Names with recent events", loaded(recent, LOCKS, recentTable))}
      ${panel(
        "files",
        "Files and folders that start so",
        loaded(files, FILES, (listing) => fileTable(listing, 0, "No path starts so.")),
      )}`,
};
