// Each source of a view is polled by itself, so that a store which hangs holds no other part of the page up.

/** After these, what was shown before would be wrong. After any other failure it is only old. */
const FINAL = ["unauthorized", "forbidden", "bad-path", "bad-request", "unknown-route"];

/**
 * Polls the sources until it is stopped. A source is `{ load, everyMs }`. Each has an entry in `results` from its first
 * answer on: the last `value`, the time `at` which that arrived, and the `error` if the last attempt failed.
 */
export function poll(sources, onChange) {
  const results = {};
  const timers = {};
  const turns = {};
  let stopped = false;

  async function load(name) {
    const turn = (turns[name] = Symbol());
    const start = performance.now();
    clearTimeout(timers[name]);
    let result = results[name];
    if (!document.hidden || !result) {
      try {
        result = { value: await sources[name].load(), at: Date.now() };
      } catch (error) {
        result = { ...(FINAL.includes(error.code) ? {} : results[name]), error };
      }
    }
    if (!stopped && turn === turns[name]) {
      results[name] = result;
      // A costly question is asked less often.
      const pause = Math.min(4 * (performance.now() - start), result.error ? 3000 : 10_000);
      timers[name] = setTimeout(load, Math.max(sources[name].everyMs ?? 1000, pause), name);
      onChange();
    }
  }

  const refresh = () => Object.keys(sources).forEach(load);
  refresh();
  return {
    results,
    refresh,
    stop() {
      stopped = true;
      Object.values(timers).forEach(clearTimeout);
    },
  };
}
