// Calls the server's public API with the viewer's own key, which stays in this tab.

const TIMEOUT_MS = 8000;
const STORED_KEY = "fencegate-api-key";

let clockOffset = 0;

/** A failed call. It has a code if Fencegate itself has answered. */
export class Problem extends Error {
  constructor(message, code) {
    super(message);
    this.code = code;
  }
}

/** The time by the server's clock, because ages must not depend on the viewer's. */
export const now = () => Date.now() + clockOffset;

export const hasKey = () => sessionStorage.getItem(STORED_KEY) !== null;

export const forgetKey = () => sessionStorage.removeItem(STORED_KEY);

/** Takes a key as people paste it, also in quotes. Throws a Problem if it cannot be one. */
export function useKey(typed) {
  const key = typed.replace(/^[\s"'`“”„‘’]+|[\s"'`“”„‘’]+$/g, "").replace(/^Bearer\s+/i, "");
  if (!/^[!-~]+$/.test(key)) {
    throw new Problem(key ? "That has a space or a character that no API key has." : "Paste an API key.");
  }
  sessionStorage.setItem(STORED_KEY, key);
}

/** Encodes all of a name but its slashes. */
export const encodeName = (name) => name.split("/").map(encodeURIComponent).join("/");

/** Unlike URLSearchParams, it never writes a space as a plus, which the API takes literally. */
export function query(parameters) {
  const pairs = Object.entries(parameters).filter(([, value]) => value !== undefined && value !== "");
  return pairs.length ? "?" + pairs.map(([name, value]) => `${name}=${encodeURIComponent(value)}`).join("&") : "";
}

async function send(target, options) {
  const key = sessionStorage.getItem(STORED_KEY);
  try {
    const response = await fetch(target, {
      ...options,
      headers: key ? { Authorization: `Bearer ${key}` } : {},
      cache: "no-store",
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    // The header has whole seconds, so a small difference says nothing.
    const offset = Date.parse(response.headers.get("Date")) + 500 - Date.now();
    clockOffset = Math.abs(offset) > 2000 ? offset : 0;
    const isJson = /json/.test(response.headers.get("Content-Type"));
    return { status: response.status, body: isJson ? await response.json() : undefined };
  } catch (error) {
    throw new Problem(
      error.name === "TimeoutError"
        ? `The server did not answer within ${TIMEOUT_MS / 1000} s.`
        : "The server cannot be reached.",
    );
  }
}

function failure({ status, body }) {
  return body?.code && body.detail
    ? new Problem(body.detail, body.code)
    : new Problem(`Something between this page and Fencegate answered with status ${status}.`);
}

export async function get(resource, parameters = {}) {
  const answer = await send(`v1/${resource}${query(parameters)}`);
  if (answer.status !== 200 || !answer.body) {
    throw failure(answer);
  }
  return answer.body;
}

export async function revoke(number) {
  const answer = await send("v1/leases/revoke", { method: "POST", body: JSON.stringify({ number }) });
  if (answer.status !== 204) {
    throw failure(answer);
  }
}

/** A server that is not ready still says which of its stores is down. */
export async function health() {
  const answer = await send("health/ready");
  if (!answer.body?.checks) {
    throw failure(answer);
  }
  return answer.body;
}
