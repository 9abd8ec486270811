// Asks the server how its caches stand, and remembers the last few minutes.

import {json} from './api.js';

export const SECONDS_KEPT = 180;

const SECONDS_OF_A_RATE = 3;

const histories = new Map();
const polls = new EventTarget();

/** Returns a cache's statuses, oldest first, each with the second it was taken `at`, and the `performance.now()` when it was `asked` for. */
export const historyOf = name => histories.get(name);

/** Calls a listener whenever the server has answered. The options are those of addEventListener. */
export const afterPoll = (listener, options) => polls.addEventListener('poll', listener, options);

/** Asks for what the polling waits for, and so must not hang. */
export const promptly = path => json(path, {signal: AbortSignal.timeout(10_000)});

export async function poll() {
  const asked = performance.now();
  const caches = await promptly('caches');
  const at = Date.now() / 1000;
  for (const cache of caches) {
    const kept = (histories.get(cache.name) ?? []).filter(status => status.at > at - SECONDS_KEPT);
    histories.set(cache.name, [...kept, {...cache, at, asked}]);
  }
  polls.dispatchEvent(new Event('poll'));
  return caches;
}

/** Returns how fast some counters grew over the few seconds up to a status. Null where that is not known. */
export function perSecond(history, index, ...counters) {
  const from = history[Math.max(0, index - SECONDS_OF_A_RATE)];
  const to = history[index];
  const growth = counters.reduce((sum, counter) => sum + to[counter] - from[counter], 0);
  // Counters fall only when the server has started again.
  return to === from || growth < 0 ? null : growth / (to.at - from.at);
}
