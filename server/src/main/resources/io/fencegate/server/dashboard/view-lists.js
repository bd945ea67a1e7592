// All leases, the whole queue and all events, a page at a time.

import { html, nothing } from "./lit/lit-html.js";
import { address } from "./address.js";
import { get } from "./api.js";
import { eventTable } from "./events.js";
import { counted } from "./format.js";
import { leaseTable, queueTable } from "./leases.js";
import { LOCKS, PAGE, loaded, pager, panel, soft } from "./parts.js";

export const OLDER = ["Newest", "Older"];

/** These take a filter of the API, and keep their cursors in the address. */
export const leaseSource = (filter, { leases }) => ({
  load: () => get("leases", { ...filter, waiters: false, limit: PAGE, cursor: leases }),
});

export const queueSource = (filter, { queue }) => ({
  load: () => get("queue", { ...filter, limit: PAGE, cursor: queue }),
});

export const leasePanel = (title, result, viewer, ifNone, aside) =>
  panel(
    "leases",
    title,
    loaded(
      result,
      LOCKS,
      (page) => html`${leaseTable("leases", page.leases, viewer, ifNone)}${pager("leases", page.cursor)}`,
    ),
    aside,
  );

export const queuePanel = (result) =>
  panel(
    "queue",
    "Queue",
    loaded(result, LOCKS, (page) => html`${queueTable("queue", page.places)}${pager("queue", page.cursor)}`),
    result?.value?.total ? soft(`${counted(result.value.total, "waiter")}, the earliest first`) : nothing,
  );

const heading = (text) => html`<h1 class="hidden" tabindex="-1">${text}</h1>`;

export const leases = {
  title: () => "Leases",
  sources: ({ parameters }) => ({
    page: leaseSource({}, parameters),
    overview: { load: () => get("overview"), everyMs: 3000 },
  }),
  draw: (route, { page, overview }, viewer) =>
    html`${heading("Leases")}
    ${leasePanel("Leases", page, viewer, "No lease is held.", overview?.value ? soft(`${counted(overview.value.leases, "lease")} in all`) : nothing)}`,
};

export const queue = {
  title: () => "Queue",
  sources: ({ parameters }) => ({ page: queueSource({}, parameters) }),
  draw: (route, { page }) => html`${heading("Queue")} ${queuePanel(page)}`,
};

export const events = {
  title: () => "Events",
  sources: ({ parameters: { incidents, events } }) => ({
    page: { load: () => get("events", { incidents, limit: PAGE, cursor: events }) },
  }),
  draw: ({ parameters: { incidents } }, { page }) =>
    html`${heading("Events")}
    ${panel(
      "events",
      incidents ? "Refused writes and lost leases" : "Events",
      loaded(
        page,
        LOCKS,
        ({ events, cursor }) =>
          html`${eventTable("events", events, "There have been none.")}${pager("events", cursor, OLDER)}`,
      ),
      html`<a href=${address("events", "", incidents ? {} : { incidents: true })}
        >${incidents ? "All events" : "Only refusals and lost leases"}</a
      >`,
    )}`,
};
