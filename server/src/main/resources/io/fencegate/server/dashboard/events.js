// Events as sentences.

import { html, nothing } from "./lit/lit-html.js";
import { address } from "./address.js";
import { duration } from "./format.js";
import { dated, nameLinks, owner, soft, table } from "./parts.js";

const ENDINGS = {
  released: "released its lease",
  expired: "let its lease expire",
  "max-hold": "reached the longest time that it may hold",
  revoked: "had its lease revoked",
};

const REFUSALS = {
  "stale-token": "its token was stale",
  "lease-ended": "its lease had ended",
  "not-covered": "its lease does not hold this path",
  "read-only-lease": "its lease is shared, and cannot write",
  "write-conflict": "another write under the same lease got in between",
  "path-conflict": "a file or a folder is in the way",
  "precondition-failed": "the file was not the version that it expected",
};

export const isRefusal = (event) => event.type === "write-refused";

/** Whoever sent a write. The lock service can have forgotten its lease. */
export const sender = (event) =>
  event.owner ?? (event.key ? `a client with the key ${event.key}` : "an unknown client");

function sentence(event) {
  const who = owner(sender(event), event.number);
  if (isRefusal(event)) {
    const successor =
      event.successor === undefined ? nothing : html`, and ${owner(event.successor, event.fence)} had taken over`;
    const key = event.key && event.owner !== undefined ? soft(` Key: ${event.key}.`) : nothing;
    return html`<span class="refused">Refused</span> a write of ${who}:
      ${REFUSALS[event.reason] ?? event.reason}${successor}.${key}`;
  }
  if (event.type === "granted") {
    return html`${who} got a lease${event.waitedMs === undefined ? "" : ` after waiting ${duration(event.waitedMs)}`}.`;
  }
  return html`${who}
  ${ENDINGS[event.reason] ?? event.reason}${event.heldMs === undefined ? "" : ` after ${duration(event.heldMs)}`}.`;
}

export const eventKey = (event) => [event.at, event.type, event.number, event.reason, event.names[0]].join(" ");

/** Equal refusals within one millisecond have equal keys, so repeats are counted from the oldest on. */
function withKeys(events) {
  const repeats = new Map();
  const keyed = events.toReversed().map((event) => {
    const key = eventKey(event);
    repeats.set(key, (repeats.get(key) ?? 0) + 1);
    return { ...event, rowKey: `${key} ${repeats.get(key)}` };
  });
  return keyed.toReversed();
}

const onTimeline = (event) =>
  html` <a class="more" href=${address("path", event.names[0], { until: event.at })}>Show on the timeline</a>`;

export const eventTable = (id, events, ifNone) =>
  table(
    id,
    withKeys(events),
    (event) => event.rowKey,
    [
      {
        title: "What",
        kind: "story",
        cell: (event) => html`${sentence(event)}${isRefusal(event) ? onTimeline(event) : nothing}`,
      },
      { title: "Names", kind: "main untitled", cell: (event) => nameLinks(event.names) },
      { title: "When", kind: "when", cell: (event) => dated(event.at) },
    ],
    ifNone,
  );
