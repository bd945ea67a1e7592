// Draws the lanes of a timeline. Its x values are percentages, so that it fits any width without being measured.

import { html, nothing, svg } from "./lit/lit-html.js";
import { now } from "./api.js";
import { age, counted, dateAndTime, duration } from "./format.js";
import { lanesOf, scaleOf } from "./lanes.js";
import { empty } from "./parts.js";

const LANE = 58;
const BAR = 18;
const MIDDLE = 34;
const MARGIN = 2;

/** With more leases than this, words beside each would run into each other. */
const MOST_LABELLED = 12;

/** A label near an edge points away from it. */
const anchor = (percent) => (percent > 88 ? "end" : percent < 12 ? "start" : "middle");

function drawWait(wait, x, y) {
  return svg`<line class="wait" x1="${x(wait.start)}%" x2="${x(wait.end)}%" y1=${y} y2=${y}>
    <title>${wait.isOpen ? "Waiting for" : "Waited"} ${duration(wait.end - wait.start)}</title>
  </line>`;
}

function drawLease(lease, x, y, labelled) {
  const isLost = lease.reason && lease.reason !== "released";
  const label = svg`<text class="ending" x="${x(lease.end)}%" y=${y + BAR + 2} text-anchor=${anchor(x(lease.end))}>${lease.reason}</text>`;
  return svg`<rect class="lease ${isLost ? "lost" : lease.isOpen ? "open" : ""}" x="${x(lease.start)}%"
      width="${x(lease.end) - x(lease.start)}%" y=${y - BAR / 2} height=${BAR} rx="4">
    <title>Lease #${lease.number} from ${dateAndTime(lease.start)}${lease.reason ? `, ${lease.reason} after ${duration(lease.end - lease.start)}` : ""}</title>
  </rect>${isLost && labelled ? label : nothing}`;
}

function drawWrite(change, x, y) {
  return svg`<circle class="write ${change.type}" cx="${x(change.time)}%" cy=${y} r="5">
    <title>${change.type} of ${change.path} at ${dateAndTime(change.writer.at)}, with the key ${change.writer.key}</title>
  </circle>`;
}

function drawRefusal(refusal, x, y, labelled) {
  const label = svg`<text class="refusal" x="${x(refusal.time)}%" y=${y - BAR + 4} text-anchor=${anchor(x(refusal.time))}>refused</text>`;
  return svg`<svg class="refusal" x="${x(refusal.time)}%" y=${y} overflow="visible">
    <title>Refused write to ${refusal.names[0]} at ${dateAndTime(refusal.at)}: ${refusal.reason}</title>
    <circle r="9" /><path d="M-4-4 4 4M4-4-4 4" />
  </svg>${labelled ? label : nothing}`;
}

/** Joins a refused write to the lease that shut it out: straight across if that was still held, and otherwise to its end. */
function drawJoin(refusal, x, y, yOfOwner) {
  const { by, time } = refusal;
  const target = by.isOpen || by.end > time ? time : by.end;
  return svg`<line class="join" x1="${x(time)}%" y1=${y} x2="${x(target)}%" y2=${yOfOwner(by.owner)} />
    <circle class="join" cx="${x(target)}%" cy=${yOfOwner(by.owner)} r="4" />`;
}

const key = (kind, text) => html`<li><span class="sample ${kind}"></span>${text}</li>`;

/** See {@link lanesOf} for the arguments. */
export function timeline(sources, until) {
  const { lanes, end } = lanesOf(sources, until, now());
  if (lanes.length === 0) {
    return empty("Nothing has happened here lately.");
  }
  const scale = scaleOf(lanes, end);
  const x = (time) => MARGIN + (100 - 2 * MARGIN) * scale.place(time);
  const yOfOwner = (owner) => lanes.findIndex((lane) => lane.owner === owner) * LANE + MIDDLE;
  const total = (kind) => lanes.flatMap((lane) => lane[kind]).length;
  const labelled = total("leases") + total("refusals") <= MOST_LABELLED;
  const each = (kind, draw) =>
    lanes.map((lane) => lane[kind].map((item) => draw(item, x, yOfOwner(lane.owner), labelled)));
  const summary = `${counted(lanes.length, "owner")}, ${counted(total("leases"), "lease")}, ${counted(total("writes"), "write")} and ${counted(total("refusals"), "refused write")}`;
  return html`<svg class="timeline" width="100%" height=${lanes.length * LANE + 4} role="img" aria-label=${summary}>
      ${lanes.map(
        (lane, i) => svg`<line class="lane" x1="0" x2="100%" y1=${i * LANE + MIDDLE} y2=${i * LANE + MIDDLE} />
          <text class="owner" x="0" y=${i * LANE + 17}>${lane.owner || "(no owner)"}</text>`,
      )}
      ${each("waits", drawWait)} ${each("leases", drawLease)}
      ${each("refusals", (refusal, _, y) => (refusal.by ? drawJoin(refusal, x, y, yOfOwner) : nothing))}
      ${each("writes", drawWrite)} ${each("refusals", drawRefusal)}
    </svg>
    <p class="axis">
      <span>${age(scale.first)} ago</span><span>long gaps are shortened</span>
      <span>${until === undefined ? "now" : `${age(end)} ago`}</span>
    </p>
    <ul class="legend">
      ${key("wait", "waiting")} ${key("lease", "lease")} ${key("lost", "expired or revoked")} ${key("write", "write")}
      ${key("delete", "delete")} ${key("refusal", "refused write")}
    </ul>`;
}
