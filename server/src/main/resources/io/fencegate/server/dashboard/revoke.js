// The dialog that ends someone's lease.

import { html, nothing, render } from "./lit/lit-html.js";
import * as api from "./api.js";
import { age } from "./format.js";
import { owner } from "./parts.js";

const dialog = document.getElementById("dialog");

/** The lease in the dialog. An answer about any other comes too late to be shown. */
let shown;

export const covers = (above, name) => (above.endsWith("/") ? name.startsWith(above) : name === above);

export const mayRevoke = (lease, { role, prefixes }) =>
  role === "admin" && lease.names.every((name) => !prefixes.length || prefixes.some((prefix) => covers(prefix, name)));

function effect(lease) {
  if (lease.kept) {
    return "Its job has finished, and only keeps these names blocked. Once they are free, that job can run again.";
  }
  return lease.mode === "exclusive"
    ? `Each read and write that it sends from now on is refused, and the next in the queue gets the names. A write that is
       already committing can still land, but not after the next holder has touched that file or folder. Fencegate does
       not stop what its process does elsewhere.`
    : "Each read that it sends with its token from now on is refused, and its share goes to the queue. It could not write anyway.";
}

function draw(lease, { message, over, busy } = {}) {
  if (lease !== shown) {
    return;
  }
  render(
    html`<h2 id="dialog-title">
        ${lease.kept ? "Free the names kept by" : "Revoke the lease of"} ${owner(lease.owner, lease.number)}?
      </h2>
      <p class="soft">Granted ${age(lease.acquiredAt)} ago, on:</p>
      <ul>
        ${lease.names.map((name) => html`<li class="name">${name}</li>`)}
      </ul>
      <p>${effect(lease)}</p>
      ${message ? html`<p class="problem" role="alert">${message}</p>` : nothing}
      <footer>
        <button class="cancel" autofocus @click=${() => dialog.close()}>${over ? "Close" : "Cancel"}</button>
        <button class="danger" ?disabled=${over || busy} @click=${() => confirm(lease)}>
          ${lease.kept ? "Free" : "Revoke"}
        </button>
      </footer>`,
    dialog,
  );
}

const ENDED = { message: "This lease has ended already. Nothing was revoked.", over: true };

async function confirm(lease) {
  draw(lease, { busy: true });
  try {
    await api.revoke(lease.number);
    if (lease === shown) {
      dialog.close();
    }
  } catch (error) {
    const isCertain = error.code && error.code !== "unavailable";
    const message = `${isCertain ? "It was not revoked." : "It may not have been revoked."} ${error.message}`;
    draw(lease, error.code === "lease-ended" ? ENDED : { message });
  }
}

/** The row may be some seconds old, so the lease is looked up again while the dialog opens. */
export async function askToRevoke(lease) {
  shown = lease;
  draw(lease);
  dialog.showModal();
  const listing = await api.get("leases", { number: lease.number }).catch(() => ({ leases: [lease] }));
  const [current] = listing.leases;
  if (!current) {
    draw(lease, ENDED);
  } else if (current.kept !== lease.kept && lease === shown) {
    shown = current;
    draw(current, { message: "It has been released since its row was drawn." });
  }
}
