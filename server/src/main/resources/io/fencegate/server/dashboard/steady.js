// Keeps a page that changes every second from moving under the viewer's pointer, focus or selection.

/** A pointer that has been left lying on a row must not stop the page for good. */
const POINTING_MS = 15_000;

const lastRows = new Map();
let pointedAt = -Infinity;

for (const type of ["pointermove", "pointerdown"]) {
  addEventListener(type, (event) => {
    pointedAt = event.target.closest?.("[data-key]") ? performance.now() : -Infinity;
  });
}
document.documentElement.addEventListener("mouseleave", () => stopPointing());

/** Whether the viewer may be about to click on a row, so that none may move. */
export const isPointing = () => performance.now() - pointedAt < POINTING_MS;

export function stopPointing() {
  pointedAt = -Infinity;
}

export function forgetRows() {
  stopPointing();
  lastRows.clear();
}

function keysInUse(list) {
  const selection = getSelection();
  return [...document.querySelectorAll(`#${list} [data-key]`)]
    .filter(
      (row) => row.querySelector(":focus-visible") || (!selection.isCollapsed && selection.containsNode(row, true)),
    )
    .map((row) => row.dataset.key);
}

/** The rows of the list with this id, as `{ key, item, gone }`. One that has the focus or a selection stays until it has not. */
export function steadyRows(list, items, keyOf) {
  const rows = items.map((item) => ({ key: String(keyOf(item)), item, gone: false }));
  const inUse = keysInUse(list);
  lastRows.get(list)?.forEach((old, index) => {
    if (inUse.includes(old.key) && !rows.some((row) => row.key === old.key)) {
      rows.splice(index, 0, { ...old, gone: true });
    }
  });
  lastRows.set(list, rows);
  return rows;
}

/** A browser drops the focus and the selection of a node that is moved, so they are put back. */
export function keepingFocus(draw) {
  const focused = document.activeElement;
  const selection = getSelection();
  const ends = () => [selection.anchorNode, selection.anchorOffset, selection.focusNode, selection.focusOffset];
  const before = ends();
  const selected = selection.isCollapsed ? "" : selection.toString();
  draw();
  if (focused?.isConnected && focused !== document.activeElement) {
    focused.focus({ preventScroll: true });
  }
  const fits = (node, offset) => node.isConnected && offset <= (node.length ?? node.childNodes.length);
  if (selected && selection.toString() !== selected && fits(before[0], before[1]) && fits(before[2], before[3])) {
    selection.setBaseAndExtent(...before);
  }
}
