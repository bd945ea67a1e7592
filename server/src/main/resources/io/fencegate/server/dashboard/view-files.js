// The files, a folder at a time.

import { html, nothing } from "./lit/lit-html.js";
import { address } from "./address.js";
import { get } from "./api.js";
import { bytes } from "./format.js";
import { FILES, breadcrumbs, dated, loaded, owner, pager, panel, soft, table } from "./parts.js";

const PAGE = 100;

export const fileSource = (prefix, { files }) => ({
  load: () => get("files", { prefix, delimiter: "/", limit: PAGE, cursor: files }),
  everyMs: 5000,
});

/** @param hidden how many characters at the start of each path go without saying */
export function fileTable({ folders, files, skipped, cursor }, hidden, ifNone) {
  const entries = [
    ...folders.map((path) => ({ path, view: "files" })),
    ...files.map((file) => ({ ...file, view: "path" })),
    ...skipped.map((path) => ({ path })),
  ];
  const name = ({ path, view }) =>
    view
      ? html`<a class="name ${view}" href=${address(view, path)}>${path.slice(hidden)}</a>`
      : html`<span class="name">${path.slice(hidden)}</span> ${soft("A link, or no valid path")}`;
  const columns = [
    { title: "Name", kind: "main", cell: name },
    ...(files.some((file) => file.writer)
      ? [
          {
            title: "Writer",
            kind: "wide",
            cell: ({ writer }) => (writer ? owner(writer.owner, writer.number) : nothing),
          },
        ]
      : []),
    { title: "Size", kind: "narrow", cell: ({ size }) => (size === undefined ? nothing : bytes(size)) },
    { title: "Changed", kind: "when", cell: ({ modified }) => (modified ? dated(modified) : nothing) },
  ];
  return html`${table("files", entries, (entry) => entry.path, columns, cursor ? "Nothing is on this page." : ifNone)}${pager("files", cursor)}`;
}

const folderOf = ({ name }) => name.replace(/[^/]$/, "$&/");

export default {
  title: (route) => folderOf(route) || "Files",

  sources: (route) => ({ page: fileSource(folderOf(route), route.parameters) }),

  draw(route, { page }) {
    const folder = folderOf(route);
    const ifNone = folder
      ? "This folder has no files."
      : html`There are no files yet. Store one with <code>fencegate put PATH FILE</code>.`;
    return html`<div class="title">
        <h1 class="name" tabindex="-1">
          ${folder ? html`<a href=${address("files")}>Files</a> ${breadcrumbs(folder, "files")}` : "Files"}
        </h1>
        ${folder ? html`<a href=${address("path", folder)}>Its leases and timeline</a>` : nothing}
      </div>
      ${panel(
        "files",
        "Folders and files",
        loaded(page, FILES, (listing) => fileTable(listing, folder.length, ifNone)),
      )}`;
  },
};
