// Names and owners are users' text. They reach the page only as text nodes, never as markup.

const REFRESH_MS = 1000;
const ROWS = 200;
const TIMELINES = 12;

const byId = (id) => document.getElementById(id);
const shown = new Map();
let apiKey = "";
let latestRefresh = 0;

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

function button(className, label, onclick) {
  return Object.assign(element("button", className, label), { onclick });
}

async function request(target, options = {}) {
  const headers = apiKey ? { Authorization: `Bearer ${apiKey}` } : {};
  const response = await fetch(target, { ...options, headers, signal: AbortSignal.timeout(10000) });
  const body = response.status === 204 ? {} : await response.json();
  if (body.code) {
    throw Object.assign(new Error(body.detail), { code: body.code });
  }
  return body;
}

/** Redraws only what has changed, so that focus and selection survive a refresh. */
function draw(id, data, render) {
  const state = JSON.stringify(data);
  if (shown.get(id) !== state) {
    shown.set(id, state);
    byId(id).replaceChildren(...render());
  }
}

function duration(ms) {
  const seconds = Math.ceil(ms / 1000);
  return seconds < 120 ? `${seconds} s` : seconds < 7200 ? `${Math.floor(seconds / 60)} min` : `${Math.floor(seconds / 3600)} h`;
}

const clock = (instant) => Object.assign(element("time", "", new Date(instant).toLocaleTimeString()), { title: instant });
const row = (...cells) => element("tr", "", ...cells.map((cell) => element("td", "", ...[cell].flat())));
const rowsOr = (rows, none) => (rows.length ? rows : [row(element("span", "soft", none))]);

function nameLink(name) {
  return button("name", name, () => {
    byId("filter").value = name;
    refresh();
  });
}

async function revoke(lease) {
  if (confirm(`Revoke lease ${lease.number} of ${lease.owner}? Its next write will be refused.`)) {
    await request("v1/leases/revoke", { method: "POST", body: JSON.stringify({ number: lease.number }) })
      .catch((error) => alert(error.message));
    refresh();
  }
}

const ownerAndMode = (one) =>
  one.owner + (one.mode === "shared" ? " (shared)" : one.permits ? ` (1 of ${one.permits} permits)` : "");

function drawLeases(leases) {
  draw("leases", leases.map((lease) => lease.number), () => rowsOr(leases.map((lease) =>
    row(lease.names.map(nameLink), ownerAndMode(lease), `${lease.number}`, "", button("revoke", "Revoke", () => revoke(lease)))), "No leases"));
  leases.forEach((lease, i) => byId("leases").rows[i].cells[3].replaceChildren(
    lease.kept ? "released, kept for " : Object.assign(element("progress", ""), { max: lease.ttlMs, value: lease.expiresInMs }),
    duration(lease.expiresInMs)));
}

function drawWaiters(waiters) {
  const overlap = (a, b) => a === b || (a.endsWith("/") && b.startsWith(a)) || (b.endsWith("/") && a.startsWith(b));
  const conflict = (one, other) => !(one.mode === "shared" && other.mode === "shared")
    && one.names.some((a) => other.names.some((b) => overlap(a, b)));
  draw("waiters", waiters, () => rowsOr(waiters.map((waiter, i) => row(
    waiter.names.map(nameLink), ownerAndMode(waiter), `${1 + waiters.slice(0, i).filter((earlier) => conflict(earlier, waiter)).length}`,
    clock(waiter.since))), "Nobody is waiting"));
}

function describe(event) {
  if (event.type === "write-refused") {
    return `Write with ${event.number} refused: ${event.reason}${event.fence ? `, fence ${event.fence}` : ""}`;
  }
  return event.type === "granted" ? `${event.number} granted to ${event.owner}` : `${event.number} of ${event.owner} ended: ${event.reason}`;
}

function drawTimelines(events, eventsPerName) {
  const byName = new Map();
  for (const event of events) {
    event.names.forEach((name) => byName.set(name, [event, ...(byName.get(name) ?? [])]));
  }
  const refused = ([, history]) => history.some((event) => event.type === "write-refused");
  const timelines = [...byName].sort((a, b) => refused(b) - refused(a)).slice(0, TIMELINES);
  draw("timelines", [events, eventsPerName], () => timelines.length === 0 ? [element("p", "soft", "No recent events")] : timelines.map(([name, history]) =>
    element("div", "timeline", nameLink(name), element("ol", "", ...history
      .filter((event, i) => i >= history.length - eventsPerName || event === history.findLast((other) => other.type === "write-refused"))
      .map((event) => element("li", event.type, clock(event.at), describe(event)))))));
}

async function refreshHealth() {
  const report = await request("health/ready").catch(() => ({ checks: { server: "down" } }));
  const checks = { ...report.checks, ...(report.status === "stopping" && { server: "stopping" }) };
  draw("health", checks, () => Object.entries(checks).map(([name, state]) =>
    element("span", `badge ${state === "up" ? "up" : "down"}`, `${name} ${state}`)));
}

async function refresh() {
  const mine = ++latestRefresh;
  const filter = byId("filter").value;
  const path = encodeURIComponent(filter);
  let notice = "";
  try {
    const [{ events }, ...listings] = await Promise.all([
      request(`v1/events?limit=${ROWS}&path=${path}`),
      request(`v1/leases?limit=${ROWS}&prefix=${path}`),
      ...(filter ? [request(`v1/leases?limit=${ROWS}&covers=${path}`)] : []),
    ]);
    if (mine !== latestRefresh) {
      return;
    }
    const merged = (list, key) => [...new Map(listings.flatMap((page) => page[list]).map((entry) => [entry[key], entry])).values()];
    drawLeases(merged("leases", "number"));
    drawWaiters(merged("waiters", "ticket").sort((a, b) => a.ticket - b.ticket));
    drawTimelines(events, filter ? 50 : 6);
    byId("login").hidden = true;
    notice = listings.some((page) => page.cursor) ? `Only the first ${ROWS} are shown. Type a path or folder to see others.` : "";
  } catch (error) {
    byId("login").hidden = error.code !== "unauthorized";
    notice = {
      "unauthorized": "This server needs an API key.",
      "unknown-route": "This is a gateway. Leases and timelines are on the dashboard of its lock service.",
    }[error.code] ?? `Not up to date: ${error.message}`;
  }
  Object.assign(byId("notice"), { textContent: notice, hidden: !notice });
}

async function repeat(task) {
  if (!document.hidden) {
    await task();
  }
  setTimeout(repeat, REFRESH_MS, task);
}

byId("filter").oninput = refresh;
byId("login").onsubmit = (event) => {
  event.preventDefault();
  apiKey = byId("key").value.trim();
  refresh();
};
repeat(refresh);
repeat(refreshHealth);
