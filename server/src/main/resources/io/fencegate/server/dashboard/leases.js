// Tables of leases and of waiters.

import { html, nothing } from "./lit/lit-html.js";
import { age, counted, dateAndTime, duration } from "./format.js";
import { nameLinks, owner, soft, table } from "./parts.js";
import { askToRevoke, mayRevoke } from "./revoke.js";

export function sharing({ mode, permits }) {
  const text = mode === "shared" ? "shared" : permits && `1 of ${counted(permits, "permit")}`;
  return text ? html` <span class="tag">${text}</span>` : nothing;
}

const since = (time) => html`<time datetime=${time} title="Since ${dateAndTime(time)}">${age(time)}</time>`;

function timeLeft(lease, gone) {
  return gone
    ? soft("no longer listed")
    : html`${duration(lease.expiresInMs)}${lease.kept ? soft(" (released, but kept)") : nothing}`;
}

function revokeButton(lease, viewer) {
  const verb = lease.kept ? "Free" : "Revoke";
  return mayRevoke(lease, viewer)
    ? html`<button class="revoke" aria-label="${verb} ${lease.names[0]}" @click=${() => askToRevoke(lease)}>
        ${verb}
      </button>`
    : nothing;
}

export const leaseTable = (id, leases, viewer, ifNone) =>
  table(
    id,
    leases,
    (lease) => lease.number,
    [
      { title: "Names", kind: "main", cell: (lease) => nameLinks(lease.names) },
      { title: "Owner", kind: "wide", cell: (lease) => html`${owner(lease.owner, lease.number)}${sharing(lease)}` },
      { title: "Held for", kind: "narrow", cell: (lease) => since(lease.acquiredAt) },
      { title: "Time left", kind: "narrow", cell: timeLeft },
      { title: "", kind: "action", cell: (lease) => revokeButton(lease, viewer) },
    ],
    ifNone,
  );

function blockers({ holders, behind, place }) {
  const line = (one, verb) =>
    html`<div>
      ${owner(one.owner, one.number)} ${soft(verb)}
      <span class="name">${one.names[0]}${one.names.length > 1 ? ", …" : ""}</span>
    </div>`;
  const lines = [
    ...holders.map((holder) => line(holder, holder.kept ? "keeps" : "holds")),
    ...(behind ? [line(behind, "waits ahead for")] : []),
  ];
  return lines.length ? lines : soft(place > 1 ? "Earlier waiters" : "Nobody that this key can see");
}

export const queueTable = (id, places) =>
  table(
    id,
    places,
    ({ waiter }) => waiter.ticket,
    [
      { title: "Wants", kind: "main", cell: ({ waiter }) => nameLinks(waiter.names) },
      { title: "Owner", cell: ({ waiter }) => html`${owner(waiter.owner)}${sharing(waiter)}` },
      { title: "Place", kind: "tiny place", cell: ({ place }) => place },
      {
        title: "Waiting",
        kind: "narrow",
        cell: ({ waiter }, gone) => (gone ? soft("no longer listed") : since(waiter.since)),
      },
      { title: "Blocked by", kind: "main", cell: blockers },
    ],
    "Nobody is waiting.",
  );
