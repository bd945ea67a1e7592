// Everything about one path or folder.

import { html, nothing } from "./lit/lit-html.js";
import { address, here } from "./address.js";
import { encodeName, get } from "./api.js";
import { eventTable, isRefusal } from "./events.js";
import { age, bytes, count, counted, dateAndTime } from "./format.js";
import {
  FILES,
  LOCKS,
  PAGE,
  ago,
  breadcrumbs,
  dated,
  loaded,
  nameLink,
  owner,
  pager,
  panel,
  soft,
  table,
} from "./parts.js";
import { timeline } from "./timeline.js";
import { OLDER, leasePanel, leaseSource, queuePanel, queueSource } from "./view-lists.js";

const STORAGE_EVERY_MS = 4000;

/** A history belongs to a file. That of a folder is made of its newest files', each of which is a request. */
const FILES_OF_A_FOLDER = 8;

const CHANGES_OF_EACH = 3;

/** Each present holder and waiter takes a lane, and the tables below have them all. */
const DRAWN_AT_PRESENT = 4;

const withPath = (path, changes) => changes.map((change) => ({ ...change, path }));

/** A history costs a versioned bucket a request for each version, so it is read again only after the file or its fence has changed. */
function fileHistory(path, cursor) {
  let last;
  return async () => {
    const [listing, fence] = await Promise.all([get("files", { prefix: path, limit: 1 }), fenceOf(path)]);
    const state = JSON.stringify([listing.files, fence, Math.floor(Date.now() / 30_000)]);
    if (last?.state !== state || last.changes[0]?.unconfirmed) {
      const history = await get(`history/${encodeName(path)}`, { cursor });
      last = { ...history, changes: withPath(path, history.changes), fence, state };
    }
    return last;
  };
}

function folderHistory(folder) {
  let known = new Map();
  return async () => {
    const listing = await get("files", { prefix: folder });
    const newest = listing.files
      .toSorted((a, b) => Date.parse(b.modified) - Date.parse(a.modified))
      .slice(0, FILES_OF_A_FOLDER);
    const read = async (file) => {
      const state = JSON.stringify(file);
      const changes =
        known.get(state) ?? (await get(`history/${encodeName(file.path)}`, { limit: CHANGES_OF_EACH })).changes;
      return [state, withPath(file.path, changes.slice(0, CHANGES_OF_EACH))];
    };
    known = new Map(await Promise.all(newest.map(read)));
    const changes = [...known.values()].flat().sort((a, b) => Date.parse(b.at) - Date.parse(a.at));
    const among = listing.cursor ? ` among the first ${count(listing.files.length)}` : "";
    return {
      changes,
      note: `These are the last changes of the ${counted(newest.length, "newest file")}${among}. Deleted files are left out.`,
    };
  };
}

const fenceOf = (path) =>
  get(`fences/${encodeName(path)}`).catch((error) => (error.code === "not-found" ? null : Promise.reject(error)));

const card = (id, title, body) =>
  html`<section id=${id} class="card">
    <h2>${title}</h2>
    ${body}
  </section>`;

function holder({ leases, cursor }) {
  if (leases.length === 1 && !cursor) {
    const [lease] = leases;
    return html`${owner(lease.owner, lease.number)}<small
        >${lease.kept ? "has released it, but keeps it blocked" : `for ${age(lease.acquiredAt)}`}</small
      >`;
  }
  return leases.length ? `${cursor ? "More than " : ""}${counted(leases.length, "lease")}` : soft("Nobody");
}

function fence(isFolder, { fence }) {
  if (isFolder) {
    return html`${soft("On each file")}<small>A new holder's first request shuts all older ones out.</small>`;
  }
  return fence
    ? html`${owner(fence.owner, fence.number)}<small>Older tokens are refused.</small>`
    : soft("No token has touched it");
}

const writerOf = ({ writer }) =>
  writer ? owner(writer.owner, writer.number) : soft("Outside Fencegate, or before its records");

function lastChange({ changes: [last] }) {
  return last
    ? html`${writerOf(last)}<small
          >${last.type}${last.unconfirmed ? " (not confirmed)" : ""}${last.at ? html` ${ago(last.at)}` : nothing}${last.writer ? `, key ${last.writer.key}` : ""}</small
        >`
    : soft("None is remembered");
}

function historyTable(isFolder, { changes, cursor, noVersions, note }) {
  const columns = [
    ...(isFolder ? [{ title: "File", kind: "main", cell: (change) => nameLink(change.path) }] : []),
    { title: "Owner", kind: "wide", cell: writerOf },
    { title: "Key", cell: ({ writer, otherKeys }) => (writer ? [writer.key, ...otherKeys].join(", ") : "–") },
    {
      title: "Change",
      kind: "narrow",
      cell: ({ type, unconfirmed }) => html`${type}${unconfirmed ? soft(" (not confirmed)") : nothing}`,
    },
    { title: "Size", kind: "narrow", cell: ({ size }) => (size === undefined ? "–" : bytes(size)) },
    ...(isFolder || noVersions
      ? []
      : [{ title: "Version", kind: "main", cell: ({ version }) => html`<code>${version ?? "–"}</code>` }]),
    { title: "When", kind: "when", cell: ({ at }) => (at ? dated(at) : "unknown") },
  ];
  const keyed = changes.map((change, i) => ({
    ...change,
    rowKey: JSON.stringify([change, changes.slice(i).filter((other) => other.at === change.at).length]),
  }));
  const advice = note ?? noVersions ?? html`Bring a version back with <code>fencegate restore PATH VERSION</code>.`;
  return html`${table("history", keyed, (change) => change.rowKey, columns, "No change is remembered.")}
  ${pager("versions", cursor, OLDER)} ${changes.length ? html`<p class="note">${advice}</p>` : nothing}`;
}

