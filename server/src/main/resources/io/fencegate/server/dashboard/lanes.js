// Works out what a timeline shows: one lane for each owner, with its waits, leases, writes and refused writes.

import { eventKey, isRefusal, sender } from "./events.js";

const timeOf = (instant) => Date.parse(instant);

/** A thousandth of a millisecond keeps the order of events that have the same time. */
const STEP = 0.001;

/** The page of events, oldest first. Where it ends because the lock service has forgotten, incidents reach further back. */
function inOrder(page, incidents) {
  const known = new Set(page.events.map(eventKey));
  const oldest = timeOf(page.events.at(-1)?.at) || Infinity;
  const older = page.cursor ? [] : incidents.filter((one) => !known.has(eventKey(one)) && timeOf(one.at) <= oldest);
  return [...page.events, ...older].toReversed().map((event, i) => ({ ...event, time: timeOf(event.at) + i * STEP }));
}

function leasesOf(events, holders, changes) {
  const leases = new Map();
  const lease = (number, owner, start) =>
    leases.get(number) ?? leases.set(number, { number, owner, start }).get(number);
  for (const event of events) {
    if (event.type === "granted") {
      Object.assign(lease(event.number, event.owner, event.time), { waitedMs: event.waitedMs, isOpen: true });
    } else if (event.type === "ended") {
      const start = event.time - (event.heldMs || STEP / 2);
      Object.assign(lease(event.number, event.owner, start), { end: event.time, reason: event.reason, isOpen: false });
    }
  }
  for (const holder of holders.filter((one) => !one.kept && !leases.has(one.number))) {
    lease(holder.number, holder.owner, timeOf(holder.acquiredAt)).isOpen = true;
  }
  // A lease that shut a writer out is drawn even if its own events are gone. Its number is the time of its grant.
  for (const { fence, successor, time } of events.filter((event) => event.fence && event.successor !== undefined)) {
    if (!leases.has(fence)) {
      const start = Math.min(fence / 1000, time - STEP / 2);
      const writes = changes.filter(({ writer }) => writer.number === fence).map(({ writer }) => timeOf(writer.at));
      lease(fence, successor, start).end = Math.max(start, ...writes) + STEP / 4;
    }
  }
  return leases;
}

/** The lease that had taken over when a write was refused. */
function shutOutBy(refusal, leases) {
  const later = [...leases.values()].filter((one) => one.number > refusal.number && one.start <= refusal.time);
  return later.find((one) => one.number === refusal.fence) ?? later.findLast((one) => one.owner === refusal.successor);
}

/** A gateway's clock is not the lease store's, so a write is kept inside its lease. */
function within(time, lease) {
  return lease ? Math.min(Math.max(time, lease.start + STEP / 8), (lease.end ?? Infinity) - STEP / 8) : time;
}

/**
 * @param until the right edge, or undefined for the present
 * @returns the lanes in the order in which their owners appear, and the time at the right edge
 */
export function lanesOf({ page, incidents, holders, waiters, changes }, until, now) {
  const events = inOrder(page, incidents).filter((event) => until === undefined || timeOf(event.at) <= until);
  const end = Math.max(until ?? now, ...events.map((event) => event.time + STEP));
  const written = changes.filter((change) => change.writer && !change.unconfirmed);
  const leases = leasesOf(
    events,
    holders.filter((one) => timeOf(one.acquiredAt) <= end),
    written,
  );
  const start = page.cursor ? (events[0]?.time ?? end) : -Infinity;

  const lanes = new Map();
  const add = (owner, kind, item) => {
    const lane = lanes.get(owner) ?? { owner, first: Infinity, waits: [], leases: [], writes: [], refusals: [] };
    lanes.set(owner, lane).get(owner)[kind].push(item);
    lane.first = Math.min(lane.first, item.start ?? item.time);
  };
  for (const lease of leases.values()) {
    add(lease.owner, "leases", { ...lease, end: lease.isOpen ? end : lease.end });
    if (lease.waitedMs) {
      add(lease.owner, "waits", { start: lease.start - lease.waitedMs, end: lease.start });
    }
  }
  for (const waiter of waiters.filter((one) => timeOf(one.since) <= end)) {
    add(waiter.owner, "waits", { start: timeOf(waiter.since), end, isOpen: true });
  }
  for (const change of written) {
    const time = within(timeOf(change.writer.at), leases.get(change.writer.number));
    if (time <= end && (time >= start || leases.has(change.writer.number))) {
      add(change.writer.owner, "writes", { ...change, time });
    }
  }
  for (const refusal of events.filter(isRefusal)) {
    add(sender(refusal), "refusals", { ...refusal, by: shutOutBy(refusal, leases) });
  }
  return { lanes: [...lanes.values()].sort((a, b) => a.first - b.first), end };
}

/**
 * Places times from 0 to 1. A lease can last a millisecond and the pause after it a day, so each gap between two things
 * that happen is as wide as the logarithm of its length.
 */
export function scaleOf(lanes, end) {
  const items = lanes.flatMap((lane) => [...lane.waits, ...lane.leases, ...lane.writes, ...lane.refusals]);
  const times = [...new Set([end, ...items.flatMap((item) => (item.time ? [item.time] : [item.start, item.end]))])];
  times.sort((a, b) => a - b);
  const places = [0];
  times.slice(1).forEach((time, i) => places.push(places[i] + 1 + Math.log10(1 + (time - times[i]) / 100)));
  const placeOf = new Map(times.map((time, i) => [time, places[i] / (places.at(-1) || 1)]));
  return { place: (time) => placeOf.get(time), first: times[0] };
}
