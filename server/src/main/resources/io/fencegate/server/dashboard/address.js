// Each view has an address: #/VIEW/NAME?PARAMETERS.

import { encodeName, query } from "./api.js";

export const address = (view, name = "", parameters = {}) =>
  `#/${view}${name ? "/" + encodeName(name) : ""}${query(parameters)}`;

function decode(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    // A percent sign that someone has typed into the address bar.
    return text;
  }
}

export function currentRoute() {
  const [, view, name, parameters] = location.hash.match(/^#?\/?([^/?]*)\/?([^?]*)\??(.*)$/s);
  return { view, name: decode(name), parameters: Object.fromEntries(new URLSearchParams(parameters)) };
}

/** The address of the current view, with some parameters changed. */
export function here(changes) {
  const { view, name, parameters } = currentRoute();
  return address(view, name, { ...parameters, ...changes });
}
