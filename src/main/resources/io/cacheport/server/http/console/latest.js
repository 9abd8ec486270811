// Shows the outcome of work that takes a while, such as a request.

import {Unavailable} from './api.js';
import {button, fill, notice, SLOW_MILLIS} from './dom.js';
import {afterPoll} from './live.js';

/**
 * Returns a function that fills an element with what `work(isLatest, signal)` gives, or with why it failed, unless later work
 * has begun by then. That aborts the signal. With `retries`, which is for work that changes nothing, it is done again when the
 * server is back, or when the user tires of waiting.
 */
export function latestInto(element, {retries = false} = {}) {
  let latest = new AbortController();
  return async function show(work) {
    latest.abort();
    const {signal} = latest = new AbortController();
    const isLatest = () => !signal.aborted;
    const waiting = notice(['The server has not answered yet. ', retries && button('Ask again', () => show(work), {class: 'link'})], 'waiting');
    const slow = setTimeout(() => isLatest() && element.prepend(waiting), SLOW_MILLIS);
    signal.addEventListener('abort', () => waiting.remove());
    element.setAttribute('aria-busy', true);
    const content = await work(isLatest, signal).catch(error => {
      if (retries && error instanceof Unavailable) afterPoll(() => isLatest() && element.isConnected && show(work), {once: true});
      return notice(error.message, 'bad');
    });
    clearTimeout(slow);
    if (isLatest()) refill(element, content).removeAttribute('aria-busy');
  };
}

const rowsIn = element => [...element.querySelectorAll('[data-row]')];
const controlsIn = row => [...row.querySelectorAll('button, summary')];

/**
 * As `fill`, but keeps the user's place in a list whose rows are named by `data-row`: what is unfolded, and the focus. If its
 * row has gone, the next row takes the focus, and none of its buttons, which a held key would press.
 */
function refill(element, content) {
  const rows = rowsIn(element);
  const focused = document.activeElement;
  const place = rows.findIndex(row => row.contains(focused));
  const fresh = rowsIn(fill(element, content));
  const byName = new Map(fresh.map(row => [row.dataset.row, row]));
  const twinOf = (control, row) =>
    byName.has(row.dataset.row) ? controlsIn(byName.get(row.dataset.row)).find(each => each.textContent === control.textContent) : null;
  for (const row of rows) {
    row.querySelectorAll('[open] > summary').forEach(summary => twinOf(summary, row)?.parentElement.setAttribute('open', ''));
  }
  if (place >= 0) {
    const heir = twinOf(focused, rows[place]) ?? Object.assign(fresh[place] ?? fresh.at(-1) ?? element, {tabIndex: -1});
    heir.focus({preventScroll: true});
  }
  return element;
}