function timelinePanel({ parameters }, { events, incidents, leases, queue, history }) {
  const draw = (page) => {
    const newest = parameters.events ? page.events[0]?.at : parameters.until;
    const sources = {
      page,
      incidents: incidents?.value?.events ?? [],
      holders: leases?.value?.leases.slice(0, DRAWN_AT_PRESENT) ?? [],
      waiters: (queue?.value?.places ?? []).slice(0, DRAWN_AT_PRESENT).map((place) => place.waiter),
      changes: history?.value?.changes ?? [],
    };
    const isCut = leases?.value?.leases.length > DRAWN_AT_PRESENT || queue?.value?.total > DRAWN_AT_PRESENT;
    const note = html`<p class="note">Not all present holders and waiters are drawn. The tables below have them.</p>`;
    return html`${timeline(sources, newest && Date.parse(newest))}${isCut ? note : nothing}${pager("events", page.cursor, OLDER)}`;
  };
  const past = html`<span
    >${soft(`Up to ${dateAndTime(parameters.until)}`)}
    <a href=${here({ until: undefined, events: undefined })}>Back to now</a></span
  >`;
  return panel("timeline", "Timeline", loaded(events, LOCKS, draw), parameters.until ? past : nothing);
}

/** A folder that was typed without its slash has no events under that name. */
function folderHint(name, sameName) {
  return sameName?.value
    ? html`<p id="hint" class="note">There is also the folder ${nameLink(name + "/")}.</p>`
    : nothing;
}

const isInUse = (folder) =>
  Promise.any(
    [
      get("leases", { prefix: folder, limit: 1 }).then(({ leases, waiters }) => leases.length + waiters.length),
      get("files", { prefix: folder, limit: 1 }).then(({ files }) => files.length),
    ].map((found) => found.then((number) => number > 0 || Promise.reject())),
  ).catch(() => false);

export default {
  title: ({ name }) => name,

  sources({ name, parameters }) {
    const isFolder = name.endsWith("/");
    const events = (more) => ({ load: () => get("events", { path: name, limit: PAGE, ...more }), everyMs: 1500 });
    return {
      leases: leaseSource({ path: name }, parameters),
      queue: queueSource({ path: name }, parameters),
      events: events({ until: parameters.until, cursor: parameters.events }),
      incidents: events({ incidents: true, until: parameters.until, cursor: parameters.incidents }),
      history: {
        load: isFolder ? folderHistory(name) : fileHistory(name, parameters.versions),
        everyMs: STORAGE_EVERY_MS,
      },
      // The cards and the timeline are about the present, whichever page of a list is open.
      ...(parameters.leases ? { holders: leaseSource({ path: name }, {}) } : {}),
      ...(parameters.versions ? { changes: { load: fileHistory(name), everyMs: STORAGE_EVERY_MS } } : {}),
      ...(isFolder ? {} : { sameName: { load: () => isInUse(name + "/"), everyMs: 10_000 } }),
    };
  },

  draw(route, results, viewer) {
    const { leases, queue, events, incidents, history, sameName } = results;
    const isFolder = route.name.endsWith("/");
    const holders = route.parameters.leases ? results.holders : leases;
    const changes = route.parameters.versions ? results.changes : history;
    const title = html`<h1 class="name" tabindex="-1">${breadcrumbs(route.name, "path")}</h1>`;
    const invalid = [leases, history].find((result) => result?.error?.code === "bad-path");
    if (invalid && !leases?.value) {
      return html`${title}
        <p class="problem">${invalid.error.message} <a href=${address("search", route.name)}>Search for it.</a></p>`;
    }
    const refusals = incidents?.value?.events.filter(isRefusal).slice(0, 1) ?? [];
    const listed = (id, result, ifNone) =>
      loaded(result, LOCKS, (page) => html`${eventTable(id, page.events, ifNone)}${pager(id, page.cursor, OLDER)}`);
    return html`<div class="title">
        ${title}<a href=${address("files", route.name.replace(/[^/]*$/, ""))}
          >${isFolder ? "Browse its files" : "Browse its folder"}</a
        >
      </div>
      ${folderHint(route.name, sameName)}
      <div class="cards">
        ${card("holder", "Holder", loaded(holders, "On the lock service", holder))}
        ${card(
          "waiting",
          "Queue",
          loaded(queue, "On the lock service", ({ total }) => (total ? counted(total, "waiter") : soft("Nobody"))),
        )}
        ${card(
          "fence",
          "Fence",
          loaded(history, "On a gateway", (value) => fence(isFolder, value)),
        )}
        ${card("writer", "Last writer", loaded(changes, "On a gateway", lastChange))}
      </div>
      ${timelinePanel(route, { ...results, leases: holders, history: changes })}
      ${refusals.length && !route.parameters.incidents ? panel("refusal", "Last refused write", eventTable("refusal", refusals)) : nothing}
      ${leasePanel("Leases", leases, viewer, "No lease holds it.")} ${queuePanel(queue)}
      ${panel(
        "history",
        "History",
        loaded(history, FILES, (value) => historyTable(isFolder, value)),
      )}
      ${panel("incidents", "Refused writes and lost leases", listed("incidents", incidents, "There have been none."))}
      ${panel("events", "Events", listed("events", events, "The lock service remembers none. Busy paths push older events out."))}`;
  },
};
