// The pieces that all views are made of. Names and owners are users' text, and templates put them in only as text.

import { html, nothing } from "./lit/lit-html.js";
import { repeat } from "./lit/directives/repeat.js";
import { address, currentRoute, here } from "./address.js";
import { age, dateAndTime } from "./format.js";
import { steadyRows } from "./steady.js";

export const PAGE = 25;

const NAMES_SHOWN = 3;

export const nameLink = (name) => html`<a class="name" href=${address("path", name)}>${name}</a>`;

export function nameLinks(names) {
  const lines = (some) => some.map((name) => html`<div>${nameLink(name)}</div>`);
  return names.length <= NAMES_SHOWN
    ? lines(names)
    : html`${lines(names.slice(0, NAMES_SHOWN - 1))}
        <details>
          <summary>${names.length - NAMES_SHOWN + 1} more</summary>
          ${lines(names.slice(NAMES_SHOWN - 1))}
        </details>`;
}

/** The style sheet shows the number only while the viewer asks for numbers. */
export const token = (number) => (number === undefined ? nothing : html`<span class="token"> #${number}</span>`);

export const owner = (name, number) => html`<bdi class="owner">${name || "(no owner)"}</bdi>${token(number)}`;

export const soft = (text) => html`<span class="soft">${text}</span>`;

export const empty = (text) => html`<p class="empty">${text}</p>`;

export const ago = (time) => html`<time datetime=${time} title=${dateAndTime(time)}>${age(time)} ago</time>`;

export const dated = (time) =>
  html`<time datetime=${time}>${dateAndTime(time)}</time> <span class="soft age">${age(time)} ago</span>`;

export const LOCKS = "Leases are on the dashboard of the lock service, which runs apart from this gateway.";
export const FILES = "Files are on the dashboard of a gateway, which runs apart from this lock service.";

/**
 * Draws the result of one source.
 *
 * @param elsewhere what to say if this server does not have that source
 */
export function loaded(result, elsewhere, draw) {
  if (result?.value !== undefined) {
    return html`<div class=${result.error ? "outdated" : ""}>${draw(result.value)}</div>`;
  }
  if (result?.error.code === "unknown-route") {
    return empty(elsewhere);
  }
  return result ? html`<p class="problem">${result.error.message}</p>` : empty("Loading…");
}

export const panel = (id, title, body, aside = nothing) =>
  html`<section id=${id} class="panel" aria-labelledby="${id}-title">
    <header>
      <h2 id="${id}-title">${title}</h2>
      ${aside}
    </header>
    ${body}
  </section>`;

/**
 * A table whose rows keep their nodes from one refresh to the next.
 *
 * @param id that of the panel around it
 * @param columns each `{ title, cell, kind }`. A cell is given the item, and whether that has left the list.
 */
export function table(id, items, keyOf, columns, ifNone) {
  const rows = steadyRows(id, items, keyOf);
  if (rows.length === 0) {
    return empty(ifNone);
  }
  return html`<table>
    <thead>
      <tr>
        ${columns.map(({ title, kind }) => html`<th class=${kind ?? ""} scope="col">${title}</th>`)}
      </tr>
    </thead>
    <tbody>
      ${repeat(
        rows,
        (row) => row.key,
        ({ key, item, gone }) =>
          html`<tr data-key=${key} class=${gone ? "gone" : ""}>
            ${columns.map(({ title, cell, kind }) => html`<td class=${kind ?? ""} data-title=${title}>${cell(item, gone)}</td>`)}
          </tr>`,
      )}
    </tbody>
  </table>`;
}

/** Links to the first and the next page of a list whose cursor is in this parameter of the address. */
export function pager(parameter, cursor, [first, next] = ["First page", "Next page"]) {
  const isLater = parameter in currentRoute().parameters;
  return isLater || cursor
    ? html`<nav class="pager" aria-label="Pages">
        ${isLater ? html`<a href=${here({ [parameter]: undefined })}>${first}</a>` : nothing}
        ${cursor ? html`<a rel="next" href=${here({ [parameter]: cursor })}>${next}</a>` : nothing}
      </nav>`
    : nothing;
}

/** A name as links to the folders above it, and then its own last part. */
export function breadcrumbs(name, view) {
  const parts = name.match(/[^/]*\/|[^/]+$/g) ?? [];
  return parts.map((part, i) =>
    i === parts.length - 1 ? part : html`<a href=${address(view, parts.slice(0, i + 1).join(""))}>${part}</a>`,
  );
}
