// Ties the address, the viewer's key and the polling to the views.
// A view has a title, the sources that it polls, and a function that draws their results.

import { html, render } from "./lit/lit-html.js";
import { keyed } from "./lit/directives/keyed.js";
import { address, currentRoute } from "./address.js";
import * as api from "./api.js";
import { frame, signInForm } from "./frame.js";
import { loaded } from "./parts.js";
import { poll } from "./polling.js";
import { forgetRows, isPointing, keepingFocus, stopPointing } from "./steady.js";
import files from "./view-files.js";
import { events, leases, queue } from "./view-lists.js";
import overview from "./view-overview.js";
import path from "./view-path.js";
import search from "./view-search.js";

const VIEWS = new Map(Object.entries({ leases, queue, events, path, files, search }));
const TYPING_MS = 250;
const NUMBERS = "fencegate-token-numbers";

const byId = (id) => document.getElementById(id);

let route = currentRoute();
let session;
let page;

/** The results that are on the page. While the viewer points at a row, they are older than the latest. */
let shown = {};

/** Those of the same view before a turn of a page, which stay until the new ones come. So the focus and the scrolling stay too. */
let previous = {};

let signInMessage = "";
let typing;

const server = poll({ health: { load: api.health, everyMs: 2000 } }, draw);

const viewOf = ({ view, name }) =>
  (["path", "search"].includes(view) && !name.trim() ? undefined : VIEWS.get(view)) ?? overview;

const refusal = () =>
  [...Object.values(session.results), ...Object.values(page?.results ?? {})].find(
    ({ error }) => error?.code === "unauthorized",
  );

function draw() {
  const viewer = session.results.viewer?.value;
  const isPaused = isPointing() && Object.keys(shown).length > 0;
  shown = { ...previous, ...page?.results, ...(isPaused ? shown : {}) };
  let content;
  if (session.isRefused) {
    content = signInForm(signInMessage, signIn);
  } else if (viewer) {
    content = keyed(address(route.view, route.name), viewOf(route).draw(route, shown, viewer));
  } else {
    content = loaded(session.results.viewer, "This is no Fencegate server.", () => html``);
  }
  const showNumbers = localStorage.getItem(NUMBERS) === "on";
  const state = { route, viewer, health: server.results.health, results: page?.results ?? {}, isPaused, showNumbers };
  keepingFocus(() => render(frame(state, actions, content), byId("page")));
  byId("dialog").classList.toggle("with-numbers", showNumbers);
}

function onResult() {
  const refused = refusal();
  if (refused) {
    const isExpired = /expired/.test(refused.error.message);
    const wrong = isExpired
      ? refused.error.message
      : "The server does not know this key. It may be mistyped, or withdrawn.";
    askForKey(api.hasKey() ? wrong : "");
    return;
  }
  if (!page && session.results.viewer?.value) {
    openView();
  }
  draw();
}

function closeView() {
  page?.stop();
  page = undefined;
  shown = previous = {};
  forgetRows();
}

function openView() {
  closeView();
  page = poll(viewOf(route).sources(route), onResult);
  document.title = `${viewOf(route).title(route)} · Fencegate`;
}

/** Nothing that the last key could see stays on the page. */
function askForKey(message) {
  api.forgetKey();
  session.stop();
  session = { results: {}, stop() {}, isRefused: true };
  signInMessage = message;
  closeView();
  byId("dialog").close();
  document.title = "Fencegate";
  draw();
  byId("key").select();
}

function startSession() {
  session = poll({ viewer: { load: () => api.get("whoami"), everyMs: 5000 } }, onResult);
}

function signIn(event) {
  event.preventDefault();
  try {
    api.useKey(byId("key").value);
    startSession();
    draw();
  } catch (problem) {
    askForKey(problem.message);
  }
}

function navigate() {
  const before = route;
  route = currentRoute();
  const isSameView = before.view === route.view && before.name === route.name;
  if (page) {
    const results = shown;
    openView();
    previous = isSameView ? results : {};
  }
  draw();
  if (document.activeElement !== byId("search")) {
    byId("search").value = route.view === "search" ? route.name : "";
    if (!isSameView || before.parameters.until !== route.parameters.until) {
      scrollTo(0, 0);
      document.querySelector("h1")?.focus({ preventScroll: true });
    }
  }
}

const actions = {
  search(event) {
    event?.preventDefault();
    clearTimeout(typing);
    const text = byId("search").value;
    const target = text.trim() ? address("search", text.toWellFormed()) : address("");
    // Back leaves the search, and does not retrace each letter.
    if (route.view === "search") {
      location.replace(target);
    } else if (text.trim()) {
      location.assign(target);
    }
  },
  searchSoon() {
    clearTimeout(typing);
    typing = setTimeout(actions.search, TYPING_MS);
  },
  toggleNumbers(event) {
    localStorage.setItem(NUMBERS, event.target.checked ? "on" : "off");
    draw();
  },
  signOut: () => askForKey(""),
};

addEventListener("hashchange", navigate);
addEventListener("keydown", (event) => {
  if (event.key === "/" && !event.target.matches("input") && !byId("dialog").open) {
    event.preventDefault();
    byId("search").focus();
  }
});
document.addEventListener("visibilitychange", () => page?.refresh());
byId("dialog").addEventListener("close", () => {
  stopPointing();
  page?.refresh();
});
// Ages go on while no answer comes.
setInterval(draw, 1000);
startSession();
navigate();
